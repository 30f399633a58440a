//! Turns Sudoku photos into verified labels.

pub mod cli;
