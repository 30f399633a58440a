//! JPEG files, whose planes are taken as they are stored. That skips enlarging and mixing the colours.

use image::RgbImage;
use image::metadata::Orientation;
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::{DecodeError, check_size};
use crate::Picture;
use crate::channel::Channel;

const END_MARKER: &[u8] = b"\xff\xd9";
/// 200 megapixels with the usual halved colours take 900 MB.
const MAX_PROGRESSIVE_BYTES: u64 = 1 << 30;

type Decoder<'a> = JpegDecoder<ZCursor<&'a [u8]>>;

pub(super) fn picture(bytes: &[u8]) -> Result<Picture, DecodeError> {
    match whole(bytes) {
        // Some cameras leave out the end marker.
        Err(DecodeError::Truncated) if has_every_scan(bytes) && last_scan_is_whole(bytes) => {
            whole(&[bytes, END_MARKER].concat()).map_err(|_| DecodeError::Truncated)
        }
        outcome => outcome,
    }
}

/// Whether the file ends before its image does. One that ends in its marker is not decoded.
pub(super) fn is_cut(bytes: &[u8]) -> bool {
    !bytes.trim_ascii_end().ends_with(END_MARKER)
        && matches!(memory(bytes).and_then(|_| picture(bytes)), Err(DecodeError::Truncated))
}

/// Whether the scans that have begun cover every coefficient of every plane, down to its last bit.
fn has_every_scan(mut bytes: &[u8]) -> bool {
    let (mut planes, mut covered) = (0, 0);
    while let Some(at) = bytes.windows(2).position(|pair| matches!(pair, [0xff, 0xc0..=0xcf | 0xda..=0xfe])) {
        let Some((&[_, marker, high, low], rest)) = bytes[at..].split_first_chunk() else { return false };
        let length = usize::from(u16::from_be_bytes([high, low])).saturating_sub(2);
        let Some((segment, rest)) = rest.split_at_checked(length) else { return false };
        match (marker, segment) {
            (0xc0..=0xc2, &[_, _, _, _, _, count, ..]) => planes = usize::from(count),
            (0xda, &[count, .., first, last, bits]) if bits & 0xf == 0 => {
                covered += usize::from(count) * (usize::from(last.saturating_sub(first)) + 1)
            }
            _ => {}
        }
        bytes = rest;
    }
    covered >= 64 * planes
}

/// A decoder takes what follows the file for more pixels only if some are missing.
fn last_scan_is_whole(bytes: &[u8]) -> bool {
    let [one, other] =
        [[0x00; 32], [0x5a; 32]].map(|filler| headers(&[bytes, &filler, END_MARKER].concat()).ok()?.decode().ok());
    one.is_some() && one == other
}

/// About the most bytes that decoding holds, going by the header.
pub(super) fn memory(bytes: &[u8]) -> Result<u64, DecodeError> {
    let mut decoder = headers(bytes)?;
    let header = decoder.info().expect("the headers are decoded");
    let pixels = u64::from(header.width) * u64::from(header.height);
    let planes = decoder.raw_output().layout();
    let samples = planes.map_or(pixels * u64::from(header.components), |planes| {
        planes.iter().map(|plane| (plane.width * plane.height) as u64).sum()
    });
    // Each block of 64 samples takes at least one bit.
    if (bytes.len() as u64) < samples / (64 * 8) {
        return Err(DecodeError::Truncated);
    }
    // A progressive file's coefficients are all kept until its last scan.
    let coefficients = if header.sof.is_progressive() { 2 * samples } else { 0 };
    if coefficients + samples > MAX_PROGRESSIVE_BYTES && coefficients > 0 {
        return Err(DecodeError::TooLarge(format!(
            "a progressive JPEG of {} by {} pixels takes over 1 GiB to decode, which is the limit; save it as a baseline JPEG",
            header.width, header.height
        )));
    }
    Ok(coefficients + pixels * if has_brightness(&decoder) { 4 } else { 7 })
}

fn headers(bytes: &[u8]) -> Result<Decoder<'_>, DecodeError> {
    // Stray bytes between headers are harmless, and some cameras write them.
    let options =
        DecoderOptions::new_fast().set_max_width(usize::MAX).set_max_height(usize::MAX).set_strict_mode(false);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers()?;
    let (width, height) = decoder.dimensions().expect("the headers are decoded");
    check_size(width as u32, height as u32).map(|_| decoder)
}

fn has_brightness(decoder: &Decoder) -> bool {
    matches!(decoder.input_colorspace(), Some(ColorSpace::YCbCr | ColorSpace::Luma))
}

fn whole(bytes: &[u8]) -> Result<Picture, DecodeError> {
    let mut decoder = headers(bytes)?;
    let size = decoder.dimensions().expect("the headers are decoded");
    // A lenient decoder fills what a truncated file lacks with grey, which would be read as empty cells.
    decoder.set_options(decoder.options().set_strict_mode(true).jpeg_set_out_colorspace(ColorSpace::RGB));
    let orientation =
        decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif)).unwrap_or(Orientation::NoTransforms);
    let layout = decoder.raw_output().layout().filter(|layout| (layout[0].width, layout[0].height) == size);
    let Some(layout) = layout.filter(|_| has_brightness(&decoder)) else {
        let image = RgbImage::from_vec(size.0 as u32, size.1 as u32, decoder.decode()?);
        return Ok(Picture::from_colour(&image.ok_or(DecodeError::Truncated)?, orientation));
    };

    let mut session = decoder.raw_output();
    let layout = &layout[..session.num_components().expect("the headers are decoded")];
    let mut planes: Vec<Vec<u8>> = layout.iter().map(|plane| vec![0; plane.width * plane.height]).collect();
    session.decode_into_planes_strided(
        &mut planes.iter_mut().map(Vec::as_mut_slice).collect::<Vec<_>>(),
        &layout.iter().map(|plane| plane.width).collect::<Vec<_>>(),
    )?;
    let mut channels = layout.iter().zip(planes).map(|(plane, pixels)| Channel::new(plane.width, plane.height, pixels));
    let brightness = channels.next().expect("an image has a plane");
    Ok(Picture::new(brightness, channels.next().zip(channels.next()).map(Into::into), orientation))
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
