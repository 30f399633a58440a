//! Where a source's files are kept: a disk or an object store.

use std::fmt::Write;
use std::io::{self, Read, Seek};

use crate::Kind;
use crate::kind::HEAD;

/// The largest image file that is read. A 200-megapixel photo takes a quarter of it as a JPEG.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

pub trait ReadSeek: Read + Seek + Send {}

impl<T: Read + Seek + Send> ReadSeek for T {}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The path below the source, with `/`; or the file's own name, where the source is that file.
    pub name: String,
    pub size: u64,
    /// Changes whenever the content does.
    pub version: String,
}

#[derive(Debug, Default)]
pub struct Listing {
    /// Sorted by name.
    pub entries: Vec<Entry>,
    /// The source is one file, not a folder.
    pub single: bool,
    /// Parts of the source that could not be listed.
    pub problems: Vec<String>,
}

pub trait Storage: Send + Sync {
    /// Names the source however it was spelt.
    fn location(&self) -> String;

    fn list(&self) -> io::Result<Listing>;

    fn open(&self, entry: &Entry) -> io::Result<Box<dyn ReadSeek>>;

    /// Where other machines can reach the file, if they can.
    fn url(&self, _: &Entry) -> Option<String> {
        None
    }

    fn kind_by_name(&self, name: &str) -> Option<Kind> {
        Kind::by_name(name)
    }

    /// Reads the file's first bytes, unless its name settles its kind.
    fn kind(&self, entry: &Entry) -> io::Result<Kind> {
        if let Some(kind) = self.kind_by_name(&entry.name) {
            return Ok(kind);
        }
        let mut head = Vec::with_capacity(HEAD);
        self.open(entry)?.take(HEAD as u64).read_to_end(&mut head)?;
        Ok(Kind::by_content(&entry.name, &head))
    }
}

/// All of a file that is said to have `size` bytes, or `None` if it is over [`MAX_FILE_BYTES`].
pub fn read_limited(reader: impl Read, size: u64) -> io::Result<Option<Vec<u8>>> {
    if size > MAX_FILE_BYTES {
        return Ok(None);
    }
    let mut bytes = Vec::with_capacity(size as usize);
    reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= MAX_FILE_BYTES).then_some(bytes))
}

/// A name as text. Bytes that are not UTF-8 become `\xNN`, so that different names stay different.
pub fn escaped_name(bytes: &[u8]) -> String {
    let mut name = String::new();
    for chunk in bytes.utf8_chunks() {
        name.push_str(&chunk.valid().replace('\0', "\\x00"));
        chunk.invalid().iter().for_each(|byte| write!(name, "\\x{byte:02x}").expect("memory is writable"));
    }
    name
}
