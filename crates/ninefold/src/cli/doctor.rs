//! `ninefold doctor`: checks each thing that a run depends on, and says how to mend what is wrong.

use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::time::Duration;

use anyhow::{Context, ensure};
use indicatif::HumanDuration;
use ninefold_services::postgres::{Staffing, Stage};
use serde::Serialize;
use strum::VariantArray;

use crate::cli::devices::try_devices;
use crate::cli::exit::printable;
use crate::cli::options::{JsonOption, ModelOption, RuntimeOptions};
use crate::cli::servers::{BrokerOptions, DatabaseOption, WorkOption, tokio, work_storage};
use crate::cli::sources::AccessOptions;
use crate::cli::stdout::{counted, print, print_json};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A source whose access to check
    source: Option<OsString>,
    #[command(flatten)]
    model: ModelOption,
    #[command(flatten)]
    runtime: RuntimeOptions,
    #[command(flatten)]
    format: JsonOption,
    #[command(flatten)]
    database: DatabaseOption,
    #[command(flatten)]
    broker: BrokerOptions,
    #[command(flatten)]
    work: WorkOption,
    #[command(flatten)]
    access: AccessOptions,
}

#[derive(Serialize)]
struct Finding {
    check: &'static str,
    /// `ok`, `warning`, `failed`, or `skipped` where nothing is configured.
    result: &'static str,
    detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    remedy: Option<&'static str>,
}

fn finding(check: &'static str, outcome: Option<anyhow::Result<String>>, remedy: &'static str) -> Finding {
    match outcome {
        None => Finding { check, result: "skipped", detail: "not configured".to_owned(), remedy: None },
        Some(Ok(detail)) => Finding { check, result: "ok", detail, remedy: None },
        Some(Err(error)) => Finding { check, result: "failed", detail: format!("{error:#}"), remedy: Some(remedy) },
    }
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let findings = [
        finding("runtime", Some(runtime(&args)), "Check --device and --model, and ORT_DYLIB_PATH if it is set."),
        finding(
            "database",
            args.database.is_set().then(|| database(&args.database)),
            "Check DATABASE_URL and that PostgreSQL is up; a new database needs `ninefold migrate`.",
        ),
        finding(
            "broker",
            args.broker.is_set().then(|| broker(&args.broker)),
            "Check AMQP_URL, that RabbitMQ is up, and that its user may configure, read and write.",
        ),
        workers(&args.database),
        finding(
            "storage",
            args.work.is_set().then(|| storage(&args.work)),
            "Check NINEFOLD_WORK_URL and the AWS_* variables; the bucket must exist, and allow list, get, put and delete.",
        ),
        finding(
            "source",
            args.source.as_ref().map(|given| source(given, &args.access)),
            "Check the path; in S3 it takes list and get, perhaps through --source-profile, --source-region or --source-endpoint.",
        ),
    ];
    if args.format.json {
        print_json(&serde_json::json!({"checks": findings}))?;
    } else {
        for Finding { check, result, detail, remedy } in &findings {
            print(format_args!("{result:8}{check:10}{}\n", printable(detail)))?;
            remedy.iter().try_for_each(|remedy| print(format_args!("{:18}{remedy}\n", "")))?;
        }
    }
    let failed: Vec<&str> =
        findings.iter().filter(|finding| finding.result == "failed").map(|finding| finding.check).collect();
    ensure!(failed.is_empty(), "these checks failed: {}", failed.join(", "));
    Ok(())
}

fn runtime(args: &Args) -> anyhow::Result<String> {
    try_devices(&args.runtime.load()?, &args.model.load()?)
}

fn database(option: &DatabaseOption) -> anyhow::Result<String> {
    Ok(format!("PostgreSQL at {} has the latest tables", option.connect()?.server()))
}

fn broker(options: &BrokerOptions) -> anyhow::Result<String> {
    let broker = options.broker()?;
    tokio().block_on(async {
        let session = broker.connect().await?;
        for stage in Stage::VARIANTS {
            session.depth(stage.name()).await?;
        }
        Ok(format!("RabbitMQ at {} has the queues", broker.server()))
    })
}

/// A stage without workers is only a warning, since a deployment checks its servers before it starts any.
fn workers(database: &DatabaseOption) -> Finding {
    let (check, staffing) = ("workers", database.connect().and_then(|store| Ok(tokio().block_on(store.staffing())?)));
    let Ok(stages) = staffing else {
        return Finding { check, result: "skipped", detail: "it needs the database".to_owned(), remedy: None };
    };
    let in_words = |Staffing { stage, workers, idle_seconds, tasks }: &Staffing| {
        let waiting = if *tasks > 0 { format!(", with {} waiting", counted(*tasks, "task")) } else { String::new() };
        match idle_seconds.map(|seconds| HumanDuration(Duration::from_secs(seconds as u64))) {
            _ if *workers > 0 => format!("{workers} {stage}"),
            Some(idle) => format!("no {stage} for {idle}{waiting}"),
            None => format!("no {stage} so far{waiting}"),
        }
    };
    let detail = stages.iter().map(in_words).collect::<Vec<_>>().join("; ");
    let remedy = stages.iter().any(|stage| stage.workers == 0).then_some(
        "Start `ninefold worker ROLE`. One that has been started is frozen, or cannot reach PostgreSQL or RabbitMQ.",
    );
    Finding { check, result: if remedy.is_some() { "warning" } else { "ok" }, detail, remedy }
}

fn storage(option: &WorkOption) -> anyhow::Result<String> {
    let (work, s3) = (option.url()?, work_storage());
    let folder = work.join(format_args!("runs/doctor-{:016x}", fastrand::u64(..)));
    tokio().block_on(async {
        s3.read(&s3.put(&folder.join("probe"), b"probe".to_vec()).await?).await?;
        s3.delete_folder(&folder).await
    })?;
    Ok(format!("{work} can be written, read, listed and deleted from"))
}

fn source(given: &OsStr, access: &AccessOptions) -> anyhow::Result<String> {
    let source = access.opener().sources(&[given], &[], None)?.remove(0);
    source.ensure_listed()?;
    let (images, archives) = (&source.contents.images, &source.contents.archives);
    for entry in images.first().into_iter().chain(archives.first().map(|archive| &archive.entry)) {
        source
            .storage
            .open(entry)
            .and_then(|mut file| file.read(&mut [0]))
            .with_context(|| format!("cannot read {}", entry.name))?;
    }
    Ok(format!(
        "{} can be read, and holds {} and {}",
        source.name,
        counted(images.len(), "loose image"),
        counted(archives.len(), "archive")
    ))
}
