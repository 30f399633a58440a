//! Finds the images in what a user names: a file, a folder, or an archive. Archives are streamed, not unpacked.

mod archive;
mod change;
mod contents;
mod kind;
mod local;
mod piped;
#[cfg(feature = "s3")]
pub mod s3;
mod skipped;
mod storage;

pub use archive::{ArchiveError, Archives, Extent, Member, Packing, read_archive, read_images};
pub use change::has_changed;
pub use contents::{Archive, Contents, Source};
pub use kind::{ArchiveFormat, Compression, Kind};
pub use local::LocalStorage;
pub use piped::Piped;
pub use skipped::{SkipCounts, Skipped, add_skips, skips_by_kind, unopened_archives};
pub use storage::{FileEntry, Listing, MAX_FILE_BYTES, ReadSeek, Storage, escaped_name, read_each, read_limited};
