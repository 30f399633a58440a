//! A network's input for one item: its views, each as the planes that the network's manifest lists.

use fearless_simd::{Level, dispatch};
use ninefold_model::{NetworkSpec, Plane};

use crate::{Picture, Quad};

/// The share of a cell's crop, on each side, that lies outside the middle of the cell, where its lines are.
const RIM: (usize, usize) = (5, 24);
/// How many times as much a difference of hue counts as one of brightness. The colour planes span less, and are blurred.
const HUE_WEIGHT: f32 = 1.4;

/// Brightness, and the blue and red differences.
pub(crate) type Colour = [f32; 3];

/// Keeps its buffers from one item to the next.
#[derive(Default)]
pub struct Cutter {
    /// The view that was cut last: its brightness, then its two hues, then its ink.
    planes: Vec<u8>,
}

/// What the middle of a cell is like, before the networks normalise that away.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tones {
    pub(crate) darkest: f32,
    pub(crate) lightest: f32,
    pub(crate) mean: f32,
    pub(crate) deviation: f32,
    /// The cell's own ground. It and the rest are 0 for a network that takes no ink.
    pub(crate) ground: Colour,
    /// The colour of what stands out from the ground the most.
    pub(crate) ink: Colour,
    /// The mean of the ink plane, its root mean square, and the mean step between neighbours. Together they tell bold
    /// strokes from thin ones.
    pub(crate) strokes: [f32; 3],
}

impl Cutter {
    /// Appends the planes of each view. Ink is measured from the ground of the first view, whose tones are returned.
    pub fn cut(&mut self, picture: &Picture, views: &[Quad], spec: &NetworkSpec, out: &mut Vec<u8>) -> Tones {
        let (side, area, takes_ink) = (spec.side, spec.side.pow(2), spec.planes.contains(&Plane::Ink));
        let mut tones = Tones::default();
        for (index, view) in views.iter().enumerate() {
            self.planes.clear();
            picture.cut(view, side, &mut self.planes);
            if takes_ink {
                picture.cut_hues(view, side, &mut self.planes);
                if index == 0 {
                    tones.ground = [0, 1, 2].map(|plane| median(middle(&self.planes[plane * area..], side)));
                }
                dispatch!(Level::new(), _simd => self.add_ink(area, tones.ground));
            }
            if index == 0 {
                tones.measure(&self.planes, side);
            }
            for plane in &spec.planes {
                out.extend_from_slice(match plane {
                    Plane::Grey => &self.planes[..area],
                    Plane::Ink => &self.planes[3 * area..],
                });
            }
        }
        tones
    }

    /// How far each pixel's colour is from the ground, in any direction.
    #[inline(always)]
    fn add_ink(&mut self, area: usize, ground: Colour) {
        self.planes.resize(4 * area, 0);
        let (colours, ink) = self.planes.split_at_mut(3 * area);
        let pixels = colours[..area].iter().zip(&colours[area..2 * area]).zip(&colours[2 * area..]);
        for (ink, ((&grey, &blue), &red)) in ink.iter_mut().zip(pixels) {
            let squared = |value: u8, plane: usize| (f32::from(value) - ground[plane]).powi(2);
            let distance =
                (squared(grey, 0) + HUE_WEIGHT * HUE_WEIGHT * (squared(blue, 1) + squared(red, 2))).sqrt().min(255.0);
            // Adding 2^23 rounds it into the lowest bits, which unlike a cast is done in vector instructions.
            *ink = (distance + 8_388_608.0).to_bits() as u8;
        }
    }
}

impl Tones {
    fn measure(&mut self, planes: &[u8], side: usize) {
        let area = side * side;
        let (mut darkest, mut lightest, mut sum, mut squares, mut count) = (u8::MAX, 0, 0_u64, 0_u64, 0_u64);
        for &pixel in middle(planes, side).flatten() {
            (darkest, lightest) = (darkest.min(pixel), lightest.max(pixel));
            (sum, squares, count) = (sum + u64::from(pixel), squares + u64::from(pixel).pow(2), count + 1);
        }
        (self.darkest, self.lightest, self.mean) = (darkest.into(), lightest.into(), sum as f32 / count as f32);
        self.deviation = ((squares * count - sum * sum) as f32).sqrt() / count as f32;
        let Some(ink) = planes.get(3 * area..).filter(|ink| !ink.is_empty()) else { return };

        let rim = side * RIM.0 / RIM.1;
        let (mut colour, mut weights, mut strokes) = ([0_u64; 3], 1, [0_u32; 3]);
        for at in (rim..side - rim).flat_map(|row| row * side + rim..(row + 1) * side - rim) {
            let (own, square) = (ink[at], u32::from(ink[at]).pow(2));
            let step = u32::from(own.abs_diff(ink[at - 1])) + u32::from(own.abs_diff(ink[at - side]));
            strokes = [strokes[0] + u32::from(own), strokes[1] + square, strokes[2] + step];
            let weight = u64::from(square) * u64::from(own) + 1;
            colour = [0, 1, 2].map(|plane| colour[plane] + weight * u64::from(planes[plane * area + at]));
            weights += weight;
        }
        self.ink = colour.map(|sum| sum as f32 / weights as f32);
        self.strokes = strokes.map(|sum| sum as f32 / count as f32);
        self.strokes[1] = self.strokes[1].sqrt();
    }
}

/// The rows of the middle of the first square in `planes`.
fn middle(planes: &[u8], side: usize) -> impl Iterator<Item = &[u8]> {
    let rim = side * RIM.0 / RIM.1;
    (rim..side - rim).map(move |row| &planes[row * side + rim..(row + 1) * side - rim])
}

/// Of every other row, which is as good and takes half the time.
fn median<'a>(rows: impl Iterator<Item = &'a [u8]>) -> f32 {
    let (mut counts, mut left) = ([0_i32; 256], 0);
    for &pixel in rows.step_by(2).flatten() {
        (counts[usize::from(pixel)], left) = (counts[usize::from(pixel)] + 2, left + 1);
    }
    let passes_half = |&count: &i32| {
        left -= count;
        left <= 0
    };
    counts.iter().position(passes_half).unwrap_or(0) as f32
}
