//! HEIC files.

use heic_rs::{DecodeOptions, PixelLayout};
use image::{DynamicImage, RgbImage};

use super::{DecodeError, MAX_PIXELS, check_size};

/// About the most bytes that decoding holds, going by the header.
pub(super) fn memory(bytes: &[u8]) -> Result<u64, DecodeError> {
    let size = heic_rs::probe(bytes)?;
    Ok(12 * check_size(size.width, size.height)?)
}

/// Upright.
pub(super) fn heic(bytes: &[u8]) -> Result<DynamicImage, DecodeError> {
    let size = heic_rs::probe(bytes)?;
    let options = DecodeOptions::default().with_layout(PixelLayout::Rgb8).with_max_pixels(Some(MAX_PIXELS));
    let heic_rs::Image { width, height, data, .. } = heic_rs::decode(bytes, &options)?;
    let image = RgbImage::from_vec(width, height, data).map(DynamicImage::from);
    // heic-rs mirrors about the other axis than libheif, and so most viewers, do. The two differ by half a turn.
    image.map(|image| if size.mirror.is_some() { image.rotate180() } else { image }).ok_or(DecodeError::Truncated)
}

impl From<heic_rs::Error> for DecodeError {
    fn from(error: heic_rs::Error) -> Self {
        match error {
            heic_rs::Error::Truncated(_) => Self::Truncated,
            heic_rs::Error::Unsupported(what) => Self::Unsupported(format!("this kind of HEIC is not read: {what}")),
            _ => Self::Corrupt(error.to_string()),
        }
    }
}
