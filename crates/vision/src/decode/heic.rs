//! HEIC files.

use heic_rs::{ChromaFormat, DecodeOptions, Image, Mirror, PixelLayout};
use image::{DynamicImage, ImageBuffer};

use super::{DecodeError, MAX_PIXELS, check_size};

/// About the most bytes that decoding holds, going by the header.
pub(super) fn memory(bytes: &[u8]) -> Result<u64, DecodeError> {
    let header = heic_rs::probe(bytes)?;
    let per_pixel = match header.chroma {
        ChromaFormat::Monochrome | ChromaFormat::Yuv420 => 12,
        ChromaFormat::Yuv422 | ChromaFormat::Yuv444 => 18,
    };
    Ok(per_pixel * check_size(header.width, header.height)?)
}

/// Upright.
pub(super) fn image(bytes: &[u8]) -> Result<DynamicImage, DecodeError> {
    let options = DecodeOptions::default().with_layout(PixelLayout::Rgb8).with_max_pixels(Some(MAX_PIXELS));
    as_shown(heic_rs::decode(bytes, &options)?, heic_rs::probe(bytes)?.mirror)
}

/// heic-rs mirrors about the other axis than libheif, and so most viewers, do. The two differ by half a turn.
pub(super) fn as_shown(image: Image, mirror: Option<Mirror>) -> Result<DynamicImage, DecodeError> {
    let Image { width, height, data, layout, .. } = image;
    let image = match layout.has_alpha() {
        true => ImageBuffer::from_vec(width, height, data).map(DynamicImage::ImageRgba8),
        false => ImageBuffer::from_vec(width, height, data).map(DynamicImage::ImageRgb8),
    };
    image.map(|image| if mirror.is_some() { image.rotate180() } else { image }).ok_or(DecodeError::Truncated)
}

impl From<heic_rs::Error> for DecodeError {
    fn from(error: heic_rs::Error) -> Self {
        match error {
            heic_rs::Error::Truncated(_) => Self::Truncated,
            heic_rs::Error::Unsupported(what) => {
                Self::Unsupported(format!("this kind of HEIC or AVIF is not read: {what}"))
            }
            _ => Self::Corrupt(error.to_string()),
        }
    }
}
