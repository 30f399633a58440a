//! Joins the stages with bounded channels: one thread reads, several perceive and solve, and the caller's takes
//! the results in the order in which they were read.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, bounded};
use ninefold_pipeline::{Allowance, InputPage, Perceiver, Share};
use ninefold_record::{ImageRecords, Record};

use super::Reader;
use crate::Error;

/// Of the files that have been read, and whose records have yet to be taken.
const WAITING_BYTES: u64 = 512 << 20;
/// Finished batches, for each worker, that may wait behind a slow one before the workers have to.
const AHEAD: usize = 8;

/// Takes the pages of a file, and how many of its sources' bytes lie behind the last of them.
pub(crate) type Emit<'a> = &'a mut dyn FnMut(Vec<InputPage>, u64) -> ControlFlow<()>;

pub(crate) struct Batch<'a> {
    /// One for each page.
    pub images: Vec<ImageRecords>,
    /// The pages that a person may have to look at.
    pub doubtful: Vec<InputPage>,
    pub effort: Duration,
    _share: Share<'a>,
    /// How many of its sources' bytes lie behind it.
    pub progress: u64,
}

struct Order<'a> {
    pages: Vec<InputPage>,
    share: Share<'a>,
    progress: u64,
    reply: Sender<Result<Batch<'a>, Error>>,
}

impl Reader {
    /// Reads what `feed` emits, in batches of at `most` so many pages, and returns what it returns. Once `stop` is set,
    /// `feed` is told to break off, and the pages that are in batches by then are finished.
    pub(crate) fn stream<T: Send>(
        &self,
        most: usize,
        stop: &AtomicBool,
        feed: impl FnOnce(Emit) -> Result<T, Error> + Send,
        mut take: impl FnMut(Batch) -> Result<(), Error>,
    ) -> Result<T, Error> {
        let (threads, files) = (self.runtime.threads_for(self.threads), &Allowance::new(WAITING_BYTES));
        thread::scope(|scope| {
            let ((orders, waiting), (replies, in_order)) = (bounded(threads), bounded(threads * AHEAD));
            for waiting in std::iter::repeat_n(waiting, threads) {
                scope.spawn(|| self.work(waiting));
            }
            let send = move |pages: Vec<InputPage>, progress| {
                let (reply, later) = bounded(1);
                let share = files.take(pages.iter().map(InputPage::size).sum::<usize>() as u64);
                replies.send(later).is_ok() && orders.send(Order { pages, share, progress, reply }).is_ok()
            };
            let is_full = move |batch: &[InputPage]| {
                batch.len() >= most || Perceiver::is_full_batch(batch.iter().map(InputPage::size))
            };
            let feeder = scope.spawn(move || in_batches(feed, is_full, stop, send));
            // Leaving this loop early drops the channel, which stops the feeder and then the workers.
            for reply in in_order {
                take(reply.recv().expect("a worker answers unless it panics")?)?;
            }
            feeder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn work(&self, orders: Receiver<Order>) {
        for Order { pages, share, progress, reply } in orders {
            let batch = self.read_batch(&pages).map(|(images, effort)| {
                let doubtful =
                    pages.into_iter().zip(&images).filter(|(_, image)| image.1.iter().any(Record::is_doubtful));
                let doubtful = doubtful.map(|(page, _)| page).collect();
                Batch { images, doubtful, effort, _share: share, progress }
            });
            // Nobody listens once the run has failed.
            reply.send(batch).ok();
        }
    }
}

fn in_batches<T>(
    feed: impl FnOnce(Emit) -> T,
    is_full: impl Fn(&[InputPage]) -> bool,
    stop: &AtomicBool,
    send: impl Fn(Vec<InputPage>, u64) -> bool,
) -> T {
    let (mut batch, mut reached) = (Vec::new(), 0);
    let fed = feed(&mut |pages, progress| {
        let mut ahead = pages.iter().map(InputPage::size).sum::<usize>() as u64;
        pages.into_iter().try_for_each(|page| {
            ahead -= page.size() as u64;
            reached = progress.saturating_sub(ahead).max(reached);
            batch.push(page);
            let goes_on =
                (!is_full(&batch) || send(std::mem::take(&mut batch), reached)) && !stop.load(Ordering::Relaxed);
            if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })
    });
    if !batch.is_empty() {
        send(batch, reached);
    }
    fed
}
