//! What a cell holds, given the digit that the solution has there: nothing, that digit in print or in
//! handwriting, or a player's mistake.

use ninefold_sudoku::{Cell, Digit, Mark};

use crate::Probabilities;
use crate::costs::FLOOR;

#[derive(Clone, Copy)]
pub(crate) struct Shares<'a> {
    pub probabilities: &'a Probabilities,
    pub mistake_rate: f32,
    /// How likely handwriting is on this page, against any page.
    pub handwriting: f32,
}

impl Shares<'_> {
    /// How well `mark` explains the cell if its solution is `truth`. Print is never wrong.
    pub(crate) fn of(&self, cell: Cell, truth: Digit, mark: Mark) -> f32 {
        let prior = match mark {
            Mark::Printed(digit) if digit != truth => 0.0,
            Mark::Written(digit) if digit != truth => self.handwriting * self.mistake_rate / 8.0,
            Mark::Written(_) => self.handwriting * (1.0 - self.mistake_rate),
            Mark::Blank | Mark::Printed(_) => 1.0,
        };
        prior * self.probabilities.of(cell, mark).max(FLOOR)
    }

    pub(crate) fn all(&self, cell: Cell, truth: Digit) -> impl Iterator<Item = (Mark, f32)> {
        let marks = [Mark::Blank, Mark::Printed(truth)].into_iter().chain(Digit::all().map(Mark::Written));
        marks.map(move |mark| (mark, self.of(cell, truth, mark)))
    }

    /// The largest share among the marks that `allowed` admits; the first, where several tie.
    pub(crate) fn best(&self, cell: Cell, truth: Digit, allowed: impl Fn(Mark) -> bool) -> (Mark, f32) {
        let admitted = self.all(cell, truth).filter(|&(mark, _)| allowed(mark));
        admitted.fold((Mark::Blank, 0.0), |best, next| if next.1 > best.1 { next } else { best })
    }
}
