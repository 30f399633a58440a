//! Pictures of a page and of its grids, for people and for other programs.

use std::ops::Range;

use anyhow::Context;
use image::{RgbImage, imageops};
use jpeg_encoder::{ColorType, Encoder, ImageBuffer, JpegColorType, SamplingFactor};
use ninefold_vision::{Lattice, Picture, Point, Quad};

/// High enough that encoding a photo again changes no reading.
const QUALITY: u8 = 92;
/// Stands in for what a picture does not show.
const GREY: [u8; 3] = [128; 3];
/// In cells. More leaves room for a curved page's border, and less keeps a close neighbour out.
const OWN_MARGIN: f32 = 0.5;
/// A grid is straightened in squares of so many pixels, within each of which the page is taken to be flat.
const TILE: usize = 32;

/// Paints out all but one grid's own part of a page. The page keeps its size, so the corners still fit.
pub fn own_part(mut page: RgbImage, corners: Quad) -> RgbImage {
    let (own, width) = (corners.scaled(1.0 + 2.0 * OWN_MARGIN / 9.0), page.width() as usize);
    for (y, row) in page.as_chunks_mut().0.chunks_mut(width).enumerate() {
        let kept = columns_within(&own, y as f32 + 0.5, width);
        row[..kept.start].fill(GREY);
        row[kept.end..].fill(GREY);
    }
    page
}

/// The pixels of a row whose centres lie in a convex `quad`.
fn columns_within(quad: &Quad, y: f32, width: usize) -> Range<usize> {
    let edges = (0..4).map(|edge| (quad.0[edge], quad.0[(edge + 1) % 4])).filter(|(a, b)| (a.y <= y) != (b.y <= y));
    let crossings = edges.map(|(a, b)| ((a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y) + 0.5) as usize).min(width));
    crossings.map(|x| x..x).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
}

pub fn jpeg(image: &RgbImage) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    encoder(&mut bytes).encode(image, jpeg_side(image.width())?, jpeg_side(image.height())?, ColorType::Rgb)?;
    Ok(bytes)
}

fn encoder(out: &mut Vec<u8>) -> Encoder<&mut Vec<u8>> {
    let mut encoder = Encoder::new(out, QUALITY);
    encoder.set_sampling_factor(SamplingFactor::R_4_2_0);
    encoder
}

fn jpeg_side(side: u32) -> anyhow::Result<u16> {
    u16::try_from(side).context("it is too long for a JPEG")
}

/// With no side longer than `most`.
pub fn shrunk(image: RgbImage, most: u32) -> RgbImage {
    let scale = f64::from(most) / f64::from(image.width().max(image.height()));
    let side = |side: u32| (f64::from(side) * scale).round().max(1.0) as u32;
    if scale < 1.0 { imageops::thumbnail(&image, side(image.width()), side(image.height())) } else { image }
}

/// A JPEG of the grid, square and upright, with `margin` cells of the page around it.
pub fn straightened(picture: &Picture, lattice: &Lattice, margin: f32, side: u32) -> anyhow::Result<Vec<u8>> {
    let tiles_across = (side as usize).div_ceil(TILE);
    let mut tiles = Tiles { side: jpeg_side(side)?, brightness: Vec::new(), hues: Vec::new() };
    for (row, col) in (0..tiles_across.pow(2)).map(|tile| (tile / tiles_across, tile % tiles_across)) {
        let in_cells = |corner: Point| corner * (TILE as f32 * (9.0 + 2.0 * margin) / side as f32);
        let tile = Quad::rectangle(col as f32, row as f32, 1.0, 1.0)
            .map(|corner| lattice.at(in_cells(corner) - Point::new(margin, margin)));
        picture.cut(&tile, TILE, &mut tiles.brightness);
        picture.cut_hues(&tile, TILE / 2, &mut tiles.hues);
    }
    let mut bytes = Vec::new();
    encoder(&mut bytes).encode_image(tiles)?;
    Ok(bytes)
}

/// A square picture, one tile after another. The hues have half the resolution, as in the JPEG.
struct Tiles {
    side: u16,
    brightness: Vec<u8>,
    hues: Vec<u8>,
}

impl ImageBuffer for Tiles {
    fn get_jpeg_color_type(&self) -> JpegColorType {
        JpegColorType::Ycbcr
    }

    fn width(&self) -> u16 {
        self.side
    }

    fn height(&self) -> u16 {
        self.side
    }

    fn fill_buffers(&self, y: u16, [brightness, blue, red, _]: &mut [Vec<u8>; 4]) {
        let (side, y) = (usize::from(self.side), usize::from(y));
        let (rows, half_rows) = (self.brightness.as_chunks::<TILE>().0, self.hues.as_chunks::<{ TILE / 2 }>().0);
        for (tile, left) in (y / TILE * side.div_ceil(TILE)..).zip((0..side).step_by(TILE)) {
            let width = TILE.min(side - left);
            brightness.extend_from_slice(&rows[tile * TILE + y % TILE][..width]);
            for (out, first) in [(&mut *blue, 0), (&mut *red, TILE / 2)] {
                let doubled = half_rows[tile * TILE + first + y % TILE / 2].map(|hue| [hue; 2]);
                out.extend_from_slice(&doubled.as_flattened()[..width]);
            }
        }
    }
}
