//! Walks a tar, plain or compressed.

use std::cell::Cell;
use std::io::{self, Read, Seek};
use std::ops::ControlFlow;

use super::readers::Fenced;
use super::{Extent, Packing, Tracked, Walk};
use crate::escaped_name;

const TAR_BLOCK: u64 = 512;
/// Tools pad a tar to whole records: of 10 KiB as a rule, and of 1 MiB for some tapes.
const MAX_PADDING: u64 = (1 << 20) + 3 * TAR_BLOCK;
/// Between two files lie only padding and the next one's name. The library would read on through any amount of either.
const MAX_GAP: u64 = 4 * MAX_PADDING;
const MAX_NAME: usize = 64 << 10;

impl Walk<'_> {
    /// Seeks past the members that are not read.
    pub(super) fn plain_tar(&mut self, reader: impl Read + Seek, length: u64) -> io::Result<ControlFlow<()>> {
        let fence = Cell::new(MAX_GAP);
        let mut archive = tar::Archive::new(Fenced { inner: reader, position: self.position, fence: &fence });
        archive.set_ignore_zeros(true);
        self.tar(archive.entries_with_seek()?, Some(length), &fence, || length)
    }

    pub(super) fn compressed_tar(&mut self, stream: impl Read) -> io::Result<ControlFlow<()>> {
        let (position, fence) = (Cell::new(0), Cell::new(MAX_GAP));
        let stream = Tracked { inner: stream, position: &position };
        let mut archive = tar::Archive::new(Fenced { inner: stream, position: &position, fence: &fence });
        // Reading on past the end marker takes in concatenated archives, and reaches the checksum.
        archive.set_ignore_zeros(true);
        self.tar(archive.entries()?, None, &fence, || position.get())
    }

    /// `in_place` is the length of a tar that is not compressed, and `length` that of any, once it has been read.
    fn tar(
        &mut self,
        entries: tar::Entries<impl Read>,
        in_place: Option<u64>,
        fence: &Cell<u64>,
        length: impl Fn() -> u64,
    ) -> io::Result<ControlFlow<()>> {
        let (mut end, mut counted) = (0, 0);
        for entry in entries {
            let mut entry = entry.map_err(explained)?;
            let (kind, size, start) = (entry.header().entry_type(), entry.size(), entry.raw_file_position());
            let (name, is_link) = (escaped_name(&entry.path_bytes()), kind.is_symlink() || kind.is_hard_link());
            end = start.saturating_add(if kind.is_gnu_sparse() { 0 } else { size });
            let stored = if kind.is_gnu_sparse() { entry.header().entry_size()? } else { size };
            let next = start.saturating_add(stored).saturating_add(MAX_GAP);
            fence.set(next);
            // Folders, names and padding expand too.
            self.count.room = self.count.room.and_then(|room| {
                room.checked_sub(start.saturating_sub(std::mem::replace(&mut counted, next - MAX_GAP)))
            });
            if self.count.room.is_none() {
                return Ok(ControlFlow::Break(()));
            }
            if name.len() > MAX_NAME {
                return Err(io::Error::other("the next file's name is over 64 KiB"));
            }
            if in_place.is_some_and(|length| end > length) {
                self.place = format!("at {name:?}");
                return Err(io::Error::other("it ends in the middle of that file"));
            }
            let is_file = (kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse()) && !name.ends_with('/');
            let extent = Extent { offset: start, length: size, packing: Packing::Stored };
            let extent = in_place.and(Some(extent)).filter(|_| !kind.is_gnu_sparse());
            if !is_file && !is_link && size > MAX_PADDING {
                return Err(io::Error::other("something that is no file is as large as one"));
            }
            counted = if is_file || is_link { counted } else { start };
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
