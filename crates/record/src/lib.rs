//! What Ninefold stores and sends: the records that users read, perception's output, and the run folder that
//! holds both. These types are formats, so they change only with their version.

mod folder;
mod manifest;
mod perceived;
mod record;
mod tally;

pub use folder::{FolderError, RunFolder, RunWriter};
pub use manifest::{ArchiveRead, Manifest, Settings, SourceName, State};
pub use perceived::{FrameError, Page, Perceived, SeenCell, SeenGrid};
pub use record::{Correction, Failure, ImageId, Mistake, Reading, Reason, Record, Status};
pub use tally::Tally;
