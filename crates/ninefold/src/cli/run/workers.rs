//! Joins the stages with bounded channels: one thread reads, several perceive and solve, and the caller's takes
//! the results in the order in which they were read.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, bounded};
use ninefold_bundle::Bundle;
use ninefold_pipeline::{Budget, Input, Perceiver, Share, Solver};
use ninefold_record::{ImageRecords, Record};
use ninefold_vision::NetworkError;
use ninefold_vision::runtime::Runtime;

use super::feed::{Findings, feed};
use super::plan::Plan;

/// The files that have been read, and whose records have yet to be taken.
static FILES: Budget = Budget::new(512 << 20);
/// Finished batches, for each worker, that may wait behind a slow one before the workers have to.
const AHEAD: usize = 8;

pub(super) struct Workers<'a> {
    /// Made beforehand, so that a bundle that does not load is refused before any work starts.
    pub first: Perceiver,
    pub runtime: &'a Runtime,
    pub bundle: &'a Bundle,
    pub solver: Solver,
    pub count: usize,
}

pub(super) struct Batch {
    pub images: Vec<ImageRecords>,
    /// The position and the file of each image that a person may have to look at.
    pub doubtful: Vec<(usize, Vec<u8>)>,
    pub effort: Duration,
    _share: Share<'static>,
    /// How many of the plan's bytes lie behind it.
    pub progress: u64,
}

type Reply = Result<Batch, NetworkError>;

struct Order {
    inputs: Vec<Input>,
    share: Share<'static>,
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
        let (first, solver) = (Mutex::new(Some(self.first)), &self.solver);
        let another = || Perceiver::new(self.runtime, self.bundle);
        let perceiver = || first.lock().expect("taking cannot panic").take().map_or_else(another, Ok);
        // While one thread waits for a GPU, another decodes.
        let on_gpu = self.runtime.is_on_gpu();
        let threads = self.count + if on_gpu { self.count.div_ceil(4) } else { 0 };
        thread::scope(|scope| {
            let ((jobs, waiting), (replies, in_order)) = (bounded(threads), bounded(threads * AHEAD));
            for waiting in std::iter::repeat_n(waiting, threads) {
                scope.spawn(|| work(waiting, perceiver, solver));
            }
            let reader = scope.spawn(move || read(plan, on_gpu, stop, &jobs, &replies));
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
    on_gpu: bool,
    stop: &AtomicBool,
    jobs: &Sender<Order>,
    replies: &Sender<Receiver<Reply>>,
) -> anyhow::Result<Findings> {
    let send = |inputs: Vec<Input>, progress| {
        let ((reply, later), share) = (bounded(1), FILES.take(inputs.iter().map(Input::size).sum::<usize>() as u64));
        replies.send(later).is_ok() && jobs.send(Order { inputs, share, progress, reply }).is_ok()
    };
    let (mut batch, mut reached) = (Vec::new(), 0);
    let findings = feed(plan, &mut |input, progress| {
        batch.push(input);
        reached = progress;
        let is_full = Perceiver::is_full_batch(on_gpu, &batch);
        let goes_on = (!is_full || send(std::mem::take(&mut batch), progress)) && !stop.load(Ordering::Relaxed);
        if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    if !batch.is_empty() {
        send(batch, reached);
    }
    findings
}

/// Loads its networks only when it gets a job, so that one photo does not pay for every core's.
fn work(jobs: Receiver<Order>, load: impl Fn() -> Result<Perceiver, NetworkError>, solver: &Solver) {
    let mut loaded = None;
    for Order { inputs, share, progress, reply } in jobs {
        let batch = loaded.take().map_or_else(&load, Ok).and_then(|perceiver| {
            let started = Instant::now();
            let images: Vec<ImageRecords> = loaded
                .insert(perceiver)
                .perceive(&inputs)?
                .into_iter()
                .map(|image| solver.with_records(image))
                .collect();
            let doubtful =
                inputs.into_iter().enumerate().filter(|(index, _)| images[*index].1.iter().any(Record::is_doubtful));
            let doubtful = doubtful.filter_map(|(index, input)| Some((index, input.bytes.ok()?))).collect();
            Ok(Batch { images, doubtful, effort: started.elapsed(), _share: share, progress })
        });
        // Nobody listens once the run has failed.
        reply.send(batch).ok();
    }
}
