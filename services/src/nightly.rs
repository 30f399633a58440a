//! The nightly job on the services: a run for the candidate and for each opponent, and a verdict once they have ended.
//! Every step can be repeated, so any coordinator can take up a night that another has dropped.

use std::sync::Arc;

use anyhow::Context as _;
use chrono::{DateTime, Utc};
use ninefold_evaluate::{Contest, GateLimits, GateVerdict};
use ninefold_labels::Labels;
use ninefold_model::{Bundle, Catalogue};
use ninefold_reason::Mode;
use ninefold_record::{Settings, StoredRun};
use ninefold_sources::s3::{Access, S3, S3Error, S3Storage, S3Url};
use ninefold_sources::{Contents, Source, Storage};
use serde::{Deserialize, Serialize};
use tokio::runtime::Handle;

use crate::bundles;
use crate::evaluations::{is_bad_labels, read_labels, storable};
use crate::postgres::{Entrant, Night, Run, Store, StoreError};
use crate::submit::{Request, submit};
use crate::workers::context::Context;
use crate::workers::metrics::in_postgres;

/// What a night is to do.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    pub limits: GateLimits,
    pub mode: Mode,
    pub access: Access,
    pub work: S3Url,
    /// Only for a schedule, whose coordinator has to submit the runs.
    pub standing: Option<StandingOrder>,
}

/// It is looked up afresh each night.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StandingOrder {
    pub sources: Vec<S3Url>,
    pub labels: S3Url,
    /// Names in the registry. The last two are its promoted model and its anchor, unless they are given.
    pub candidate: String,
    pub baseline: Option<String>,
    pub anchor: Option<String>,
}

/// The first time after `now`, in UTC. `None` if the expression is not valid, or never comes true.
pub fn next_time(cron: &str, now: DateTime<Utc>) -> Option<DateTime<Utc>> {
    cron.parse::<croner::Cron>().ok()?.find_next_occurrence(&now, false).ok()
}

/// Roles that have the same model share its run.
pub fn entrant(night: &str, due: DateTime<Utc>, role: &str, model: &str, bundle: &Bundle) -> Entrant {
    let time = due.to_rfc3339_opts(chrono::SecondsFormat::Secs, true).replace([':', '-'], "");
    Entrant { role: role.to_owned(), model: model.to_owned(), run: format!("{night}-{time}-{}", bundle.id) }
}

/// A bundle of the services' registry.
pub async fn registered(s3: &S3, catalogue: &Catalogue, name: &str) -> anyhow::Result<Bundle> {
    match catalogue.find(name)? {
        Some(listed) => bundles::fetch(s3, &listed.location.parse()?, listed.model.networks).await,
        None => Ok(Bundle::built_in()),
    }
}

/// It blocks on `runtime`.
pub fn submit_runs(
    store: &Store,
    s3: &S3,
    runtime: &Handle,
    plan: &Plan,
    (sources, labels): (&[Source], &Labels),
    entrants: &[(Entrant, Bundle)],
) -> anyhow::Result<()> {
    // Every model gets the same files, whatever arrives meanwhile.
    let listings = &sources.iter().map(|source| source.storage.list()).collect::<Result<Vec<_>, _>>()?;
    for (entrant, bundle) in entrants {
        let settings = Settings::new(sources.iter().map(Source::named).collect(), plan.mode, bundle);
        let (name, access) = (entrant.run.as_str(), plan.access.clone());
        let (work, labels) = (&plan.work, Some(labels));
        let request = Request {
            name,
            sources,
            listings,
            settings,
            access,
            bundle,
            work,
            labels,
            append: false,
            watch: None,
            priority: None,
        };
        submit(store, s3, runtime, &request)?;
    }
    Ok(())
}

pub(crate) async fn attend(context: &Arc<Context>) -> anyhow::Result<()> {
    let (store, tuning) = (&context.store, context.tuning);
    in_postgres("start_due_nights", store.start_due_nights(next_time)).await?;
    while let Some(night) = in_postgres("claim_night", store.claim_night(tuning.lease)).await? {
        let (id, name) = (night.id, night.name.clone());
        let is_overdue = night.tried_at.is_some_and(|tried| tried + tuning.patience < Utc::now());
        let step = move |context: &Context| {
            if night.submitted { judge(context, &night).map(Some) } else { start(context, &night).map(|()| None) }
        };
        match context.holding(|| in_postgres("hold_night", store.hold_night(id, tuning.lease)), step).await {
            Ok(None) => in_postgres("mark_submitted", store.mark_submitted(id)).await?,
            Ok(Some(contest)) => {
                in_postgres(
                    "judge_night",
                    store.judge_night(id, &contest.verdict.to_string(), Ok(serde_json::to_value(&contest)?)),
                )
                .await?;
                tracing::info!(night = name, verdict = %contest.verdict, "a night has been judged");
            }
            Err(error) if may_pass(&error) && !is_overdue => return Err(error),
            Err(error) => {
                tracing::warn!(night = name, error = format!("{error:#}"), "a night could not be finished");
                in_postgres(
                    "judge_night",
                    store.judge_night(id, &GateVerdict::Incomplete.to_string(), Err(format!("{error:#}"))),
                )
                .await?;
            }
        }
    }
    Ok(())
}

fn may_pass(error: &anyhow::Error) -> bool {
    let is_missing =
        error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == std::io::ErrorKind::NotFound);
    !(is_bad_labels(error)
        || is_missing
        || error.is::<ninefold_model::CatalogueError>()
        || error.downcast_ref().is_some_and(S3Error::is_permanent)
        || matches!(error.downcast_ref(), Some(StoreError::NoSuchRun(_) | StoreError::Refused(_))))
}

fn start(context: &Context, night: &Night) -> anyhow::Result<()> {
    let (Context { store, s3, .. }, runtime) = (context, Handle::current());
    let plan = Plan::deserialize(&night.plan)?;
    let standing = plan.standing.as_ref().context("the night names no sources")?;
    let source_s3 = runtime.block_on(S3::new(&plan.access));
    let open = |url: &S3Url| {
        let client = if plan.work.holds(url) { s3 } else { &source_s3 };
        let storage: Box<dyn Storage> =
            Box::new(S3Storage::new(client.clone(), url.clone(), Some(plan.work.clone()), runtime.clone()));
        anyhow::Ok((url.to_string(), storage))
    };
    let list = |url| {
        open(url)
            .and_then(|(name, storage)| Ok(Source { contents: Contents::first_of(&*storage, &name)?, name, storage }))
    };
    let sources = standing.sources.iter().map(list).collect::<anyhow::Result<Vec<_>>>()?;
    sources.iter().try_for_each(Source::ensure_listed)?;
    let labels = open(&standing.labels).and_then(|(name, storage)| Ok(Labels::open(&*storage, &name)?))?;
    let entrants = runtime.block_on(async {
        let (catalogue, mut chosen, mut entrants) = (store.catalogue().await?, Vec::new(), Vec::new());
        let given = (standing.candidate.clone(), standing.baseline.clone(), standing.anchor.clone());
        let models = Contest::models(&catalogue, given, |name| catalogue.resolve(name).map(str::to_owned))?;
        for (role, model) in Contest::ROLES.into_iter().zip(&models) {
            chosen.push(entrant(
                &night.name,
                night.due_at,
                role,
                catalogue.resolve(model)?,
                &registered(s3, &catalogue, model).await?,
            ));
        }
        for entrant in store.choose_entrants(night.id, &chosen).await? {
            let bundle = registered(s3, &catalogue, &entrant.model).await?;
            entrants.push((entrant, bundle));
        }
        anyhow::Ok(entrants)
    })?;
    submit_runs(store, s3, &runtime, &plan, (&sources, &labels), &entrants)
}

fn labels_hash(run: &Run) -> Option<String> {
    run.labels.as_ref()?.url.to_string().rsplit('/').next().map(str::to_owned)
}

/// Also stores each run's own figures, which it has worked out on the way.
fn judge(context: &Context, night: &Night) -> anyhow::Result<Contest> {
    let open =
        |entrant: &Entrant| anyhow::Ok(context.stored(Handle::current().block_on(context.store.run(&entrant.run))?));
    let entrants = night.entrants.as_deref().unwrap_or_default();
    let runs = entrants.iter().map(open).collect::<anyhow::Result<Vec<_>>>()?;
    let [candidate, baseline, anchor] = runs.as_slice() else { anyhow::bail!("the night lacks a run") };
    let labels = read_labels(&context.s3, candidate.run.labels.as_ref().context("the candidate's run has no labels")?)?;
    let mut contest = Contest::of_night(
        [candidate, baseline, anchor].map(|run| run as &dyn StoredRun),
        [0, 1, 2].map(|role| entrants[role].model.as_str()),
        &labels,
        &Plan::deserialize(&night.plan)?.limits,
    )?;
    contest.shorten();
    let sides = contest.against.iter().take(1).map(|first| &first.candidate);
    for (stored, side) in runs.iter().zip(sides.chain(contest.against.iter().map(|comparison| &comparison.base))) {
        // Each run has its own copy of the labels, named by their hash. One with other labels is evaluated by itself.
        if side.evaluation.finished && labels_hash(&stored.run) == labels_hash(&candidate.run) {
            Handle::current()
                .block_on(context.store.store_evaluation(&stored.run, storable(side.evaluation.clone())?))?;
        }
    }
    Ok(contest)
}
