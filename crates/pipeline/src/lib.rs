//! The two stages of the main job, each a plain function over a batch. `run` joins them with channels and the
//! services with queues, so both give the same records.

mod allowance;
mod input;
mod perceive;
mod solve;

use std::panic::{AssertUnwindSafe, catch_unwind};

use ninefold_record::{Failure, Reason};

pub use allowance::{Allowance, Share};
pub use input::{Input, InputPage};
pub use perceive::Perceiver;
pub use solve::{Solution, Solver};

/// Turns a panic into the failure of the one page that caused it.
fn surviving<T>(work: impl FnOnce() -> T) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message =
            panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
        Failure::new(Reason::Crashed, format!("reading this image crashed: {}", message.unwrap_or("no message")))
    })
}
