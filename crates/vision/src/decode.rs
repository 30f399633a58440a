//! From the bytes of an image file to grey pixels. Formats are known by content, not by name.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits, Pixel, Rgb};
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::Picture;

/// Above the 200 megapixels of the largest phone cameras.
pub const MAX_PIXELS: u64 = 250_000_000;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("the file is empty")]
    Empty,
    #[error("{0}")]
    Unsupported(String),
    #[error("the file ends before the image does")]
    Truncated,
    #[error("the image is damaged: {0}")]
    Corrupt(String),
    #[error("the image has {0} by {1} pixels, and the limit is {limit} megapixels", limit = MAX_PIXELS / 1_000_000)]
    TooLarge(u32, u32),
}

/// The image, or its first page.
pub fn decode(bytes: &[u8]) -> Result<Picture, DecodeError> {
    match image::guess_format(bytes) {
        _ if bytes.is_empty() => Err(DecodeError::Empty),
        Ok(ImageFormat::Jpeg) => jpeg(bytes),
        Ok(format) if format.reading_enabled() => through_colour(bytes, format),
        Ok(format) => Err(DecodeError::Unsupported(format!("{format:?} images are not read"))),
        Err(_) => Err(DecodeError::Unsupported("the file is not a JPEG, PNG, WebP, TIFF, BMP or GIF image".into())),
    }
}

/// Takes the brightness plane alone where there is one, which skips the transforms of the two colour planes.
fn jpeg(bytes: &[u8]) -> Result<Picture, DecodeError> {
    // A lenient decoder fills what a truncated file lacks with grey, which would be read as empty cells.
    let options = DecoderOptions::new_fast().set_max_width(usize::MAX).set_max_height(usize::MAX);
    // Stray bytes between headers are harmless, and some cameras write them.
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options.set_strict_mode(false));
    decoder.decode_headers()?;
    let (width, height) = decoder.dimensions().expect("the headers are decoded");
    check_size(width as u32, height as u32)?;
    let has_brightness = matches!(decoder.input_colorspace(), Some(ColorSpace::YCbCr | ColorSpace::Luma));
    let colours = if has_brightness { ColorSpace::Luma } else { ColorSpace::RGB };
    decoder.set_options(options.set_strict_mode(true).jpeg_set_out_colorspace(colours));
    let orientation = decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif));
    let mut pixels = decoder.decode()?;
    if !has_brightness {
        pixels = pixels.as_chunks().0.iter().map(|&colour| Rgb::<u8>(colour).to_luma()[0]).collect();
    }
    Ok(Picture::new(width, height, pixels, orientation.unwrap_or(Orientation::NoTransforms)))
}

fn through_colour(bytes: &[u8], format: ImageFormat) -> Result<Picture, DecodeError> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = Limits::no_limits();
    limits.max_alloc = Some(MAX_PIXELS * 8);
    reader.limits(limits);
    let mut decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    check_size(width, height)?;
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let image = DynamicImage::from_decoder(decoder)?;
    let pixels = if image.color().has_alpha() {
        let on_white = |&[grey, alpha]: &[u8; 2]| 255 - (u16::from(255 - grey) * u16::from(alpha) / 255) as u8;
        image.into_luma_alpha8().as_chunks().0.iter().map(on_white).collect()
    } else {
        image.into_luma8().into_raw()
    };
    Ok(Picture::new(width as usize, height as usize, pixels, orientation))
}

fn check_size(width: u32, height: u32) -> Result<(), DecodeError> {
    match u64::from(width) * u64::from(height) {
        0 => Err(DecodeError::Corrupt("it has no pixels".into())),
        1..=MAX_PIXELS => Ok(()),
        _ => Err(DecodeError::TooLarge(width, height)),
    }
}

impl From<DecodeErrors> for DecodeError {
    fn from(error: DecodeErrors) -> Self {
        match error {
            _ if error.is_recoverable_eof() => Self::Truncated,
            DecodeErrors::Unsupported(scheme) => {
                Self::Unsupported(format!("this kind of JPEG is not read: {scheme:?}"))
            }
            _ => Self::Corrupt(error.to_string().trim().to_owned()),
        }
    }
}

impl From<ImageError> for DecodeError {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::IoError(cause) if cause.kind() == std::io::ErrorKind::UnexpectedEof => Self::Truncated,
            ImageError::Unsupported(cause) => Self::Unsupported(cause.to_string()),
            _ => Self::Corrupt(error.to_string()),
        }
    }
}
