//! Temperature, vector and matrix scaling of the cells' logits. Each is held toward the one before by a penalty.

use fastrand::Rng;
use ninefold_model::{Calibration, Logits, Scaling, Weights};
use ninefold_sudoku::{Cell, Mark};
use rayon::prelude::*;

use super::Sample;
use super::fit::{FOLDS, Trial, choose, fold, minimise};

const CLASSES: usize = Mark::CLASSES;
/// Cells whose label the network all but takes for granted are alike, so few of them stand for all. These are the
/// probability from which a cell is easy, and the most cells of each kind that are fitted to.
const EASY: f32 = 0.99;
const MAX_CELLS: [f32; 2] = [30_000.0, 15_000.0];
/// A grid in which fewer of the label's digits are seen was mislocated, and says nothing about the cells' logits.
const MIN_SEEN: f32 = 0.3;
/// The penalties, against the loss summed over all cells, of the temperature, and of the others by turns.
const LOOSE: f64 = 1.0;
const METHODS: [(Method, f64); 4] =
    [(Method::Vector, 30.0), (Method::Vector, 2.0), (Method::Matrix, 100.0), (Method::Matrix, 10.0)];

#[derive(Clone, Copy, Debug, PartialEq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Method {
    Unchanged,
    Temperature,
    Vector,
    Matrix,
}

#[derive(Clone)]
struct Row {
    logits: Logits,
    /// One class; or two, for a digit whose style is not labelled.
    classes: [usize; 2],
    weight: f64,
    fold: usize,
}

/// Takes the method that cross-validation chooses, or else the `wanted` one with the penalty that suits it best.
pub(super) fn refit(samples: &[Sample], wanted: Option<Method>, calibration: &mut Calibration) -> Vec<Trial> {
    let rows = rows(samples, calibration);
    let fitted = |without: Option<usize>, methods: &[(Method, f64)]| -> Vec<Calibration> {
        let rows: Vec<&Row> = rows.iter().filter(|row| Some(row.fold) != without).collect();
        let tempered = Calibration { temperature: temperature(&rows), scaling: None, ..calibration.clone() };
        let scaled = |&(method, stiffness): &_| Calibration {
            scaling: Some(scaling(&rows, &tempered, method, stiffness)),
            ..tempered.clone()
        };
        [calibration.clone(), tempered.clone()].into_iter().chain(methods.iter().map(scaled)).collect()
    };
    let held_out = |fold: usize| -> Vec<f64> {
        let loss = |calibration: &Calibration| -> f64 {
            rows.iter().filter(|row| row.fold == fold).map(|row| row.loss(&calibration.scaled(&row.logits)).0).sum()
        };
        fitted(Some(fold), &METHODS).iter().map(loss).collect()
    };
    let losses: Vec<Vec<f64>> = (0..FOLDS).into_par_iter().map(held_out).collect();
    let names = ["as it was".to_owned(), Method::Temperature.to_string()]
        .into_iter()
        .chain(METHODS.map(|(method, stiffness)| format!("{method}, penalty {stiffness}")));
    let methods = names.enumerate().map(|(index, name)| (name, std::array::from_fn(|fold| losses[fold][index])));
    let (mut best, mut trials) = choose(methods.collect(), rows.iter().map(|row| row.weight).sum());
    if let Some(wanted) = wanted {
        let kinds =
            (0..).zip([Method::Unchanged, Method::Temperature].into_iter().chain(METHODS.map(|(method, _)| method)));
        let of_its_kind = kinds.filter(|&(_, method)| method == wanted).map(|(index, _)| index);
        best = of_its_kind.min_by(|&a: &usize, &b| trials[a].loss.total_cmp(&trials[b].loss)).unwrap_or(best);
        trials.iter_mut().enumerate().for_each(|(index, trial)| trial.chosen = index == best);
    }
    if best > 0 {
        let method = best.checked_sub(2).map_or(&[][..], |index| &METHODS[index..=index]);
        *calibration = fitted(None, method).pop().expect("there is always a temperature");
    }
    trials
}

fn rows(samples: &[Sample], calibration: &Calibration) -> Vec<Row> {
    let cells_of = |Sample { grid, truth }: &Sample| -> Vec<(Row, bool)> {
        let probabilities = grid.probabilities(calibration);
        let seen = truth
            .digits
            .filled()
            .filter(|&(cell, digit)| Mark::likeliest(probabilities.row(cell)).digit() == Some(digit));
        let is_located = seen.count() as f32 >= MIN_SEEN * truth.digits.filled().count() as f32;
        let row = |cell: Cell| {
            let marks = match (truth.digits[cell], truth.givens.map(|givens| givens[cell])) {
                (None, _) => [Mark::Blank; 2],
                (Some(digit), None) => [Mark::Clue(digit), Mark::Entry(digit)],
                (Some(digit), Some(None)) => [Mark::Entry(digit); 2],
                (Some(digit), Some(Some(_))) => [Mark::Clue(digit); 2],
            };
            let row = Row {
                logits: grid.cells[cell].logits(),
                classes: marks.map(Mark::class),
                weight: 1.0,
                fold: fold(truth.puzzle),
            };
            (row, marks.iter().any(|&mark| probabilities.of(cell, mark) >= EASY))
        };
        Cell::all().filter(|&cell| is_located && !grid.cells[cell].is_hidden()).map(row).collect()
    };
    let mut counts = [0.0_f32; 2];
    samples.iter().flat_map(cells_of).for_each(|(_, is_easy)| counts[usize::from(is_easy)] += 1.0);
    let mut rng = Rng::with_seed(0);
    let drawn = |(row, is_easy): (Row, bool)| {
        let weight = (counts[usize::from(is_easy)] / MAX_CELLS[usize::from(is_easy)]).max(1.0);
        (rng.f32() * weight < 1.0).then_some(Row { weight: weight.into(), ..row })
    };
    samples.iter().flat_map(cells_of).filter_map(drawn).collect()
}

impl Row {
    /// With its gradient by the scaled logits.
    fn loss(&self, scaled: &Logits) -> (f64, [f64; CLASSES]) {
        let top = scaled.iter().copied().fold(f32::MIN, f32::max);
        let shares = scaled.map(|logit| f64::from((logit - top).max(-60.0).exp()));
        let own = |class: usize| if self.classes.contains(&class) { shares[class] } else { 0.0 };
        let (all, wanted): (f64, f64) = (shares.iter().sum(), (0..CLASSES).map(own).sum());
        (
            self.weight * (all / wanted).ln(),
            std::array::from_fn(|class| self.weight * (shares[class] / all - own(class) / wanted)),
        )
    }
}

fn temperature(rows: &[&Row]) -> f32 {
    // The parameter is the logarithm of the factor, so that zero leaves the logits as they are.
    let fitted = minimise(1, LOOSE, |at, gradient| {
        let loss = |row: &&Row| {
            let scaled = row.logits.map(|logit| logit * at[0].exp() as f32);
            let (loss, slopes) = row.loss(&scaled);
            gradient[0] += slopes.iter().zip(scaled).map(|(slope, logit)| slope * f64::from(logit)).sum::<f64>();
            loss
        };
        rows.iter().map(loss).sum()
    });
    ((-fitted[0]).exp().clamp(0.02, 50.0) * 1e4).round() as f32 / 1e4
}

fn scaling(rows: &[&Row], tempered: &Calibration, method: Method, stiffness: f64) -> Scaling {
    let prepared: Vec<_> =
        rows.iter().map(|row| tempered.scaled(&row.logits)).map(|logits| (logits, Scaling::inputs(&logits))).collect();
    let is_matrix = method == Method::Matrix;
    // The parameters are the bias, and then the rows of the weights.
    let as_scaling = |at: &[f64]| {
        let row = |row: usize| std::array::from_fn(|class| at[row * CLASSES + class] as f32);
        let weights = if is_matrix {
            Weights::Matrix(Box::new(std::array::from_fn(|class| row(1 + class))))
        } else {
            Weights::Vector(row(1))
        };
        Scaling { weights, bias: row(0) }
    };
    let parameters = CLASSES * if is_matrix { 1 + CLASSES } else { 2 };
    let fitted = minimise(parameters, stiffness, |at, gradient| {
        let (scaling, (bias, weights)) = (as_scaling(at), gradient.split_at_mut(CLASSES));
        let loss = |(row, (logits, inputs)): (&&Row, &(Logits, Logits))| {
            let ((loss, slopes), inputs) = (row.loss(&scaling.apply(logits, inputs)), inputs.map(f64::from));
            for (class, slope) in slopes.into_iter().enumerate() {
                bias[class] += slope;
                if is_matrix {
                    weights[class * CLASSES..].iter_mut().zip(inputs).for_each(|(sum, input)| *sum += slope * input);
                } else {
                    weights[class] += slope * inputs[class];
                }
            }
            loss
        };
        rows.iter().zip(&prepared).map(loss).sum()
    });
    as_scaling(&fitted.iter().map(|value| (value * 1e4).round() / 1e4).collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use ninefold_model::PuzzleId;
    use ninefold_record::{SeenCell, SeenGrid};
    use ninefold_sudoku::{PerCell, Sheet};

    use super::*;
    use crate::truth::Truth;

    /// Grids whose labels are drawn from calibrated logits, which `distort` then spoils.
    fn planted(distort: impl Fn(usize, f32) -> f32) -> Vec<Sample> {
        let mut rng = Rng::with_seed(1);
        let mut sample = || {
            let mut sheet = Sheet::default();
            let cells = PerCell::from_fn(|cell| {
                let favourite = rng.usize(..CLASSES);
                let logits: Logits = std::array::from_fn(|class| {
                    rng.f32() * if class == favourite { 8.0 } else { -4.0 } + 2.0 * f32::from(class == favourite)
                });
                sheet[cell] = Mark::likeliest(&logits.map(|logit| logit - (-rng.f32().ln()).ln()));
                let classes = std::array::from_fn(|class| half::f16::from_f32(distort(class, logits[class])));
                SeenCell { classes, ..SeenCell::default() }
            });
            let (digits, givens) = (sheet.digits(), sheet.givens());
            let grid =
                SeenGrid { location: 1.0, orientation: 99.0, mirrored: false, lattice: Default::default(), cells };
            Sample {
                grid,
                truth: Truth {
                    digits,
                    givens: Some(givens),
                    solution: None,
                    is_open: false,
                    puzzle: PuzzleId::of(None, &digits),
                },
            }
        };
        (0..200).map(|_| sample()).collect()
    }

    fn refitted(samples: &[Sample]) -> (String, Calibration) {
        let mut calibration = Calibration::default();
        (refit(samples, None, &mut calibration).into_iter().find(|trial| trial.chosen).unwrap().method, calibration)
    }

    #[test]
    fn a_planted_temperature_is_recovered() {
        for planted_temperature in [0.5, 2.5] {
            let (method, calibration) = refitted(&planted(|_, logit| logit * planted_temperature));
            println!("planted {planted_temperature}, found {}", calibration.temperature);
            assert!(method == "temperature" && (calibration.temperature / planted_temperature - 1.0).abs() < 0.02);
        }
    }

    #[test]
    fn a_method_that_is_asked_for_is_used_even_where_it_gains_nothing() {
        let mut calibration = Calibration::default();
        refit(&planted(|_, logit| logit)[..40], Some(Method::Matrix), &mut calibration);
        assert!(matches!(calibration.scaling, Some(Scaling { weights: Weights::Matrix(_), .. })));
    }

    #[test]
    fn a_biased_class_takes_vector_scaling_and_sound_logits_take_none() {
        assert!(refitted(&planted(|class, logit| logit + if class == 0 { 3.0 } else { 0.0 })).0.starts_with("vector"));
        assert_eq!(refitted(&planted(|_, logit| logit)), ("as it was".to_owned(), Calibration::default()));
    }
}
