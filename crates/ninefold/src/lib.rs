//! Turns Sudoku photos into verified labels: what is printed, what was written, the solution, the player's mistakes,
//! and how sure it is.
//!
//! ```
//! ninefold::install_runtime()?; // Fetches ONNX Runtime, unless it is there already.
//! let reader = ninefold::Reader::new()?;
//! let records = reader.read("../../examples/printed.jpg")?;
//! assert_eq!(records[0].status, ninefold::Status::Solved);
//! println!("{:?}", records[0].reading.solution);
//! # Ok::<(), ninefold::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Read images that a program holds | [`Reader`], which gives [`Record`]s |
//! | Read folders and archives into a run folder, and resume it | [`Job`] |
//! | Open a run, or solve it again | [`Opener`], [`AnyRun`], [`Redo`] |
//! | Keep and promote models | [`Registry`] |
//! | Work without images | [`solve`], [`check`], [`reason()`] |
//!
//! The library prints nothing, and only [`install_runtime`] fetches anything. Start the process with
//! `ORT_DISABLE_TELEMETRY=1`, which ONNX Runtime reads from the environment alone.
//!
//! | Feature | Adds |
//! |---|---|
//! | `services` | Sources in S3, and the services' runs and registry. It brings in tokio, S3, AMQP and SQL. |
//! | `cli` (default) | The `ninefold` command, and `services`. |

#[cfg(feature = "cli")]
pub mod cli;
mod error;
mod folder_run;
mod job;
mod opener;
mod puzzles;
mod reader;
mod redo;
mod registry;
mod relocate;
mod runtime;
#[cfg(feature = "services")]
pub mod servers;

pub use error::Error;
pub use job::{Event, Job, NewRules, Outcome, Progress};
pub use ninefold_model::runtime::{Call, Device, Runtime};
pub use ninefold_model::{Bundle, Catalogue};
pub use ninefold_reason::{Limits, Mode, Objective};
pub use ninefold_record::{
    Corners, Correction, Failure, Mistake, Reading, Reason, Record, Replacement, Reviewed, RunFolder, Status,
    StoredRun, Tally,
};
pub use ninefold_sudoku::Grid;
pub use opener::{AnyRun, Opener};
pub use puzzles::{Check, Conflict, Count, Found, Optimum, Solved, check, reason, solve, usual_gamma};
pub use reader::{Image, Reader};
pub use redo::{Redo, Redone};
pub use registry::Registry;
pub use runtime::{install_runtime, runtime};

/// Runs the manual's example as a test.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;
