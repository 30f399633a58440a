//! The formats that the image library reads.

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use super::overlaid::Overlaid;
use super::{DecodeError, MAX_PIXELS, check_size, tiff};

/// What a PNG's colour profile and text may unpack to. A larger profile is passed over, as all profiles are.
const PNG_METADATA: u64 = 16 << 20;

/// The ending, `jpg` or `png`, of a file that any program shows just as a viewer does.
pub fn is_shown_as_stored(bytes: &[u8]) -> Option<&'static str> {
    let format =
        image::guess_format(bytes).ok().filter(|format| matches!(format, ImageFormat::Jpeg | ImageFormat::Png))?;
    let mut decoder = decoder(Overlaid::new(&[], bytes), format).ok()?;
    let is_plain = decoder.orientation().ok()? == Orientation::NoTransforms && !decoder.color_type().has_alpha();
    is_plain.then(|| format.extensions_str()[0])
}

/// About the most bytes that decoding holds, going by the header.
pub(super) fn memory(file: Overlaid, format: ImageFormat) -> u64 {
    decoder(file, format).map_or(0, |decoder| {
        let (width, height) = decoder.dimensions();
        8 * u64::from(width) * u64::from(height) + 2 * decoder.total_bytes()
    })
}

pub(super) fn image(file: Overlaid, format: ImageFormat) -> Result<(DynamicImage, Orientation), DecodeError> {
    let decode = || {
        let mut decoder = decoder(file.clone(), format)?;
        // A GIF's frame may be far larger than the size in its header.
        decoder.set_limits(at_most(3 * decoder.total_bytes() + (64 << 20)))?;
        let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
        Ok((DynamicImage::from_decoder(decoder)?, orientation))
    };
    match decode() {
        Err(DecodeError::Unsupported(_)) if format == ImageFormat::Tiff => tiff::scanned(file),
        decoded => decoded,
    }
}

fn decoder(file: Overlaid, format: ImageFormat) -> Result<impl ImageDecoder, DecodeError> {
    let mut reader = ImageReader::with_format(file, format);
    reader.limits(at_most(if format == ImageFormat::Png { PNG_METADATA } else { MAX_PIXELS * 8 }));
    let decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    check_size(width, height).map(|_| decoder)
}

fn at_most(bytes: u64) -> Limits {
    let mut limits = Limits::no_limits();
    limits.max_alloc = Some(bytes);
    limits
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
