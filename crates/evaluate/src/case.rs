//! The grids that a report names, so that they can be looked at.

use ninefold_record::{GridId, Record};
use ninefold_sudoku::Grid;
use serde::{Deserialize, Serialize};

use crate::walk::Scored;

/// Of the grids that were missed, only the worst are named.
const WORST: usize = 12;
/// The longest list that is stored in a database, whose documents have a largest size.
pub(crate) const STORED: usize = 10_000;

/// The reports of 0.1.0 have only the `file`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Case {
    pub source: String,
    pub file: String,
    pub page: u32,
    /// `None` if it was not found.
    pub grid: Option<u32>,
    /// Finds its record in the run; or its image's, if it was not found.
    pub id: Option<GridId>,
    pub label: Option<Grid>,
}

impl From<&Scored<'_>> for Case {
    fn from(Scored { record, reading, truth, .. }: &Scored) -> Self {
        let Record { image, page, grid, .. } = record;
        Self {
            source: image.source.clone(),
            file: image.file.clone(),
            page: *page,
            grid: reading.digits.map(|_| *grid),
            id: record.id(),
            label: Some(truth.digits),
        }
    }
}

/// Each list has the worst first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cases {
    /// All of them.
    pub wrongly_solved: Vec<Case>,
    /// The others that were misread, or that were read and could have been solved.
    pub missed_count: u64,
    pub missed: Vec<Case>,
}

/// Each case comes with how bad it is.
#[derive(Default)]
pub(crate) struct Collector {
    wrong: Vec<(f64, Case)>,
    missed: Vec<(f64, Case)>,
    missed_count: u64,
}

impl Collector {
    /// Being misread with much confidence is worst, and being read and left for review with much is the least bad.
    pub(crate) fn offer(&mut self, scored: &Scored) {
        let (outcome, confidence) = (scored.outcome, scored.reading.confidence.unwrap_or(0.0));
        let badness = match outcome {
            _ if outcome.wrong => return self.wrong.push((confidence, scored.into())),
            _ if !outcome.read => confidence,
            _ if !outcome.solved && scored.truth.solution.is_some() => -1.0 - confidence,
            _ => return,
        };
        self.missed_count += 1;
        if self.missed.get(WORST - 1).is_none_or(|&(least, _)| badness >= least) {
            self.missed.push((badness, scored.into()));
            rank(&mut self.missed);
            self.missed.truncate(WORST);
        }
    }

    pub(crate) fn report(mut self) -> Cases {
        rank(&mut self.wrong);
        let [wrongly_solved, missed] =
            [self.wrong, self.missed].map(|cases| cases.into_iter().map(|(_, case)| case).collect());
        Cases { wrongly_solved, missed_count: self.missed_count, missed }
    }
}

/// Names break ties, since the services read a run in another order than a folder has.
fn rank(cases: &mut [(f64, Case)]) {
    cases.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.file.cmp(&b.1.file)));
}
