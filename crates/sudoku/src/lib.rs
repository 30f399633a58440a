//! Sudoku itself: cells, digits and grids, an exact solver, a checker that shares no logic with it, and a
//! puzzle generator. Nothing here does I/O.

mod cell;
pub mod check;
mod digit;
mod grid;
mod puzzle;
mod sheet;
mod solutions;
mod solver;

pub use cell::{Cell, PerCell, UNITS};
pub use digit::{Digit, DigitSet};
pub use grid::{Grid, ParseGridError};
pub use puzzle::Puzzle;
pub use sheet::{Mark, Sheet};
pub use solutions::Solutions;
pub use solver::Candidates;
