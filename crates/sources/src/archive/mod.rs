//! Streams the members of tar and zip archives, in order.

mod cursor;
mod readers;
mod tar;
mod zip;

use std::cell::Cell;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

pub use self::cursor::Archives;
use self::readers::{Guarded, Gunzip, Tracked};
use crate::kind::HEAD;
use crate::{ArchiveFormat, Compression, Kind, SkipCounts, Skipped, read_limited};

/// An archive's files may add up to this many times its own size, on top of this many bytes. Photos hardly compress,
/// and bitmaps of printed pages by a few dozen times.
const MAX_EXPANSION: (u64, u64) = (200, 1 << 30);

#[derive(Debug, thiserror::Error)]
pub enum ArchiveError {
    /// The fault is in reaching the archive, not in it.
    #[error(transparent)]
    Io(io::Error),
    #[error("the archive is damaged {place}: {cause}")]
    Damaged { place: String, cause: String },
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
}

impl Packing {
    pub fn unpack<'a>(self, packed: impl Read + 'a) -> Box<dyn Read + 'a> {
        match self {
            Self::Stored => Box::new(packed),
            Self::Deflate => Box::new(flate2::read::DeflateDecoder::new(packed)),
        }
    }
}

/// A file in an archive.
pub struct Member<'a> {
    /// Its position among the archive's files, from 0. Folders do not count.
    pub item: u64,
    pub name: String,
    pub size: u64,
    /// `None` for an image.
    pub skipped: Option<Skipped>,
    /// About how far into the archive's own bytes it lies.
    pub progress: u64,
    /// `None` where it cannot be read without what comes before it.
    pub extent: Option<Extent>,
    head: Vec<u8>,
    rest: &'a mut dyn Read,
}

impl Member<'_> {
    /// Its bytes, or `None` if there are too many.
    pub fn read(&mut self) -> io::Result<Option<Vec<u8>>> {
        let bytes = read_limited(self.head.as_slice().chain(&mut self.rest), self.size)?;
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
            kind.count(skipped);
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
    let length =
        reader.seek(SeekFrom::End(0)).and_then(|length| reader.rewind().map(|()| length)).map_err(ArchiveError::Io)?;
    let (position, mut fault) = (Cell::new(0), None);
    let mut reader = Tracked { inner: Guarded { inner: reader, fault: &mut fault }, position: &position };
    let mut walk = Walk {
        visit,
        position: &position,
        room: Some(length.saturating_mul(MAX_EXPANSION.0).saturating_add(MAX_EXPANSION.1)),
        next_item: 0,
        place: "at its start".to_owned(),
    };
    let walked = match format {
        ArchiveFormat::Zip => walk.zip(reader),
        ArchiveFormat::Tar(Compression::None) => {
            walk.plain_tar(&mut reader, length).map_err(|cause| walk.damaged(cause))
        }
        ArchiveFormat::Tar(compression) => decompressed(reader, compression)
            .and_then(|stream| walk.compressed_tar(stream))
            .map_err(|cause| walk.damaged(cause)),
    };
    fault.map_or(walk.room.ok_or(ArchiveError::Expands).and(walked), |fault| Err(ArchiveError::Io(fault)))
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

struct Walk<'a> {
    visit: &'a mut dyn FnMut(&mut Member) -> io::Result<ControlFlow<()>>,
    position: &'a Cell<u64>,
    /// The bytes that its files may still add up to. `None` once they are past that.
    room: Option<u64>,
    next_item: u64,
    /// Where the walk is, for naming damage.
    place: String,
}

impl Walk<'_> {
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
        let (item, name) = (self.next_item, name.trim_start_matches("./").to_owned());
        (self.next_item, self.place) = (item + 1, format!("at {name:?}"));
        self.room = self.room.and_then(|room| room.checked_sub(size));
        if self.room.is_none() {
            return Ok(ControlFlow::Break(()));
        }
        let mut head = Vec::new();
        let kind = match Kind::by_name(&name) {
            _ if is_link => Kind::Skipped(Skipped::Link),
            Some(kind) => kind,
            None => rest.take(HEAD as u64).read_to_end(&mut head).map(|_| Kind::by_content(&name, &head))?,
        };
        let skipped = match kind {
            Kind::Image => None,
            Kind::Archive(_) => Some(Skipped::NestedArchive),
            Kind::Skipped(skipped) => Some(skipped),
        };
        let progress = extent.map_or(self.position.get(), |extent| extent.offset + extent.length);
        let after = format!("after {name:?}");
        let flow = (self.visit)(&mut Member { item, name, size, skipped, progress, extent, head, rest })?;
        self.place = after;
        Ok(flow)
    }
}
