//! `ninefold run`: the main job on one machine.

mod display;
mod feed;
mod plan;
mod progress;
mod resume;
mod workers;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anyhow::{Context, bail, ensure};
use ninefold_bundle::Bundle;
use ninefold_pipeline::{Perceiver, Solver};
use ninefold_reason::Mode;
use ninefold_record::{Manifest, RunFolder, RunWriter, Settings, State, Tally};
use ninefold_services::submit::source_names;
use ninefold_sources::Source;
use ninefold_vision::runtime::Runtime;
use rayon::prelude::*;

use self::plan::Plan;
use self::progress::Progress;
use self::workers::Workers;
use crate::cli::exit::{say, usage};
use crate::cli::options::{JobsOption, JsonOption, ModeOption, ModelOption, RuntimeOptions};
use crate::cli::signals::stop_flag;
use crate::cli::sources::SourceArgs;
use crate::cli::stdout::{Stream, print, print_json};
use crate::cli::summary::Summary;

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
    let earlier = args.out.as_deref().and_then(|out| RunFolder::open(out).ok());
    let own = earlier.as_ref().filter(|_| args.model.model.is_none()).and_then(|folder| folder.bundle().ok());
    let bundle = own.map_or_else(|| args.model.load(), Ok)?;
    let known = earlier.as_ref().map_or(&[][..], |folder| &folder.manifest.settings.sources);
    let sources = args.sources.open(known, args.out.as_deref(), None)?;
    let runtime = args.runtime.load_aloud()?;
    let job = Job::new(sources, args.mode.mode, &bundle, &runtime, args.jobs.count())?;
    let Some(out) = &args.out else { return job.onto_screen(args.format.json) };

    let started = Instant::now();
    let ended @ Ended { manifest, resumed, .. } = &job.into_folder(out)?;
    if args.format.json {
        print_json(manifest)?;
    } else {
        let (read, seconds) = (manifest.counts.images - resumed, started.elapsed().as_secs_f64());
        let before = if *resumed > 0 { format!(", after {resumed} earlier") } else { String::new() };
        let rate = read as f64 / seconds;
        let summary = Summary { counts: &manifest.counts, skipped: &manifest.skipped, problems: &manifest.problems };
        print(format_args!("Read {read} images in {seconds:.1} s ({rate:.0} a second){before}.\n{summary}"))?;
        print(format_args!("The records are in {}.\n", out.join("results.jsonl").display()))?;
    }
    ended.ensure_uninterrupted()?;
    all_read(&manifest.problems)
}

pub(crate) struct Job<'a> {
    settings: Settings,
    plan: Plan,
    workers: Workers<'a>,
}

/// How a job into a folder has ended.
pub(crate) struct Ended {
    manifest: Manifest,
    /// The images that the folder had before.
    resumed: u64,
    interrupted: bool,
}

impl Ended {
    pub(crate) fn ensure_uninterrupted(&self) -> anyhow::Result<()> {
        ensure!(!self.interrupted, "the run was interrupted and is unfinished; the same command resumes it");
        Ok(())
    }
}

impl<'a> Job<'a> {
    pub(crate) fn new(
        sources: Vec<Source>,
        mode: Mode,
        bundle: &'a Bundle,
        runtime: &'a Runtime,
        threads: usize,
    ) -> anyhow::Result<Self> {
        let (first, solver) =
            (Perceiver::new(runtime, bundle).map_err(usage)?, Solver::new(mode, bundle.calibration.as_ref()));
        let workers = Workers { first, runtime, bundle, solver, count: threads };
        Ok(Self { settings: Settings::new(source_names(&sources), mode, bundle), plan: Plan::new(sources), workers })
    }

    pub(crate) fn into_folder(self, out: &Path) -> anyhow::Result<Ended> {
        let Self { settings, mut plan, workers } = self;
        let mut writer =
            RunWriter::open(out, settings, workers.bundle, |perceived| resume::note(&mut plan, perceived))?;
        resume::verify(&mut plan, &writer.manifest).with_context(|| format!("cannot resume {}", out.display()))?;
        follow_rules(&mut writer, out, &workers.solver)?;
        let (resumed, stop) = (writer.tally().images, stop_flag()?);

        let mut progress = Progress::new(plan.bytes(), resumed);
        let outcome = workers.run(&plan, &stop, |batch| {
            // A member of an archive can only be found again by reading up to it, which a reviewer should not wait for.
            for (index, photo) in
                batch.doubtful.iter().filter(|(index, _)| plan.is_archive(&batch.images[*index].0.image.source))
            {
                batch.images[*index].0.sha256.map_or(Ok(()), |sha256| RunFolder::keep(out, sha256, photo))?;
            }
            writer.append(&batch.images)?;
            writer.manifest.effort.images += batch.images.len() as u64;
            writer.manifest.effort.seconds += batch.effort.as_secs_f64();
            progress.advance(batch.progress, writer.tally());
            Ok(())
        });
        drop(progress);
        let findings = outcome.context("the run is unfinished; the same command resumes it")?;

        let state = if findings.complete && findings.problems.is_empty() { State::Finished } else { State::Unfinished };
        writer.manifest.archives.extend(findings.archives);
        (writer.manifest.skipped, writer.manifest.problems) = (findings.skipped, findings.problems);
        Ok(Ended {
            manifest: writer.close(state)?,
            resumed,
            interrupted: stop.load(Ordering::Relaxed) && !findings.complete,
        })
    }

    fn onto_screen(self, json: bool) -> anyhow::Result<()> {
        let mut counts = Tally::default();
        let findings = self.workers.run(&self.plan, &AtomicBool::new(false), |batch| {
            let mut text = Vec::new();
            for record in batch.images.iter().flat_map(|(_, records)| records) {
                counts.count(record);
                if json { record.write_line(&mut text) } else { writeln!(text, "{}", display::Drawing(record))? }
            }
            Stream.write_all(&text).context("cannot print the grids")
        })?;
        if !json && counts.solved + counts.review > 0 {
            print(display::legend() + "\n")?;
        }
        if counts.images > 1 || !findings.skipped.is_empty() {
            say(Summary { counts: &counts, skipped: &findings.skipped, problems: &[] }.to_string().trim_end());
        }
        all_read(&findings.problems)
    }
}

/// Solves a folder of earlier rules again, and says so.
fn follow_rules(writer: &mut RunWriter, folder: &Path, solver: &Solver) -> anyhow::Result<()> {
    if writer.manifest.settings.has_earlier_rules() {
        say(format_args!(
            "{} follows the rules of an earlier version, so its images are solved again from their logits. \
             Decisions stay, and the old records are kept in results.rules-{}.jsonl.",
            folder.display(),
            writer.manifest.settings.rules
        ));
    }
    Ok(writer.follow_rules(|images| images.into_par_iter().map(|image| solver.with_records(image)).collect())?)
}

fn all_read(problems: &[String]) -> anyhow::Result<()> {
    match problems {
        [] => Ok(()),
        _ => bail!("not everything could be read; the results so far are kept\n  {}", problems.join("\n  ")),
    }
}
