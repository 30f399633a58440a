//! `ninefold nightly`: runs a candidate, the promoted model and the anchor, and stores the verdict. It works here,
//! or has the services work, now or on a schedule.

mod history;
mod local;
pub(crate) mod trend;

use std::path::PathBuf;

use anyhow::{Context, bail};
use chrono::Utc;
use ninefold_evaluate::{Contest, GateLimits};
use ninefold_model::Bundle;
use ninefold_services::evaluations::upload_labels;
use ninefold_services::nightly::{Plan, StandingOrder, entrant, next_time, submit_runs};
use ninefold_services::postgres::{Night, Schedule, Store};
use ninefold_sources::Source;
use ninefold_sources::s3::S3Url;
use serde::Deserialize;
use serde_json::json;

use crate::Registry;
use crate::cli::compare::GateOptions;
use crate::cli::exit::{say, usage};
use crate::cli::model::ensure_fits;
use crate::cli::options::{JobsOption, JsonOption, ModeOption, RuntimeOptions};
use crate::cli::registry::RegistryOptions;
use crate::cli::report;
use crate::cli::servers::{DatabaseOption, short_name, tokio, work_storage};
use crate::cli::sources::SourceArgs;
use crate::cli::stored::LabelsOption;
use crate::cli::wait::Vigil;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    labels: LabelsOption,
    /// A bundle's folder, or a name in the registry; `latest` is the model that was added last
    #[arg(long, env = "NINEFOLD_CANDIDATE", value_name = "MODEL", default_value = "latest")]
    candidate: PathBuf,
    /// The model to beat [default: the promoted one]
    #[arg(long, env = "NINEFOLD_BASELINE", value_name = "MODEL")]
    baseline: Option<PathBuf>,
    /// An older model to beat too, so that small losses cannot add up [default: the pinned one]
    #[arg(long, env = "NINEFOLD_ANCHOR", value_name = "MODEL")]
    anchor: Option<PathBuf>,
    /// Names the job's history, its runs and its schedule; without the services, it is the folder that holds them
    #[arg(long, visible_alias = "out", env = "NINEFOLD_NIGHTLY_NAME", default_value = "nightly", value_parser = short_name)]
    name: String,
    /// Have the coordinator do this whenever a cron expression says, in UTC, such as "0 2 * * *"
    #[arg(long, env = "NINEFOLD_SCHEDULE", value_name = "CRON")]
    schedule: Option<String>,
    #[command(flatten)]
    gate: GateOptions,
    #[command(flatten)]
    mode: ModeOption,
    #[command(flatten)]
    runtime: RuntimeOptions,
    #[command(flatten)]
    jobs: JobsOption,
    #[command(flatten)]
    registry: RegistryOptions,
    #[command(flatten)]
    sources: SourceArgs,
}

#[derive(clap::Args)]
pub(crate) struct ScheduleArgs {
    /// Remove the schedule with this name; its history stays
    #[arg(long, value_name = "NAME")]
    remove: Option<String>,
    #[command(flatten)]
    format: JsonOption,
    #[command(flatten)]
    database: DatabaseOption,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    args.gate.ensure_harmless(Some(&args.labels.labels))?;
    let registry = args.registry.open()?;
    match (&registry, &args.schedule) {
        (Registry::Services { store, .. }, Some(cron)) => args.set_schedule(store, cron, args.gate.limits()?),
        (Registry::Services { store, .. }, None) => {
            args.on_the_services(store, args.models(&registry)?, args.gate.limits()?)
        }
        (Registry::Folder(_), Some(_)) => {
            Err(usage("a schedule takes the services, and so DATABASE_URL; otherwise use cron or CI"))
        }
        (Registry::Folder(folder), None) => args.here(folder),
    }
}

pub(crate) fn schedules(ScheduleArgs { remove, format, database }: ScheduleArgs) -> anyhow::Result<()> {
    let store = database.connect()?;
    remove.map_or(Ok(()), |name| tokio().block_on(store.unschedule(&name)))?;
    report::print("schedules.txt", &json!({ "schedules": tokio().block_on(store.schedules())? }), format.json)
}

/// Waits for a night to be judged, and shows how its candidate's run is doing.
fn verdict(store: &Store, night: i64, candidate: &str) -> anyhow::Result<Night> {
    let mut vigil = Vigil::new();
    loop {
        match vigil.ask(async || Ok((store.night(night).await?, store.statuses(Some(candidate)).await?)))? {
            (night, _) if night.verdict.is_some() => return Ok(night),
            (_, status) => status.iter().for_each(|status| vigil.show(status)),
        }
    }
}

/// Each of [`Contest::ROLES`]: what its model is called, and the bundle.
type Models = [(String, Bundle); 3];

impl Args {
    fn models(&self, registry: &Registry) -> anyhow::Result<Models> {
        let load = |given: &Option<PathBuf>| given.as_ref().map(|given| registry.load(given)).transpose();
        let candidate = registry.load(&self.candidate).context("cannot load the --candidate")?;
        let given = (candidate, load(&self.baseline)?, load(&self.anchor)?);
        Ok(Contest::models(&registry.catalogue()?, given, |name| registry.named(name))?)
    }

    fn on_the_services(&self, store: &Store, models: Models, limits: GateLimits) -> anyhow::Result<()> {
        ensure_fits(&models[0].1, &self.runtime.offline)?;
        let (plan, labels, now) =
            (self.plan(limits, None)?, self.sources.access.labels(&self.labels.labels)?, Utc::now());
        let sources = self.sources.for_the_services(&[], &plan.work)?;
        let enter =
            |(role, (name, bundle)): (&str, (String, Bundle))| (entrant(&self.name, now, role, &name, &bundle), bundle);
        let entrants: Vec<_> = Contest::ROLES.into_iter().zip(models).map(enter).collect();
        submit_runs(store, &work_storage(), tokio().handle(), &plan, (&sources, &labels), &entrants)?;
        let entrants: Vec<_> = entrants.into_iter().map(|(entrant, _)| entrant).collect();
        let id = tokio().block_on(store.add_night(&self.name, &serde_json::to_value(&plan)?, &entrants))?;
        say(format_args!(
            "Submitted {:?}; waiting for the verdict, which is stored even if this command ends.",
            entrants[0].run
        ));
        let night = verdict(store, id, &entrants[0].run)?;
        let Some(report) = &night.report else {
            bail!("the night could not be finished: {}", night.error.unwrap_or_default())
        };
        let contest: Contest = Contest::deserialize(report)?;
        trend::with_page(store, &night, &self.sources.access, |page| self.gate.conclude(&contest, page))
    }

    fn set_schedule(&self, store: &Store, cron: &str, limits: GateLimits) -> anyhow::Result<()> {
        let next_at = next_time(cron, Utc::now())
            .ok_or_else(|| usage(format!("{cron:?} is not a cron expression that comes true; try \"0 2 * * *\"")))?;
        let (work, labels) = (self.registry.work.url()?, self.sources.access.labels(&self.labels.labels)?);
        let in_s3 = |source: &Source| {
            source.storage.location().parse::<S3Url>().map_err(|_| usage("a schedule's sources must be in S3"))
        };
        let sources = self.sources.for_the_services(&[], &work)?.iter().map(in_s3).collect::<Result<_, _>>()?;
        let catalogue = tokio().block_on(store.catalogue())?;
        let named = |model: &PathBuf| match model.to_string_lossy().into_owned() {
            name if name == "latest" => Ok(name),
            name => catalogue.find(&name).map(|_| name).context("a schedule's models must be in the registry"),
        };
        let standing = StandingOrder {
            sources,
            labels: match self.labels.labels.to_string_lossy().parse() {
                Ok(url) => url,
                Err(_) => tokio().block_on(upload_labels(&work_storage(), &work.join("schedules"), &labels))?.url,
            },
            candidate: named(&self.candidate)?,
            baseline: self.baseline.as_ref().map(named).transpose()?,
            anchor: self.anchor.as_ref().map(named).transpose()?,
        };
        let plan = serde_json::to_value(self.plan(limits, Some(standing))?)?;
        tokio().block_on(store.schedule(&Schedule {
            name: self.name.clone(),
            cron: cron.to_owned(),
            plan,
            next_at,
        }))?;
        say(format_args!("Scheduled {:?}. It is next due at {next_at}.", self.name));
        Ok(())
    }

    fn plan(&self, limits: GateLimits, standing: Option<StandingOrder>) -> anyhow::Result<Plan> {
        Ok(Plan {
            limits,
            mode: self.mode.mode,
            access: self.sources.access.get()?,
            work: self.registry.work.url()?,
            standing,
        })
    }
}
