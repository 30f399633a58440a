//! `ninefold run`: the main job on one machine.

mod display;
mod feed;
mod plan;
mod progress;
mod resume;
mod workers;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anyhow::{Context, bail};
use indicatif::HumanDuration;
use ninefold_pipeline::{Perceiver, Solver};
use ninefold_record::{RunFolder, RunWriter, Settings, State, Tally};
use signal_hook::consts::TERM_SIGNALS;

use self::plan::Plan;
use self::progress::Progress;
use self::workers::Workers;
use crate::exit::{say, usage};
use crate::options::{JobsOption, JsonOption, ModeOption, ModelOption, RuntimeOptions};
use crate::sources::{self, SourceArgs};
use crate::summary::Summary;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Write a run folder here, or resume the one that is there, instead of printing the grids
    #[arg(long, short, env = "NINEFOLD_OUT", value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    mode: ModeOption,
    #[command(flatten)]
    model: ModelOption,
    #[command(flatten)]
    runtime: RuntimeOptions,
    #[command(flatten)]
    jobs: JobsOption,
    #[command(flatten)]
    format: JsonOption,
    #[command(flatten)]
    sources: SourceArgs,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let bundle = args.model.load()?;
    let earlier = args.out.as_deref().and_then(|out| RunFolder::open(out).ok());
    let known = earlier.as_ref().map_or(&[][..], |folder| &folder.manifest.settings.sources);
    let sources = args.sources.open(known, args.out.as_deref(), None)?;
    let settings = Settings::new(sources::names(&sources), args.mode.mode, &bundle);
    let plan = Plan::new(sources);
    let runtime = args.runtime.load()?;
    let workers = Workers {
        first: Perceiver::new(&runtime, &bundle).map_err(usage)?,
        another: &|| Perceiver::new(&runtime, &bundle),
        solver: Solver::new(args.mode.mode, bundle.calibration.as_ref()),
        count: args.jobs.count(),
    };
    match &args.out {
        Some(out) => into_folder(out, settings, plan, workers, args.format.json),
        None => onto_screen(&plan, workers, args.format.json),
    }
}

fn into_folder(out: &Path, settings: Settings, mut plan: Plan, workers: Workers, json: bool) -> anyhow::Result<()> {
    let started = Instant::now();
    let mut writer = RunWriter::open(out, settings, |perceived| resume::note(&mut plan, perceived))?;
    resume::verify(&mut plan, &writer.manifest).with_context(|| format!("cannot resume {}", out.display()))?;
    let (resumed, interrupted) = (writer.tally().images, stop_signal()?);

    let mut progress = Progress::new(plan.bytes(), resumed);
    let outcome = workers.run(&plan, &interrupted, |batch| {
        writer.append(&batch.images)?;
        progress.advance(batch.progress, writer.tally());
        Ok(())
    });
    drop(progress);
    let findings = outcome.context("the run is unfinished; the same command resumes it")?;

    let state = if findings.complete && findings.problems.is_empty() { State::Finished } else { State::Unfinished };
    writer.manifest.archives.extend(findings.archives);
    (writer.manifest.skipped, writer.manifest.problems) = (findings.skipped, findings.problems);
    let manifest = writer.close(state)?;

    let mut stdout = io::stdout().lock();
    if json {
        writeln!(stdout, "{}", serde_json::to_string(&manifest)?)?;
    } else {
        let (read, elapsed) = (manifest.counts.images - resumed, started.elapsed());
        let before = if resumed > 0 { format!(", after {resumed} earlier") } else { String::new() };
        let rate = read as f64 / elapsed.as_secs_f64();
        writeln!(stdout, "Read {read} images in {} ({rate:.0} a second){before}.", HumanDuration(elapsed))?;
        write!(
            stdout,
            "{}",
            Summary { counts: &manifest.counts, skipped: &manifest.skipped, problems: &manifest.problems }
        )?;
        writeln!(stdout, "The records are in {}.", out.join("results.jsonl").display())?;
    }
    if !findings.complete && interrupted.load(Ordering::Relaxed) {
        bail!("the run was interrupted and is unfinished; the same command resumes it");
    }
    all_read(&manifest.problems)
}

fn onto_screen(plan: &Plan, workers: Workers, json: bool) -> anyhow::Result<()> {
    let (mut stdout, mut counts) = (io::stdout().lock(), Tally::default());
    let findings = workers.run(plan, &AtomicBool::new(false), |batch| {
        let mut text = Vec::new();
        for record in batch.images.iter().flat_map(|(_, records)| records) {
            counts.count(record);
            if json { record.write_line(&mut text) } else { writeln!(text, "{}", display::Picture(record))? }
        }
        stdout.write_all(&text).context("cannot print the grids")
    })?;
    if !json && counts.solved + counts.review > 0 {
        writeln!(stdout, "{}", display::legend())?;
    }
    if counts.images > 1 || !findings.skipped.is_empty() {
        say(Summary { counts: &counts, skipped: &findings.skipped, problems: &[] }.to_string().trim_end());
    }
    all_read(&findings.problems)
}

fn all_read(problems: &[String]) -> anyhow::Result<()> {
    match problems {
        [] => Ok(()),
        _ => bail!("not everything could be read; the results so far are kept\n  {}", problems.join("\n  ")),
    }
}

/// Set by the first Ctrl-C or SIGTERM, so that the images under way are finished. A second one exits at once.
fn stop_signal() -> io::Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    for &signal in TERM_SIGNALS {
        signal_hook::flag::register_conditional_shutdown(signal, 3, Arc::clone(&stop))?;
        signal_hook::flag::register(signal, Arc::clone(&stop))?;
    }
    Ok(stop)
}
