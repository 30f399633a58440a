//! What has become of a file that a run has already, once its version differs or it could not be read.

use std::io::{self, Read};

use ninefold_record::Failure;

use crate::{FileEntry, Storage};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// It has the same content, or cannot be opened now. Either way its records stay, as those of a removed file do.
    None,
    /// It had failed, and is another file now, so it joins the run again.
    Mended,
    /// It had been read, and is another file now. Records of two versions of a source must not mix.
    Replaced,
}

impl Change {
    /// `is_same` says whether this content is what the run has.
    pub fn of(
        storage: &dyn Storage,
        entry: &FileEntry,
        had_failed: bool,
        is_same: impl FnOnce(&mut dyn Read) -> io::Result<bool>,
    ) -> io::Result<Self> {
        match storage.open(entry).and_then(|mut file| is_same(&mut file)) {
            Ok(true) => Ok(Self::None),
            Ok(false) => Ok(if had_failed { Self::Mended } else { Self::Replaced }),
            Err(cause) => Failure::of_opening(cause).map(|_| Self::None),
        }
    }
}
