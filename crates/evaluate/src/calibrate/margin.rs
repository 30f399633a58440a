//! The threshold for `solved`: the least log-odds of `confidence`.

use ninefold_model::Calibration;
use serde::Serialize;

use super::Judged;

/// In nats. Below the first, a record with one chance in twelve of being wrong would be solved.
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
pub(super) fn refit(judged: &[Judged], max_wrong: f64, calibration: &mut Calibration) -> Vec<Threshold> {
    let old = calibration.margin;
    let mut margins: Vec<f32> = MARGINS.into_iter().chain([old]).collect();
    margins.sort_by(f32::total_cmp);
    margins.dedup();
    let mut thresholds = Vec::new();
    for margin in margins {
        calibration.margin = margin;
        let is_solved = |grid: &&Judged| grid.solvable && calibration.log_odds(grid.log_odds) >= margin.into();
        let solved = judged.iter().filter(is_solved);
        let wrong = solved.clone().filter(|grid| grid.wrong_if_solved).count() as u64;
        let (solved, unseen) = (solved.count() as u64, u64::from(margin < old));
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
