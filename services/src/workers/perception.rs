//! The perception worker: from a batch of images to its logits in work storage.
//!
//! A batch that keeps killing workers is split until one image is left. That image is then put on trial: it is read
//! with nothing else going on in the process, right after a built-in sample. Only deaths there count against it, or
//! against the page that was being read.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use futures_util::{StreamExt, TryStreamExt, stream};
use ninefold_model::Digest;
use ninefold_pipeline::{Input, InputPage, Perceiver};
use ninefold_record::{Failure, Page, Perceived, Reason};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::postgres::{Batch, Work};
use crate::workers::lease::{Halt, Lease};
use crate::workers::metrics::in_s3;
use crate::workers::models::Models;
use crate::workers::{fetch, unpack};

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
        let unpacked = Mutex::default();
        let (images, batch) = match &claim.work {
            Work::Batch(batch) => (fetch::images(&lease, batch).boxed(), Some(batch)),
            Work::Archives(jobs) => (unpack::images(&lease, jobs, &unpacked).boxed(), None),
            _ => return Err(Halt::Permanent("the task is not a batch".to_owned())),
        };
        let suspect = batch.filter(|batch| batch.members.len() == 1 && claim.attempts > 1);
        let is_deadly = claim.strikes >= MAX_STRIKES;
        let given_up = is_deadly
            || batch.is_some_and(|batch| batch.struck_pages.iter().any(|&page| batch.strikes_of(page) >= MAX_STRIKES));
        let mut frames = Vec::new();
        let (mut images, mut fetched) = (images.fuse(), VecDeque::new());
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
            } else if let Some(batch) = suspect {
                self.trial(&lease, batch, inputs).await?
            } else {
                self.in_steps(&lease, inputs).await?
            };
            results.iter().for_each(|perceived| perceived.write_frame(&mut frames));
        }

        let url = lease.object_name(&claim.run.spec.folder.join("logits"), ".bin");
        let logits = lease.waiting_for(in_s3("put", context.s3.put(&url, frames))).await??;
        drop(images);
        let unpacked = unpacked.into_inner().ok().filter(|_| batch.is_none());
        let commit = || context.store.perceived(claim.ticket, &logits, unpacked.as_ref(), given_up, lease.effort());
        let committed = lease.commit(commit).await;
        if matches!(committed, Err(Halt::Lost)) {
            lease.discard_if_unneeded(&url).await;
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
        let perceiver = self.models.of_run(lease).await?;
        let read = move |progress: &dyn Fn()| {
            #[cfg(feature = "faults")]
            crate::workers::faults::strike(&pages)?;
            Ok(perceiver.perceive_noting(&pages, progress)?)
        };
        lease.step(read).await
    }
}

async fn open(lease: &Lease, inputs: Vec<Input>) -> Result<Vec<InputPage>, Halt> {
    lease.step(move |_| Ok(inputs.into_iter().flat_map(Input::pages).collect())).await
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
