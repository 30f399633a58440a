//! Three ways to solve a puzzle with a network.

mod beam;
mod network;

use ninefold_sudoku::Grid;

pub use self::beam::guided;
pub use self::network::{Network, NetworkError, RELATIONAL};
use crate::spend;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attempt {
    /// It obeys the rules. There may be others.
    Solution(Grid),
    /// A full grid that breaks the rules.
    Failed(Grid),
    /// The search has proved that there is no solution.
    Unsolvable,
    OutOfBudget,
}

/// Each empty cell takes its likeliest digit.
pub fn one_pass(network: &mut Network, puzzle: &Grid) -> Result<Attempt, NetworkError> {
    let opinion = network.ask(puzzle)?;
    Ok(if opinion.obeys_rules { Attempt::Solution(opinion.grid) } else { Attempt::Failed(opinion.grid) })
}

/// Fills the surest cell, which counts as a guess, and asks again; until an answer obeys the rules, or the grid is full.
pub fn iterative(network: &mut Network, puzzle: &Grid, guesses: &mut u64) -> Result<Attempt, NetworkError> {
    let mut grid = *puzzle;
    loop {
        let opinion = network.ask(&grid)?;
        match opinion.surest(|cell| grid[cell].is_none()) {
            _ if opinion.obeys_rules => return Ok(Attempt::Solution(opinion.grid)),
            None => return Ok(Attempt::Failed(grid)),
            Some(_) if spend(guesses).is_none() => return Ok(Attempt::OutOfBudget),
            Some(cell) => grid[cell] = opinion.grid[cell],
        }
    }
}
