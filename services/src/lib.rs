//! The services: thin loops that carry the pipeline's stages between S3, RabbitMQ and Postgres, and the commands'
//! side of submitting and steering runs. `docs/services.md` explains the protocol.

pub mod bundles;
pub mod evaluations;
mod intake;
pub mod nightly;
pub mod postgres;
pub mod queue;
pub mod runs;
pub mod stored_run;
pub mod submit;
mod watch;
mod workers;

pub use workers::context::Tuning;
pub use workers::{Role, Worker};

/// A batch ends at whichever of these it reaches first. Larger ones save round trips, but lose more to a crash, and
/// make a small run wait longer for its turn.
const BATCH_IMAGES: usize = 256;
const BATCH_BYTES: u64 = 32 << 20;
