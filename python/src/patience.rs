//! Long work that leaves Python free: the GIL is released, and Ctrl-C and callbacks are served on the caller's thread.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use pyo3::prelude::*;

/// Shorter answers Ctrl-C sooner, and takes the GIL more often.
const TICK: Duration = Duration::from_millis(100);

/// Does `work` on a thread of its own, and calls `tick` now and then and at the end. An exception, from that or from a
/// signal, sets the flag that `work` is given, and is raised once it has returned.
pub(crate) fn patiently<T: Send>(
    py: Python,
    work: impl FnOnce(&AtomicBool) -> T + Send,
    mut tick: impl FnMut(Python) -> PyResult<()> + Send,
) -> PyResult<T> {
    let stop = &AtomicBool::new(false);
    py.detach(|| {
        std::thread::scope(|scope| {
            let (working, ended) = channel::<()>();
            let worker = scope.spawn(move || {
                let _working = working;
                work(stop)
            });
            let waited = loop {
                let has_ended = ended.recv_timeout(TICK) == Err(RecvTimeoutError::Disconnected);
                let ticked = Python::attach(|py| py.check_signals().and_then(|()| tick(py)));
                if has_ended || ticked.is_err() {
                    break ticked;
                }
            };
            stop.store(true, Ordering::Relaxed);
            let done = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            waited.map(|()| done)
        })
    })
}
