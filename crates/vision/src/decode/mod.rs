//! From the bytes of an image file to the pixels of its pages. Formats are known by content, not by name.

mod avif;
mod backdrop;
mod common;
mod format;
mod heic;
mod jpeg;
mod jxl;
mod overlaid;
mod pdf;
#[cfg(test)]
mod tests;
mod tiff;

use std::sync::Arc;

use image::metadata::Orientation;
use image::{DynamicImage, ImageFormat, RgbImage};

use self::avif::Avif;
use self::backdrop::on_a_backdrop;
pub use self::common::is_shown_as_stored;
use self::format::Format;
use self::jxl::Jxl;
use self::overlaid::Overlaid;
use self::pdf::{Pdf, PdfPage};
use self::tiff::Tiff;
use crate::Picture;

/// Above the 200 megapixels of the largest phone cameras.
pub const MAX_PIXELS: u64 = 250_000_000;
pub const MAX_PAGES: u32 = 10_000;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("the file is empty")]
    Empty,
    #[error("{0}")]
    Unsupported(String),
    #[error("the file ends before the image does")]
    Truncated,
    #[error("the PDF is damaged: its end is missing, as when a download is cut short")]
    TruncatedPdf,
    #[error("the image is damaged: {0}")]
    Corrupt(String),
    #[error("the PDF is damaged: {0}")]
    CorruptPdf(String),
    #[error("{0}")]
    TooLarge(String),
}

/// An image file whose pages have been found. Threads may share it, and any page is had as quickly as the first.
pub struct Document {
    file: Arc<Vec<u8>>,
    pages: Pages,
}

enum Pages {
    Common(ImageFormat),
    Avif,
    Heic,
    Jxl,
    /// Each one's header.
    Tiff(Vec<Vec<u8>>),
    Pdf(Pdf),
}

/// A page that is within the limits, and has yet to be decoded.
pub struct EncodedPage<'a> {
    /// About the most bytes that decoding it will hold.
    pub memory: u64,
    encoding: Encoding<'a>,
}

enum Encoding<'a> {
    Jpeg(&'a [u8]),
    Common(Overlaid<'a>, ImageFormat),
    Avif(Box<Avif<'a>>),
    Heic(&'a [u8]),
    Jxl(Jxl),
    Pdf(PdfPage),
}

/// The image, or its first page.
pub fn decode(bytes: &[u8]) -> Result<Picture, DecodeError> {
    Document::open(bytes.to_vec().into())?.page(0)?.picture()
}

/// The same for people to look at.
pub fn decode_in_colour(bytes: &[u8]) -> Result<RgbImage, DecodeError> {
    Document::open(bytes.to_vec().into())?.page(0)?.in_colour()
}

impl Document {
    pub fn open(file: Arc<Vec<u8>>) -> Result<Self, DecodeError> {
        let pages = match (Format::of(&file)?, Tiff::of(&file)) {
            (_, Some(tiff)) => Pages::Tiff(tiff.headers().take(MAX_PAGES as usize + 1).collect()),
            (Format::Common(format), _) => Pages::Common(format),
            (Format::Avif, _) => Pages::Avif,
            (Format::Heic, _) => Pages::Heic,
            (Format::Jxl, _) => Pages::Jxl,
            (Format::Pdf, _) => Pages::Pdf(Pdf::open(Arc::clone(&file))?),
        };
        let document = Self { file, pages };
        if document.page_count() == 0 { Err(DecodeError::Truncated) } else { Ok(document) }
    }

    pub fn file(&self) -> &[u8] {
        &self.file
    }

    /// At least one. Past [`MAX_PAGES`], one page that fails stands for the rest.
    pub fn page_count(&self) -> u32 {
        let count = match &self.pages {
            Pages::Tiff(headers) => headers.len(),
            Pages::Pdf(pdf) => pdf.page_count(),
            _ => 1,
        };
        count.min(MAX_PAGES as usize + 1) as u32
    }

    /// A page's share of the file's bytes.
    pub fn page_size(&self) -> usize {
        self.file.len() / self.page_count() as usize
    }

    /// Pages count from 0.
    pub fn page(&self, number: u32) -> Result<EncodedPage<'_>, DecodeError> {
        let file = self.file();
        let common = |header, format| {
            let page = Overlaid::new(header, file);
            (common::memory(page.clone(), format), Encoding::Common(page, format))
        };
        let (memory, encoding) = match &self.pages {
            _ if number >= self.page_count() => return Err(DecodeError::Corrupt("it has no such page".into())),
            _ if number == MAX_PAGES => {
                return Err(DecodeError::TooLarge(format!("only the first {MAX_PAGES} pages of a file are read")));
            }
            Pages::Tiff(headers) => common(headers[number as usize].as_slice(), ImageFormat::Tiff),
            Pages::Common(ImageFormat::Jpeg) => (jpeg::memory(file)?, Encoding::Jpeg(file)),
            Pages::Common(format) => common(&[], *format),
            Pages::Pdf(pdf) => pdf.page(number as usize).map(|page| (page.memory, Encoding::Pdf(page)))?,
            Pages::Avif => Avif::open(file).map(|avif| (avif.memory(), Encoding::Avif(avif.into())))?,
            Pages::Heic => (heic::memory(file)?, Encoding::Heic(file)),
            Pages::Jxl => Jxl::open(file).map(|jxl| (jxl.memory, Encoding::Jxl(jxl)))?,
        };
        Ok(EncodedPage { memory, encoding })
    }
}

impl EncodedPage<'_> {
    pub fn picture(self) -> Result<Picture, DecodeError> {
        if let Encoding::Jpeg(file) = self.encoding {
            return jpeg::picture(file);
        }
        let (image, orientation) = self.opaque()?;
        Ok(match image.color().has_color() {
            true => Picture::from_colour(&image.into_rgb8(), orientation),
            false => Picture::from_grey(image.into_luma8(), orientation),
        })
    }

    /// For people to look at, as a viewer shows it.
    pub fn in_colour(self) -> Result<RgbImage, DecodeError> {
        let (mut image, orientation) = self.opaque()?;
        image.apply_orientation(orientation);
        Ok(image.into_rgb8())
    }

    fn opaque(self) -> Result<(DynamicImage, Orientation), DecodeError> {
        let upright = |image| (image, Orientation::NoTransforms);
        let (image, orientation) = match self.encoding {
            Encoding::Jpeg(file) => common::image(Overlaid::new(&[], file), ImageFormat::Jpeg)?,
            Encoding::Common(page, format) => common::image(page, format)?,
            Encoding::Avif(avif) => upright(avif.image()?),
            Encoding::Heic(file) => upright(heic::image(file)?),
            Encoding::Jxl(jxl) => upright(jxl.image()?),
            Encoding::Pdf(page) => upright(page.draw()?),
        };
        Ok((if image.color().has_alpha() { on_a_backdrop(&image.into_rgba8()).into() } else { image }, orientation))
    }
}

/// Returns the number of pixels.
fn check_size(width: u32, height: u32) -> Result<u64, DecodeError> {
    match u64::from(width) * u64::from(height) {
        0 => Err(DecodeError::Corrupt("it has no pixels".into())),
        pixels @ 1..=MAX_PIXELS => Ok(pixels),
        _ => Err(DecodeError::TooLarge(format!(
            "the image has {width} by {height} pixels, and the limit is {} megapixels",
            MAX_PIXELS / 1_000_000
        ))),
    }
}
