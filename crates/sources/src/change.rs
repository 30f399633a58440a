//! What has become of a file that a run has already, once its version differs or it could not be read.

use std::io::{self, Read};

use ninefold_record::Failure;

use crate::{FileEntry, Storage};

/// `is_same` says whether this content is what the run has. A file that cannot be opened now has not changed: its records
/// stay, as those of a removed file do.
pub fn has_changed(
    storage: &dyn Storage,
    entry: &FileEntry,
    is_same: impl FnOnce(&mut dyn Read) -> io::Result<bool>,
) -> io::Result<bool> {
    match storage.open(entry).and_then(|mut file| is_same(&mut file)) {
        Ok(is_same) => Ok(!is_same),
        Err(cause) => Failure::of_opening(cause).map(|_| false),
    }
}
