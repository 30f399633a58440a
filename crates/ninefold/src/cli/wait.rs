//! Waiting for a run that has been handed to the services, and reporting on it.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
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

/// Asks the database again and again. It outlasts a fault that may pass, and tells of each fault and problem once.
pub(crate) struct Vigil {
    bar: ProgressBar,
    pause: Duration,
    told: HashSet<String>,
}

impl Vigil {
    pub(crate) fn new() -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {msg}").expect("the template is valid");
        let bar = ProgressBar::new(1).with_style(style).with_finish(ProgressFinish::AndClear);
        Self { bar, pause: Duration::ZERO, told: HashSet::new() }
    }

    /// The answer, after a pause.
    pub(crate) fn ask<T>(&mut self, request: impl AsyncFn() -> Result<T, StoreError>) -> anyhow::Result<T> {
        loop {
            std::thread::sleep(self.pause);
            self.pause = self.pause.mul_f32(1.2).clamp(FIRST_POLL, LONGEST_POLL);
            match tokio().block_on(StoreError::unless_answered(request())) {
                Err(error) if error.may_pass() => self.warn(&format!("{error}; still waiting")),
                answer => return answer.context("the wait cannot go on"),
            }
        }
    }

    pub(crate) fn show(&mut self, status: &RunStatus) {
        self.bar.set_length(status.images.expected.unwrap_or(status.images.found).max(1));
        self.bar.set_position(status.images.done);
        self.bar.set_message(if status.state.is_finished() { "evaluating".to_owned() } else { status::pace(status) });
        status.problems.iter().for_each(|problem| self.warn(problem));
    }

    fn warn(&mut self, warning: &str) {
        // It is the same one if only its figures have moved on.
        if self.told.insert(warning.replace(char::is_numeric, "")) {
            self.bar.suspend(|| say(format_args!("warning: {warning}")));
        }
    }
}

fn wait(store: &Store, name: &str) -> anyhow::Result<RunStatus> {
    let (mut vigil, mut ended) = (Vigil::new(), None);
    loop {
        let status = vigil.ask(async || store.status(name).await)?;
        if status.state == RunState::Running || status.state.is_finished() && !status.evaluated {
            vigil.show(&status);
        } else if status.swept {
            return Ok(status);
        } else if ended.get_or_insert_with(Instant::now).elapsed() > SWEEP_GRACE {
            vigil.warn("no coordinator has removed the run's staged copies yet; it needs access to work storage");
            return Ok(status);
        }
    }
}
