//! PostgreSQL, which is the truth about every run on the services.
//!
//! Locks are taken in one order: the run's row, then its tasks'. Workers share the run's row; whatever changes the
//! run's state takes it alone, and so sees no worker half way.

mod connection;
mod decisions;
mod dispatch;
mod evaluations;
mod gauges;
mod leases;
mod nights;
mod reader_role;
mod records;
mod registry;
mod runs;
mod status;
mod work;

pub use connection::{Changes, Store, StoreError};
pub use dispatch::{Dispatch, Expired};
pub use evaluations::StoredEvaluation;
pub use gauges::{GaugeReader, Sample};
pub use leases::{Claim, Setback, Ticket};
pub use nights::{Entrant, Night, Schedule};
pub use runs::{Addition, Frozen, Run, RunId, RunSpec, RunState, Submission};
pub use status::{Images, RunStatus};
pub use work::{ArchiveJob, Batch, BatchMember, Place, Stage, TaskId, Work};
