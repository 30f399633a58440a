//! Many publishers lay out their clues so that the pattern is the same upside down. Where a page has such a pattern, the
//! cell opposite helps to tell whether a digit is a clue.

use ninefold_sudoku::{Cell, Digit, Mark, PerCell};

use crate::{Probabilities, logistic};

/// The odds, in nats, that a puzzle is symmetric. Two in five is a judgement, and no count.
const SYMMETRIC: f32 = -0.4;
/// The share of pairs of cells in a symmetric puzzle that pay no heed to each other, as when one clue was added to it.
const SLIPS: f32 = 0.02;

/// The networks' probabilities, which take no account of the pattern, after doing so.
pub(crate) fn weigh(probabilities: &Probabilities) -> Probabilities {
    let clue = PerCell::from_fn(|cell| Digit::all().map(|digit| probabilities.of(cell, Mark::Clue(digit))).sum());
    let usual = (clue.values().sum::<f32>() + 1.0) / (Cell::COUNT + 2) as f32;
    // How much likelier the look of the cell opposite is in a symmetric puzzle, if this one is a clue and if it is not.
    let ratios = |cell: Cell| match Cell::new(Cell::COUNT - 1 - cell.index()) {
        middle if middle == cell => [1.0; 2],
        opposite => [clue[opposite] / usual, (1.0 - clue[opposite]).max(0.0) / (1.0 - usual)]
            .map(|ratio| SLIPS + (1.0 - SLIPS) * ratio),
    };
    let evidence = PerCell::from_fn(|cell| {
        let [as_clue, otherwise] = ratios(cell);
        (clue[cell] * as_clue + (1.0 - clue[cell]).max(0.0) * otherwise).ln()
    });
    let of_all_pairs = evidence.values().sum::<f32>() / 2.0;
    probabilities.with_odds_of_a_clue(|cell| {
        let symmetric = logistic((SYMMETRIC + of_all_pairs - evidence[cell]).into()) as f32;
        let [as_clue, otherwise] = ratios(cell).map(|ratio| 1.0 + symmetric * (ratio - 1.0));
        as_clue / otherwise
    })
}
