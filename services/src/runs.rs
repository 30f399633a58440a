//! Steering a run where that takes both Postgres and work storage.

use futures_util::{StreamExt, TryStreamExt, stream};
use ninefold_model::Bundle;
use ninefold_record::Settings;
use ninefold_sources::s3::{S3, S3Error, S3Url};

use crate::bundles;
use crate::postgres::{Run, RunSpec, RunState, Store, StoreError, Work};
use crate::workers::metrics::in_postgres;

const COPIES_AT_ONCE: usize = 8;

/// A folder that no other run has, even one of the same name in another database.
pub(crate) fn new_folder(runs: &S3Url) -> S3Url {
    runs.join(format_args!("{:032x}", fastrand::u128(..)))
}

/// Removes the staged copies of a run that has ended.
pub(crate) async fn sweep(store: &Store, s3: &S3, run: &Run) -> anyhow::Result<()> {
    s3.delete_folder(&run.staging()).await?;
    Ok(in_postgres("mark_swept", store.mark_swept(run)).await?)
}

/// Returns the state that the run had.
pub async fn cancel(store: &Store, s3: &S3, run: &Run) -> anyhow::Result<RunState> {
    let state = store.cancel(run).await?;
    // If storage is away, a coordinator sweeps later.
    sweep(store, s3, run).await.ok();
    Ok(state)
}

/// Returns whether there was anything to try again.
pub async fn retry(store: &Store, s3: &S3, run: &Run) -> anyhow::Result<bool> {
    if run.state != RunState::Running {
        sweep(store, s3, run).await?;
    }
    Ok(store.retry(run).await?)
}

/// The objects go first, so that a deletion that is interrupted can be repeated.
pub async fn delete(store: &Store, s3: &S3, run: &Run, with_decisions: bool) -> anyhow::Result<()> {
    store.start_deleting(run, with_decisions).await?;
    // Uploads and kept photos serve every run that solves the same logits, and go with the last of them.
    for own in ["labels", "logits", "staged"] {
        s3.delete_folder(&run.spec.folder.join(own)).await?;
    }
    if !store.needs_photos(run.photos()).await? {
        s3.delete_folder(run.photos()).await?;
    }
    Ok(store.delete(run.id).await?)
}

/// Starts the run `name`, which solves the logits of the finished run `old` under `settings`, or joins it if it exists. It gets copies
/// of them, of its labels and of its decisions, and a share in its photos, so that either run can be deleted.
pub async fn redo(
    store: &Store,
    s3: &S3,
    old: &Run,
    name: &str,
    settings: Settings,
    bundle: &Bundle,
) -> anyhow::Result<()> {
    let refused = |why: String| Err(StoreError::Refused(why).into());
    let logits = store.logits(old.id).await?;
    if let Some(existing) = store.find(name).await? {
        let images = logits.iter().map(|(_, images)| *images as u64).sum::<u64>();
        let is_same = existing.spec.redo_of.as_ref() == Some(&old.name)
            && existing.spec.settings.rules == settings.rules
            && existing.spec.settings.difference(&settings).is_none();
        return if is_same && store.status(name).await?.images.found == images {
            Ok(())
        } else {
            refused(format!("the name {name:?} belongs to a different run; choose another"))
        };
    }
    let folder = new_folder(&old.spec.folder.parent());
    let copy = |(index, (object, images))| {
        let url = folder.join(format_args!("logits/{index}.bin"));
        async move { Ok::<_, S3Error>(Work::Logits { object: s3.put(&url, s3.read(&object).await?).await?, images }) }
    };
    let work: Vec<Work> =
        stream::iter(logits.into_iter().enumerate()).map(copy).buffered(COPIES_AT_ONCE).try_collect().await?;
    let bundle = bundles::publish(s3, &old.spec.bundle.parent(), bundle).await?;
    let spec =
        RunSpec { settings, bundle, folder: folder.clone(), redo_of: Some(old.name.clone()), ..old.spec.clone() };
    let labels = match &old.labels {
        Some(labels) => Some(s3.put(&folder.join("labels/copy.jsonl"), s3.read(labels).await?).await?),
        None => None,
    };
    let skipped = store.status(&old.name).await?.skipped;
    let Some(mut submission) = store.create(name, &spec).await? else {
        s3.delete_folder(&folder).await?;
        return refused(format!("the name {name:?} has just been taken; choose another"));
    };
    submission.add(&work).await?;
    submission.inherit(old).await?;
    if let Some(labels) = &labels {
        submission.set_labels(labels).await?;
    }
    submission.mark_listed(&skipped).await?;
    Ok(submission.commit().await?)
}
