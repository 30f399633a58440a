//! Joins the stages with bounded channels: one thread reads, several perceive and solve, and the caller's takes
//! the results in the order in which they were read.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use crossbeam_channel::{Receiver, Sender, bounded};
use ninefold_pipeline::{Input, Perceiver, Solver};
use ninefold_record::{Perceived, Record};
use ninefold_vision::NetworkError;

use super::feed::{Findings, feed};
use super::plan::Plan;

/// A batch ends at whichever of these it reaches first. Larger ones save little, and leave cores idle at the end.
const BATCH_IMAGES: usize = 8;
const BATCH_BYTES: usize = 2 << 20;
/// Finished batches, for each worker, that may wait behind a slow one before the workers have to.
const AHEAD: usize = 8;

pub(super) struct Workers<'a> {
    /// Made beforehand, so that a bundle that does not load is refused before any work starts.
    pub first: Perceiver,
    pub another: &'a (dyn Fn() -> Result<Perceiver, NetworkError> + Sync),
    pub solver: Solver,
    pub count: usize,
}

pub(super) struct Batch {
    pub images: Vec<(Perceived, Vec<Record>)>,
    /// How many of the plan's bytes lie behind it.
    pub progress: u64,
}

type Reply = Result<Batch, NetworkError>;

struct Job {
    inputs: Vec<Input>,
    progress: u64,
    reply: Sender<Reply>,
}

impl Workers<'_> {
    /// Once `stop` is set, nothing more is read, and what has been read is finished.
    pub(super) fn run(
        self,
        plan: &Plan,
        stop: &AtomicBool,
        mut take: impl FnMut(Batch) -> anyhow::Result<()>,
    ) -> anyhow::Result<Findings> {
        let (first, another, solver) = (Mutex::new(Some(self.first)), self.another, &self.solver);
        let perceiver = || first.lock().expect("taking cannot panic").take().map_or_else(another, Ok);
        thread::scope(|scope| {
            let ((jobs, waiting), (replies, in_order)) = (bounded(self.count), bounded(self.count * AHEAD));
            for waiting in std::iter::repeat_n(waiting, self.count) {
                scope.spawn(|| work(waiting, perceiver, solver));
            }
            let reader = scope.spawn(move || read(plan, stop, &jobs, &replies));
            // Leaving this loop early drops the channel, which stops the reader and then the workers.
            for reply in in_order {
                take(reply.recv()??)?;
            }
            reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}

fn read(
    plan: &Plan,
    stop: &AtomicBool,
    jobs: &Sender<Job>,
    replies: &Sender<Receiver<Reply>>,
) -> anyhow::Result<Findings> {
    let send = |inputs: Vec<Input>, progress| {
        let (reply, later) = bounded(1);
        replies.send(later).is_ok() && jobs.send(Job { inputs, progress, reply }).is_ok()
    };
    let (mut batch, mut reached) = (Vec::new(), 0);
    let findings = feed(plan, &mut |input, progress| {
        batch.push(input);
        reached = progress;
        let bytes: usize = batch.iter().flat_map(|input| &input.bytes).map(Vec::len).sum();
        let is_full = batch.len() == BATCH_IMAGES || bytes >= BATCH_BYTES;
        let goes_on = (!is_full || send(std::mem::take(&mut batch), progress)) && !stop.load(Ordering::Relaxed);
        if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    if !batch.is_empty() {
        send(batch, reached);
    }
    findings
}

/// Loads its networks only when it gets a job, so that one photo does not pay for every core's.
fn work(jobs: Receiver<Job>, load: impl Fn() -> Result<Perceiver, NetworkError>, solver: &Solver) {
    let mut loaded = None;
    for Job { inputs, progress, reply } in jobs {
        let perceived =
            loaded.take().map_or_else(&load, Ok).and_then(|perceiver| loaded.insert(perceiver).perceive(inputs));
        let solve = |perceived| solver.with_records(perceived);
        // Nobody listens once the run has failed.
        reply.send(perceived.map(|images| Batch { images: images.into_iter().map(solve).collect(), progress })).ok();
    }
}
