//! Tells neat handwriting from print by the rest of the page. One cell alone often cannot tell, but on one page
//! every printed 7 looks just like the other printed 7s, and a written one does not.

use ninefold_sudoku::{Cell, Digit, Mark, PerCell};

use crate::{CellScores, Lattice, Picture};

/// The inside of a cell, without its lines, is cut at this many pixels.
const INSIDE: f32 = 0.86;
const SIDE: usize = 24;
/// The middle of one crop is slid over the other by this many pixels each way, to forgive the lattice.
const SLACK: (usize, usize) = (3, 2);
const WIDTH: usize = SIDE - 2 * SLACK.0;
const HEIGHT: usize = SIDE - 2 * SLACK.1;

/// Leads of print over handwriting, in nats: from which a cell is a specimen of the page's type, within which one
/// makes the page worth comparing, and within which one is then compared.
const SPECIMEN: f32 = 2.5;
const DOUBTFUL: f32 = 4.5;
const COMPARED: f32 = 6.0;
/// With fewer specimens that have a twin, there is no telling how alike this page's print is.
const MIN_TWINS: usize = 6;
/// Keeps the perfect twins of a screenshot from making every difference look vast.
const LEAST_DIFFERENCE: f32 = 0.002;
/// The evidence for print, in nats, of a cell that differs from its specimen as much as specimens do from each other;
/// what it loses for each factor of e beyond that; and its bounds. Fitted on held-out real and generated photos.
const EVIDENCE: f32 = 1.6;
const EVIDENCE_SLOPE: f32 = 2.4;
const EVIDENCE_BOUNDS: (f32, f32) = (-6.0, 4.0);

/// Moves probability between the printed and the handwritten class of a cell's digit, and changes nothing else.
pub(crate) fn compare(picture: &Picture, lattice: &Lattice, cells: &mut PerCell<CellScores>) {
    let classes = |digit: Digit| [Mark::Printed(digit), Mark::Written(digit)].map(Mark::class);
    let digit_and_lead = |(cell, scores): (Cell, &CellScores)| {
        let digit = Mark::likeliest(&scores.logits).digit()?;
        let [printed, written] = classes(digit).map(|class| scores.logits[class]);
        Some((cell, digit, printed - written)).filter(|&(.., lead)| lead > -COMPARED)
    };
    let digits: Vec<(Cell, Digit, f32)> = cells.iter().filter_map(digit_and_lead).collect();
    if digits.iter().all(|(.., lead)| lead.abs() >= DOUBTFUL) {
        return;
    }

    let mut pixels = Vec::new();
    digits.iter().for_each(|&(cell, ..)| picture.cut(&lattice.cell(cell).scaled(INSIDE), SIDE, &mut pixels));
    let crops = pixels.as_chunks::<{ SIDE * SIDE }>().0;
    let from_nearest_specimen = |own: usize| {
        let specimens = (0..digits.len())
            .filter(|&other| other != own && digits[other].1 == digits[own].1 && digits[other].2 > SPECIMEN);
        specimens.map(|other| difference(&crops[own], &crops[other]) + LEAST_DIFFERENCE).reduce(f32::min)
    };
    let differences: Vec<Option<f32>> = (0..digits.len()).map(from_nearest_specimen).collect();
    let mut of_twins: Vec<f32> = digits
        .iter()
        .zip(&differences)
        .filter_map(|(&(.., lead), &difference)| difference.filter(|_| lead > SPECIMEN))
        .collect();
    if of_twins.len() < MIN_TWINS {
        return;
    }
    of_twins.sort_by(f32::total_cmp);
    let usual = of_twins[of_twins.len() / 2];

    for (&(cell, digit, lead), difference) in digits.iter().zip(differences) {
        let Some(difference) = difference.filter(|_| lead < COMPARED) else { continue };
        let revised =
            lead + (EVIDENCE - EVIDENCE_SLOPE * (difference / usual).ln()).clamp(EVIDENCE_BOUNDS.0, EVIDENCE_BOUNDS.1);
        let ([printed, written], logits) = (classes(digit), &mut cells[cell].logits);
        logits[written] += lead.exp().ln_1p() - revised.exp().ln_1p();
        logits[printed] = logits[written] + revised;
    }
}

/// One less the best correlation, of either sign, since an app may show one digit reversed.
fn difference(crop: &[u8; SIDE * SIDE], specimen: &[u8; SIDE * SIDE]) -> f32 {
    let window = |crop: &[u8; SIDE * SIDE], left: usize, top: usize| -> [[u8; WIDTH]; HEIGHT] {
        std::array::from_fn(|row| {
            *crop[(top + row) * SIDE + left..].first_chunk().expect("the window lies in the crop")
        })
    };
    let sum = |a: &[u8]| i64::from(a.iter().map(|&a| u32::from(a)).sum::<u32>());
    let covariance = |a: &[u8], b: &[u8]| {
        let products: u32 = a.iter().zip(b).map(|(&a, &b)| u32::from(a) * u32::from(b)).sum();
        (i64::from(products) * a.len() as i64 - sum(a) * sum(b)) as f32
    };
    let middle = window(specimen, SLACK.0, SLACK.1);
    let (middle, mut best) = (middle.as_flattened(), 0.0_f32);
    let spread = covariance(middle, middle);
    for top in 0..=2 * SLACK.1 {
        for left in 0..=2 * SLACK.0 {
            let slid = window(crop, left, top);
            let slid = slid.as_flattened();
            best = best.max(covariance(slid, middle).abs() / (covariance(slid, slid) * spread + 1.0).sqrt());
        }
    }
    (1.0 - best).max(0.0)
}
