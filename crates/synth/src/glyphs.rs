//! Atlases of digit shapes, and stamping them onto a canvas.
//!
//! An atlas is a grey image of light ink on black: rows of nine tiles, for 1 to 9, one row for each font, and
//! eight for each hand.

use image::GrayImage;
use ninefold_sudoku::Digit;
use ninefold_vision::Point;

use crate::canvas::{Canvas, bilinear};
use crate::colour::Ink;

pub const TILE: usize = 48;
/// The height of a digit within its tile.
pub const INK_HEIGHT: f32 = 36.0;

#[derive(Debug, thiserror::Error)]
pub enum AtlasError {
    #[error(transparent)]
    Image(#[from] image::ImageError),
    #[error("an atlas is rows of nine tiles of {TILE} by {TILE} pixels, but this image is {0} by {1}")]
    Size(u32, u32),
}

pub struct Atlas(GrayImage);

/// Where and how a digit is set.
#[derive(Clone, Copy)]
pub(crate) struct Setting {
    pub centre: Point,
    pub height: f32,
    /// Width against the shape's own; negative mirrors it.
    pub stretch: f32,
    pub slant: f32,
    pub turn: f32,
    /// From -1 (thinner) to 1 (bolder). Beyond that, the shape is also set twice side by side, as in a bold face.
    pub weight: f32,
    /// Three smooth warps of the shape, which keep joined strokes joined.
    pub bends: [Point; 3],
}

impl Setting {
    pub(crate) fn plain(centre: Point, height: f32) -> Self {
        Self { centre, height, stretch: 1.0, slant: 0.0, turn: 0.0, weight: 0.0, bends: Default::default() }
    }

    /// From a shape's own coordinates, in heights from its centre, to the canvas.
    pub(crate) fn place(&self, at: Point) -> Point {
        let at = at + self.bend(at);
        self.centre + (Point::new(at.x * self.stretch - at.y * self.slant, at.y) * self.height).rotated(self.turn)
    }

    fn bend(&self, Point { x, y }: Point) -> Point {
        self.bends[0] * (2.0 * x * y) + self.bends[1] * (y * y - 0.1) + self.bends[2] * (x * x)
    }
}

impl Atlas {
    pub fn from_png(bytes: &[u8]) -> Result<Self, AtlasError> {
        let image = image::load_from_memory(bytes)?.into_luma8();
        let (width, height) = image.dimensions();
        if width as usize != 9 * TILE || height == 0 || !(height as usize).is_multiple_of(TILE) {
            return Err(AtlasError::Size(width, height));
        }
        Ok(Self(image))
    }

    /// A few common faces.
    pub fn built_in() -> Self {
        Self::from_png(include_bytes!("../assets/print.png")).expect("the built-in atlas is valid")
    }

    fn tile_ink(&self, row: usize, digit: Digit, at: Point) -> f32 {
        let pixels = &self.0.as_raw()[row * 9 * TILE * TILE + digit.index() * TILE..];
        let at = Some(at).filter(|at| at.x < TILE as f32 - 1.0);
        at.and_then(|at| bilinear(9 * TILE, TILE, at, |index| f32::from(pixels[index]))).unwrap_or(0.0) / 255.0
    }

    pub(crate) fn rows(&self) -> usize {
        self.0.height() as usize / TILE
    }

    pub(crate) fn stamp(&self, canvas: &mut Canvas, row: usize, digit: Digit, setting: &Setting, ink: Ink) {
        let to_tile = |offset: Point| {
            let upright = offset.rotated(-setting.turn) * (INK_HEIGHT / setting.height);
            Point::new((upright.x + upright.y * setting.slant) / setting.stretch, upright.y)
        };
        let (across, down) = (to_tile(Point::new(1.0, 0.0)), to_tile(Point::new(0.0, 1.0)));
        let middle = Point::new(TILE as f32 - 1.0, TILE as f32 - 1.0) * 0.5;
        // Where the tile is shrunk, each pixel averages several samples.
        let samples = ((0.75 * INK_HEIGHT / setting.height / canvas.scale()).ceil() as usize).clamp(1, 3);
        let offsets: Vec<Point> = (0..samples * samples)
            .map(|index| to_tile((Point::in_raster(index, samples) - Point::new(0.5, 0.5)) * (1.0 / canvas.scale())))
            .collect();
        let (floor, gain) = ((-0.55 * setting.weight).max(0.0), 1.0 + 1.2 * setting.weight.abs().min(1.0));
        let spread = Point::new(1.0, 0.4) * (setting.weight - 1.0);
        let reach = Point::new(0.72, 0.68) * setting.height;
        canvas.paint(setting.centre - reach, setting.centre + reach, ink, |at| {
            let at = across * (at.x - setting.centre.x) + down * (at.y - setting.centre.y);
            let at = middle + at - setting.bend(at * (1.0 / INK_HEIGHT)) * INK_HEIGHT;
            let inked = |at: Point| match spread.x > 0.0 {
                true => self.tile_ink(row, digit, at + spread).max(self.tile_ink(row, digit, at - spread)),
                false => self.tile_ink(row, digit, at),
            };
            let coverage = |&offset: &Point| ((inked(at + offset) - floor) * gain).clamp(0.0, 1.0);
            offsets.iter().map(coverage).sum::<f32>() / offsets.len() as f32
        });
    }
}
