//! One image or archive that comes down a pipe.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::sync::Arc;

use flate2::CrcWriter;

use crate::{FileEntry, Listing, ReadSeek, Storage};

/// A copy in a temporary file, since a zip is read from its end, and resuming reads an archive twice. The file has no
/// name, so not even a kill leaves it behind. It serves one reader at a time.
#[derive(Clone)]
pub struct Piped {
    file: Arc<File>,
    entry: FileEntry,
}

impl Piped {
    /// What users call it, as a source and as a file.
    pub const NAME: &str = "-";

    pub fn new(mut pipe: impl Read) -> io::Result<Self> {
        let mut copy = CrcWriter::new(tempfile::tempfile()?);
        let size = io::copy(&mut pipe, &mut copy)?;
        copy.flush()?;
        let entry =
            FileEntry { name: Self::NAME.to_owned(), size, version: format!("{size}-{:08x}", copy.crc().sum()) };
        Ok(Self { file: copy.into_inner().into(), entry })
    }
}

impl Storage for Piped {
    fn location(&self) -> String {
        Self::NAME.to_owned()
    }

    fn list(&self) -> io::Result<Listing> {
        Ok(Listing { entries: vec![self.entry.clone()], single: true, problems: Vec::new() })
    }

    fn open(&self, _: &FileEntry) -> io::Result<Box<dyn ReadSeek>> {
        let mut file = Arc::clone(&self.file);
        file.rewind()?;
        Ok(Box::new(file))
    }
}
