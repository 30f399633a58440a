//! Where a source's files are kept: a disk or an object store.

use std::fmt::Write;
use std::io::{self, Read, Seek};

use crate::archive::is_split_zip;
use crate::kind::head_of;
use crate::{ArchiveFormat, Kind, Skipped};

/// The largest image file that is read. A 200-megapixel photo takes a quarter of it as a JPEG.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// An object store takes longer to answer than an image takes to read.
pub(crate) const REMOTE_READS: usize = 16;

pub trait ReadSeek: Read + Seek + Send {}

impl<T: Read + Seek + Send> ReadSeek for T {}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileEntry {
    /// The path below the source, with `/`; or the file's own name, where the source is that file.
    pub name: String,
    pub size: u64,
    /// Changes whenever the content does.
    pub version: String,
}

impl FileEntry {
    /// As a user would name it, who has named its `source` so. It is the `source` of an archive's records.
    pub fn path(&self, source: &str, single: bool) -> String {
        if single { source.to_owned() } else { format!("{}/{}", source.trim_end_matches('/'), self.name) }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// Sorted by name.
    pub entries: Vec<FileEntry>,
    /// The source is one file, not a folder.
    pub single: bool,
    /// Parts of the source that could not be listed.
    pub problems: Vec<String>,
}

pub trait Storage: Send + Sync {
    /// Names the source however it was spelt.
    fn location(&self) -> String;

    fn list(&self) -> io::Result<Listing>;

    /// The same listing in order, a part at a time, where the whole need not be held.
    fn list_in_parts(&self) -> Box<dyn Iterator<Item = io::Result<Listing>> + '_> {
        Box::new(std::iter::once(self.list()))
    }

    fn open(&self, entry: &FileEntry) -> io::Result<Box<dyn ReadSeek>>;

    /// Where other machines can reach the file, if they can.
    fn url(&self, _: &FileEntry) -> Option<String> {
        None
    }

    fn kind_by_name(&self, name: &str) -> Option<Kind> {
        Kind::by_name(name)
    }

    fn kind_by_content(&self, entry: &FileEntry) -> io::Result<Kind> {
        let is_named_as_archive = ArchiveFormat::by_name(&entry.name).is_some();
        let mut file = match self.open(entry) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && !is_named_as_archive => {
                return Ok(Kind::Skipped(Skipped::Link));
            }
            file => file?,
        };
        let head = head_of(&mut file)?;
        match Kind::by_content(&entry.name, &head) {
            Kind::Archive(ArchiveFormat::Zip) if !head.starts_with(b"PK\x03\x04") && is_split_zip(&mut file)? => {
                Ok(Kind::Skipped(Skipped::SplitArchive))
            }
            kind => kind.confirmed(&entry.name, head.as_slice().chain(file)),
        }
    }
}

/// What `read` makes of each entry, in order. Remote files are read several at a time.
pub fn read_each<'a, T: Send + 'a>(
    storage: &dyn Storage,
    entries: &'a [&'a FileEntry],
    read: impl Fn(&FileEntry) -> T + Sync + 'a,
) -> impl Iterator<Item = T> {
    let is_remote = entries.first().is_some_and(|entry| storage.url(entry).is_some());
    entries.chunks(if is_remote { REMOTE_READS } else { 1 }).flat_map(move |entries| {
        std::thread::scope(|scope| {
            let others: Vec<_> = entries[1..].iter().map(|entry| scope.spawn(|| read(entry))).collect();
            let others =
                others.into_iter().map(|read| read.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            std::iter::once(read(entries[0])).chain(others).collect::<Vec<_>>()
        })
    })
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
