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

/// Why [`refit`] went from the `old` margin to the one that it chose.
pub(super) fn explain(thresholds: &[Threshold], old: f32, max_wrong: f64) -> String {
    let Some(chosen) = thresholds.iter().find(|threshold| threshold.chosen) else { return String::new() };
    let is_within = |threshold: &&Threshold| threshold.wrong as f64 <= max_wrong * threshold.solved as f64;
    let (margin, limit) = (chosen.margin, format!("--max-wrong {max_wrong}"));
    match thresholds.iter().find(is_within) {
        _ if !is_within(&chosen) => {
            format!("No margin from {old} up meets {limit}, and {margin} is the least that leaves the fewest wrong.")
        }
        Some(Threshold { margin: lower, solved, wrong, .. }) if *solved > chosen.solved => {
            let needed = match ((wrong + 1) as f64 / max_wrong).ceil() {
                needed if needed.is_finite() => format!("That takes {needed} solved grids, so label more puzzles"),
                _ => "No set can show that".to_owned(),
            };
            format!(
                "A margin of {lower} would solve {solved} with {wrong} wrong, where {margin} solves {}. But the margin \
                 goes below the old {old} only if one more wrong grid would still meet {limit}. {needed}, or allow more.",
                chosen.solved
            )
        }
        _ if margin < old => format!("{margin} is the least margin that meets {limit} even with one more wrong grid."),
        _ => format!("{margin} meets {limit}, and no lower margin that does so solves more."),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For grids of these log-odds: how many there are, and whether they are wrong.
    fn check(grids: &[(f64, usize, bool)], margin: f32, why: &str) {
        let grid =
            |log_odds, wrong: bool| Judged { log_odds, right: !wrong, solvable: true, wrong_if_solved: wrong, fold: 0 };
        let judged: Vec<Judged> =
            grids.iter().flat_map(|&(log_odds, count, wrong)| (0..count).map(move |_| grid(log_odds, wrong))).collect();
        let mut calibration = Calibration { margin: 5.0, ..Calibration::default() };
        let said = explain(&refit(&judged, 0.001, &mut calibration), 5.0, 0.001);
        assert!(calibration.margin == margin && said.contains(why), "{}: {said}", calibration.margin);
    }

    #[test]
    fn each_choice_of_a_margin_is_explained() {
        check(&[(3.0, 140, false), (9.0, 64, false)], 5.0, "2.5 would solve 204 with 0 wrong, where 5 solves 64");
        check(&[(3.0, 140, false), (9.0, 64, false)], 5.0, "takes 1000 solved grids");
        check(&[(3.0, 1000, false)], 2.5, "even with one more wrong grid");
        check(&[(5.2, 1, true), (9.0, 64, false)], 5.5, "no lower margin");
        check(&[(9.0, 1, true), (9.0, 64, false)], 5.0, "No margin from 5 up");
    }
}
