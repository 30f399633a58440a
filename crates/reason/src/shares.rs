//! What a cell holds, given the digit that the solution has there: nothing, that digit in print or in
//! handwriting, or a player's mistake.

use ninefold_sudoku::{Cell, Digit, Mark, PerCell};

use crate::Probabilities;
use crate::costs::FLOOR;

/// The rate of mistakes that is expected of anyone counts for as much as this many of a page's own written digits.
const PRIOR_DIGITS: f32 = 30.0;
/// Each round may find mistakes that those of the round before have made likelier.
const ROUNDS: usize = 2;

pub(crate) struct Shares<'a> {
    pub probabilities: &'a Probabilities,
    /// The chance that a digit written in the cell is a mistake.
    mistake_rates: PerCell<f32>,
}

impl<'a> Shares<'a> {
    /// Mistakes come together, so each cell's rate lies between the `usual` one and that of the page's other cells.
    pub(crate) fn new(probabilities: &'a Probabilities, truth: &PerCell<Digit>, usual: f32) -> Self {
        let mut shares = Self { probabilities, mistake_rates: PerCell::from_fn(|_| usual) };
        for _ in 0..ROUNDS {
            let marks = PerCell::from_fn(|cell| shares.best(cell, truth[cell], |_| true).0);
            let written = PerCell::from_fn(|cell| f32::from(marks[cell].is_entry()));
            let wrong = PerCell::from_fn(|cell| f32::from(marks[cell].digit().is_some_and(|read| read != truth[cell])));
            let (all_written, all_wrong): (f32, f32) = (written.values().sum(), wrong.values().sum());
            shares.mistake_rates = PerCell::from_fn(|cell| {
                (PRIOR_DIGITS * usual + all_wrong - wrong[cell]) / (PRIOR_DIGITS + all_written - written[cell])
            });
        }
        shares
    }

    /// How well `mark` explains the cell if its solution is `truth`. Print is never wrong.
    pub(crate) fn of(&self, cell: Cell, truth: Digit, mark: Mark) -> f32 {
        let prior = match mark {
            Mark::Clue(digit) if digit != truth => 0.0,
            Mark::Entry(digit) if digit != truth => self.mistake_rates[cell] / 8.0,
            Mark::Entry(_) => 1.0 - self.mistake_rates[cell],
            Mark::Clue(_) => 1.0,
            // The network has spread the chance of a digit over all nine, where the solution leaves one.
            Mark::Blank => 1.0 / 9.0,
        };
        prior * self.probabilities.of(cell, mark).max(FLOOR)
    }

    pub(crate) fn all(&self, cell: Cell, truth: Digit) -> impl Iterator<Item = (Mark, f32)> {
        let marks = [Mark::Blank, Mark::Clue(truth)].into_iter().chain(Digit::all().map(Mark::Entry));
        marks.map(move |mark| (mark, self.of(cell, truth, mark)))
    }

    /// The largest share among the marks that `allowed` admits; the first, where several tie.
    pub(crate) fn best(&self, cell: Cell, truth: Digit, allowed: impl Fn(Mark) -> bool) -> (Mark, f32) {
        let admitted = self.all(cell, truth).filter(|&(mark, _)| allowed(mark));
        admitted.fold((Mark::Blank, 0.0), |best, next| if next.1 > best.1 { next } else { best })
    }
}
