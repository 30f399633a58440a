//! From the bytes of an image file to pixels. Formats are known by content, not by name.

mod backdrop;
mod jpeg;
#[cfg(test)]
mod tests;

use std::io::Cursor;

use heic_rs::{DecodeOptions, PixelLayout};
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits, RgbImage};

use self::backdrop::on_a_backdrop;
use crate::Picture;
use crate::pages::is_camera_raw;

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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Heic,
    Common(ImageFormat),
}

/// The image, or its first page.
pub fn decode(bytes: &[u8]) -> Result<Picture, DecodeError> {
    let format = format(bytes)?;
    if format == Format::Common(ImageFormat::Jpeg) {
        return jpeg::picture(bytes);
    }
    let (image, orientation) = opaque(bytes, format)?;
    Ok(match image.color().has_color() {
        true => Picture::from_colour(&image.into_rgb8(), orientation),
        false => Picture::from_grey(image.into_luma8(), orientation),
    })
}

/// The same for people to look at, as a viewer shows it.
pub fn decode_in_colour(bytes: &[u8]) -> Result<RgbImage, DecodeError> {
    let (mut image, orientation) = opaque(bytes, format(bytes)?)?;
    image.apply_orientation(orientation);
    Ok(image.into_rgb8())
}

fn opaque(bytes: &[u8], format: Format) -> Result<(DynamicImage, Orientation), DecodeError> {
    let (image, orientation) = match format {
        Format::Common(format) => common(bytes, format)?,
        Format::Heic => (heic(bytes)?, Orientation::NoTransforms),
    };
    Ok((if image.color().has_alpha() { on_a_backdrop(&image.into_rgba8()).into() } else { image }, orientation))
}

/// About the most bytes that [`decode`] will hold, going by the file's header.
pub fn decoding_memory(bytes: &[u8]) -> u64 {
    let pixels_and_depth = || match format(bytes).ok()? {
        Format::Common(ImageFormat::Jpeg) => jpeg::size_and_depth(bytes),
        Format::Common(format) => {
            let decoder = common_decoder(bytes, format).ok()?;
            Some((
                decoder.dimensions().0,
                decoder.dimensions().1,
                8 + 2 * u64::from(decoder.color_type().bytes_per_pixel()),
            ))
        }
        Format::Heic => heic_rs::probe(bytes).ok().map(|size| (size.width, size.height, 12)),
    };
    pixels_and_depth().map_or(0, |(width, height, depth): (u32, u32, u64)| {
        (u64::from(width) * u64::from(height)).min(MAX_PIXELS) * depth
    })
}

/// The ending, `jpg` or `png`, of a file that any program shows just as a viewer does.
pub fn is_shown_as_stored(bytes: &[u8]) -> Option<&'static str> {
    let format =
        image::guess_format(bytes).ok().filter(|format| matches!(format, ImageFormat::Jpeg | ImageFormat::Png))?;
    let mut decoder = common_decoder(bytes, format).ok()?;
    let is_plain = decoder.orientation().ok()? == Orientation::NoTransforms && !decoder.color_type().has_alpha();
    is_plain.then(|| format.extensions_str()[0])
}

fn format(bytes: &[u8]) -> Result<Format, DecodeError> {
    let has = |offset: usize, magic: &[u8]| bytes.get(offset..).is_some_and(|rest| rest.starts_with(magic));
    let unsupported =
        |name: &str| Err(DecodeError::Unsupported(format!("{name} files are not read; convert it to JPEG or PNG")));
    let brands = bytes.get(8..bytes.len().min(40)).filter(|_| has(4, b"ftyp")).unwrap_or_default().as_chunks::<4>().0;
    match image::guess_format(bytes) {
        _ if bytes.is_empty() => Err(DecodeError::Empty),
        _ if has(0, b"%PDF-") => unsupported("PDF"),
        _ if has(0, b"II+\0") || has(0, b"MM\0+") => unsupported("BigTIFF"),
        _ if has(0, b"\xff\x0a") || has(4, b"JXL ") => unsupported("JPEG XL"),
        _ if brands.contains(b"avif") || brands.contains(b"avis") => unsupported("AVIF"),
        _ if brands.contains(b"crx ") || is_camera_raw(bytes) => unsupported("Camera RAW"),
        _ if [b"heic", b"heix", b"mif1"].iter().any(|brand| brands.contains(brand)) => Ok(Format::Heic),
        Ok(format) if format.reading_enabled() => Ok(Format::Common(format)),
        Ok(format) => unsupported(&format!("{format:?}").to_uppercase()),
        Err(_) => {
            Err(DecodeError::Unsupported("the file is not a JPEG, PNG, WebP, HEIC, TIFF, BMP or GIF image".into()))
        }
    }
}

fn common_decoder(bytes: &[u8], format: ImageFormat) -> Result<impl ImageDecoder, DecodeError> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = Limits::no_limits();
    limits.max_alloc = Some(MAX_PIXELS * 8);
    reader.limits(limits);
    let decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    check_size(width, height).map(|()| decoder)
}

fn common(bytes: &[u8], format: ImageFormat) -> Result<(DynamicImage, Orientation), DecodeError> {
    let mut decoder = match common_decoder(bytes, format) {
        Err(DecodeError::Unsupported(_)) if format == ImageFormat::Tiff => return scanned_tiff(bytes),
        decoder => decoder?,
    };
    // A GIF's frame may be far larger than the size in its header.
    let mut limits = Limits::no_limits();
    limits.max_alloc = Some(3 * decoder.total_bytes() + (64 << 20));
    decoder.set_limits(limits)?;
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    Ok((DynamicImage::from_decoder(decoder)?, orientation))
}

/// Scanners store JPEG data in TIFF as brightness and two colour planes, which the image library does not take.
fn scanned_tiff(bytes: &[u8]) -> Result<(DynamicImage, Orientation), DecodeError> {
    let unread = || DecodeError::Unsupported("this kind of TIFF is not read; convert it to JPEG or PNG".into());
    let mut decoder = tiff::decoder::Decoder::new(Cursor::new(bytes)).map_err(|_| unread())?;
    let (Ok((width, height)), Ok(tiff::ColorType::YCbCr(8))) = (decoder.dimensions(), decoder.colortype()) else {
        return Err(unread());
    };
    check_size(width, height)?;
    let orientation = decoder.get_tag_unsigned(tiff::tags::Tag::Orientation).ok().and_then(Orientation::from_exif);
    let Ok(tiff::decoder::DecodingResult::U8(samples)) = decoder.read_image() else { return Err(unread()) };
    let colour = |&[brightness, blue, red]: &[u8; 3]| {
        let (blue, red) = (f32::from(blue) - 128.0, f32::from(red) - 128.0);
        [1.402 * red, -0.344 * blue - 0.714 * red, 1.772 * blue].map(|shift| (f32::from(brightness) + shift) as u8)
    };
    let image = RgbImage::from_vec(width, height, samples.as_chunks().0.iter().flat_map(colour).collect())
        .ok_or(DecodeError::Truncated)?;
    Ok((image.into(), orientation.unwrap_or(Orientation::NoTransforms)))
}

/// The decoder turns it upright.
fn heic(bytes: &[u8]) -> Result<DynamicImage, DecodeError> {
    let size = heic_rs::probe(bytes)?;
    check_size(size.width, size.height)?;
    let options = DecodeOptions::default().with_layout(PixelLayout::Rgb8).with_max_pixels(Some(MAX_PIXELS));
    let heic_rs::Image { width, height, data, .. } = heic_rs::decode(bytes, &options)?;
    let image = RgbImage::from_vec(width, height, data).map(DynamicImage::from);
    // heic-rs mirrors about the other axis than libheif, and so most viewers, do. The two differ by half a turn.
    image.map(|image| if size.mirror.is_some() { image.rotate180() } else { image }).ok_or(DecodeError::Truncated)
}

fn check_size(width: u32, height: u32) -> Result<(), DecodeError> {
    match u64::from(width) * u64::from(height) {
        0 => Err(DecodeError::Corrupt("it has no pixels".into())),
        1..=MAX_PIXELS => Ok(()),
        _ => Err(DecodeError::TooLarge(width, height)),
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

impl From<heic_rs::Error> for DecodeError {
    fn from(error: heic_rs::Error) -> Self {
        match error {
            heic_rs::Error::Truncated(_) => Self::Truncated,
            heic_rs::Error::Unsupported(what) => Self::Unsupported(format!("this kind of HEIC is not read: {what}")),
            _ => Self::Corrupt(error.to_string()),
        }
    }
}
