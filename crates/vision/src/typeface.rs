//! A clue for telling neat handwriting from print: on one page every printed 7 looks just like the other printed
//! 7s, and a written one does not.

use fearless_simd::{Level, dispatch};
use ninefold_sudoku::{Cell, Digit, Mark, PerCell};

use crate::{CellScores, Lattice, Picture};

/// The inside of a cell, without its lines, is cut at this many pixels.
const INSIDE: f32 = 0.86;
const SIDE: usize = 24;
/// The middle of one crop is slid over the other by this many pixels each way, to forgive the lattice.
const SLACK: (usize, usize) = (3, 2);
const WIDTH: usize = SIDE - 2 * SLACK.0;
const HEIGHT: usize = SIDE - 2 * SLACK.1;
const AREA: i64 = (WIDTH * HEIGHT) as i64;
/// A window is read as one run of whole rows, which the compiler turns into vector instructions.
const RUN: usize = HEIGHT * SIDE;
/// 1 where a run lies in its window.
const MASK: [i16; RUN] = {
    let (mut mask, mut at) = ([0; RUN], 0);
    while at < RUN {
        (mask[at], at) = ((at % SIDE < WIDTH) as i16, at + 1);
    }
    mask
};
const PLACES: usize = (2 * SLACK.0 + 1) * (2 * SLACK.1 + 1);

/// Leads of print over handwriting, in nats: from which a cell is a specimen of the page's type, within which one
/// makes the page worth comparing, and within which one is then compared.
const SPECIMEN: f32 = 2.5;
const DOUBTFUL: f32 = 4.5;
const COMPARED: f32 = 6.0;
/// With fewer specimens that have a twin, there is no telling how alike this page's print is.
const MIN_TWINS: usize = 6;
/// Keeps the perfect twins of a screenshot from making every difference look vast.
const LEAST_DIFFERENCE: f32 = 0.002;

/// For digits that may be print: how many times as unlike its nearest specimen each is as specimens are among
/// themselves, as a logarithm.
pub(crate) fn unlikeness(picture: &Picture, lattice: &Lattice, cells: &PerCell<CellScores>) -> PerCell<Option<f32>> {
    let mut unlikeness = PerCell::default();
    let classes = |digit: Digit| [Mark::Clue(digit), Mark::Entry(digit)].map(Mark::class);
    let digit_and_lead = |(cell, scores): (Cell, &CellScores)| {
        let digit = Mark::likeliest(&scores.logits).digit()?;
        let [printed, written] = classes(digit).map(|class| scores.logits[class]);
        Some((cell, digit, printed - written)).filter(|&(.., lead)| lead > -COMPARED)
    };
    let digits: Vec<(Cell, Digit, f32)> = cells.iter().filter_map(digit_and_lead).collect();
    if digits.iter().all(|(.., lead)| lead.abs() >= DOUBTFUL) {
        return unlikeness;
    }

    let mut pixels = Vec::new();
    digits.iter().for_each(|&(cell, ..)| picture.cut(&lattice.cell(cell).scaled(INSIDE), SIDE, &mut pixels));
    let crops: Vec<Crop> =
        pixels.as_chunks().0.iter().map(|crop| dispatch!(Level::new(), _simd => Crop::new(crop))).collect();
    let from_nearest_specimen = |own: usize| {
        let specimens = (0..digits.len())
            .filter(|&other| other != own && digits[other].1 == digits[own].1 && digits[other].2 > SPECIMEN);
        let difference = |other: usize| dispatch!(Level::new(), _simd => crops[own].difference(&crops[other]));
        specimens.map(|other| difference(other) + LEAST_DIFFERENCE).reduce(f32::min)
    };
    let differences: Vec<Option<f32>> = (0..digits.len()).map(from_nearest_specimen).collect();
    let mut of_twins: Vec<f32> = digits
        .iter()
        .zip(&differences)
        .filter_map(|(&(.., lead), &difference)| difference.filter(|_| lead > SPECIMEN))
        .collect();
    if of_twins.len() < MIN_TWINS {
        return unlikeness;
    }
    of_twins.sort_by(f32::total_cmp);
    let usual = of_twins[of_twins.len() / 2];

    for (&(cell, ..), difference) in digits.iter().zip(differences) {
        unlikeness[cell] = difference.map(|difference| (difference / usual).ln());
    }
    unlikeness
}

/// A crop, with what every comparison needs of it.
struct Crop {
    /// With room for the last window to be read as one run.
    pixels: [i16; SIDE * SIDE + SIDE],
    /// For each place of the window: its sum, and its variance times its area squared.
    windows: [(i64, f32); PLACES],
    /// The middle window, as a run with zeros between its rows.
    middle: [i16; RUN],
}

impl Crop {
    #[inline(always)]
    fn new(crop: &[u8; SIDE * SIDE]) -> Self {
        let (mut pixels, mut windows) = ([0; _], [(0, 0.0); _]);
        pixels.iter_mut().zip(crop).for_each(|(wide, &pixel)| *wide = pixel.into());
        for (place, window) in windows.iter_mut().enumerate() {
            let run = masked(run_at(&pixels, place));
            let sum = dot(&run, &MASK);
            *window = (sum, (dot(&run, &run) * AREA - sum * sum) as f32);
        }
        Self { windows, middle: masked(run_at(&pixels, PLACES / 2)), pixels }
    }

    /// One less the best correlation, of either sign, since an app may show one digit reversed.
    #[inline(always)]
    fn difference(&self, specimen: &Self) -> f32 {
        let ((their_sum, their_spread), mut best) = (specimen.windows[PLACES / 2], 0.0_f32);
        for (place, &(sum, spread)) in self.windows.iter().enumerate() {
            let covariance = dot(run_at(&self.pixels, place), &specimen.middle) * AREA - sum * their_sum;
            best = best.max((covariance as f32).abs() / (spread * their_spread + 1.0).sqrt());
        }
        (1.0 - best).max(0.0)
    }
}

#[inline(always)]
fn run_at(pixels: &[i16], place: usize) -> &[i16; RUN] {
    let first = place / (2 * SLACK.0 + 1) * SIDE + place % (2 * SLACK.0 + 1);
    pixels[first..].first_chunk().expect("a crop has room for every window")
}

#[inline(always)]
fn masked(run: &[i16; RUN]) -> [i16; RUN] {
    let mut masked = MASK;
    masked.iter_mut().zip(run).for_each(|(masked, pixel)| *masked *= pixel);
    masked
}

#[inline(always)]
fn dot(a: &[i16; RUN], b: &[i16; RUN]) -> i64 {
    a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b)).fold(0, i32::wrapping_add).into()
}
