//! Readers that let the walk see through the decoders stacked on top of them, and hold them in check.

use std::cell::Cell;
use std::io::{self, BufRead, Read, Seek, SeekFrom};

use flate2::bufread::GzDecoder;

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
pub(crate) struct Guarded<'a, R> {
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

/// Fails once `position`, which its reader publishes, has passed the fence.
pub(super) struct Fenced<'a, R> {
    pub inner: R,
    pub position: &'a Cell<u64>,
    pub fence: &'a Cell<u64>,
}

impl<R: Read> Read for Fenced<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position.get() > self.fence.get() {
            return Err(io::Error::other(
                "what follows is megabytes of zeros, as when a download is cut short, or a name that long",
            ));
        }
        self.inner.read(buffer)
    }
}

impl<R: Seek> Seek for Fenced<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.inner.seek(to)
    }
}

/// Concatenated gzip streams, which may be padded with zeros, as `bsdtar` does when it writes to a pipe.
pub(super) struct Gunzip<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Gunzip<R> {
    pub(super) fn new(reader: R) -> Self {
        Self(Some(GzDecoder::new(reader)))
    }
}

impl<R: BufRead> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(stream) = self.0.as_mut().filter(|_| !buffer.is_empty()) {
            let count = stream.read(buffer)?;
            if count > 0 {
                return Ok(count);
            }
            let rest = stream.get_mut();
            while let zeros @ 1.. = rest.fill_buf()?.iter().take_while(|&&byte| byte == 0).count() {
                rest.consume(zeros);
            }
            let is_over = rest.fill_buf()?.is_empty();
            self.0 = self.0.take().filter(|_| !is_over).map(|stream| GzDecoder::new(stream.into_inner()));
        }
        Ok(0)
    }
}
