//! Bounds the bytes that threads hold at once.

use std::sync::{Condvar, Mutex, PoisonError};

pub struct Allowance {
    total: u64,
    taken: Mutex<u64>,
    freed: Condvar,
    /// Held by the thread that waits, so that small requests cannot keep passing a large one.
    turn: Mutex<()>,
}

/// Returns its bytes when it is dropped.
pub struct Share<'a> {
    budget: &'a Allowance,
    bytes: u64,
}

impl Allowance {
    pub const fn new(total: u64) -> Self {
        Self { total, taken: Mutex::new(0), freed: Condvar::new(), turn: Mutex::new(()) }
    }

    /// Waits until there is room. More than the whole budget waits until it is alone.
    pub fn take(&self, bytes: u64) -> Share<'_> {
        let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        let taken = self.taken.lock().unwrap_or_else(PoisonError::into_inner);
        let must_wait = |taken: &mut u64| *taken > 0 && *taken + bytes > self.total;
        *self.freed.wait_while(taken, must_wait).unwrap_or_else(PoisonError::into_inner) += bytes;
        Share { budget: self, bytes }
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        *self.budget.taken.lock().unwrap_or_else(PoisonError::into_inner) -= self.bytes;
        self.budget.freed.notify_all();
    }
}
