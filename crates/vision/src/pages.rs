//! The pages of an image file. Only a TIFF has several.

use std::borrow::Cow;

/// Also ends a chain of pages that leads back into itself.
pub const MAX_PAGES: usize = 500;

/// Each page as a file of its own, and one more than [`MAX_PAGES`] if there are too many.
pub fn pages(file: &[u8]) -> impl Iterator<Item = Cow<'_, [u8]>> {
    // A TIFF's header points to its first page, and each page to the next. A header that points to a later page makes
    // that the first.
    let later = std::iter::successors(file.get(4..8), |pointer| next_pointer(file, pointer)).skip(1).take(MAX_PAGES);
    std::iter::once(file.into()).chain(later.map(|pointer| [&file[..4], pointer, &file[8..]].concat().into()))
}

fn next_pointer<'a>(file: &'a [u8], pointer: &[u8]) -> Option<&'a [u8]> {
    let push = |sum: usize, &byte: &u8| sum << 8 | usize::from(byte);
    let number = |bytes: &[u8]| match &file[..4] {
        b"II*\0" => Some(bytes.iter().rfold(0, push)),
        b"MM\0*" => Some(bytes.iter().fold(0, push)),
        _ => None,
    };
    let page = file.get(number(pointer)?..)?;
    page.get(2 + 12 * number(page.get(..2)?)?..)?.get(..4).filter(|next| *next != [0; 4])
}
