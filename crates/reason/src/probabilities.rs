//! The input of reasoning: for each cell, the probability of blank, the clues 1-9 and the entries 1-9. To the
//! paper, clues are what is printed, and entries what is handwritten.

use ninefold_model::{Calibration, Logits};
use ninefold_sudoku::{Cell, Digit, Mark, PerCell, Sheet};

/// Rounded probabilities add up to one only roughly. Scores or percentages miss it by far more than this.
const SUM_TOLERANCE: f32 = 0.1;

#[derive(Clone, Debug)]
pub struct Probabilities(PerCell<[f32; Mark::CLASSES]>);

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ProbabilitiesError {
    #[error("expected 81 rows of probabilities, found {0}")]
    Rows(usize),
    #[error("the cell at {0} has {1} probabilities, not 19 or 10")]
    Width(Cell, usize),
    #[error("the cell at {0} has the value {1}, which is not a probability; apply a softmax to raw scores first")]
    Range(Cell, f32),
    #[error("the probabilities of the cell at {0} add up to {1}, not 1")]
    Sum(Cell, f32),
}

impl Probabilities {
    /// Rows of 19, or of 10 where every digit is printed.
    pub fn from_rows(rows: &[Vec<f32>]) -> Result<Self, ProbabilitiesError> {
        if rows.len() != Cell::COUNT {
            return Err(ProbabilitiesError::Rows(rows.len()));
        }
        let mut cells = PerCell::<[f32; Mark::CLASSES]>::default();
        for (cell, row) in Cell::all().zip(rows) {
            if ![10, Mark::CLASSES].contains(&row.len()) {
                return Err(ProbabilitiesError::Width(cell, row.len()));
            }
            if let Some(&value) = row.iter().find(|value| !(0.0..=1.001).contains(*value)) {
                return Err(ProbabilitiesError::Range(cell, value));
            }
            let sum: f32 = row.iter().sum();
            if (sum - 1.0).abs() > SUM_TOLERANCE {
                return Err(ProbabilitiesError::Sum(cell, sum));
            }
            cells[cell][..row.len()].copy_from_slice(row);
        }
        Ok(Self(cells))
    }

    pub fn from_logits(logits: &PerCell<Logits>, calibration: &Calibration) -> Self {
        Self(logits.map(|logits| {
            let logits = calibration.scaled(logits);
            let top = logits.iter().copied().fold(f32::MIN, f32::max);
            let weights = logits.map(|logit| (logit - top).exp());
            let sum: f32 = weights.iter().sum();
            weights.map(|weight| weight / sum)
        }))
    }

    /// The same, with each cell's odds of holding a clue multiplied by `factor`.
    pub(crate) fn with_odds_of_a_clue(&self, factor: impl Fn(Cell) -> f32) -> Self {
        Self(PerCell::from_fn(|cell| {
            let (mut row, factor) = (self.0[cell], factor(cell));
            Digit::all().for_each(|digit| row[Mark::Clue(digit).class()] *= factor);
            let sum: f32 = row.iter().sum();
            row.map(|weight| weight / sum)
        }))
    }

    #[inline]
    pub fn of(&self, cell: Cell, mark: Mark) -> f32 {
        self.0[cell][mark.class()]
    }

    /// In the order of [`Mark::class`].
    pub fn row(&self, cell: Cell) -> &[f32; Mark::CLASSES] {
        &self.0[cell]
    }

    /// Of this digit, printed or handwritten; or with none, of an empty cell.
    #[inline]
    pub fn of_content(&self, cell: Cell, digit: Option<Digit>) -> f32 {
        digit.map_or(self.of(cell, Mark::Blank), |digit| self.of_digit(cell, digit))
    }

    /// Of this digit, printed or handwritten.
    #[inline]
    pub fn of_digit(&self, cell: Cell, digit: Digit) -> f32 {
        self.of(cell, Mark::Clue(digit)) + self.of(cell, Mark::Entry(digit))
    }

    /// Of any handwritten digit.
    pub fn of_handwriting(&self, cell: Cell) -> f32 {
        Digit::all().map(|digit| self.of(cell, Mark::Entry(digit))).sum()
    }

    /// The network's own reading: each cell's most likely class.
    pub fn likeliest(&self) -> Sheet {
        self.0.map(Mark::likeliest)
    }
}
