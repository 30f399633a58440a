//! What Ninefold stores and sends: the records that users read, perception's output, and the run folder that
//! holds both. These types are formats, so they change only with their version.

mod decision;
mod folder;
mod index;
mod manifest;
mod notes;
mod outdated;
mod perceived;
mod record;
mod stored;
mod tally;
mod unreadable;
mod writer;

pub use decision::{Checked, Decision, Decisions, Revision, Superseded, Verdict};
pub use folder::{FolderError, RunFolder};
pub use index::{Address, Entry, GridId};
pub use manifest::{ArchiveRead, Effort, RunManifest, Settings, SourceName, State};
pub use notes::{Finding, Hold, Notes, Reviewed};
pub use outdated::{Outdated, Replacement};
pub use perceived::{Crossings, FrameError, Page, Perceived, SeenCell, SeenGrid};
pub use record::{CellDoubt, Corners, Correction, Failure, ImageId, Mistake, Reading, Reason, Record, Status};
pub use stored::{ImageRecords, StoredRun, Visit};
pub use tally::Tally;
pub use writer::RunWriter;
