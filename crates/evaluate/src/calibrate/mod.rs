//! Fits a bundle's calibration to a labelled run: the scaling of the logits, then `confidence`, then the margin for
//! `solved`. The first two change only if cross-validation, with whole puzzles held out, shows a gain.

mod confidence;
mod fit;
mod margin;
mod scaling;

use std::collections::{BTreeMap, BTreeSet};

use ninefold_labels::{LabelError, Labels};
use ninefold_model::{Calibration, PuzzleId};
use ninefold_pipeline::Solver;
use ninefold_reason::Mode;
use ninefold_record::{SeenGrid, StoredRun};
use rayon::prelude::*;
use serde::Serialize;

pub use self::fit::Trial;
pub use self::margin::Threshold;
pub use self::scaling::Method;
use crate::truth::Truth;
use crate::walk::walk;

/// More grids than this would change nothing but the time and the memory that it takes.
const MAX_GRIDS: usize = 20_000;
const MIN_PUZZLES: usize = 10;

#[derive(Debug, Serialize)]
pub struct Calibrated {
    pub grids: usize,
    /// Whether anything differs from the run's calibration.
    pub changed: bool,
    /// By the loss for a cell.
    pub scaling: Vec<Trial>,
    /// By the loss for a grid.
    pub confidence: Vec<Trial>,
    pub thresholds: Vec<Threshold>,
    pub why: Reasons,
    pub calibration: Calibration,
    #[serde(skip)]
    pub puzzles: BTreeSet<PuzzleId>,
}

/// A sentence or two on each choice.
#[derive(Debug, Serialize)]
pub struct Reasons {
    pub scaling: String,
    pub confidence: String,
    pub margin: String,
}

struct Sample {
    grid: SeenGrid,
    truth: Truth,
}

/// The verdict on a sample, as far as it does not depend on the map to `confidence` or on the margin.
struct Judged {
    log_odds: f64,
    right: bool,
    /// Nothing but the margin keeps it from being solved.
    solvable: bool,
    wrong_if_solved: bool,
    fold: usize,
}

fn judge(samples: &[Sample], mode: Mode, calibration: &Calibration) -> Vec<Judged> {
    let solver = Solver::new(mode, Some(&Calibration { margin: f32::MIN, ..calibration.clone() }));
    let judged = |Sample { grid, truth }: &Sample| {
        let solution = solver.read(grid);
        let outcome = truth.judge(&solution.reading, true);
        (!outcome.unjudged).then(|| Judged {
            log_odds: solution.log_odds,
            right: outcome.right,
            solvable: solution.failure.is_none(),
            wrong_if_solved: outcome.wrong,
            fold: fit::fold(truth.puzzle),
        })
    };
    samples.par_iter().filter_map(judged).collect()
}

/// `method` forces one way of scaling the logits. `max_wrong` is the share of `solved` records that may be wrong.
pub fn calibrate(
    run: &dyn StoredRun,
    labels: &Labels,
    method: Option<Method>,
    max_wrong: f64,
) -> anyhow::Result<Calibrated> {
    // Those with the lowest ids are a fair sample of whole puzzles.
    let (samples, _) = walk(run, labels, |samples: &mut BTreeMap<(PuzzleId, usize), Sample>, scored| {
        let key = (scored.truth.puzzle, scored.label);
        samples.extend(scored.grid.map(|grid| (key, Sample { grid: grid.clone(), truth: scored.truth.clone() })));
        if samples.len() > MAX_GRIDS {
            samples.pop_last();
        }
    })?;
    let puzzles: BTreeSet<PuzzleId> = samples.keys().map(|&(puzzle, _)| puzzle).collect();
    if puzzles.len() < MIN_PUZZLES {
        let problem = format!(
            "calibrating takes grids of at least {MIN_PUZZLES} labelled puzzles, and there are {}",
            puzzles.len()
        );
        return Err(LabelError::Mismatch(problem).into());
    }
    let (samples, mode): (Vec<Sample>, _) = (samples.into_values().collect(), run.settings().mode);
    let mut calibration = run.calibration();
    let scaling = scaling::refit(&samples, method, &mut calibration);
    let judged = judge(&samples, mode, &calibration);
    let confidence = confidence::refit(&judged, &mut calibration);
    let old_margin = calibration.margin;
    let thresholds = margin::refit(&judged, max_wrong, &mut calibration);
    let why = Reasons {
        scaling: method.map_or_else(|| explain(&scaling), |method| format!("--scaling asks for {method}.")),
        confidence: explain(&confidence),
        margin: margin::explain(&thresholds, old_margin, max_wrong),
    };
    let changed = run.settings().calibration.as_ref() != Some(&calibration);
    Ok(Calibrated { grids: samples.len(), changed, scaling, confidence, thresholds, why, calibration, puzzles })
}

fn explain(trials: &[Trial]) -> String {
    match trials.iter().min_by(|a, b| a.loss.total_cmp(&b.loss)).filter(|best| !best.chosen) {
        Some(best) => format!("\"{}\" has a lower loss, but by too little to be sure that it is better.", best.method),
        None => "The chosen one has the lowest loss.".to_owned(),
    }
}
