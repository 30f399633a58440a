//! One channel of a picture, at every size, and how a view is sampled from it.

use std::cell::OnceCell;

use fearless_simd::{Level, dispatch};

use crate::{Homography, Point, Quad};

/// Halvings enough to bring the largest image down to a thumbnail.
const LEVELS: usize = 9;
/// A view is read from the finest level on which its pixels lie at most this far apart. More is sharper, but
/// lets thin lines fall between the samples.
const MAX_STEP: f32 = 1.6;
/// The longest side that [`between_pixels`] can address.
const MAX_SIDE: usize = 32_766;
/// The pixels of a view that are sampled together.
const RUN: usize = 64;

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

    /// Appends what `quad` frames in each of the `channels`, straightened into `side` by `side` pixels. They are all of
    /// one size, so the places to sample are worked out once.
    pub(crate) fn cut(channels: &[Self], mut quad: Quad, side: usize, out: &mut Vec<u8>) {
        let (first, mut level) = (&channels[0], 0);
        let is_too_fine = |quad: &Quad, plane: &Plane| {
            quad.size() > MAX_STEP * side as f32 || plane.width.max(plane.height) > MAX_SIDE
        };
        while is_too_fine(&quad, first.level(level)) && level + 1 < LEVELS && first.level(level).can_halve() {
            quad = quad.map(|corner| corner * 0.5);
            level += 1;
        }
        let (map, area, start) =
            (Homography::onto(&quad.map(|corner| corner - Point::new(0.5, 0.5))), side * side, out.len());
        out.resize(start + channels.len() * area, 0);
        dispatch!(Level::new(), _simd => for from in (0..area).step_by(RUN) {
            let (taps, count) = (Taps::new(first.level(level), &map, side, from), RUN.min(area - from));
            for (channel, out) in channels.iter().zip(out[start..].chunks_exact_mut(area)) {
                out[from..from + count].copy_from_slice(&taps.read(channel.level(level), channel.backdrop)[..count]);
            }
        });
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
}

/// Where to sample a run of a view's pixels. Each step is a loop of its own with no branch in it, which the compiler turns
/// into vector instructions.
struct Taps {
    /// The index of the top left one of the four pixels around each place.
    firsts: [u32; RUN],
    /// How far the place is from that pixel, in 256ths.
    across: [u32; RUN],
    down: [u32; RUN],
    is_inside: [bool; RUN],
}

impl Taps {
    /// For the view's pixels that start at `from`, row by row. Pixels' centres are at whole numbers.
    #[inline(always)]
    fn new(plane: &Plane, map: &Homography, side: usize, from: usize) -> Self {
        let mut taps = Self { firsts: [0; RUN], across: [0; RUN], down: [0; RUN], is_inside: [false; RUN] };
        let (pitch, right, bottom) = (1.0 / side as f32, plane.width as f32 - 1.0, plane.height as f32 - 1.0);
        for at in 0..RUN {
            let along = (from as i32 + at as i32) as f32 + 0.5;
            let row = (along * pitch).floor();
            let Point { x, y } = map.apply(Point::new(along - row * side as f32, row + 0.5) * pitch);
            taps.is_inside[at] = (x >= -0.5) & (y >= -0.5) & (x <= right + 0.5) & (y <= bottom + 0.5);
            let ((col, across), (row, down)) = (between_pixels(x, right), between_pixels(y, bottom));
            (taps.firsts[at], taps.across[at], taps.down[at]) = (row * plane.width as u32 + col, across, down);
        }
        taps
    }

    /// Bilinear.
    #[inline(always)]
    fn read(&self, plane: &Plane, backdrop: u8) -> [u8; RUN] {
        let (mut above, mut below, mut tones) = ([0_u16; RUN], [0_u16; RUN], [0; RUN]);
        for at in 0..RUN {
            let first = self.firsts[at] as usize;
            if let Some(&[a, b, .., c, d]) = plane.pixels.get(first..first + plane.width.max(2) + 2) {
                (above[at], below[at]) = (u16::from_le_bytes([a, b]), u16::from_le_bytes([c, d]));
            }
        }
        for at in 0..RUN {
            let mix = |near: u32, far: u32, share: u32| near * (256 - share) + far * share;
            let row = |pair: u16| mix(u32::from(pair & 0xff), u32::from(pair >> 8), self.across[at]);
            let tone = (mix(row(above[at]), row(below[at]), self.down[at]) + (1 << 15)) >> 16;
            tones[at] = if self.is_inside[at] { tone as u8 } else { backdrop };
        }
        tones
    }
}

/// The first of the two pixels that a coordinate lies between, and the 256ths from it. One beyond the `last` pixel, or short
/// of the first, is moved onto it.
#[inline(always)]
fn between_pixels(coordinate: f32, last: f32) -> (u32, u32) {
    // Adding 2^15 leaves just the 256ths in the lower bits, which is far quicker than a cast.
    let fixed = |coordinate: f32| (coordinate + 32_768.0).to_bits() & 0x7f_ffff;
    let place = fixed(coordinate.max(0.0).min(last));
    let pixel = (place >> 8).min((fixed(last) >> 8).saturating_sub(1));
    (pixel, place - (pixel << 8))
}
