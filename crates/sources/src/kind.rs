//! Tells images and archives from everything else, by their first bytes and, failing that, their names.

use serde::{Deserialize, Serialize};

/// How many of a file's first bytes tell its kind.
pub(crate) const HEAD: usize = 512;

/// A file with one of these endings gets a record even if it is no image: someone expects it to be one.
const IMAGE_ENDINGS: [&str; 23] = [
    "jpg", "jpeg", "jpe", "jfif", "png", "webp", "tif", "tiff", "bmp", "gif", "heic", "heif", "avif", "jxl", "pdf",
    "dng", "cr2", "cr3", "nef", "arw", "orf", "rw2", "raf",
];
const IMAGE_MAGIC: [&[u8]; 7] = [b"\xff\xd8\xff", b"\x89PNG", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*", b"%PDF-"];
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

/// What a file that gets no record is counted as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Skipped {
    /// Left behind by an operating system.
    System,
    /// Text, as labels are.
    Text,
    /// A link that leads nowhere, or one inside an archive, where links are never followed.
    Link,
    NestedArchive,
    Other,
}

impl ArchiveFormat {
    /// The format that a file of this name is expected to have.
    pub fn by_name(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let compression = match name.rsplit_once('.')? {
            (_, "zip") => return Some(Self::Zip),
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
        let is_heif = has(4, b"ftyp") && [b"heic", b"heix", b"mif1", b"avif"].iter().any(|brand| has(8, *brand));
        match head {
            _ if has(257, b"ustar") => Self::Archive(ArchiveFormat::Tar(Compression::None)),
            _ if IMAGE_MAGIC.iter().any(|magic| has(0, magic)) || has(8, b"WEBP") || is_bitmap || is_heif => {
                Self::Image
            }
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] if !has_ending(name, &ZIPPED_DOCUMENTS) => {
                Self::Archive(ArchiveFormat::Zip)
            }
            [0x1f, 0x8b, ..] => tar(Compression::Gzip),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => tar(Compression::Bzip2),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => tar(Compression::Xz),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => tar(Compression::Zstd),
            _ if has_ending(name, &LABEL_ENDINGS) => Self::Skipped(Skipped::Text),
            // An old tar has no magic, and an archive whose start is damaged must not pass for some other file.
            _ => ArchiveFormat::by_name(name).map_or(Self::Skipped(Skipped::Other), Self::Archive),
        }
    }
}

fn has_ending(name: &str, endings: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, ending)| endings.iter().any(|known| known.eq_ignore_ascii_case(ending)))
}
