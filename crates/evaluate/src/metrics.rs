//! The figures of a set of labelled grids: a whole run, or a slice of it.

use ninefold_record::{Mistake, Reading};
use ninefold_sudoku::{Cell, Grid, PerCell};
use serde::{Deserialize, Serialize};

use crate::cells::{CLASSES, CellSums, GridCells, class};
use crate::reliability::{Bins, Reliability, surprise};
use crate::share;
use crate::truth::Truth;
use crate::walk::Scored;

/// Accuracy is traced against the share accepted at these thresholds on `confidence`. They are short decimals, so that
/// typing one gives exactly its figures, and they crowd toward 1 as the grids do.
const THRESHOLDS: [f64; 36] = [
    0.0, 0.001, 0.003, 0.01, 0.03, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.93, 0.95, 0.97, 0.98,
    0.985, 0.99, 0.993, 0.995, 0.997, 0.998, 0.9985, 0.999, 0.9993, 0.9995, 0.9997, 0.9998, 0.9999, 0.99995, 0.99999,
    1.0,
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Metrics {
    #[serde(flatten)]
    pub counts: Counts,
    pub grid_accuracy: BeforeAndAfter,
    /// Over the grids that were found.
    pub cell_accuracy: BeforeAndAfter,
    pub unsolved_rate: Option<f64>,
    pub solved_share: Option<f64>,
    pub wrong_share_of_solved: Option<f64>,
    pub print: Detection,
    pub handwriting: Detection,
    pub mistakes: Detection,
    /// `[label][reading]`, with 0 for an empty cell.
    pub confusion: [[u64; CLASSES]; CLASSES],
    pub confusion_before: [[u64; CLASSES]; CLASSES],
    /// `[row][column]`.
    pub errors_by_position: Vec<Vec<u64>>,
    pub cells: Reliability,
    pub confidence: Reliability,
    /// From the surest grids down.
    pub acceptance: Vec<Acceptance>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Counts {
    /// Labels that an image fits.
    pub labelled: u64,
    pub found: u64,
    pub read: u64,
    pub read_before: u64,
    pub unsolved: u64,
    pub right_solution: u64,
    pub solved: u64,
    pub wrong: u64,
    /// Read and solved, where the label cannot tell whether the solution is right.
    #[serde(default)]
    pub unjudged: u64,
    pub styled: u64,
    pub with_style: u64,
}

/// Before reasoning, and after.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BeforeAndAfter {
    pub before: Option<f64>,
    pub after: Option<f64>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Detection {
    pub actual: u64,
    pub reported: u64,
    pub both: u64,
    pub precision: Option<f64>,
    pub recall: Option<f64>,
    pub f1: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Acceptance {
    pub min_confidence: f64,
    /// Those with at least that confidence, and how many of them are read. The reports of 0.1.0 lack both.
    pub grids: Option<u64>,
    pub read: Option<u64>,
    pub accepted: f64,
    pub accuracy: f64,
}

impl Detection {
    fn add(&mut self, actual: bool, reported: bool) {
        self.actual += u64::from(actual);
        self.reported += u64::from(reported);
        self.both += u64::from(actual && reported);
    }

    fn completed(&self) -> Self {
        let Self { actual, reported, both, .. } = *self;
        Self {
            precision: share(both, reported),
            recall: share(both, actual),
            f1: share(2 * both, actual + reported),
            ..*self
        }
    }
}

#[derive(Default)]
pub(crate) struct Sums {
    counts: Counts,
    print: Detection,
    handwriting: Detection,
    mistakes: Detection,
    confusion: [[u64; CLASSES]; CLASSES],
    confusion_before: [[u64; CLASSES]; CLASSES],
    errors: PerCell<u64>,
    cells: CellSums,
    confidence: Bins,
    surprise: f64,
    squared_error: f64,
    /// Grids, and those that were read, at each threshold and below the next.
    by_threshold: Vec<(u64, u64)>,
}

impl Sums {
    pub(crate) fn add(&mut self, Scored { truth, reading, outcome, cells, .. }: &Scored) {
        let counts = &mut self.counts;
        for (count, holds) in [
            (&mut counts.labelled, true),
            (&mut counts.found, cells.is_some()),
            (&mut counts.read, outcome.read),
            (&mut counts.read_before, cells.as_ref().is_some_and(|cells| cells.seen == truth.digits)),
            (&mut counts.unsolved, reading.solution.is_none()),
            (&mut counts.right_solution, reading.solution.is_some() && reading.solution == truth.solution),
            (&mut counts.solved, outcome.solved),
            (&mut counts.wrong, outcome.wrong),
            (&mut counts.unjudged, outcome.solved && outcome.unjudged),
            (&mut counts.styled, outcome.styled == Some(true)),
            (&mut counts.with_style, outcome.styled.is_some()),
        ] {
            *count += u64::from(holds);
        }
        if let Some(actual) = truth.mistakes() {
            let certain = |&mistake: &Mistake| Mistake { confidence: Some(1.0), ..mistake };
            let reported: Vec<Mistake> = reading.mistakes.iter().flatten().map(certain).collect();
            actual.iter().for_each(|mistake| self.mistakes.add(true, reported.contains(mistake)));
            reported.iter().filter(|mistake| !actual.contains(mistake)).for_each(|_| self.mistakes.add(false, true));
        }
        if let (Some(cells), Some(digits), Some(confidence)) = (cells, &reading.digits, reading.confidence) {
            self.add_cells(truth, reading, digits, cells);
            self.add_acceptance(confidence, outcome.read);
            if !outcome.unjudged {
                self.add_confidence(confidence, outcome.right);
            }
        }
    }

    fn add_cells(&mut self, truth: &Truth, reading: &Reading, digits: &Grid, cells: &GridCells) {
        self.cells.add(cells);
        for cell in Cell::all() {
            let actual = class(truth.digits[cell]);
            self.confusion[actual][class(digits[cell])] += 1;
            self.confusion_before[actual][class(cells.seen[cell])] += 1;
            self.errors[cell] += u64::from(digits[cell] != truth.digits[cell]);
            if let Some((actual, reported)) = truth.givens.as_ref().zip(reading.givens.as_ref()) {
                self.print.add(actual[cell].is_some(), reported[cell].is_some());
                self.handwriting.add(actual[cell] != truth.digits[cell], reported[cell] != digits[cell]);
            }
        }
    }

    fn add_confidence(&mut self, confidence: f64, right: bool) {
        self.confidence.add(confidence, right);
        self.surprise += surprise(if right { confidence } else { 1.0 - confidence });
        self.squared_error += (confidence - f64::from(right)).powi(2);
    }

    fn add_acceptance(&mut self, confidence: f64, read: bool) {
        self.by_threshold.resize(THRESHOLDS.len(), (0, 0));
        let (grids, read_grids) = &mut self.by_threshold[THRESHOLDS[1..].partition_point(|&least| least <= confidence)];
        (*grids, *read_grids) = (*grids + 1, *read_grids + u64::from(read));
    }

    pub(crate) fn report(&self) -> Metrics {
        let Counts { labelled, found, read, read_before, unsolved, solved, wrong, unjudged, .. } = self.counts;
        let right = |confusion: &[[u64; CLASSES]; CLASSES]| {
            share((0..CLASSES).map(|class| confusion[class][class]).sum(), found * Cell::COUNT as u64)
        };
        Metrics {
            counts: self.counts.clone(),
            grid_accuracy: BeforeAndAfter { before: share(read_before, labelled), after: share(read, labelled) },
            cell_accuracy: BeforeAndAfter { before: right(&self.confusion_before), after: right(&self.confusion) },
            unsolved_rate: share(unsolved, labelled),
            solved_share: share(solved, labelled),
            wrong_share_of_solved: share(wrong, solved - unjudged),
            print: self.print.completed(),
            handwriting: self.handwriting.completed(),
            mistakes: self.mistakes.completed(),
            confusion: self.confusion,
            confusion_before: self.confusion_before,
            errors_by_position: self.errors.0.chunks(9).map(<[u64]>::to_vec).collect(),
            cells: self.cells.report(),
            // Right and not right are two classes, whose gaps mirror each other.
            confidence: self.confidence.report(self.confidence.ece(), self.surprise, self.squared_error),
            acceptance: self.acceptance(),
        }
    }

    fn acceptance(&self) -> Vec<Acceptance> {
        let (mut accepted, mut read, mut curve) = (0, 0, Vec::new());
        for (index, &(grids, read_grids)) in
            self.by_threshold.iter().enumerate().rev().filter(|(_, (grids, _))| *grids > 0)
        {
            (accepted, read) = (accepted + grids, read + read_grids);
            curve.push(Acceptance {
                min_confidence: THRESHOLDS[index],
                grids: Some(accepted),
                read: Some(read),
                accepted: accepted as f64 / self.counts.labelled as f64,
                accuracy: read as f64 / accepted as f64,
            });
        }
        curve
    }
}
