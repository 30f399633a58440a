//! Walks a tar, plain or compressed.

use std::cell::Cell;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::ControlFlow;

use super::{Extent, Packing, Tracked, Walk};
use crate::escaped_name;

const TAR_BLOCK: u64 = 512;
/// Tools pad a tar to whole records: of 10 KiB as a rule, and of 1 MiB for some tapes.
const MAX_PADDING: u64 = (1 << 20) + 3 * TAR_BLOCK;

impl Walk<'_> {
    /// Seeks past the members that are not read.
    pub(super) fn plain_tar(&mut self, reader: &mut (impl Read + Seek)) -> io::Result<ControlFlow<()>> {
        let length = reader.seek(SeekFrom::End(0))?;
        reader.rewind()?;
        let mut archive = tar::Archive::new(reader);
        archive.set_ignore_zeros(true);
        self.tar(archive.entries_with_seek()?, Some(length), || length)
    }

    pub(super) fn compressed_tar(&mut self, stream: impl Read) -> io::Result<ControlFlow<()>> {
        let position = Cell::new(0);
        let mut archive = tar::Archive::new(Tracked { inner: stream, position: &position });
        // Reading on past the end marker takes in concatenated archives, and reaches the checksum.
        archive.set_ignore_zeros(true);
        self.tar(archive.entries()?, None, || position.get())
    }

    /// `in_place` is the length of a tar that is not compressed, and `length` that of any, once it has been read.
    fn tar(
        &mut self,
        entries: tar::Entries<impl Read>,
        in_place: Option<u64>,
        length: impl Fn() -> u64,
    ) -> io::Result<ControlFlow<()>> {
        let mut end = 0;
        for entry in entries {
            let mut entry = entry.map_err(explained)?;
            let (kind, size, start) = (entry.header().entry_type(), entry.size(), entry.raw_file_position());
            let (name, is_link) = (escaped_name(&entry.path_bytes()), kind.is_symlink() || kind.is_hard_link());
            end = start.saturating_add(if kind.is_gnu_sparse() { 0 } else { size });
            if in_place.is_some_and(|length| end > length) {
                self.place = format!("at {name:?}");
                return Err(io::Error::other("it ends in the middle of that file"));
            }
            let is_file = (kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse()) && !name.ends_with('/');
            let extent = Extent { offset: start, length: size, packing: Packing::Stored };
            let extent = in_place.and(Some(extent)).filter(|_| !kind.is_gnu_sparse());
            if (is_file || is_link) && self.member(&name, size, is_link, extent, &mut entry)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        if length() < end + TAR_BLOCK {
            return Err(io::Error::other("it ends without its end marker, so files may be missing"));
        }
        if length() > end + MAX_PADDING {
            return Err(io::Error::other("the rest of it is zeros, as when a download is cut short"));
        }
        Ok(ControlFlow::Continue(()))
    }
}

fn explained(error: io::Error) -> io::Error {
    let text = error.to_string();
    if text.contains("numeric field") || text.contains("header checksum") {
        // The library's message quotes the header's bytes.
        io::Error::other("what follows is not a tar header")
    } else if text.contains("checksum") {
        io::Error::other(
            "its checksum is wrong, so any of its images may be affected; read a sound copy into a new run",
        )
    } else {
        error
    }
}
