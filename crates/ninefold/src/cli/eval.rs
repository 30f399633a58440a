//! `ninefold eval` and `ninefold audit`: a run against labels, with the run in question or the labels.

use std::ffi::OsString;
use std::path::PathBuf;

use chrono::Utc;
use ninefold_evaluate::audit::audit;
use ninefold_evaluate::evaluate;

use crate::cli::options::{JobsOption, JsonOption};
use crate::cli::outputs::ensure_apart;
use crate::cli::report::{self, Page};
use crate::cli::stored::{LabelsOption, Places};

#[derive(clap::Args)]
pub(crate) struct Subject {
    /// A run folder, or the name of a run on the services
    pub run: OsString,
    #[command(flatten)]
    pub labels: LabelsOption,
    #[command(flatten)]
    pub jobs: JobsOption,
    #[command(flatten)]
    pub format: JsonOption,
    #[command(flatten)]
    pub places: Places,
}

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Also write one self-contained page, with charts and pictures of the worst cases
    #[arg(long, env = "NINEFOLD_REPORT", value_name = "FILE.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    subject: Subject,
}

#[derive(clap::Args)]
pub(crate) struct AuditArgs {
    /// The most labels to list
    #[arg(long, env = "NINEFOLD_TOP", value_name = "N", default_value_t = 100)]
    top: usize,
    #[command(flatten)]
    subject: Subject,
}

pub(crate) fn eval(Args { report, subject }: Args) -> anyhow::Result<()> {
    ensure_apart(&report, &[Some(&subject.labels.labels)])?;
    let (run, labels) = (subject.places.run(&subject.run)?, subject.places.access.labels(&subject.labels.labels)?);
    let evaluation = subject.jobs.pool()?.install(|| evaluate(&*run, &labels))?;
    report::print("eval.txt", &evaluation, subject.format.json)?;
    let page = Page { runs: vec![Some(&*run)], at: Utc::now() };
    report.map_or(Ok(()), |path| page.save_evaluation(&path, &evaluation))
}

pub(crate) fn audit_labels(AuditArgs { top, subject }: AuditArgs) -> anyhow::Result<()> {
    let (run, labels) = (subject.places.run(&subject.run)?, subject.places.access.labels(&subject.labels.labels)?);
    report::print("audit.txt", &subject.jobs.pool()?.install(|| audit(&*run, &labels, top))?, subject.format.json)
}
