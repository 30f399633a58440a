//! One channel of a picture, at every size, and how a view is sampled from it.

use std::cell::OnceCell;

use crate::{Homography, Point, Quad};

/// Halvings enough to bring the largest image down to a thumbnail.
const LEVELS: usize = 9;
/// A view is read from the finest level on which its pixels lie at most this far apart. More is sharper, but
/// lets thin lines fall between the samples.
const MAX_STEP: f32 = 1.6;
/// The longest side that [`fixed`] can address.
const MAX_SIDE: usize = 32_766;

pub(crate) struct Channel {
    /// The image, then each half of the one before, made on demand.
    levels: [OnceCell<Plane>; LEVELS],
    /// What a view shows beyond the image's edges: its mean.
    backdrop: u8,
}

struct Plane {
    width: usize,
    height: usize,
    pixels: Vec<u8>,
}

/// The four pixels around a place, row by row from the lowest byte.
type Square = u32;

impl Channel {
    /// Panics unless `pixels` holds `height` rows of `width`, and at least one pixel.
    pub(crate) fn new(width: usize, height: usize, pixels: Vec<u8>) -> Self {
        assert!(!pixels.is_empty() && pixels.len() == width * height);
        let sparse = pixels.iter().step_by(pixels.len() / 1021 + 1);
        let backdrop = (sparse.clone().map(|&pixel| usize::from(pixel)).sum::<usize>() / sparse.len()) as u8;
        let mut levels: [OnceCell<Plane>; LEVELS] = Default::default();
        levels[0] = Plane { width, height, pixels }.into();
        Self { levels, backdrop }
    }

    pub(crate) fn size(&self) -> (usize, usize) {
        (self.level(0).width, self.level(0).height)
    }

    /// Appends what `quad` frames, straightened into `side` by `side` pixels.
    pub(crate) fn cut(&self, mut quad: Quad, side: usize, out: &mut Vec<u8>) {
        let mut level = 0;
        let is_too_fine = |quad: &Quad, plane: &Plane| {
            quad.size() > MAX_STEP * side as f32 || plane.width.max(plane.height) > MAX_SIDE
        };
        while is_too_fine(&quad, self.level(level)) && level + 1 < LEVELS && self.level(level).can_halve() {
            quad = quad.map(|corner| corner * 0.5);
            level += 1;
        }
        let plane = self.level(level);
        let map = Homography::onto(&quad.map(|corner| corner - Point::new(0.5, 0.5)));
        let pitch = 1.0 / side as f32;
        let (mut places, mut squares) = (vec![Point::default(); side], vec![0; side]);
        for row in 0..side {
            // Projecting and blending in loops of their own lets the compiler use vector instructions.
            let y = (row as f32 + 0.5) * pitch;
            for (col, place) in (0_i32..).zip(&mut places) {
                *place = map.apply(Point::new((col as f32 + 0.5) * pitch, y));
            }
            // A row is a straight line, so its ends tell whether any of it is near an edge.
            if plane.is_well_inside(places[0]) && plane.is_well_inside(places[side - 1]) {
                squares.iter_mut().zip(&places).for_each(|(square, &place)| *square = plane.square_inside(place));
            } else {
                for (square, place) in squares.iter_mut().zip(&mut places) {
                    *square = plane.square(place).unwrap_or(Square::from_le_bytes([self.backdrop; 4]));
                }
            }
            out.extend(squares.iter().zip(&places).map(|(&square, &place)| blend(square, place)));
        }
    }

    fn level(&self, level: usize) -> &Plane {
        self.levels[level].get_or_init(|| self.level(level - 1).halved())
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

    /// Pixels' centres are at whole numbers. A place that is short of the first is moved onto it.
    fn square(&self, place: &mut Point) -> Option<Square> {
        let Point { x, y } = *place;
        if !(x >= -0.5 && y >= -0.5 && x <= self.width as f32 - 0.5 && y <= self.height as f32 - 0.5) {
            return None;
        }
        *place = Point::new(x.max(0.0), y.max(0.0));
        let (col, row) = (whole(place.x).min(self.width - 1), whole(place.y).min(self.height - 1));
        let (right, below) = (usize::from(col + 1 < self.width), if row + 1 < self.height { self.width } else { 0 });
        Some(Square::from_le_bytes([0, right, below, below + right].map(|at| self.pixels[row * self.width + col + at])))
    }

    fn is_well_inside(&self, Point { x, y }: Point) -> bool {
        x >= 0.1 && y >= 0.1 && x < self.width as f32 - 1.1 && y < self.height as f32 - 1.1
    }

    /// The same without the care for edges, for a place that has pixels on all sides.
    fn square_inside(&self, Point { x, y }: Point) -> Square {
        let first = whole(y) * self.width + whole(x);
        let pair = |pair: &[u8; 2]| Square::from(u16::from_le_bytes(*pair));
        let rows = self.pixels.get(first..first + self.width + 2);
        rows.and_then(|rows| Some(pair(rows.first_chunk()?) | pair(rows.last_chunk()?) << 16)).unwrap_or(0)
    }
}

/// In 256ths of a pixel, for a coordinate below 32,768. Adding that leaves just those in the lower bits, which is far
/// quicker than a cast.
fn fixed(coordinate: f32) -> u32 {
    (coordinate + 32_768.0).to_bits() & 0x7f_ffff
}

fn whole(coordinate: f32) -> usize {
    (fixed(coordinate) >> 8) as usize
}

/// Bilinear.
fn blend(square: Square, place: Point) -> u8 {
    let (x, y) = ((fixed(place.x) & 0xff) as u16, (fixed(place.y) & 0xff) as u16);
    let across = |pair: u16| u32::from((pair & 0xff) * (256 - x) + (pair >> 8) * x);
    ((across(square as u16) * u32::from(256 - y) + across((square >> 16) as u16) * u32::from(y) + (1 << 15)) >> 16)
        as u8
}
