//! A decoded grey image, and the one way in which networks' inputs are cut from it, in training as in use.

use std::cell::OnceCell;

use image::metadata::Orientation;

use crate::{Homography, Point, Quad};

/// Halvings enough to bring the largest image down to a thumbnail.
const LEVELS: usize = 9;
/// A view is read from the finest level on which its pixels lie at most this far apart. More is sharper, but
/// lets thin lines fall between the samples.
const MAX_STEP: f32 = 1.6;

/// Coordinates are those of the image as a viewer shows it. The pixels stay as they were stored.
pub struct Picture {
    /// The image, then each half of the one before, made on demand.
    levels: [OnceCell<Plane>; LEVELS],
    orientation: Orientation,
    /// What a view shows beyond the image's edges: its mean brightness.
    backdrop: u8,
}

struct Plane {
    width: usize,
    height: usize,
    pixels: Vec<u8>,
}

impl Picture {
    /// Panics unless `pixels` holds `height` rows of `width`, and at least one pixel.
    pub fn new(width: usize, height: usize, pixels: Vec<u8>, orientation: Orientation) -> Self {
        assert!(!pixels.is_empty() && pixels.len() == width * height);
        let sparse = pixels.iter().step_by(pixels.len() / 1021 + 1);
        let backdrop = (sparse.clone().map(|&pixel| usize::from(pixel)).sum::<usize>() / sparse.len()) as u8;
        let mut levels: [OnceCell<Plane>; LEVELS] = Default::default();
        levels[0] = Plane { width, height, pixels }.into();
        Self { levels, orientation, backdrop }
    }

    /// The same pixels, shown as they are stored.
    pub fn as_stored(self) -> Self {
        Self { orientation: Orientation::NoTransforms, ..self }
    }

    /// Width and height.
    pub fn size(&self) -> Point {
        let Plane { width, height, .. } = *self.level(0);
        let (width, height) = if self.layout().0 { (height, width) } else { (width, height) };
        Point::new(width as f32, height as f32)
    }

    pub fn frame(&self) -> Quad {
        Quad::rectangle(0.0, 0.0, self.size().x, self.size().y)
    }

    /// Appends what `quad` frames, straightened into `side` by `side` pixels.
    pub fn cut(&self, quad: &Quad, side: usize, out: &mut Vec<u8>) {
        let mut quad = quad.map(|corner| self.stored(corner));
        let mut level = 0;
        while quad.size() > MAX_STEP * side as f32 && level + 1 < LEVELS && self.level(level).can_halve() {
            quad = quad.map(|corner| corner * 0.5);
            level += 1;
        }
        let plane = self.level(level);
        let map = Homography::onto(&quad.map(|corner| corner - Point::new(0.5, 0.5)));
        let pitch = 1.0 / side as f32;
        let mut places = vec![Point::default(); side];
        for row in 0..side {
            // Projecting in a loop of its own lets the compiler use vector instructions.
            let y = (row as f32 + 0.5) * pitch;
            for (col, place) in (0_i32..).zip(&mut places) {
                *place = map.apply(Point::new((col as f32 + 0.5) * pitch, y));
            }
            out.extend(places.iter().map(|&place| plane.sample(place).unwrap_or(self.backdrop)));
        }
    }

    fn level(&self, level: usize) -> &Plane {
        self.levels[level].get_or_init(|| self.level(level - 1).halved())
    }

    /// Whether the stored pixels have their axes swapped, then their x reversed, then their y.
    fn layout(&self) -> (bool, bool, bool) {
        match self.orientation {
            Orientation::NoTransforms => (false, false, false),
            Orientation::FlipHorizontal => (false, true, false),
            Orientation::FlipVertical => (false, false, true),
            Orientation::Rotate180 => (false, true, true),
            Orientation::Rotate90FlipH => (true, false, false),
            Orientation::Rotate270 => (true, true, false),
            Orientation::Rotate90 => (true, false, true),
            Orientation::Rotate270FlipH => (true, true, true),
        }
    }

    fn stored(&self, shown: Point) -> Point {
        let (swap, reverse_x, reverse_y) = self.layout();
        let Plane { width, height, .. } = *self.level(0);
        let (x, y) = if swap { (shown.y, shown.x) } else { (shown.x, shown.y) };
        Point::new(if reverse_x { width as f32 - x } else { x }, if reverse_y { height as f32 - y } else { y })
    }
}

impl Plane {
    fn can_halve(&self) -> bool {
        self.width >= 4 && self.height >= 4
    }

    fn halved(&self) -> Self {
        let (width, height) = (self.width / 2, self.height / 2);
        let mut pixels = Vec::with_capacity(width * height);
        let sum = |pair: &[u8; 2]| {
            let both = u16::from_le_bytes(*pair);
            (both & 0xff) + (both >> 8)
        };
        for rows in self.pixels.chunks_exact(2 * self.width) {
            let (upper, lower) = rows.split_at(self.width);
            let pairs = upper.as_chunks().0.iter().zip(lower.as_chunks().0);
            pixels.extend(pairs.map(|(upper, lower)| ((sum(upper) + sum(lower) + 2) >> 2) as u8));
        }
        Self { width, height, pixels }
    }

    /// Bilinear, with pixels' centres at whole numbers.
    fn sample(&self, Point { x, y }: Point) -> Option<u8> {
        if !(x >= -0.5 && y >= -0.5 && x <= self.width as f32 - 0.5 && y <= self.height as f32 - 0.5) {
            return None;
        }
        let (x, y) = ((x * 256.0) as u32, (y * 256.0) as u32);
        let (col, row) = ((x >> 8) as usize, (y >> 8) as usize);
        let first = row * self.width + col;
        let (right, below) = (usize::from(col + 1 < self.width), if row + 1 < self.height { self.width } else { 0 });
        let blend = |a: u32, b: u32, share: u32| a * (256 - (share & 0xff)) + b * (share & 0xff);
        let across = |at: usize| blend(self.pixels[at].into(), self.pixels[at + right].into(), x);
        Some(((blend(across(first), across(first + below), y) + (1 << 15)) >> 16) as u8)
    }
}

#[cfg(test)]
mod tests {
    use image::{DynamicImage, GrayImage};

    use super::*;

    #[test]
    fn every_exif_orientation_is_cut_as_a_viewer_shows_it() {
        let stored = GrayImage::from_fn(8, 8, |x, y| [(y * 8 + x) as u8 * 3].into());
        for orientation in (1..=8).filter_map(Orientation::from_exif) {
            let picture = Picture::new(8, 8, stored.to_vec(), orientation);
            let mut shown = DynamicImage::from(stored.clone());
            shown.apply_orientation(orientation);
            let mut cut = Vec::new();
            picture.cut(&picture.frame(), 8, &mut cut);
            assert_eq!(cut, shown.as_bytes(), "{orientation:?}");
        }
    }
}
