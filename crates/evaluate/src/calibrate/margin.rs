//! The threshold for `solved`: how far a reading must lead its rivals.

use ninefold_bundle::Calibration;
use ninefold_pipeline::Solver;
use ninefold_reason::Mode;
use rayon::prelude::*;
use serde::Serialize;

use super::Sample;

/// In nats. Below the first, a rival with one chance in twelve would be passed over.
const MARGINS: [f32; 10] = [2.5, 3.0, 3.5, 4.0, 4.5, 5.0, 5.5, 6.0, 7.0, 8.0];

#[derive(Debug, Serialize)]
pub struct Threshold {
    pub margin: f32,
    pub solved: u64,
    pub wrong: u64,
    pub chosen: bool,
}

/// The margin is lowered only as far as one more wrong grid would still keep within `max_wrong`, which a small set
/// can never show. It is raised as far as the wrong ones that were seen require.
pub(super) fn refit(samples: &[Sample], mode: Mode, max_wrong: f64, calibration: &mut Calibration) -> Vec<Threshold> {
    let old = calibration.margin;
    let mut margins: Vec<f32> = MARGINS.into_iter().chain([old]).collect();
    margins.sort_by(f32::total_cmp);
    margins.dedup();
    // What one margin leaves for review, a larger one does too.
    let (mut left, mut thresholds): (Vec<&Sample>, _) = (samples.iter().collect(), Vec::new());
    for margin in margins {
        calibration.margin = margin;
        let solver = Solver::new(mode, Some(calibration));
        let solved = left.into_par_iter().filter_map(|sample| {
            let solution = Some(solver.read(&sample.grid)).filter(|solution| solution.failure.is_none())?;
            Some((sample, u64::from(sample.truth.judge(&solution.reading, true).wrong)))
        });
        let wrong: Vec<u64>;
        (left, wrong) = solved.unzip();
        let (solved, wrong, unseen) = (left.len() as u64, wrong.iter().sum(), u64::from(margin < old));
        let chosen = (wrong + unseen) as f64 <= max_wrong * solved as f64;
        thresholds.push(Threshold { margin, solved, wrong, chosen });
        if chosen {
            break;
        }
    }
    // Where no margin is enough, as when a label is wrong, a larger one is taken only for the wrong grids that it stops.
    if thresholds.iter().all(|threshold| !threshold.chosen)
        && let Some(best) =
            thresholds.iter_mut().filter(|threshold| threshold.margin >= old).min_by_key(|threshold| threshold.wrong)
    {
        (best.chosen, calibration.margin) = (true, best.margin);
    }
    thresholds
}
