//! Stores each finished run's figures: against its labels if it has any, and otherwise those that need none.

use std::sync::Arc;
use std::time::Instant;

use ninefold_evaluate::{Evaluation, Profile, evaluate};
use ninefold_labels::{LabelError, Labels};
use ninefold_model::Digest;
use ninefold_sources::s3::{Object, ObjectReader, S3, S3Error, S3Url};
use tokio::runtime::Handle;

use crate::postgres::{Run, StoredEvaluation};
use crate::workers::context::Context;
use crate::workers::metrics::in_postgres;

/// A watched run finishes again and again, so it rests this many times as long as its evaluation took.
const REST: u32 = 10;

/// Puts labels into `folder`, in the one form that workers read.
pub async fn upload_labels(s3: &S3, folder: &S3Url, labels: &Labels) -> anyhow::Result<Object> {
    let mut lines = Vec::new();
    labels.write(&mut lines)?;
    let url = folder.join(format_args!("labels/{}.jsonl", Digest::of(&lines)));
    Ok(s3.upload(&url, lines.as_slice(), lines.len() as u64).await?)
}

/// It blocks.
pub(crate) fn read_labels(s3: &S3, object: &Object) -> Result<Labels, LabelError> {
    Labels::read(ObjectReader::new(s3.clone(), object.clone(), Handle::current()), &object.url.to_string())
}

/// Whether trying again could not help. A fault of S3's may pass.
pub(crate) fn is_bad_labels(error: &anyhow::Error) -> bool {
    match error.downcast_ref() {
        Some(LabelError::Read { cause, .. }) => S3Error::behind(cause).is_none_or(S3Error::is_permanent),
        other => other.is_some(),
    }
}

pub(crate) async fn evaluate_finished(context: &Arc<Context>, only_urgent: bool) -> anyhow::Result<()> {
    let (store, tuning) = (&context.store, context.tuning);
    while let Some((run, is_overdue)) =
        in_postgres("claim_evaluation", store.claim_evaluation(tuning.lease, tuning.patience, only_urgent)).await?
    {
        let (claimed, started) = (run.clone(), Instant::now());
        let evaluated = context.holding(
            || in_postgres("hold_evaluation", store.hold_evaluation(run.id, tuning.lease)),
            move |context| figures(context, claimed, is_overdue),
        );
        let evaluation = evaluated.await?;
        in_postgres("store_evaluation", store.store_evaluation(&run, evaluation)).await?;
        if run.watch_seconds.is_some() {
            in_postgres("hold_evaluation", store.hold_evaluation(run.id, started.elapsed() * REST)).await?;
        }
        tracing::info!(run = run.name, "a run has been evaluated");
    }
    Ok(())
}

fn figures(context: &Context, run: Run, is_overdue: bool) -> anyhow::Result<StoredEvaluation> {
    let (labels, run) = (run.labels.clone(), context.stored(run));
    let evaluation = labels.map(|labels| evaluate(&run, &read_labels(&context.s3, &labels)?));
    match evaluation {
        Some(Ok(evaluation)) => storable(evaluation),
        Some(Err(error)) if !is_bad_labels(&error) && !is_overdue => Err(error),
        other => Ok(StoredEvaluation {
            profile: Some(serde_json::to_value(Profile::of(&run, |_| {})?)?),
            report: None,
            error: other.and_then(Result::err).map(|error| format!("{error:#}")),
        }),
    }
}

pub(crate) fn storable(mut evaluation: Evaluation) -> anyhow::Result<StoredEvaluation> {
    evaluation.shorten();
    let (profile, report) = (serde_json::to_value(&evaluation.profile)?, serde_json::to_value(evaluation)?);
    Ok(StoredEvaluation { profile: Some(profile), report: Some(report), error: None })
}
