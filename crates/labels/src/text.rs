//! Text as editors and spreadsheets save it.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

/// Thirty times the longest line that any of our formats needs.
pub const MAX_LINE: usize = 1 << 20;
const DELIMITERS: [u8; 4] = *b",;\t|";

/// UTF-8, or UTF-16 with a byte-order mark.
pub fn decoded(input: impl Read) -> impl BufRead {
    BufReader::with_capacity(1 << 16, DecodeReaderBytesBuilder::new().strip_bom(true).build(input))
}

/// Fails once a line is over [`MAX_LINE`], before the rest of it is read.
pub(crate) fn short_lines(input: impl Read) -> impl BufRead {
    BufReader::with_capacity(1 << 16, ShortLines { input, length: 0 })
}

struct ShortLines<R> {
    input: R,
    length: usize,
}

impl<R: Read> Read for ShortLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        let after_break = buffer[..count].iter().rev().position(|byte| b"\r\n".contains(byte));
        self.length = after_break.unwrap_or(self.length + count);
        if self.length > MAX_LINE { Err(io::Error::other("a line is over the limit of 1 MiB")) } else { Ok(count) }
    }
}

/// A column's name, however it is cased, spaced or quoted.
pub(crate) fn column_name(text: &str) -> String {
    text.trim().trim_matches('"').trim().to_lowercase().replace([' ', '-'], "_")
}

/// The delimiter of a line that names one of these columns, and at least one more.
pub(crate) fn header_delimiter(line: &str, wanted: &[&str]) -> Option<u8> {
    DELIMITERS.into_iter().find(|&delimiter| {
        let mut names = line.split(char::from(delimiter)).map(column_name);
        line.contains(char::from(delimiter)) && names.any(|name| wanted.contains(&name.as_str()))
    })
}
