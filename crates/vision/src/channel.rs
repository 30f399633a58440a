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
        let mut taps = Taps { firsts: [0; RUN], across: [0; RUN], down: [0; RUN], outside: [0; RUN] };
        dispatch!(Level::new(), _simd => for from in (0..area).step_by(RUN) {
            let count = RUN.min(area - from);
            taps.place(first.level(level), &map, side, from);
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
    /// All ones where the place is beyond the image's edges.
    outside: [u32; RUN],
}

impl Taps {
    /// For the view's pixels that start at `from`, row by row. Pixels' centres are at whole numbers.
    #[inline(always)]
    fn place(&mut self, plane: &Plane, map: &Homography, side: usize, from: usize) {
        let (pitch, right, bottom) = (1.0 / side as f32, plane.width as f32 - 1.0, plane.height as f32 - 1.0);
        let (mut xs, mut ys) = ([0.0; RUN], [0.0; RUN]);
        for at in 0..RUN {
            let along = ((from as i32 + at as i32) as f32 + 0.5) * pitch;
            let row = along.floor();
            Point { x: xs[at], y: ys[at] } = map.apply(Point::new(along - row, (row + 0.5) * pitch));
        }
        for at in 0..RUN {
            let ((col, across, aside), (row, down, beyond)) =
                (between_pixels(xs[at], right), between_pixels(ys[at], bottom));
            (self.firsts[at], self.across[at], self.down[at]) = (row * plane.width as u32 + col, across, down);
            self.outside[at] = if aside | beyond { u32::MAX } else { 0 };
        }
    }

    /// Bilinear.
    #[inline(always)]
    fn read(&self, plane: &Plane, backdrop: u8) -> [u8; RUN] {
        let lower = &plane.pixels[plane.width..];
        let upper = &plane.pixels[..lower.len()];
        let Some(last) = lower.len().checked_sub(2) else { return [backdrop; RUN] };
        let (mut squares, mut tones) = ([0_u32; RUN], [0; RUN]);
        for (squares, firsts) in squares.as_chunks_mut::<8>().0.iter_mut().zip(self.firsts.as_chunks::<8>().0) {
            *squares = firsts.map(|first| {
                // That it cannot pass the last spares a check of the bounds.
                let first = (first as usize).min(last);
                let pair = |row: &[u8]| u32::from(u16::from_le_bytes(row[first..first + 2].try_into().expect("two")));
                pair(upper) | pair(lower) << 16
            });
        }
        for at in 0..RUN {
            let mix = |near: u32, far: u32, share: u32| near * (256 - share) + far * share;
            // The upper row is mixed in the lower 16 bits, and the lower one beside it.
            let rows = mix(squares[at] & 0x00ff_00ff, squares[at] >> 8 & 0x00ff_00ff, self.across[at]);
            let tone = (mix(rows & 0xffff, rows >> 16, self.down[at]) + (1 << 15)) >> 16;
            tones[at] = (tone & !self.outside[at] | u32::from(backdrop) & self.outside[at]) as u8;
        }
        tones
    }
}

/// The first of the two pixels that a coordinate lies between, the 256ths from it, and whether it is outside them all. One
/// beyond the `last` pixel, or short of the first, is moved onto it.
#[inline(always)]
fn between_pixels(coordinate: f32, last: f32) -> (u32, u32, bool) {
    // Adding 2^15 leaves just the 256ths in the lower bits, which is far quicker than a cast.
    let fixed = |coordinate: f32| (coordinate + 32_768.0).to_bits() & 0x7f_ffff;
    // Unlike `clamp`, each of these is one instruction.
    let within = if coordinate > 0.0 { coordinate } else { 0.0 };
    let within = if within < last { within } else { last };
    let pixel = (fixed(within) >> 8).min((fixed(last) >> 8).saturating_sub(1));
    (pixel, fixed(within) - (pixel << 8), (coordinate - within).abs() > 0.5)
}
