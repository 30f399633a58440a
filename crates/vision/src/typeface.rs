//! A clue for telling neat handwriting from print: on one page every printed 7 looks just like the other printed
//! 7s, and a written one does not.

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
    let crops: Vec<Crop> = pixels.as_chunks().0.iter().map(Crop::new).collect();
    let from_nearest_specimen = |own: usize| {
        let specimens = (0..digits.len())
            .filter(|&other| other != own && digits[other].1 == digits[own].1 && digits[other].2 > SPECIMEN);
        specimens.map(|other| crops[own].difference(&crops[other]) + LEAST_DIFFERENCE).reduce(f32::min)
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
    /// For each place of the window: its first pixel, its sum, and its variance times its area squared.
    windows: Vec<(usize, i64, f32)>,
    /// The middle window, as a run with zeros between its rows.
    middle: [i16; RUN],
}

impl Crop {
    fn new(crop: &[u8; SIDE * SIDE]) -> Self {
        let pixels: [i16; SIDE * SIDE + SIDE] = std::array::from_fn(|at| crop.get(at).map_or(0, |&pixel| pixel.into()));
        let mask: [i16; RUN] = std::array::from_fn(|at| (at % SIDE < WIDTH).into());
        let masked = |first: usize| -> [i16; RUN] { std::array::from_fn(|at| pixels[first..][..RUN][at] * mask[at]) };
        let window = |first: usize| {
            let run = masked(first);
            let sum = dot(&run, &mask);
            (first, sum, (dot(&run, &run) * AREA - sum * sum) as f32)
        };
        let firsts = (0..=2 * SLACK.1).flat_map(|top| (0..=2 * SLACK.0).map(move |left| top * SIDE + left));
        Self { windows: firsts.map(window).collect(), middle: masked(SLACK.1 * SIDE + SLACK.0), pixels }
    }

    /// One less the best correlation, of either sign, since an app may show one digit reversed.
    fn difference(&self, specimen: &Self) -> f32 {
        let (_, their_sum, their_spread) = specimen.windows[specimen.windows.len() / 2];
        let correlation = |&(first, sum, spread): &(usize, i64, f32)| {
            let covariance = dot(&self.pixels[first..][..RUN], &specimen.middle) * AREA - sum * their_sum;
            (covariance as f32).abs() / (spread * their_spread + 1.0).sqrt()
        };
        (1.0 - self.windows.iter().map(correlation).fold(0.0, f32::max)).max(0.0)
    }
}

fn dot(a: &[i16], b: &[i16]) -> i64 {
    a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b)).fold(0, i32::wrapping_add).into()
}
