//! The rules, stated as plainly as possible. Every solution passes through here before it is written, so this
//! module uses neither the solvers nor their tables of units.

use crate::{Cell, Grid};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Violation {
    #[error("{0} is empty")]
    Empty(Cell),
    #[error("{0} differs from its clue")]
    Clue(Cell),
    #[error("{0} and {1} hold the same digit")]
    Clash(Cell, Cell),
}

/// Checks that `solution` is full, obeys the rules and keeps every one of `clues`.
pub fn solution(solution: &Grid, clues: &Grid) -> Result<(), Violation> {
    for cell in Cell::all() {
        if solution[cell].is_none() {
            return Err(Violation::Empty(cell));
        }
        if clues[cell].is_some() && clues[cell] != solution[cell] {
            return Err(Violation::Clue(cell));
        }
    }
    // The pairs are slow to go through, so that is left for a grid in which some row, column or box lacks a digit.
    let mut seen = [[0_u16; 9]; 3];
    for (cell, digit) in solution.filled() {
        for (groups, group) in seen.iter_mut().zip([cell.row(), cell.col(), cell.row() / 3 * 3 + cell.col() / 3]) {
            groups[group] |= 1 << digit.index();
        }
    }
    let clash = (seen != [[0x1ff; 9]; 3]).then(|| clashes(solution).next()).flatten();
    clash.map_or(Ok(()), |(a, b)| Err(Violation::Clash(a, b)))
}

/// The pairs of cells that hold one digit in one row, column or box.
pub fn clashes(grid: &Grid) -> impl Iterator<Item = (Cell, Cell)> {
    let meet = |a: Cell, b: Cell| {
        a.row() == b.row() || a.col() == b.col() || (a.row() / 3 == b.row() / 3 && a.col() / 3 == b.col() / 3)
    };
    grid.filled().flat_map(move |(a, digit)| {
        Cell::all().skip(a.index() + 1).filter(move |&b| grid[b] == Some(digit) && meet(a, b)).map(move |b| (a, b))
    })
}
