//! `ninefold compare`: the gate between two runs.

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Context;
use chrono::Utc;
use ninefold_evaluate::{Contest, GateLimits, GateVerdict, compare_unlabelled};
use ninefold_labels::text::{MAX_LINE, decoded};

use crate::cli::exit::{GateFailed, usage};
use crate::cli::options::{JobsOption, JsonOption};
use crate::cli::outputs::ensure_apart;
use crate::cli::report::{self, Contender, Page};
use crate::cli::stored::Places;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The run to compare with: a folder, or a name on the services
    base: OsString,
    /// The run in question
    candidate: OsString,
    /// Labels, in any form that `eval` takes [default: say only what has changed]
    #[arg(long, env = "NINEFOLD_LABELS", value_name = "FILE")]
    labels: Option<PathBuf>,
    #[command(flatten)]
    gate: GateOptions,
    #[command(flatten)]
    jobs: JobsOption,
    #[command(flatten)]
    places: Places,
}

#[derive(clap::Args)]
pub(crate) struct GateOptions {
    /// A TOML file of floors, ceilings and tolerances
    #[arg(long, env = "NINEFOLD_LIMITS", value_name = "FILE")]
    limits: Option<PathBuf>,
    /// Also write one self-contained page, with charts and pictures of what broke
    #[arg(long, env = "NINEFOLD_REPORT", value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Also write a summary for a pull request or a job's page
    #[arg(long, env = "NINEFOLD_MARKDOWN", value_name = "FILE.md")]
    markdown: Option<PathBuf>,
    /// Also write a test report for CI
    #[arg(long, env = "NINEFOLD_JUNIT", value_name = "FILE.xml")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    format: JsonOption,
}

impl GateOptions {
    /// Refuses reports that would be written over something of worth.
    pub(crate) fn ensure_harmless(&self, labels: Option<&Path>) -> anyhow::Result<()> {
        ensure_apart(
            [&self.report, &self.markdown, &self.junit].into_iter().flatten(),
            &[labels, self.limits.as_deref()],
        )
    }

    pub(crate) fn limits(&self) -> anyhow::Result<GateLimits> {
        let Some(path) = &self.limits else { return Ok(GateLimits::default()) };
        let read = || {
            let mut text = String::new();
            decoded(std::fs::File::open(path)?).take(MAX_LINE as u64).read_to_string(&mut text)?;
            let limits: GateLimits = toml::from_str(&text)?;
            limits.validate().map(|()| limits).map_err(anyhow::Error::msg)
        };
        read().map_err(usage).with_context(|| format!("cannot use the limits in {}", path.display()))
    }

    /// Reports in every form that was asked for, and fails unless the verdict is a pass.
    pub(crate) fn conclude(&self, contest: &Contest<impl Contender>, page: &Page) -> anyhow::Result<()> {
        report::print("compare.txt", contest, self.format.json)?;
        for (path, template) in [(&self.markdown, "compare.md"), (&self.junit, "junit.xml")] {
            path.as_ref().map_or(Ok(()), |path| report::save(path, template, contest))?;
        }
        self.report.as_ref().map_or(Ok(()), |path| page.save_contest(path, contest))?;
        if contest.verdict == GateVerdict::Pass { Ok(()) } else { Err(GateFailed(contest.verdict).into()) }
    }
}

pub(crate) fn run(Args { base, candidate, labels, gate, jobs, places }: Args) -> anyhow::Result<()> {
    gate.ensure_harmless(labels.as_deref())?;
    let (limits, base, candidate) = (gate.limits()?, places.run(&base)?, places.run(&candidate)?);
    let page = Page { runs: vec![Some(&*candidate), Some(&*base)], at: Utc::now() };
    match (labels, limits.needs_labels()) {
        (Some(labels), _) => {
            let labels = places.access.labels(&labels)?;
            gate.conclude(
                &jobs.pool()?.install(|| Contest::new(&*candidate, &[("base", &*base)], &labels, &limits))?,
                &page,
            )
        }
        (None, Some(measure)) => Err(usage(format!("the limit on {measure} takes --labels"))),
        (None, None) => gate.conclude(&compare_unlabelled([&*base, &*candidate], &limits)?, &page),
    }
}
