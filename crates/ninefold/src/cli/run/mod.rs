//! `ninefold run`: the main job on one machine.

mod display;
mod progress;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anyhow::Context;
use ninefold_record::{ImageRecords, RunFolder};
use ninefold_sources::Piped;

use self::progress::Bar;
use crate::cli::exit::{say, usage};
use crate::cli::options::{JobsOption, JsonOption, ModeOption, ModelOption, RuntimeOptions};
use crate::cli::signals::stop_flag;
use crate::cli::sources::SourceArgs;
use crate::cli::stdout::{Stream, counted, print, print_json};
use crate::cli::summary::{Summary, tell_of_changes};
use crate::{Event, Job, Outcome, Reader};

#[derive(clap::Args)]
#[command(mut_arg("sources", |sources| sources.help("Images, PDFs, folders, and tar (plain, gz, bz2, xz, zst), zip or 7z archives; local, as s3://bucket/key, or - for standard input")))]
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
    let (sources, mut opener) = (&args.sources.sources, args.sources.access.opener());
    if sources.iter().any(|source| source == Piped::NAME) {
        anyhow::ensure!(
            !io::stdin().is_terminal(),
            usage("- reads an image or an archive from a pipe, not a terminal")
        );
        opener = opener.with_pipe(io::stdin().lock())?;
    }
    let job = Job::new(sources, args.out.as_deref(), &opener)?;
    let own = args.model.model.is_none().then(|| job.bundle()).flatten();
    let bundle = own.map_or_else(|| args.model.load(), Ok)?;
    let reader = Reader::with(args.runtime.load_aloud()?, bundle, args.mode.mode)?.with_threads(args.jobs.given());
    let Some(out) = &args.out else { return onto_screen(job, &reader, args.format.json) };

    let started = Instant::now();
    let outcome @ Outcome { counts, resumed, skipped, problems, changed, .. } = &with_progress(job, &reader)?;
    tell_of_changes(changed, changed.len() as u64);
    if args.format.json {
        print_json(&RunFolder::open(out)?.manifest)?;
    } else {
        let (read, seconds) = (counts.images - resumed, started.elapsed().as_secs_f64());
        let before = if *resumed > 0 { format!(", after {resumed} earlier") } else { String::new() };
        let (rate, summary) = (read as f64 / seconds, Summary { counts, skipped, problems });
        print(format_args!(
            "Read {} in {seconds:.1} s ({rate:.0} a second){before}.\n{summary}",
            counted(read, "image")
        ))?;
        print(format_args!("The records are in {}.\n", out.join("results.jsonl").display()))?;
    }
    Ok(outcome.ensure_complete()?)
}

/// Runs a job into its folder, with a progress bar, until it ends or Ctrl-C stops it.
pub(crate) fn with_progress(job: Job, reader: &Reader) -> anyhow::Result<Outcome> {
    let mut bar = Bar::new();
    Ok(job.run(reader, &*stop_flag()?, |event| match event {
        Event::SolvingAgain(news) => say(news),
        Event::Read { progress, .. } => bar.advance(progress),
    })?)
}

fn onto_screen(job: Job, reader: &Reader, json: bool) -> anyhow::Result<()> {
    let (stop, mut printed) = (AtomicBool::new(false), Ok(()));
    let outcome = job.run(reader, &stop, |event| {
        if let (Event::Read { images, .. }, Ok(())) = (event, &printed) {
            printed = print_grids(images, json);
            stop.store(printed.is_err(), Ordering::Relaxed);
        }
    });
    printed.context("cannot print the grids")?;
    let outcome @ Outcome { counts, skipped, .. } = &outcome?;
    if !json && counts.solved + counts.review > 0 {
        print(display::legend() + "\n")?;
    }
    if counts.images > 1 || !skipped.is_empty() {
        say(Summary { counts, skipped, problems: &[] }.to_string().trim_end());
    }
    Ok(outcome.ensure_complete()?)
}

fn print_grids(images: &[ImageRecords], json: bool) -> io::Result<()> {
    let mut text = Vec::new();
    for record in images.iter().flat_map(|(_, records)| records) {
        if json { record.write_line(&mut text) } else { writeln!(text, "{}", display::Drawing(record))? }
    }
    Stream.write_all(&text)
}
