//! Submitting a run: creates it or joins it, and takes in its files.

use std::time::Duration;

use anyhow::Context;
use ninefold_labels::Labels;
use ninefold_model::Bundle;
use ninefold_record::Settings;
use ninefold_sources::s3::{Access, S3, S3Url};
use ninefold_sources::{Listing, Source};
use tokio::runtime::Handle;

use crate::evaluations::upload_labels;
pub use crate::intake::Taken;
use crate::intake::{Intake, Purpose};
use crate::postgres::{Run, RunSpec, Store, StoreError};
use crate::{bundles, runs};

pub struct Request<'a> {
    pub name: &'a str,
    /// They are listed here, whatever `contents` they come with, unless there are `listings` of them.
    pub sources: &'a [Source],
    pub listings: &'a [Listing],
    pub settings: Settings,
    pub access: Access,
    pub bundle: &'a Bundle,
    pub work: &'a S3Url,
    pub labels: Option<&'a Labels>,
    pub append: bool,
    /// The pause between the coordinators' listings of the sources, if they are to go on appending.
    pub watch: Option<Duration>,
    pub priority: Option<i32>,
}

#[derive(Debug)]
pub enum Submitted {
    Created,
    /// The run was there already, and lacks these files.
    Joined(Taken),
    Appended(Taken),
}

/// It blocks on `runtime`.
pub fn submit(store: &Store, s3: &S3, runtime: &Handle, request: &Request<'_>) -> anyhow::Result<Submitted> {
    let (run, is_new) = runtime.block_on(find_or_create(store, s3, request))?;
    if let Some(priority) = request.priority {
        runtime.block_on(store.set_priority(run.id, priority))?;
    }
    if let Some(labels) = request.labels {
        let labels = runtime.block_on(upload_labels(s3, &run.spec.folder, labels))?;
        runtime.block_on(store.set_labels(run.id, &labels))?;
    }
    let adds = run.listing || request.append || request.watch.is_some();
    let intake = Intake { store, s3, runtime, run: &run, purpose: if adds { Purpose::Submit } else { Purpose::Count } };
    let cut_short = || format!("{:?} lacks some of its files; the same command adds the rest", run.name);
    let taken = intake.take(request.sources, request.listings).with_context(cut_short)?;
    if let Some(pause) = request.watch {
        runtime.block_on(store.watch(&run, pause))?;
    }
    Ok(match taken {
        _ if is_new => Submitted::Created,
        Taken { new: 0, changed: 0, .. } => Submitted::Joined(taken),
        _ if adds => Submitted::Appended(taken),
        _ => Submitted::Joined(taken),
    })
}

/// Also says whether it has created the run.
async fn find_or_create(store: &Store, s3: &S3, request: &Request<'_>) -> anyhow::Result<(Run, bool)> {
    let existing = store.find(request.name).await?;
    existing.iter().try_for_each(|run| ensure_same(run, request))?;
    let bundle = bundles::publish(s3, &request.work.join("models"), request.bundle).await?;
    if let Some(run) = existing {
        return Ok((run, false));
    }
    let spec = RunSpec {
        settings: request.settings.clone(),
        access: request.access.clone(),
        folder: runs::new_folder(&request.work.join("runs")),
        bundle,
        redo_of: None,
        photos: None,
    };
    let submission = store.create(request.name, &spec).await?;
    let is_new = submission.is_some();
    if let Some(submission) = submission {
        submission.commit().await?;
    }
    // Another submission may have taken the name first.
    let run = store.run(request.name).await?;
    ensure_same(&run, request)?;
    Ok((run, is_new))
}

fn ensure_same(Run { name, spec, .. }: &Run, request: &Request<'_>) -> Result<(), StoreError> {
    let difference = spec.settings.difference(&request.settings);
    let difference = difference.or_else(|| spec.redo_of.as_ref().map(|old| format!("it solves {old:?} again")));
    match difference.or_else(|| (spec.access != request.access).then(|| "it reaches its sources another way".into())) {
        Some(why) => {
            Err(StoreError::Refused(format!("the name {name:?} belongs to a different run ({why}); choose another")))
        }
        None => Ok(()),
    }
}
