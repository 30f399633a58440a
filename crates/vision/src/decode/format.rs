//! Tells an image file's format by its content, and names those that are not read.

use image::ImageFormat;

use super::DecodeError;
use super::tiff::{Tiff, is_camera_raw};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Common(ImageFormat),
    Avif,
    Heic,
    Jxl,
    Pdf,
}

impl Format {
    pub(super) fn of(bytes: &[u8]) -> Result<Self, DecodeError> {
        let has = |offset: usize, magic: &[u8]| bytes.get(offset..).is_some_and(|rest| rest.starts_with(magic));
        let unsupported =
            |name: &str| Err(DecodeError::Unsupported(format!("{name} files are not read; convert it to JPEG or PNG")));
        let brands =
            bytes.get(8..bytes.len().min(40)).filter(|_| has(4, b"ftyp")).unwrap_or_default().as_chunks::<4>().0;
        match image::guess_format(bytes) {
            _ if bytes.is_empty() => Err(DecodeError::Empty),
            _ if has(0, b"\xff\x0a") || has(4, b"JXL ") => Ok(Self::Jxl),
            _ if brands.contains(b"avif") || brands.contains(b"avis") => Ok(Self::Avif),
            _ if brands.contains(b"crx ") || is_camera_raw(bytes) => unsupported("Camera RAW"),
            _ if [b"heic", b"heix", b"mif1"].iter().any(|brand| brands.contains(brand)) => Ok(Self::Heic),
            _ if Tiff::of(bytes).is_some() => Ok(Self::Common(ImageFormat::Tiff)),
            Ok(format) if format.reading_enabled() => Ok(Self::Common(format)),
            Ok(format) => unsupported(&format!("{format:?}").to_uppercase()),
            // Viewers overlook what some servers put in front.
            Err(_) if bytes.windows(5).take(1024).any(|mark| mark == b"%PDF-") => Ok(Self::Pdf),
            Err(_) => Err(DecodeError::Unsupported(
                "the file is not a JPEG, PNG, WebP, HEIC, AVIF, JPEG XL, TIFF, BMP, GIF or PDF".into(),
            )),
        }
    }
}
