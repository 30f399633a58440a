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
mod objects;
mod pool;
mod reader_role;
mod records;
mod registry;
mod runs;
mod status;
mod watches;
mod work;
mod workers;

pub use connection::{Store, StoreError};
pub use dispatch::{Dispatch, Expired};
pub use evaluations::StoredEvaluation;
pub use gauges::Sample;
pub use leases::{Claim, Setback, Ticket, Unpacked};
pub use nights::{Entrant, Night, Schedule};
pub use objects::{Addition, Listed};
pub(crate) use records::address_in_batch;
pub use runs::{Run, RunId, RunSpec, RunState, Submission};
pub use status::{Images, RunStatus};
pub use work::{ArchiveJob, Batch, BatchMember, Place, Stage, TaskId, Work};
pub use workers::{Staffing, WorkerId};
