//! Where an export is written until it is whole: a folder in plain sight beside its place.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

/// It is removed when it is dropped. What a killed export has left is removed by the next one to the same place.
pub(crate) struct Draft {
    folder: PathBuf,
    place: PathBuf,
    _lock: File,
}

impl Draft {
    pub(crate) fn beside(place: &Path) -> io::Result<Self> {
        let folder = place.with_added_extension("unfinished-export");
        fs::create_dir_all(&folder)?;
        let lock = File::create(folder.join("lock"))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => io::Error::other("another export is writing it"),
            TryLockError::Error(cause) => cause,
        })?;
        let draft = Self { folder, place: place.to_owned(), _lock: lock };
        let own = draft.path().with_file_name("");
        fs::remove_dir_all(&own).ok();
        fs::create_dir(own).map(|()| draft)
    }

    /// Of the file or folder to write. It has its final name already.
    pub(crate) fn path(&self) -> PathBuf {
        self.folder.join("draft").join(self.place.file_name().unwrap_or_default())
    }

    pub(crate) fn publish(self) -> io::Result<()> {
        fs::rename(self.path(), &self.place)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.folder).ok();
    }
}
