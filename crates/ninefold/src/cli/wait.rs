//! Waiting for a run that has been handed to the services, and reporting on it.

use std::time::{Duration, Instant};

use anyhow::bail;
use clap::builder::BoolishValueParser;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ninefold_services::postgres::{RunState, RunStatus, Store, StoreError, StoredEvaluation};

use crate::cli::exit::say;
use crate::cli::servers::tokio;
use crate::cli::{report, status};

/// A wait looks often at first, for the sake of small runs, and then less, for the sake of the database.
const FIRST_POLL: Duration = Duration::from_millis(100);
const LONGEST_POLL: Duration = Duration::from_secs(1);
/// How long after a run's end a wait still waits for it to be swept.
const SWEEP_GRACE: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub(crate) struct WaitOption {
    /// Wait until the run on the services has ended, and exit 3 unless it has finished
    #[arg(long, env = "NINEFOLD_WAIT", value_parser = BoolishValueParser::new())]
    wait: bool,
}

impl WaitOption {
    /// Reports on a run that has just been started.
    pub(crate) fn conclude(&self, store: &Store, name: &str, json: bool) -> anyhow::Result<()> {
        let status = if self.wait { wait(store, name)? } else { tokio().block_on(store.status(name))? };
        if self.wait || json {
            status::show_run(&status, &Default::default(), json)?;
        }
        if status.state != RunState::Running && !status.state.is_finished() {
            let problems: String = status.problems.iter().map(|problem| format!("\n  {problem}")).collect();
            bail!("the run {name:?} ended as {}; `ninefold retry` takes up what is left{problems}", status.state);
        }
        match tokio().block_on(store.evaluation(name))? {
            StoredEvaluation { error: Some(error), .. } if self.wait => {
                bail!("the run has finished, but could not be evaluated: {error}")
            }
            StoredEvaluation { report: Some(report), .. } if self.wait && !json => {
                report::print("eval.txt", &report, false)
            }
            _ => Ok(()),
        }
    }
}

/// Outlasts a restart of the database.
fn wait(store: &Store, name: &str) -> anyhow::Result<RunStatus> {
    let style = ProgressStyle::with_template("{wide_bar} {msg}").expect("the template is valid");
    let bar = ProgressBar::new(1).with_style(style).with_finish(ProgressFinish::AndClear);
    let (mut pause, mut is_reachable, mut ended) = (FIRST_POLL, true, None);
    loop {
        match tokio().block_on(store.status(name)) {
            Ok(status) if status.state.is_finished() && !status.evaluated => bar.set_message("evaluating"),
            Ok(status) if status.swept => return Ok(status),
            Ok(status) if status.state != RunState::Running => {
                if ended.get_or_insert_with(Instant::now).elapsed() > SWEEP_GRACE {
                    say(
                        "warning: no coordinator has removed the run's staged copies yet; it needs access to work storage",
                    );
                    return Ok(status);
                }
            }
            Ok(status) => {
                bar.set_length(status.images.expected.unwrap_or(status.images.found).max(1));
                bar.set_position(status.images.done);
                bar.set_message(status::pace(&status));
                is_reachable = true;
            }
            Err(error @ StoreError::NoSuchRun(_)) => return Err(error.into()),
            Err(error) if std::mem::take(&mut is_reachable) => {
                bar.suspend(|| say(format_args!("warning: {error}; still waiting")))
            }
            Err(_) => {}
        }
        std::thread::sleep(pause);
        pause = pause.mul_f32(1.2).min(LONGEST_POLL);
    }
}
