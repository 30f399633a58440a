//! Lets any number of threads feed one set of networks.
//!
//! There is no thread for the device. Whoever brings items and finds a lane free fills one batch from what is waiting,
//! their own items or not, and runs it. A GPU has one lane, so items pile up while it works and its batches are full. The
//! CPU has a lane for every thread, so nobody ever waits there.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use crate::NetworkError;
use crate::network::{Element, Network};

pub(crate) struct Batcher<T> {
    networks: Vec<Network>,
    floor: Mutex<Floor<T>>,
    /// A batch is done, and its lane is free.
    done: Condvar,
}

struct Floor<T> {
    free_lanes: usize,
    /// For each network, oldest first.
    waiting: Vec<VecDeque<Part<T>>>,
}

/// What one thread has brought.
struct Order<T> {
    input: Vec<T>,
    /// The rows, and how many of them are yet to come.
    outcome: Mutex<Result<(Vec<f32>, usize), NetworkError>>,
}

/// Some of an order's items.
struct Part<T> {
    order: Arc<Order<T>>,
    items: Range<usize>,
}

impl<T: Element> Batcher<T> {
    /// The networks are all on one device.
    pub(crate) fn new(networks: Vec<Network>) -> Self {
        let free_lanes = if networks.iter().any(Network::is_on_gpu) { 1 } else { usize::MAX };
        let waiting = networks.iter().map(|_| VecDeque::new()).collect();
        Self { networks, floor: Mutex::new(Floor { free_lanes, waiting }), done: Condvar::new() }
    }

    pub(crate) fn network(&self, index: usize) -> &Network {
        &self.networks[index]
    }

    /// The row of each item in `input`. They do not depend on what else is in an item's batch.
    pub(crate) fn run(&self, index: usize, input: Vec<T>) -> Result<Vec<f32>, NetworkError> {
        let network = &self.networks[index];
        let count = input.len() / network.item_len();
        let order = Arc::new(Order { input, outcome: Mutex::new(Ok((vec![0.0; count * network.width], count))) });
        let mut floor = lock(&self.floor);
        floor.waiting[index].push_back(Part { order: Arc::clone(&order), items: 0..count });
        loop {
            match &mut *lock(&order.outcome) {
                Ok((rows, 0)) => return Ok(std::mem::take(rows)),
                Ok(_) => {}
                Err(error) => return Err(error.clone()),
            }
            floor = match self.fullest_batch(&mut floor) {
                Some((network, parts)) => {
                    floor.free_lanes -= 1;
                    drop(floor);
                    run_batch(network, &parts);
                    let mut floor = lock(&self.floor);
                    floor.free_lanes += 1;
                    self.done.notify_all();
                    floor
                }
                None => self.done.wait(floor).unwrap_or_else(PoisonError::into_inner),
            };
        }
    }

    /// A network with little waiting is passed over only for a while, since every picture comes to it in turn.
    fn fullest_batch(&self, floor: &mut Floor<T>) -> Option<(&Network, Vec<Part<T>>)> {
        let fill = |(network, parts): &(&Network, &mut VecDeque<Part<T>>)| {
            (parts.iter().map(|part| part.items.len()).sum::<usize>() << 16) / network.batch
        };
        let queues = self.networks.iter().zip(&mut floor.waiting).filter(|(_, parts)| !parts.is_empty());
        let (network, queue) = queues.max_by_key(fill).filter(|_| floor.free_lanes > 0)?;
        let (mut parts, mut room) = (Vec::new(), network.batch);
        while let Some(Part { order, items }) = queue.front_mut().filter(|_| room > 0) {
            let taken = items.start..items.end.min(items.start + room);
            (items.start, room) = (taken.end, room - taken.len());
            parts.push(Part { order: Arc::clone(order), items: taken });
            queue.pop_front_if(|part| part.items.is_empty());
        }
        Some((network, parts))
    }
}

fn run_batch<T: Element>(network: &Network, parts: &[Part<T>]) {
    let span = |items: &Range<usize>, each: usize| items.start * each..items.end * each;
    let inputs: Vec<&[T]> = parts.iter().map(|part| &part.order.input[span(&part.items, network.item_len())]).collect();
    let (rows, mut first) = (network.run(inputs.concat()), 0);
    for Part { order, items } in parts {
        let in_batch = first..first + items.len();
        match (&mut *lock(&order.outcome), &rows) {
            (Ok((own, left)), Ok(rows)) => {
                own[span(items, network.width)].copy_from_slice(&rows[span(&in_batch, network.width)]);
                *left -= items.len();
            }
            (outcome, Err(error)) => *outcome = Err(error.clone()),
            (Err(_), Ok(_)) => {}
        }
        first = in_batch.end;
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
