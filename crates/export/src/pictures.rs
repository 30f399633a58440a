//! Photos, made ready for people and for other programs: one page, upright, in a format that everything reads.

use std::borrow::Cow;

use anyhow::Context;
use image::codecs::jpeg::JpegEncoder;
use image::{RgbImage, imageops};
use ninefold_record::Corners;
use ninefold_vision::{Lattice, Point, Quad, decode_in_colour, is_shown_as_stored, pages};

/// High enough that encoding a photo again changes no reading.
const QUALITY: u8 = 92;
/// Stands in for what a picture does not show.
const GREY: [u8; 3] = [128; 3];
/// In cells. More leaves room for a curved page's border, and less keeps a close neighbour out.
const OWN_MARGIN: f32 = 0.5;

/// One page of a file, as a file of its own.
pub fn page(photo: &[u8], page: u32) -> anyhow::Result<Cow<'_, [u8]>> {
    pages(photo).nth(page as usize).context("the file has no such page")
}

pub fn in_colour(photo: &[u8], number: u32) -> anyhow::Result<RgbImage> {
    Ok(decode_in_colour(&page(photo, number)?)?)
}

/// With its ending. A plain JPEG or PNG stays as it is, byte for byte.
pub fn portable(photo: Vec<u8>, page: u32) -> anyhow::Result<(Vec<u8>, &'static str)> {
    match is_shown_as_stored(&photo) {
        Some(ending) => Ok((photo, ending)),
        None => Ok((jpeg(&in_colour(&photo, page)?)?, "jpg")),
    }
}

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
    image.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, QUALITY))?;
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
    RgbImage::from_fn(side, side, |x, y| {
        let place = Point::new(x as f32 + 0.5, y as f32 + 0.5) * ((9.0 + 2.0 * margin) / side as f32)
            - Point::new(margin, margin);
        let at = lattice.at(place) * (1.0 / shrink) - Point::new(0.5, 0.5);
        imageops::interpolate_bilinear(source, at.x, at.y).unwrap_or(GREY.into())
    })
}
