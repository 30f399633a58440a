//! `ninefold status`: how far a run has come, or a list of the runs on the services.

use std::ffi::OsString;
use std::time::Duration;

use indicatif::{HumanCount, HumanDuration};
use ninefold_record::{Reviewed, RunFolder, Settings, State};
use ninefold_services::postgres::{RunState, RunStatus, Store};
use serde::Serialize;

use crate::AnyRun;
use crate::cli::exit::printable;
use crate::cli::options::JsonOption;
use crate::cli::servers::{DatabaseOption, tokio};
use crate::cli::stdout::{counted, print, print_json};
use crate::cli::summary::Summary;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A run folder, or the name of a run on the services
    run: Option<OsString>,
    #[command(flatten)]
    format: JsonOption,
    #[command(flatten)]
    database: DatabaseOption,
}

pub(crate) fn run(Args { run, format: JsonOption { json }, database }: Args) -> anyhow::Result<()> {
    let Some(run) = run.map(|run| database.run(&run)).transpose()? else { return list(&database.connect()?, json) };
    let review = run.reviewed()?;
    match run {
        AnyRun::Folder(folder) => show_folder(&folder, &review, json),
        AnyRun::Services(store, run) => show_run(&tokio().block_on(store.status(&run.name))?, &review, json),
    }
}

/// A run's own fields, and what people have made of it, if anything.
#[derive(Serialize)]
struct WithReview<'a, T> {
    #[serde(flatten)]
    run: &'a T,
    #[serde(skip_serializing_if = "Reviewed::is_empty")]
    review: &'a Reviewed,
}

fn in_words(review @ Reviewed { accepted, rejected, sample }: &Reviewed) -> String {
    let decided =
        format!("People have accepted {}, and rejected {}.\n", counted(*accepted, "grid"), HumanCount(*rejected));
    let sample = sample.iter().map(|sample| format!("{sample}\n"));
    if review.is_empty() { String::new() } else { [decided].into_iter().chain(sample).collect() }
}

fn changes(files: u64) -> String {
    let outdated = "files have changed. The records of their old versions are counted here, and are not exported.";
    if files == 0 { String::new() } else { format!("{} {outdated}\n", HumanCount(files)) }
}

fn state(RunStatus { state, watched, .. }: &RunStatus) -> String {
    format!("{state}{}", if *watched { ", watched" } else { "" })
}

fn heading(name: impl std::fmt::Display, state: impl std::fmt::Display, settings: &Settings) -> String {
    format!("{name}: {state} (mode {}, rules {}, model {:.12})", settings.mode, settings.rules, settings.model.networks)
}

pub(crate) fn show_folder(folder: &RunFolder, review: &Reviewed, json: bool) -> anyhow::Result<()> {
    let manifest = &folder.manifest_now()?;
    if json {
        return Ok(print_json(&WithReview { run: manifest, review })?);
    }
    let summary = Summary { counts: &manifest.counts, skipped: &manifest.skipped, problems: &manifest.problems };
    print(format_args!(
        "{}\n{summary}{}{}",
        heading(folder.path.display(), manifest.state, &manifest.settings),
        changes(manifest.outdated.files()),
        in_words(review)
    ))?;
    if manifest.state == State::Unfinished {
        let when = if manifest.problems.is_empty() { "Unless it is still going" } else { "Once that is mended" };
        print(format_args!("{when}, the command that started it will finish it.\n"))?;
    }
    Ok(())
}

pub(crate) fn show_run(status: &RunStatus, review: &Reviewed, json: bool) -> anyhow::Result<()> {
    if json {
        return Ok(print_json(&WithReview { run: status, review })?);
    }
    let summary = Summary { counts: &status.counts, skipped: &status.skipped, problems: &[] };
    let problems: String = status.problems.iter().map(|problem| format!("Problem: {}\n", printable(problem))).collect();
    Ok(print(format_args!(
        "{}\n{}.\n{summary}{}{problems}{}",
        heading(&status.name, state(status), &status.settings),
        pace(status),
        changes(status.changed),
        in_words(review)
    ))?)
}

/// Progress, rate and time left, in one line.
pub(crate) fn pace(RunStatus { images, state, rate, seconds_left, .. }: &RunStatus) -> String {
    let total = match images.expected.filter(|_| *state == RunState::Running || state.is_finished()) {
        Some(expected) if expected == images.found => HumanCount(expected).to_string(),
        Some(expected) => format!("about {}", HumanCount(expected)),
        None => format!("at least {}", HumanCount(images.found)),
    };
    let failed = if images.failed > 0 { format!(", {} failed", HumanCount(images.failed)) } else { String::new() };
    let left = seconds_left
        .map_or_else(String::new, |seconds| format!(", {} left", HumanDuration(Duration::from_secs_f64(seconds))));
    format!("{} of {total} images done{failed}, {rate:.0} a second{left}", HumanCount(images.done))
}

fn list(store: &Store, json: bool) -> anyhow::Result<()> {
    let (runs, dead_letters) = (tokio().block_on(store.statuses(None))?, tokio().block_on(store.dead_letters())?);
    if json {
        return Ok(print_json(&serde_json::json!({"runs": runs, "dead_letters": dead_letters}))?);
    }
    let width = runs.iter().map(|run| run.name.chars().count()).fold("RUN".len(), usize::max);
    let state_width = runs.iter().map(|run| state(run).len()).fold(20, usize::max);
    let row = |name: &str, state: &str, [done, found, solved, errors]: [String; 4], created: &str| {
        print(format_args!(
            "{name:width$}  {state:state_width$} {done:>10} {found:>10} {solved:>10} {errors:>8}  {created}\n"
        ))
    };
    row("RUN", "STATE", ["DONE", "FOUND", "SOLVED", "ERRORS"].map(str::to_owned), "SUBMITTED")?;
    for run @ RunStatus { name, images, counts, created_at, .. } in &runs {
        row(
            name,
            &state(run),
            [images.done, images.found, counts.solved, counts.error].map(|count| HumanCount(count).to_string()),
            created_at,
        )?;
    }
    for RunStatus { name, problems, .. } in runs.iter().filter(|run| run.state == RunState::Running || run.watched) {
        problems.first().map_or(Ok(()), |problem| print(format_args!("{name}: {}\n", printable(problem))))?;
    }
    if dead_letters > 0 {
        print(format_args!("Malformed messages sent to the dead-letter queue: {dead_letters}\n"))?;
    }
    Ok(())
}
