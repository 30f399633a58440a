//! AVIF files: AV1 pictures in the container that HEIC has too, whose library does all but decode them.

use heic_rs::context::Context;
use heic_rs::ftyp::FileType;
use heic_rs::hevc::Frame;
use heic_rs::{Brand, ChromaFormat, MatrixCoefficients, Nclx, PixelLayout, Range, color, grid, meta, transform};
use image::DynamicImage;
use re_rav1d::dav1d::{self, Decoder, Picture, PlanarImageComponent, Settings, pixel};

use super::heic::as_shown;
use super::{DecodeError, MAX_PIXELS, check_size};

/// Tiles may reach past the image's edges by this many pixels in all, besides a quarter of its own.
const OVERHANG: u64 = 4 << 20;

pub(super) struct Avif<'a> {
    file: Context<'a>,
    pixels: u64,
}

impl<'a> Avif<'a> {
    pub(super) fn open(file: &'a [u8]) -> Result<Self, DecodeError> {
        // `Context::open` refuses this brand.
        let ftyp = FileType { major: Brand::Avif, effective: Brand::Avif, minor_version: 0, compatible_count: 0 };
        let file = Context { file, ftyp, meta: meta::parse(file)? };
        let (width, height) = file.coded_size(file.meta.primary, &file.props(file.meta.primary)?)?;
        Ok(Self { file, pixels: check_size(width, height)? })
    }

    /// About the most bytes that decoding holds.
    pub(super) fn memory(&self) -> u64 {
        16 * self.pixels
    }

    /// Upright. Of an animation, it is the still image that stands for it.
    pub(super) fn image(&self) -> Result<DynamicImage, DecodeError> {
        let (primary, properties) = (self.file.meta.primary, self.file.props(self.file.meta.primary)?);
        let (frame, colours) = self.item(primary)?;
        let alpha = self.file.alpha_item(primary)?.map(|item| self.item(item)).transpose()?.map(|(alpha, _)| alpha);
        let layout = if alpha.is_some() { PixelLayout::Rgba8 } else { PixelLayout::Rgb8 };
        let image =
            color::convert(&frame, alpha.as_ref(), properties.nclx.unwrap_or(colours), layout, MAX_PIXELS, None)?;
        as_shown(transform::apply_all(image, &properties.transforms)?, properties.mirror())
    }

    /// One picture or a grid of them, with the colours that the stream says it has.
    fn item(&self, item: u32) -> Result<(Frame, Nclx), DecodeError> {
        let (mut room, mut colours) = (self.pixels + self.pixels / 4 + OVERHANG, Nclx::default());
        let mut decode = |item| {
            let picture = picture(self.file.item_data(item)?.into_owned(), room)?;
            room = room.saturating_sub(u64::from(picture.width()) * u64::from(picture.height()));
            colours = colours_of(&picture);
            Ok::<_, DecodeError>(frame(&picture))
        };
        let frame = match self.file.grid(item)? {
            Some((grid, tiles)) => {
                grid::compose(&grid, &tiles.into_iter().map(decode).collect::<Result<Vec<_>, _>>()?, MAX_PIXELS)?
            }
            None => decode(item)?,
        };
        Ok((frame, colours))
    }
}

fn picture(stream: Vec<u8>, most_pixels: u64) -> Result<Picture, DecodeError> {
    if stream.is_empty() {
        return Err(DecodeError::Truncated);
    }
    let mut settings = Settings::new();
    settings.set_n_threads(1);
    settings.set_max_frame_delay(1);
    settings.set_all_layers(false);
    settings.set_apply_grain(false);
    // To the library, 0 is no limit.
    settings.set_frame_size_limit(most_pixels.max(1) as u32);
    let decode = || {
        let mut decoder = Decoder::with_settings(&settings)?;
        match decoder.send_data(stream, None, None, None) {
            Ok(()) | Err(dav1d::Error::Again) => decoder.get_picture(),
            Err(error) => Err(error),
        }
    };
    decode().map_err(|_| DecodeError::Corrupt("its AV1 stream cannot be decoded".into()))
}

fn frame(picture: &Picture) -> Frame {
    let chroma = match picture.pixel_layout() {
        dav1d::PixelLayout::I400 => ChromaFormat::Monochrome,
        dav1d::PixelLayout::I420 => ChromaFormat::Yuv420,
        dav1d::PixelLayout::I422 => ChromaFormat::Yuv422,
        dav1d::PixelLayout::I444 => ChromaFormat::Yuv444,
    };
    let plane = |component, (width, height): (u32, u32)| {
        let mut samples = Vec::with_capacity(width as usize * height as usize);
        if height > 0 {
            for row in picture.plane(component).chunks(picture.stride(component) as usize).take(height as usize) {
                match picture.bit_depth() {
                    8 => samples.extend(row[..width as usize].iter().map(|&sample| u16::from(sample))),
                    _ => {
                        samples.extend(row.as_chunks().0[..width as usize].iter().map(|&pair| u16::from_ne_bytes(pair)))
                    }
                }
            }
        }
        samples
    };
    let (size @ (width, height), hues) =
        ((picture.width(), picture.height()), chroma.chroma_size(picture.width(), picture.height()));
    Frame {
        width,
        height,
        bit_depth: picture.bit_depth() as u8,
        chroma,
        y: plane(PlanarImageComponent::Y, size),
        cb: plane(PlanarImageComponent::U, hues),
        cr: plane(PlanarImageComponent::V, hues),
        y_stride: width,
        c_stride: hues.0,
    }
}

fn colours_of(picture: &Picture) -> Nclx {
    let matrix = match picture.matrix_coefficients() {
        pixel::MatrixCoefficients::Unspecified => MatrixCoefficients::Bt601,
        matrix => MatrixCoefficients::from_code(matrix as u16),
    };
    let range = if picture.color_range() == pixel::YUVRange::Full { Range::Full } else { Range::Limited };
    Nclx { matrix, range, ..Nclx::default() }
}
