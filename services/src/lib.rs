//! The services: thin loops that carry the pipeline's stages between S3, RabbitMQ and Postgres, and the commands'
//! side of submitting and steering runs. `docs/services.md` explains the protocol.

mod consumer;
mod context;
mod coordinator;
pub mod evaluations;
mod fetch;
mod gauges;
mod health;
mod ingest;
mod lease;
mod metrics;
mod models;
pub mod nightly;
mod perception;
pub mod runs;
mod solver;
pub mod submit;
mod worker;

#[cfg(feature = "faults")]
mod faults;

pub use context::Tuning;
pub use worker::{Role, Worker};

/// A batch ends at whichever of these it reaches first. Larger ones save round trips, but lose more to a crash, and
/// make a small run wait longer for its turn.
const BATCH_IMAGES: usize = 256;
const BATCH_BYTES: u64 = 32 << 20;
