//! Readers that let the walk see through the decoders stacked on top of them.

use std::cell::Cell;
use std::io::{self, Read, Seek, SeekFrom};

/// Publishes how far its reader has come.
pub(super) struct Tracked<'a, R> {
    pub inner: R,
    pub position: &'a Cell<u64>,
}

impl<R: Read> Read for Tracked<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|&count| self.position.update(|position| position + count as u64))
    }
}

impl<R: Seek> Seek for Tracked<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.inner.seek(to).inspect(|&position| self.position.set(position))
    }
}

/// Keeps its reader's first error, which a decoder would pass off as damage, and fails from then on.
pub(super) struct Guarded<'a, R> {
    pub inner: R,
    pub fault: &'a mut Option<io::Error>,
}

impl<R: Read> Read for Guarded<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.fault.is_none() {
            match self.inner.read(buffer) {
                Err(error) if error.kind() != io::ErrorKind::Interrupted => *self.fault = Some(error),
                outcome => return outcome,
            }
        }
        Err(io::Error::other("the archive cannot be read"))
    }
}

impl<R: Seek> Seek for Guarded<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.inner.seek(to)
    }
}
