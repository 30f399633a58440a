//! The pages of an image file. Only a TIFF has several, and some files that look like one are a camera's raw data.

use std::borrow::Cow;

pub const MAX_PAGES: usize = 500;

const SUB_IMAGES: usize = 330;
const MAKE: usize = 271;
const DNG_VERSION: usize = 50_706;
/// Canon, Olympus, Panasonic and Fujifilm mark their own formats.
const RAW_MAGIC: [(usize, &[u8]); 4] = [(8, b"CR\x02"), (0, b"IIRO"), (0, b"IIU\0"), (0, b"FUJIFILM")];

/// Each page as a file of its own, and one more than [`MAX_PAGES`] if there are too many.
pub fn pages(file: &[u8]) -> impl Iterator<Item = Cow<'_, [u8]>> {
    // A TIFF's header points to its first page, and each page to the next. A header that points to a later page makes
    // that the first.
    let mut seen = Vec::new();
    let next = move |pointer: &&[u8]| {
        seen.push(pointer.to_vec());
        directory(file, pointer)?
            .1
            .get(..4)
            .filter(|&next| next != [0; 4] && seen.iter().all(|earlier| earlier != next))
    };
    let later = std::iter::successors(file.get(4..8).filter(|_| !is_camera_raw(file)), next).skip(1).take(MAX_PAGES);
    std::iter::once(file.into()).chain(later.map(|pointer| [&file[..4], pointer, &file[8..]].concat().into()))
}

/// Read as a TIFF, such a file would show only its thumbnail.
pub(crate) fn is_camera_raw(file: &[u8]) -> bool {
    let tags = file.get(4..8).and_then(|pointer| directory(file, pointer)).map_or(&[][..], |(tags, _)| tags);
    let has = |tag| tags.chunks_exact(12).any(|entry| number(file, &entry[..2]) == Some(tag));
    RAW_MAGIC.iter().any(|(offset, magic)| file.get(*offset..).is_some_and(|rest| rest.starts_with(magic)))
        || has(DNG_VERSION)
        || has(SUB_IMAGES) && has(MAKE)
}

/// The tags of the page that `pointer` leads to, and what follows them.
fn directory<'a>(file: &'a [u8], pointer: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    let (count, rest) = file.get(number(file, pointer)?..)?.split_at_checked(2)?;
    rest.split_at_checked(12 * number(file, count)?)
}

/// In the file's byte order; `None` unless it is a TIFF.
fn number(file: &[u8], bytes: &[u8]) -> Option<usize> {
    let push = |sum: usize, &byte: &u8| sum << 8 | usize::from(byte);
    match file.get(..4)? {
        b"II*\0" => Some(bytes.iter().rfold(0, push)),
        b"MM\0*" => Some(bytes.iter().fold(0, push)),
        _ => None,
    }
}
