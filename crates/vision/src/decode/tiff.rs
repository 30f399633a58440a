//! The pages of a TIFF. Its header points to the first page, and each page to the next, so a header that points to a
//! later page makes that the first. Some files that look like a TIFF are a camera's raw data.

use std::collections::HashSet;

use image::metadata::Orientation;
use image::{DynamicImage, RgbImage};
use tiff::decoder::{Decoder, DecodingResult};

use super::overlaid::Overlaid;
use super::{DecodeError, check_size};

const SUB_IMAGES: usize = 330;
const KIND_OF_PAGE: usize = 254;
const REDUCED: usize = 1;
const DNG_VERSION: usize = 50_706;
/// Canon, Olympus, Panasonic and Fujifilm mark their own formats.
const RAW_MAGIC: [(usize, &[u8]); 4] = [(8, b"CR\x02"), (0, b"IIRO"), (0, b"IIU\0"), (0, b"FUJIFILM")];

#[derive(Clone, Copy)]
pub(super) struct Tiff<'a> {
    file: &'a [u8],
    /// The bytes of a pointer, which is also where the header's pointer starts. A BigTIFF has 8.
    word: usize,
}

impl<'a> Tiff<'a> {
    pub(super) fn of(file: &'a [u8]) -> Option<Self> {
        match file.get(..4)? {
            b"II*\0" | b"MM\0*" => Some(Self { file, word: 4 }),
            b"II+\0" | b"MM\0+" => Some(Self { file, word: 8 }),
            _ => None,
        }
    }

    /// For each page, the header that makes it the first.
    pub(super) fn headers(self) -> impl Iterator<Item = Vec<u8>> {
        let mut seen = HashSet::new();
        let next = move |&pointer: &&'a [u8]| {
            seen.insert(pointer);
            let next = self.directory(pointer)?.1.get(..self.word)?;
            (self.number(next) != 0 && !seen.contains(next)).then_some(next)
        };
        std::iter::successors(self.first(), next).map(move |pointer| [&self.file[..self.word], pointer].concat())
    }

    fn first(self) -> Option<&'a [u8]> {
        self.file.get(self.word..2 * self.word)
    }

    /// The entries of the page that `pointer` leads to, and what follows them.
    fn directory(self, pointer: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
        let (count, rest) =
            self.file.get(self.number(pointer)..)?.split_at_checked(if self.word == 4 { 2 } else { 8 })?;
        rest.split_at_checked(self.number(count).checked_mul(self.entry_bytes())?)
    }

    fn entry_bytes(self) -> usize {
        4 + 2 * self.word
    }

    /// In the file's byte order.
    fn number(self, bytes: &[u8]) -> usize {
        let push = |sum: usize, &byte: &u8| sum << 8 | usize::from(byte);
        if self.file[0] == b'I' { bytes.iter().rfold(0, push) } else { bytes.iter().fold(0, push) }
    }

    /// The first four bytes of a tag's value on the first page.
    fn tag(self, tag: usize) -> Option<usize> {
        let (entries, _) = self.directory(self.first()?)?;
        let entry = entries.chunks_exact(self.entry_bytes()).find(|entry| self.number(&entry[..2]) == tag)?;
        Some(self.number(&entry[4 + self.word..][..4]))
    }
}

/// Read as a TIFF, such a file would show only its thumbnail.
pub(super) fn is_camera_raw(file: &[u8]) -> bool {
    let starts_with_a_thumbnail =
        |tiff: Tiff| tiff.tag(SUB_IMAGES).is_some() && tiff.tag(KIND_OF_PAGE) == Some(REDUCED);
    RAW_MAGIC.iter().any(|(offset, magic)| file.get(*offset..).is_some_and(|rest| rest.starts_with(magic)))
        || Tiff::of(file).is_some_and(|tiff| tiff.tag(DNG_VERSION).is_some() || starts_with_a_thumbnail(tiff))
}

/// Scanners store JPEG data in TIFF as brightness and two colour planes, which the image library does not take.
pub(super) fn scanned(page: Overlaid) -> Result<(DynamicImage, Orientation), DecodeError> {
    let unread = || {
        DecodeError::Unsupported(
            "this kind of TIFF, such as one with a palette or Group 3 compression, is not read; convert it to PNG"
                .into(),
        )
    };
    let mut decoder = Decoder::new(page).map_err(|_| unread())?;
    let (Ok((width, height)), Ok(tiff::ColorType::YCbCr(8))) = (decoder.dimensions(), decoder.colortype()) else {
        return Err(unread());
    };
    check_size(width, height)?;
    let orientation = decoder.get_tag_unsigned(tiff::tags::Tag::Orientation).ok().and_then(Orientation::from_exif);
    let Ok(DecodingResult::U8(samples)) = decoder.read_image() else { return Err(unread()) };
    let colour = |&[brightness, blue, red]: &[u8; 3]| {
        let (blue, red) = (f32::from(blue) - 128.0, f32::from(red) - 128.0);
        [1.402 * red, -0.344 * blue - 0.714 * red, 1.772 * blue].map(|shift| (f32::from(brightness) + shift) as u8)
    };
    let image = RgbImage::from_vec(width, height, samples.as_chunks().0.iter().flat_map(colour).collect())
        .ok_or(DecodeError::Truncated)?;
    Ok((image.into(), orientation.unwrap_or(Orientation::NoTransforms)))
}
