//! Reads a file as if it had another header, without copying it.

use std::io::{self, BufRead, Cursor, Read, Seek, SeekFrom};

#[derive(Clone)]
pub(super) struct Overlaid<'a> {
    header: &'a [u8],
    file: Cursor<&'a [u8]>,
}

impl<'a> Overlaid<'a> {
    /// `header` stands in for as many of the file's first bytes.
    pub(super) fn new(header: &'a [u8], file: &'a [u8]) -> Self {
        Self { header, file: Cursor::new(file) }
    }
}

impl BufRead for Overlaid<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        match self.header.get(self.file.position() as usize..) {
            None | Some([]) => self.file.fill_buf(),
            Some(header) => Ok(header),
        }
    }

    fn consume(&mut self, count: usize) {
        self.file.consume(count);
    }
}

impl Read for Overlaid<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

impl Seek for Overlaid<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}
