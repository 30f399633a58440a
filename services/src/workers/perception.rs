//! The perception worker: from a batch of images to its logits in work storage.
//!
//! A batch that keeps killing workers is split until one image is left. That image is then put on trial: it is read
//! with nothing else going on in the process, right after a built-in sample. Only deaths there count against it.

use std::collections::VecDeque;
use std::sync::Arc;

use futures_util::StreamExt;
use ninefold_model::Digest;
use ninefold_pipeline::{Input, Perceiver, Solver};
use ninefold_record::{Failure, Page, Perceived, Reason, Record};
use tokio::sync::RwLock;

use crate::postgres::{Batch, Place, Work};
use crate::stored_run::kept_url;
use crate::workers::fetch;
use crate::workers::lease::{Halt, Lease};
use crate::workers::metrics::in_s3;
use crate::workers::models::Models;

/// Deaths on trial after which an image is given up on. One could be chance.
const MAX_STRIKES: u32 = 3;

pub(crate) struct Perception {
    models: Models,
    /// Batches share it, and a trial has it alone.
    floor: RwLock<()>,
}

impl Perception {
    pub(crate) fn new(models: Models) -> Arc<Self> {
        Arc::new(Self { models, floor: RwLock::default() })
    }

    pub(crate) async fn perceive(self: Arc<Self>, lease: Arc<Lease>) -> Result<(), Halt> {
        let (context, claim) = (&lease.context, &lease.claim);
        let Work::Batch(batch) = &claim.work else { return Err(Halt::Permanent("the task is not a batch".to_owned())) };
        let given_up = claim.strikes >= MAX_STRIKES;
        let mut frames = Vec::new();
        let perceiver = self.models.of_run(&lease).await?;
        let (mut images, mut fetched) = (fetch::images(client_for(&lease, batch).await, batch).fuse(), VecDeque::new());
        // Each step is a sign of progress, so a large file has one to itself.
        loop {
            let mut inputs = Vec::new();
            while !Perceiver::is_full_batch(&inputs) {
                match fetched.pop_front() {
                    Some(input) => inputs.push(input),
                    None if images.is_done() => break,
                    None => fetched.extend(lease.waiting_for(images.next()).await?.transpose()?.unwrap_or_default()),
                }
            }
            let results;
            if inputs.is_empty() {
                break;
            } else if given_up {
                results = inputs.into_iter().map(deadly).collect();
            } else if batch.members.len() == 1 && claim.attempts > 1 {
                results = self.trial(&lease, perceiver.clone(), inputs).await?;
            } else {
                let _shared = lease.waiting_for(self.floor.read()).await?;
                results = step(&lease, perceiver.clone(), inputs).await?;
            }
            results.iter().for_each(|perceived| perceived.write_frame(&mut frames));
        }

        let url = lease.object_name(&claim.run.spec.folder.join("logits"), ".bin");
        let logits = lease.waiting_for(in_s3("put", context.s3.put(&url, frames))).await??;
        let committed = lease.commit(|| context.store.perceived(claim.ticket, &logits, given_up, lease.effort())).await;
        match (&committed, &batch.container) {
            (Ok(()), Some(copy)) if batch.staged => lease.discard_if_unneeded(&copy.url).await,
            (Err(Halt::Lost), _) => lease.discard_if_unneeded(&url).await,
            _ => {}
        }
        committed
    }

    async fn trial(&self, lease: &Lease, perceiver: Perceiver, inputs: Vec<Input>) -> Result<Vec<Perceived>, Halt> {
        let (store, claim) = (&lease.context.store, &lease.claim);
        let _alone = lease.waiting_for(self.floor.write()).await?;
        let sample = step(lease, perceiver.clone(), vec![Input::sample()]).await?;
        if let Some(Page::Failed(failure)) = sample[0].pages.first() {
            return Err(Halt::Passing(format!("a worker fails on its built-in sample: {}", failure.detail)));
        }
        lease.commit(|| store.set_strikes(claim.ticket, claim.strikes + 1)).await?;
        let survived = step(lease, perceiver, inputs).await?;
        lease.commit(|| store.set_strikes(claim.ticket, claim.strikes)).await?;
        Ok(survived)
    }
}

async fn client_for(lease: &Lease, batch: &Batch) -> ninefold_sources::s3::S3 {
    let loose = batch
        .members
        .iter()
        .find_map(|member| if let Place::Loose(object) = &member.place { Some(object) } else { None });
    let url = batch.container.as_ref().or(loose).map_or(&lease.claim.run.spec.folder, |object| &object.url);
    lease.context.client_for(&lease.claim.run, url).await
}

async fn step(lease: &Lease, perceiver: Perceiver, inputs: Vec<Input>) -> Result<Vec<Perceived>, Halt> {
    let run = &lease.claim.run;
    // Once its staged copy is gone, a photo can only be had by reading its archive from the front. So those that a
    // person will want to see are kept.
    let is_staged = matches!(lease.claim.work, Work::Batch(Batch { staged: true, .. }));
    let solver = is_staged.then(|| Solver::new(run.spec.settings.mode, run.spec.settings.calibration.as_ref()));
    let read = move || {
        #[cfg(feature = "faults")]
        crate::workers::faults::strike(&inputs)?;
        let results = perceiver.perceive(&inputs)?;
        let is_doubtful =
            |image| solver.as_ref().is_some_and(|solver| solver.solve(image).iter().any(Record::is_doubtful));
        let doubtful = inputs.into_iter().zip(&results).filter(|(_, image)| is_doubtful(image));
        let doubtful: Vec<_> = doubtful.filter_map(|(input, image)| image.sha256.zip(input.bytes.ok())).collect();
        Ok((results, doubtful))
    };
    let (results, doubtful) = lease.step(read).await?;
    let keep = async |(sha256, photo)| in_s3("put", lease.context.s3.put(&kept_url(run, sha256), photo)).await;
    lease.waiting_for(futures_util::future::try_join_all(doubtful.into_iter().map(keep))).await??;
    Ok(results)
}

fn deadly(Input { image, version, bytes }: Input) -> Perceived {
    let failure = Failure::new(
        Reason::Crashed,
        format!("reading this image killed or hung a healthy worker {MAX_STRIKES} times"),
    );
    Perceived { image, version, sha256: bytes.ok().map(|bytes| Digest::of(&bytes)), pages: vec![Page::Failed(failure)] }
}
