//! Tells images and archives from everything else, by their first bytes and, failing that, their names.

use std::io::{self, Read};

use serde::{Deserialize, Serialize};

use crate::Skipped;
use crate::archive::{Guarded, decompressed};

/// How many of a file's first bytes tell its kind.
const HEAD: usize = 512;

/// A file with one of these endings gets a record even if it is no image: someone expects it to be one.
const IMAGE_ENDINGS: [&str; 23] = [
    "jpg", "jpeg", "jpe", "jfif", "png", "webp", "tif", "tiff", "bmp", "gif", "heic", "heif", "avif", "jxl", "pdf",
    "dng", "cr2", "cr3", "nef", "arw", "orf", "rw2", "raf",
];
const IMAGE_MAGIC: [&[u8]; 10] = [
    b"\0\0\0\x0cJXL ",
    b"II+\0",
    b"MM\0+",
    b"\xff\xd8\xff",
    b"\x89PNG",
    b"GIF87a",
    b"GIF89a",
    b"II*\0",
    b"MM\0*",
    b"%PDF-",
];
const UNREAD_ARCHIVES: [&str; 13] =
    ["ace", "arj", "cab", "cpio", "dmg", "iso", "lha", "lzh", "sit", "sitx", "wim", "xar", "zipx"];
const LABEL_ENDINGS: [&str; 8] = ["csv", "tsv", "dat", "txt", "json", "jsonl", "xml", "cls"];
/// Documents that are zip files inside. Their pictures are not the user's photos.
const ZIPPED_DOCUMENTS: [&str; 10] = ["docx", "xlsx", "pptx", "odt", "ods", "odp", "epub", "jar", "npz", "pt"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Image,
    Archive(ArchiveFormat),
    Skipped(Skipped),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ArchiveFormat {
    Tar(Compression),
    Zip,
    SevenZip,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Compression {
    None,
    Gzip,
    Bzip2,
    Xz,
    Zstd,
}

impl ArchiveFormat {
    /// The format that a file of this name is expected to have.
    pub fn by_name(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let compression = match name.rsplit_once('.')? {
            (_, "zip") => return Some(Self::Zip),
            (_, "7z") => return Some(Self::SevenZip),
            (_, "tar") => Compression::None,
            (stem, ending) => match (ending, stem.ends_with(".tar")) {
                ("tgz", _) | ("gz", true) => Compression::Gzip,
                ("tbz" | "tbz2", _) | ("bz2", true) => Compression::Bzip2,
                ("txz", _) | ("xz", true) => Compression::Xz,
                ("tzst", _) | ("zst", true) => Compression::Zstd,
                _ => return None,
            },
        };
        Some(Self::Tar(compression))
    }
}

impl Kind {
    /// The kind, where the name settles it without the file being opened.
    pub fn by_name(name: &str) -> Option<Self> {
        let file = name.rsplit('/').next().unwrap_or(name);
        if file.starts_with("._")
            || [".DS_Store", "Thumbs.db", "desktop.ini"].contains(&file)
            || name.split('/').any(|part| part == "__MACOSX")
        {
            return Some(Self::Skipped(Skipped::System));
        }
        if is_named_as_a_part(file) {
            return Some(Self::Skipped(Skipped::SplitArchive));
        }
        has_ending(name, &IMAGE_ENDINGS).then_some(Self::Image)
    }

    /// For a file that is named as labels are.
    pub fn text_by_name(name: &str) -> Option<Self> {
        has_ending(name, &LABEL_ENDINGS).then_some(Self::Skipped(Skipped::Text))
    }

    /// The kind of a file whose name does not settle it. `head` is its first bytes.
    pub fn by_content(name: &str, head: &[u8]) -> Self {
        let has = |offset: usize, magic: &[u8]| head.get(offset..).is_some_and(|rest| rest.starts_with(magic));
        let tar = |compression| Self::Archive(ArchiveFormat::Tar(compression));
        let is_bitmap = has(0, b"BM") && has(6, &[0; 4]);
        let is_heif =
            has(4, b"ftyp") && [b"heic", b"heix", b"mif1", b"avif", b"avis"].iter().any(|brand| has(8, *brand));
        match head {
            _ if has(257, b"ustar") => Self::Archive(ArchiveFormat::Tar(Compression::None)),
            _ if IMAGE_MAGIC.iter().any(|magic| has(0, magic)) || has(8, b"WEBP") || is_bitmap || is_heif => {
                Self::Image
            }
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] if !has_ending(name, &ZIPPED_DOCUMENTS) => {
                Self::Archive(ArchiveFormat::Zip)
            }
            [b'7', b'z', 0xbc, 0xaf, 0x27, 0x1c, ..] => Self::Archive(ArchiveFormat::SevenZip),
            _ if has(0, b"Rar!\x1a\x07") || has_ending(name, &["rar"]) => Self::Skipped(Skipped::RarArchive),
            [0x1f, 0x8b, ..] => tar(Compression::Gzip),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => tar(Compression::Bzip2),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => tar(Compression::Xz),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => tar(Compression::Zstd),
            _ if has_ending(name, &LABEL_ENDINGS) => Self::Skipped(Skipped::Text),
            _ if has_ending(name, &UNREAD_ARCHIVES) || is_named_as_an_unread_tar(name) => {
                Self::Skipped(Skipped::OtherArchive)
            }
            // An old tar has no magic, and an archive whose start is damaged must not pass for some other file.
            _ => ArchiveFormat::by_name(name).map_or(Self::Skipped(Skipped::Other), Self::Archive),
        }
    }

    /// Logs and labels are compressed too, so a compressed file that is not named as a tar has to start with one.
    pub(crate) fn confirmed(self, name: &str, file: impl Read) -> io::Result<Self> {
        let (Self::Archive(ArchiveFormat::Tar(compression)), None) = (self, ArchiveFormat::by_name(name)) else {
            return Ok(self);
        };
        let mut fault = None;
        let head = decompressed(Guarded { inner: file, fault: &mut fault }, compression).and_then(head_of);
        fault.map_or(Ok(()), Err)?;
        Ok(match head.map(|head| Self::by_content("", &head)) {
            Ok(Self::Archive(ArchiveFormat::Tar(Compression::None))) => self,
            Ok(Self::Skipped(Skipped::Other)) => Self::Skipped(Skipped::Other),
            // It holds a photo or another archive, or is too damaged to tell. The summary names such files.
            _ => Self::Skipped(Skipped::OtherArchive),
        })
    }
}

pub(crate) fn head_of(file: impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(HEAD);
    file.take(HEAD as u64).read_to_end(&mut head).map(|_| head)
}

/// Such as `a.z01`, `a.r00` and `a.7z.001`.
fn is_named_as_a_part(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(stem, ending)| match ending.as_bytes() {
        [b'z' | b'Z' | b'r' | b'R', b'0'..=b'9', b'0'..=b'9'] => true,
        [b'0', b'0'..=b'9', b'0'..=b'9'] => ArchiveFormat::by_name(stem).is_some(),
        _ => false,
    })
}

fn is_named_as_an_unread_tar(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(stem, _)| has_ending(stem, &["tar"]))
        && has_ending(name, &["br", "lz", "lz4", "lzma", "lzo", "z"])
}

fn has_ending(name: &str, endings: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, ending)| endings.iter().any(|known| known.eq_ignore_ascii_case(ending)))
}
