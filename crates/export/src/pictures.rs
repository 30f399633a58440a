//! Pictures of a page and of its grids, for people and for other programs.

use anyhow::Context;
use image::{RgbImage, imageops};
use jpeg_encoder::{ColorType, Encoder, SamplingFactor};
use ninefold_record::Corners;
use ninefold_vision::{Lattice, Point, Quad};

/// High enough that encoding a photo again changes no reading.
const QUALITY: u8 = 92;
/// Stands in for what a picture does not show.
const GREY: [u8; 3] = [128; 3];
/// In cells. More leaves room for a curved page's border, and less keeps a close neighbour out.
const OWN_MARGIN: f32 = 0.5;
/// So many pixels of a straightened row are taken to lie on a straight line in the photo.
const STRAIGHT_RUN: usize = 16;

/// Paints out all but one grid's own part of a page. The page keeps its size, so the corners still fit.
pub fn own_part(mut page: RgbImage, corners: Quad) -> RgbImage {
    let own = Corners(corners.scaled(1.0 + 2.0 * OWN_MARGIN / 9.0).0.map(|corner| [corner.x.into(), corner.y.into()]));
    for (x, y, pixel) in page.enumerate_pixels_mut() {
        if !own.contain([x, y].map(|edge| f64::from(edge) + 0.5)) {
            pixel.0 = GREY;
        }
    }
    page
}

pub fn jpeg(image: &RgbImage) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, QUALITY);
    encoder.set_sampling_factor(SamplingFactor::R_4_2_0);
    let side = |side: u32| u16::try_from(side).context("it is too long for a JPEG");
    encoder.encode(image, side(image.width())?, side(image.height())?, ColorType::Rgb)?;
    Ok(bytes)
}

/// With no side longer than `most`.
pub fn shrunk(image: RgbImage, most: u32) -> RgbImage {
    let scale = f64::from(most) / f64::from(image.width().max(image.height()));
    let side = |side: u32| (f64::from(side) * scale).round().max(1.0) as u32;
    if scale < 1.0 { imageops::thumbnail(&image, side(image.width()), side(image.height())) } else { image }
}

/// The grid, square and upright, with `margin` cells of the page around it.
pub fn straightened(image: &RgbImage, lattice: &Lattice, margin: f32, side: u32) -> RgbImage {
    // Sampling a much larger photo would skip over thin strokes.
    let shrink = (lattice.corners().size() / side as f32).floor().max(1.0);
    let smaller = (shrink > 1.0)
        .then(|| imageops::thumbnail(image, image.width() / shrink as u32, image.height() / shrink as u32));
    let source = smaller.as_ref().unwrap_or(image);
    let source_of = |x: usize, y: usize| {
        let place = Point::new(x as f32 + 0.5, y as f32 + 0.5) * ((9.0 + 2.0 * margin) / side as f32);
        lattice.at(place - Point::new(margin, margin)) * (1.0 / shrink) - Point::new(0.5, 0.5)
    };
    let mut square = RgbImage::new(side, side);
    for (y, row) in square.as_chunks_mut::<3>().0.chunks_mut(side as usize).enumerate() {
        let mut start = source_of(0, y);
        for (number, run) in row.chunks_mut(STRAIGHT_RUN).enumerate() {
            let end = source_of((number + 1) * STRAIGHT_RUN, y);
            let step = (end - start) * (1.0 / STRAIGHT_RUN as f32);
            for (x, pixel) in run.iter_mut().enumerate() {
                *pixel = blend_around(source, start + step * x as f32).unwrap_or(GREY);
            }
            start = end;
        }
    }
    square
}

/// Of the four nearest pixels, in whole numbers.
fn blend_around(image: &RgbImage, at: Point) -> Option<[u8; 3]> {
    let in_256ths = |place: f32| usize::try_from((place * 256.0) as i32).ok();
    let (x, y, width) = (in_256ths(at.x)?, in_256ths(at.y)?, image.width() as usize);
    let first = (x / 256 + 1 < width).then_some(3 * (y / 256 * width + x / 256))?;
    let pair = |first: usize| image.as_raw().get(first..first + 6);
    let (above, below) = (pair(first)?, pair(first + 3 * width)?);
    let mix = |near: usize, far: usize, place: usize| near * (256 - place % 256) + far * (place % 256);
    Some(std::array::from_fn(|channel| {
        let across = |pair: &[u8]| mix(pair[channel].into(), pair[channel + 3].into(), x);
        ((mix(across(above), across(below), y) + (1 << 15)) >> 16) as u8
    }))
}
