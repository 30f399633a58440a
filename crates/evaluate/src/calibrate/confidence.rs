//! The logistic map from a reading's raw log-odds to its `confidence`.

use ninefold_model::Calibration;
use ninefold_reason::logistic;

use super::Judged;
use super::fit::{Trial, choose, minimise};
use crate::reliability::surprise;

/// Holds the map toward the old one, so that a few grids that are all right cannot make it certain of everything.
const STIFFNESS: f64 = 4.0;

pub(super) fn refit(rows: &[Judged], calibration: &mut Calibration) -> Vec<Trial> {
    let old = [calibration.confidence_slope, calibration.confidence_intercept].map(f64::from);
    let stated = |row: &Judged, shift: &[f64]| logistic((old[0] + shift[0]) * row.log_odds + old[1] + shift[1]);
    let loss =
        |row: &Judged, shift: &[f64]| surprise(if row.right { stated(row, shift) } else { 1.0 - stated(row, shift) });
    let fitted = |without: Option<usize>| {
        minimise(2, STIFFNESS, |shift, gradient| {
            let rows = rows.iter().filter(|row| Some(row.fold) != without).inspect(|row| {
                let excess = stated(row, shift) - f64::from(row.right);
                (gradient[0], gradient[1]) = (gradient[0] + excess * row.log_odds, gradient[1] + excess);
            });
            rows.map(|row| loss(row, shift)).sum()
        })
    };
    let held_out =
        |fold: usize, shift: &[f64]| rows.iter().filter(|row| row.fold == fold).map(|row| loss(row, shift)).sum();
    let methods = vec![
        ("as it was".to_owned(), std::array::from_fn(|fold| held_out(fold, &[0.0; 2]))),
        ("logistic".to_owned(), std::array::from_fn(|fold| held_out(fold, &fitted(Some(fold))))),
    ];
    let (best, trials) = choose(methods, rows.len().max(1) as f64);
    if best > 0 {
        let (shift, rounded) = (fitted(None), |value: f64| ((value * 1e3).round() / 1e3) as f32);
        (calibration.confidence_slope, calibration.confidence_intercept) =
            (rounded(old[0] + shift[0]).max(0.0), rounded(old[1] + shift[1]));
    }
    trials
}
