//! How one reading stands against its label.

use ninefold_labels::Label;
use ninefold_model::PuzzleId;
use ninefold_record::{Mistake, Reading};
use ninefold_sudoku::{Grid, Solutions};

/// A label, and what follows from it.
#[derive(Clone, Debug)]
pub(crate) struct Truth {
    pub digits: Grid,
    pub givens: Option<Grid>,
    pub solution: Option<Grid>,
    /// Its digits break the rules, and it does not say which are the clues, so the puzzle may have any solution.
    pub is_open: bool,
    pub puzzle: PuzzleId,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Outcome {
    /// All 81 digits are the label's.
    pub read: bool,
    /// So are the givens, where the label has them.
    pub styled: Option<bool>,
    pub solved: bool,
    /// It is solved, with other digits or another solution than the label's.
    pub wrong: bool,
    /// It is read, and has a solution that the label can neither confirm nor refute. It is neither wrong nor right.
    pub unjudged: bool,
    /// What `confidence` is the probability of.
    pub right: bool,
    /// `None` where no grid was found.
    pub confidence: Option<f32>,
}

impl Truth {
    pub(crate) fn of(label: &Label) -> Self {
        let solutions = label.solutions();
        let (is_open, solution) = (label.givens.is_none() && solutions == Solutions::None, solutions.unique());
        Self {
            digits: label.digits,
            givens: label.givens,
            solution,
            is_open,
            puzzle: PuzzleId::of(solution.as_ref(), label.clues()),
        }
    }

    pub(crate) fn judge(&self, reading: &Reading, solved: bool) -> Outcome {
        let (read, styled) =
            (reading.digits == Some(self.digits), self.givens.map(|givens| reading.givens == Some(givens)));
        let agrees = read && reading.solution == self.solution;
        let unjudged = read && self.is_open && reading.solution.is_some();
        Outcome {
            read,
            styled,
            solved,
            wrong: solved && !unjudged && !(agrees && self.solution.is_some()),
            unjudged,
            right: agrees && styled != Some(false),
            confidence: reading.confidence.map(|confidence| confidence as f32),
        }
    }

    /// `None` where the label does not fix a solution.
    pub(crate) fn mistakes(&self) -> Option<Vec<Mistake>> {
        self.solution.as_ref().map(|solution| Mistake::all(&self.digits, Some(solution)))
    }
}
