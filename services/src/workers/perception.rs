//! The perception worker: from a batch of images to its logits in work storage.
//!
//! A batch that keeps killing workers is split until one image is left. That image is then put on trial: it is read
//! with nothing else going on in the process, right after a built-in sample. Only deaths there count against it, or
//! against the page that was being read.

use std::collections::VecDeque;
use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use ninefold_model::Digest;
use ninefold_pipeline::{Input, InputPage, Perceiver, Solver};
use ninefold_record::{Failure, Page, Perceived, Reason, Record};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::postgres::{Batch, Place, Work};
use crate::stored_run::kept_url;
use crate::workers::fetch;
use crate::workers::lease::{Halt, Lease};
use crate::workers::metrics::in_s3;
use crate::workers::models::Models;

/// Deaths on trial after which an image or a page is given up on. One could be chance.
const MAX_STRIKES: u32 = 3;

pub(crate) struct Perception {
    models: Models,
    slots: usize,
    /// A step takes one of these, so a long file gets those that other batches leave free. A trial takes them all.
    free_slots: Semaphore,
}

impl Perception {
    pub(crate) fn new(models: Models, slots: usize) -> Arc<Self> {
        Arc::new(Self { free_slots: Semaphore::new(slots), models, slots })
    }

    pub(crate) async fn perceive(self: Arc<Self>, lease: Arc<Lease>) -> Result<(), Halt> {
        let (context, claim) = (&lease.context, &lease.claim);
        let Work::Batch(batch) = &claim.work else { return Err(Halt::Permanent("the task is not a batch".to_owned())) };
        let is_deadly = claim.strikes >= MAX_STRIKES;
        let given_up = is_deadly || batch.struck_pages.iter().any(|&page| batch.strikes_of(page) >= MAX_STRIKES);
        let mut frames = Vec::new();
        let (mut images, mut fetched) = (fetch::images(client_for(&lease, batch).await, batch).fuse(), VecDeque::new());
        loop {
            let mut inputs: Vec<Input> = Vec::new();
            while !Perceiver::is_full_batch(inputs.iter().map(Input::size)) {
                match fetched.pop_front() {
                    Some(input) => inputs.push(input),
                    None if images.is_done() => break,
                    None => fetched.extend(lease.waiting_for(images.next()).await?.transpose()?.unwrap_or_default()),
                }
            }
            let results = if inputs.is_empty() {
                break;
            } else if is_deadly {
                inputs.into_iter().map(deadly).collect()
            } else if batch.members.len() == 1 && claim.attempts > 1 {
                self.trial(&lease, batch, inputs).await?
            } else {
                self.in_steps(&lease, inputs).await?
            };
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

    /// Each step is a sign of progress, so a long file takes many.
    async fn in_steps(&self, lease: &Lease, inputs: Vec<Input>) -> Result<Vec<Perceived>, Halt> {
        let slot = self.take_slots(lease, 1).await?;
        let mut steps: Vec<Vec<InputPage>> = Vec::new();
        for page in open(lease, inputs).await? {
            match steps.last_mut() {
                Some(step) if !Perceiver::is_full_batch(step.iter().map(InputPage::size)) => step.push(page),
                _ => steps.push(vec![page]),
            }
        }
        drop(slot);
        let steps = stream::iter(steps).map(|pages| async move {
            let _slot = self.take_slots(lease, 1).await?;
            self.step(lease, pages).await
        });
        steps.buffered(self.slots).try_concat().await
    }

    async fn take_slots(&self, lease: &Lease, count: usize) -> Result<SemaphorePermit<'_>, Halt> {
        Ok(lease.waiting_for(self.free_slots.acquire_many(count as u32)).await?.expect("it is never closed"))
    }

    async fn trial(&self, lease: &Lease, batch: &Batch, inputs: Vec<Input>) -> Result<Vec<Perceived>, Halt> {
        let (store, claim) = (&lease.context.store, &lease.claim);
        let _alone = self.take_slots(lease, self.slots).await?;
        if let Some(Page::Failed(failure)) = self.step(lease, Input::sample().pages()).await?[0].pages.first() {
            return Err(Halt::Passing(format!("a worker fails on its built-in sample: {}", failure.detail)));
        }
        let mut results = Vec::new();
        lease.commit(|| store.set_strikes(claim.ticket, claim.strikes + 1, &batch.struck_pages)).await?;
        let pages = open(lease, inputs).await?;
        let is_one_of_several = pages.len() > 1;
        for page in pages {
            if batch.strikes_of(page.number()) >= MAX_STRIKES {
                results.push(page.perceived_as(crashed("page")));
                continue;
            } else if is_one_of_several {
                let struck = [&batch.struck_pages[..], &[page.number()]].concat();
                lease.commit(|| store.set_strikes(claim.ticket, claim.strikes, &struck)).await?;
            }
            results.extend(self.step(lease, vec![page]).await?);
        }
        lease.commit(|| store.set_strikes(claim.ticket, claim.strikes, &batch.struck_pages)).await?;
        Ok(results)
    }

    async fn step(&self, lease: &Lease, pages: Vec<InputPage>) -> Result<Vec<Perceived>, Halt> {
        let (run, perceiver) = (&lease.claim.run, self.models.of_run(lease).await?);
        // Once its staged copy is gone, a photo can only be had by reading its archive from the front. So those that a
        // person will want to see are kept.
        let is_staged = matches!(lease.claim.work, Work::Batch(Batch { staged: true, .. }));
        let solver = is_staged.then(|| Solver::new(run.spec.settings.mode, run.spec.settings.calibration.as_ref()));
        let read = move || {
            #[cfg(feature = "faults")]
            crate::workers::faults::strike(&pages)?;
            let results = perceiver.perceive(&pages)?;
            let is_doubtful =
                |image| solver.as_ref().is_some_and(|solver| solver.solve(image).iter().any(Record::is_doubtful));
            let doubtful = pages.iter().zip(&results).filter(|(_, image)| is_doubtful(image));
            let doubtful = doubtful.filter_map(|(page, _)| page.file_to_keep());
            let doubtful: Vec<_> = doubtful.map(|(sha256, file)| (sha256, file.to_vec())).collect();
            Ok((results, doubtful))
        };
        let (results, doubtful) = lease.step(read).await?;
        let keep = async |(sha256, photo)| in_s3("put", lease.context.s3.put(&kept_url(run, sha256), photo)).await;
        lease.waiting_for(futures_util::future::try_join_all(doubtful.into_iter().map(keep))).await??;
        Ok(results)
    }
}

async fn open(lease: &Lease, inputs: Vec<Input>) -> Result<Vec<InputPage>, Halt> {
    lease.step(move || Ok(inputs.into_iter().flat_map(Input::pages).collect())).await
}

async fn client_for(lease: &Lease, batch: &Batch) -> ninefold_sources::s3::S3 {
    let loose = batch
        .members
        .iter()
        .find_map(|member| if let Place::Loose(object) = &member.place { Some(object) } else { None });
    let url = batch.container.as_ref().or(loose).map_or(&lease.claim.run.spec.folder, |object| &object.url);
    lease.context.client_for(&lease.claim.run, url).await
}

/// The file is not even opened.
fn deadly(Input { image, version, bytes }: Input) -> Perceived {
    let sha256 = bytes.ok().map(|bytes| Digest::of(&bytes));
    Perceived { image, version, sha256, first_page: 0, pages_left: 0, pages: vec![crashed("image")] }
}

fn crashed(what: &str) -> Page {
    let detail = format!("reading this {what} killed or hung a healthy worker {MAX_STRIKES} times");
    Page::Failed(Failure::new(Reason::Crashed, detail))
}
