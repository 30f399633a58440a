//! Keeps the cases that most need to be looked at.

use ninefold_record::{Crossings, Reading, Record};
use ninefold_sudoku::Grid;

use crate::walk::Scored;

const KEPT: usize = 12;

/// A grid that was misread, or read and not solved.
#[derive(Clone, Debug)]
pub struct Case {
    pub record: Record,
    pub lattice: Option<Crossings>,
    pub label: Grid,
    pub wrong: bool,
    badness: f64,
}

/// Worst first.
#[derive(Default)]
pub(crate) struct Worst(pub Vec<Case>);

impl Worst {
    /// Wrong and solved is worst, then misread with the most confidence, then left for review with the least.
    pub(crate) fn offer(&mut self, Scored { truth, record, reading, grid, outcome, .. }: &Scored) {
        let confidence = reading.confidence.unwrap_or(0.0);
        let badness = match outcome {
            _ if outcome.wrong => 2.0 + confidence,
            _ if !outcome.read => confidence,
            _ if !outcome.solved && truth.solution.is_some() => -1.0 - confidence,
            _ => return,
        };
        let place = self.0.partition_point(|case| case.badness >= badness);
        if place < KEPT {
            let record = Record { reading: Reading::clone(reading), ..Record::clone(record) };
            let lattice = grid.map(|grid| grid.lattice);
            self.0.insert(place, Case { record, lattice, label: truth.digits, wrong: outcome.wrong, badness });
            self.0.truncate(KEPT);
        }
    }
}
