//! JPEG XL files.

use std::error::Error;
use std::io;

use image::{DynamicImage, ImageBuffer};
use jxl_oxide::{AllocTracker, EnumColourEncoding, JxlImage, PixelFormat, RenderingIntent};

use super::{DecodeError, check_size};

/// The library works in several planes of single precision, so the usual limit on pixels would allow 8 GB.
const MAX_JXL_PIXELS: u64 = 64_000_000;
const BYTES_FOR_A_PIXEL: u64 = 32;
/// What it may take besides the file and the pixels. A frame can be far larger than its image.
const SPARE_BYTES: usize = 64 << 20;

pub(super) struct Jxl {
    image: Box<JxlImage>,
    /// About the most bytes that decoding holds.
    pub memory: u64,
}

impl Jxl {
    pub(super) fn open(file: &[u8]) -> Result<Self, DecodeError> {
        let room = AllocTracker::with_limit(2 * file.len() + SPARE_BYTES);
        let image = JxlImage::builder().alloc_tracker(room.clone()).read(file).map_err(explained)?;
        let (width, height) = (image.width(), image.height());
        let pixels = check_size(width, height)?;
        if pixels > MAX_JXL_PIXELS {
            let limit = MAX_JXL_PIXELS / 1_000_000;
            return Err(DecodeError::TooLarge(format!(
                "the image has {width} by {height} pixels, and the limit for JPEG XL is {limit} megapixels"
            )));
        } else if image.num_loaded_keyframes() == 0 {
            return Err(DecodeError::Truncated);
        }
        let memory = BYTES_FOR_A_PIXEL * pixels;
        room.expand_limit(2 * memory as usize);
        Ok(Self { image: Box::new(image), memory })
    }

    /// Its first frame, upright.
    pub(super) fn image(mut self) -> Result<DynamicImage, DecodeError> {
        let format = self.image.pixel_format();
        if format.has_black() {
            return Err(DecodeError::Unsupported("JPEG XL in CMYK is not read; convert it to JPEG or PNG".into()));
        } else if self.image.original_icc().is_none() && !format.is_grayscale() {
            self.image.request_color_encoding(EnumColourEncoding::srgb(RenderingIntent::Relative));
        }
        let frame = self.image.render_frame(0).map_err(explained)?;
        let mut stream = frame.stream();
        let (width, height) = (stream.width(), stream.height());
        let mut samples = vec![0_u8; width as usize * height as usize * stream.channels() as usize];
        stream.write_to_buffer(&mut samples);
        let image = match format {
            PixelFormat::Gray => ImageBuffer::from_vec(width, height, samples).map(DynamicImage::ImageLuma8),
            PixelFormat::Graya => ImageBuffer::from_vec(width, height, samples).map(DynamicImage::ImageLumaA8),
            PixelFormat::Rgb => ImageBuffer::from_vec(width, height, samples).map(DynamicImage::ImageRgb8),
            _ => ImageBuffer::from_vec(width, height, samples).map(DynamicImage::ImageRgba8),
        };
        image.ok_or(DecodeError::Truncated)
    }
}

fn explained(error: Box<dyn Error + Send + Sync>) -> DecodeError {
    match error.downcast_ref::<io::Error>().map(io::Error::kind) {
        Some(io::ErrorKind::UnexpectedEof) => DecodeError::Truncated,
        _ => DecodeError::Corrupt(error.to_string()),
    }
}
