//! What needs no image: solving a puzzle, checking a page against its clues, and reasoning from probabilities.

use ninefold_model::Calibration;
use ninefold_reason::{Limits, Objective, Outcome, Path, Probabilities, optimise};
use ninefold_record::Mistake;
use ninefold_sudoku::{Candidates, Cell, Grid, Solutions};
use serde::Serialize;

use crate::Error;

/// As for `ninefold solve`.
const MAX_GUESSES: u64 = 10_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Count {
    One,
    None,
    Several,
    OutOfBudget,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Solved {
    /// How many solutions there are.
    pub outcome: Count,
    /// Only where there is exactly one.
    pub solution: Option<Grid>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Check {
    /// Of the clues.
    #[serde(flatten)]
    pub solved: Solved,
    pub conflicts: Vec<Conflict>,
    /// The digits that differ from the solution.
    pub mistakes: Vec<Mistake>,
}

/// A cell whose digit its row, column or box holds twice. Rows and columns count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Conflict {
    pub row: u8,
    pub col: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Found {
    Optimal,
    NoSolution,
    OutOfBudget,
    /// Only the command gives this, for a line that it cannot use.
    #[default]
    Invalid,
}

/// The likeliest reading that a mode allows. `docs/reasoning.md` describes the fields.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Optimum {
    pub outcome: Found,
    /// In nats.
    pub cost: Option<f64>,
    pub solution: Option<Grid>,
    pub unique: Option<bool>,
    pub reading: Option<Grid>,
    pub path: Option<Path>,
}

/// Solves a puzzle, and tells whether it has one solution, none or several.
pub fn solve(puzzle: &Grid) -> Solved {
    let solutions = Candidates::from(puzzle).solve_within(MAX_GUESSES);
    let outcome = match solutions {
        Some(Solutions::One(_)) => Count::One,
        Some(Solutions::None) => Count::None,
        Some(Solutions::Several(..)) => Count::Several,
        None => Count::OutOfBudget,
    };
    Solved { outcome, solution: checked(solutions.and_then(Solutions::unique), puzzle) }
}

/// Holds all the `digits` on a page against its clues, as after a person has corrected a cell of a record.
pub fn check(digits: &Grid, givens: &Grid) -> Check {
    let (solved, page) = (solve(givens), Grid::from_fn(|cell| digits[cell].or(givens[cell])));
    let clashing: Vec<Cell> = ninefold_sudoku::check::clashes(&page).flat_map(<[Cell; 2]>::from).collect();
    let conflicts = Cell::all().filter(|cell| clashing.contains(cell));
    Check {
        conflicts: conflicts.map(|cell| Conflict { row: cell.row() as u8 + 1, col: cell.col() as u8 + 1 }).collect(),
        mistakes: Mistake::all(digits, solved.solution.as_ref()),
        solved,
    }
}

/// The wildcard's γ where none is given.
pub fn usual_gamma() -> f32 {
    Calibration::default().wildcard
}

/// `rows` are the 81 cells' probabilities: of blank, printed 1-9 and handwritten 1-9, or only of the first ten.
pub fn reason(rows: &[Vec<f32>], objective: &Objective, limits: &Limits) -> Result<Optimum, Error> {
    let Objective { wildcard, style, top_k, threshold, .. } = *objective;
    let are_shares = [wildcard, style.unwrap_or(0.0), threshold].iter().all(|share| (0.0..=1.0).contains(share));
    if !are_shares || !(1..=10).contains(&top_k) {
        return Err(Error::refused("gamma, alpha and the threshold run from 0 to 1, and top-k from 1 to 10"));
    }
    if style.is_some() && rows.iter().any(|row| row.len() == 10) {
        return Err(Error::refused("alpha takes rows of 19, which tell print from handwriting"));
    }
    let answer = match optimise(&Probabilities::from_rows(rows).map_err(Error::refused)?, objective, limits) {
        Outcome::Optimal(answer) => answer,
        Outcome::TooCostly => return Ok(Optimum { outcome: Found::NoSolution, ..Optimum::default() }),
        Outcome::OutOfBudget => return Ok(Optimum { outcome: Found::OutOfBudget, ..Optimum::default() }),
    };
    let solution = checked(answer.solutions.any(), &answer.reading);
    Ok(Optimum {
        outcome: if solution.is_some() { Found::Optimal } else { Found::NoSolution },
        cost: Some(answer.cost),
        solution,
        unique: Some(answer.solutions.unique().is_some()),
        reading: Some(answer.reading),
        path: Some(answer.path),
    })
}

/// A solution that the independent checker rejects is a bug in a solver.
fn checked(solution: Option<Grid>, clues: &Grid) -> Option<Grid> {
    solution
        .inspect(|solution| ninefold_sudoku::check::solution(solution, clues).expect("a solution passes the checker"))
}
