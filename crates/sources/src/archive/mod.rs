//! Streams the members of tar, zip and 7z archives, in order.

mod cursor;
mod nested;
mod readers;
mod seven_zip;
mod tar;
mod zip;

use std::cell::Cell;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

pub use self::cursor::Archives;
use self::nested::Nest;
pub(crate) use self::readers::Guarded;
use self::readers::{Gunzip, Tracked};
pub(crate) use self::zip::is_split_zip;
use crate::kind::head_of;
use crate::{ArchiveFormat, Compression, Kind, SkipCounts, Skipped, read_limited};

/// An archive's files, with those of the archives in it, may add up to this many times its own size, on top of this many bytes. Photos hardly compress,
/// and bitmaps of printed pages by a few dozen times.
const MAX_EXPANSION: (u64, u64) = (200, 1 << 30);

#[derive(Debug, thiserror::Error)]
pub enum ArchiveError {
    /// The fault is in reaching the archive, not in it.
    #[error(transparent)]
    Io(io::Error),
    #[error("the archive is damaged {place}: {cause}")]
    Damaged { place: String, cause: String },
    /// All the others have been read.
    #[error("the archive is damaged at {names}: {cause}")]
    DamagedMembers { names: String, cause: String },
    #[error("in {name:?}, {cause}")]
    Within { name: String, cause: Box<Self> },
    #[error("the archive's files add up to over {} times its size, which is the limit; if it is sound, unpack it, and give Ninefold the folder", MAX_EXPANSION.0)]
    Expands,
    #[error("it holds no image")]
    NoImage,
    #[error("the archive is encrypted; unpack it with its password, and give Ninefold the folder")]
    Encrypted,
    #[error("the archive uses a feature that is not read ({0}); unpack it, and give Ninefold the folder")]
    Unsupported(String),
}

/// Where a member's bytes lie in its archive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extent {
    pub offset: u64,
    pub length: u64,
    pub packing: Packing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Packing {
    Stored,
    Deflate,
    Deflate64,
}

impl Packing {
    pub fn unpack<'a>(self, packed: impl Read + 'a) -> Box<dyn Read + 'a> {
        match self {
            Self::Stored => Box::new(packed),
            Self::Deflate => Box::new(flate2::read::DeflateDecoder::new(packed)),
            Self::Deflate64 => Box::new(deflate64::Deflate64Decoder::new(packed)),
        }
    }
}

/// A file in an archive.
pub struct Member<'a> {
    /// Its position among the archive's files, from 0. Folders do not count, and the files of inner archives come last.
    pub item: u64,
    /// After the path of the inner archive that it is in, if any.
    pub name: String,
    pub size: u64,
    /// `None` for an image.
    pub skipped: Option<Skipped>,
    /// About how far into the archive's own bytes it lies.
    pub progress: u64,
    /// `None` where it cannot be read without what comes before it.
    pub extent: Option<Extent>,
    /// How many members and inner archives before it could not be read.
    pub faults: u64,
    /// If it looks like an archive itself.
    format: Option<ArchiveFormat>,
    head: Vec<u8>,
    rest: &'a mut dyn Read,
}

type Visit<'a> = &'a mut dyn FnMut(&mut Member) -> io::Result<ControlFlow<()>>;

impl Member<'_> {
    fn reader(&mut self) -> impl Read {
        self.head.as_slice().chain(&mut self.rest)
    }

    /// Its bytes, or `None` if there are too many.
    pub fn read(&mut self) -> io::Result<Option<Vec<u8>>> {
        let size = self.size;
        let bytes = read_limited(self.reader(), size)?;
        match bytes {
            Some(bytes) if (bytes.len() as u64) < self.size => {
                Err(io::Error::other("it ends in the middle of that file"))
            }
            _ => Ok(bytes),
        }
    }
}

/// Shows `visit` each image, as [`read_archive`] does, and counts the other files in `skipped`. An archive that a user has
/// `named` must hold an image, though one in a folder need not.
pub fn read_images(
    reader: impl Read + Seek,
    format: ArchiveFormat,
    named: bool,
    skipped: &mut SkipCounts,
    mut visit: impl FnMut(&mut Member) -> io::Result<ControlFlow<()>>,
) -> Result<ControlFlow<()>, ArchiveError> {
    let mut has_images = false;
    let walked = read_archive(reader, format, &mut |member| match member.skipped {
        Some(kind) => {
            kind.count(&member.name, skipped);
            Ok(ControlFlow::Continue(()))
        }
        None => {
            has_images = true;
            visit(member)
        }
    })?;
    if named && !has_images { Err(ArchiveError::NoImage) } else { Ok(walked) }
}

/// Shows `visit` each member, until it breaks. An error from `visit` is taken for damage to that member.
pub fn read_archive(
    mut reader: impl Read + Seek,
    format: ArchiveFormat,
    visit: &mut dyn FnMut(&mut Member) -> io::Result<ControlFlow<()>>,
) -> Result<ControlFlow<()>, ArchiveError> {
    let length = reader.seek(SeekFrom::End(0)).map_err(ArchiveError::Io)?;
    let room = Some(length.saturating_mul(MAX_EXPANSION.0).saturating_add(MAX_EXPANSION.1));
    Nest { visit, count: Count { room, next_item: 0, faults: 0 } }.read(reader, format)
}

/// The same for its own files alone, whatever those are.
fn read_level(
    mut reader: impl Read + Seek,
    format: ArchiveFormat,
    count: &mut Count,
    visit: Visit,
) -> Result<ControlFlow<()>, ArchiveError> {
    let length =
        reader.seek(SeekFrom::End(0)).and_then(|length| reader.rewind().map(|()| length)).map_err(ArchiveError::Io)?;
    let (position, mut fault) = (Cell::new(0), None);
    let mut reader = Tracked { inner: Guarded { inner: reader, fault: &mut fault }, position: &position };
    let mut walk = Walk { visit, position: &position, count, place: Walk::AT_START.to_owned() };
    let walked = match format {
        ArchiveFormat::Zip => walk.zip(reader),
        ArchiveFormat::SevenZip => walk.seven_zip(reader),
        ArchiveFormat::Tar(Compression::None) => {
            walk.plain_tar(&mut reader, length).map_err(|cause| walk.damaged(cause))
        }
        ArchiveFormat::Tar(compression) => decompressed(reader, compression)
            .and_then(|stream| walk.compressed_tar(stream))
            .map_err(|cause| walk.damaged(cause)),
    };
    fault.map_or(walk.count.room.ok_or(ArchiveError::Expands).and(walked), |fault| Err(ArchiveError::Io(fault)))
}

pub(crate) fn decompressed<'a>(reader: impl Read + 'a, compression: Compression) -> io::Result<Box<dyn Read + 'a>> {
    let reader = BufReader::with_capacity(1 << 16, reader);
    Ok(match compression {
        Compression::None => Box::new(reader),
        Compression::Gzip => Box::new(Gunzip::new(reader)),
        Compression::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(reader)),
        Compression::Xz => Box::new(liblzma::bufread::XzDecoder::new_multi_decoder(reader)),
        Compression::Zstd => {
            let mut decoder = zstd::Decoder::with_buffer(reader)?;
            // As far as `zstd --long` goes. Only an archive that was made so takes that much memory.
            decoder.window_log_max(if usize::BITS == 64 { 31 } else { 30 })?;
            Box::new(decoder)
        }
    })
}

/// What runs on through an archive and those inside it.
struct Count {
    /// The bytes that the files may still add up to. `None` once they are past that.
    room: Option<u64>,
    next_item: u64,
    /// The members and inner archives that could not be read, and that the walk has gone on past.
    faults: u64,
}

/// By a file's Unix mode.
fn is_link(mode: u32) -> bool {
    mode & 0o170_000 == 0o120_000
}

struct Walk<'a> {
    visit: Visit<'a>,
    position: &'a Cell<u64>,
    count: &'a mut Count,
    /// Where the walk is, for naming damage.
    place: String,
}

impl Walk<'_> {
    const AT_START: &'static str = "at its start";

    fn damaged(&self, cause: impl ToString) -> ArchiveError {
        ArchiveError::Damaged { place: self.place.clone(), cause: cause.to_string() }
    }

    fn member(
        &mut self,
        name: &str,
        size: u64,
        is_link: bool,
        extent: Option<Extent>,
        rest: &mut dyn Read,
    ) -> io::Result<ControlFlow<()>> {
        let (item, name) = (self.count.next_item, name.trim_start_matches("./").to_owned());
        (self.count.next_item, self.place) = (item + 1, format!("at {name:?}"));
        self.count.room = self.count.room.and_then(|room| room.checked_sub(size));
        if self.count.room.is_none() {
            return Ok(ControlFlow::Break(()));
        }
        let mut head = Vec::new();
        let kind = match Kind::by_name(&name) {
            _ if is_link => Kind::Skipped(Skipped::Link),
            Some(kind) => kind,
            None => {
                head = head_of(&mut *rest)?;
                Kind::by_content(&name, &head)
            }
        };
        let (skipped, format) = match kind {
            Kind::Image => (None, None),
            Kind::Archive(format) => (Some(Skipped::NestedArchive), Some(format)),
            Kind::Skipped(skipped) => (Some(skipped), None),
        };
        let progress = extent.map_or(self.position.get(), |extent| extent.offset + extent.length);
        let after = format!("after {name:?}");
        let faults = self.count.faults;
        let flow =
            (self.visit)(&mut Member { item, name, size, skipped, progress, extent, faults, format, head, rest })?;
        self.place = after;
        Ok(flow)
    }
}
