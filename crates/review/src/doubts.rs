//! The cells that a reviewer is told to look at.

use ninefold_bundle::Calibration;
use ninefold_pipeline::Solution;
use ninefold_record::SeenGrid;
use ninefold_sudoku::{Cell, Digit};
use serde::Serialize;

/// Rows and columns count from 1, and 0 stands for an empty cell.
#[derive(Serialize)]
pub(crate) struct CellDoubt {
    row: u8,
    col: u8,
    read: u8,
    or: u8,
    /// That the cell holds `or`.
    probability: f32,
}

/// The cell that the verdict's reason names, and then any that are hidden.
pub(crate) fn of(solution: &Solution, grid: &SeenGrid, calibration: &Calibration) -> Vec<CellDoubt> {
    let (probabilities, digits) = (grid.probabilities(calibration), solution.reading.digits.unwrap_or_default());
    let is_named = |cell: &Cell| solution.failure.iter().any(|failure| failure.detail.contains(&cell.to_string()));
    let hidden = Cell::all().filter(|cell| grid.cells[*cell].is_hidden() && !is_named(cell));
    let doubt = |cell: Cell| {
        let others = (0..=9).filter(|&other| other != digits.number(cell));
        let weighed = others.map(|other| (other, probabilities.of_content(cell, Digit::new(other))));
        let (or, probability) = weighed.max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(CellDoubt {
            row: cell.row() as u8 + 1,
            col: cell.col() as u8 + 1,
            read: digits.number(cell),
            or,
            probability,
        })
    };
    Cell::all().filter(is_named).chain(hidden).filter_map(doubt).collect()
}
