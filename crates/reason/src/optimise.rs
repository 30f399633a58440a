//! The optimum of each mode: by the shortcut where that is exact, and otherwise by Pumpkin.

use ninefold_sudoku::{Candidates, Grid, PerCell, Solutions};
use serde::Serialize;

use crate::costs::{BARRED, Cost, Costs, from_nats, to_nats};
use crate::search::{Budget, Found, OutOfBudget, Search};
use crate::{Mode, Objective, Probabilities};

/// Far more guesses than the hardest published puzzles take.
const MAX_GUESSES: u64 = 100_000;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Decisions and conflicts that Pumpkin may spend. Unlike time, they come out the same on every machine.
    pub steps: u64,
    /// How much more, in nats, than each cell's cheapest choice a reading may cost.
    pub excess: f32,
    /// Off only to test Pumpkin against the shortcut.
    pub shortcut: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self { steps: 200_000, excess: 2_000.0, shortcut: true }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::IntoStaticStr, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Path {
    Shortcut,
    Pumpkin,
    /// There is no optimum to show for it.
    OutOfBudget,
}

#[derive(Clone, Debug)]
pub struct Answer {
    /// Free cells are empty.
    pub reading: Grid,
    /// Always one in `Unique` and `Wildcard`, and at least one in `Joint`.
    pub solutions: Solutions,
    /// In nats.
    pub cost: f64,
    pub path: Path,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    Optimal(Box<Answer>),
    /// Every reading that the mode allows exceeds [`Limits::excess`], or has a choice that is not allowed.
    TooCostly,
    OutOfBudget,
}

pub fn optimise(probabilities: &Probabilities, objective: &Objective, limits: &Limits) -> Outcome {
    let mode = objective.mode;
    let costs = Costs::new(probabilities, objective);
    let first = if mode == Mode::Baseline { probabilities.likeliest().digits() } else { costs.cheapest() };
    let answer = |reading: Grid, solutions, path| {
        Outcome::Optimal(Box::new(Answer { reading, solutions, cost: to_nats(costs.total(&reading)), path }))
    };
    match solve(&first) {
        Ok(solutions) if accepts(mode, solutions) && (limits.shortcut || mode == Mode::Baseline) => {
            return answer(first, solutions, Path::Shortcut);
        }
        Err(OutOfBudget) if mode == Mode::Baseline => return Outcome::OutOfBudget,
        _ => {}
    }
    let ceiling = (costs.total(&first) + from_nats(limits.excess)).min(BARRED - 1);
    match cheapest_in_mode(&mut over_solutions(&costs), mode, ceiling, &mut Budget::new(limits.steps)) {
        Ok(Some((found, solutions))) => answer(found.reading, solutions, Path::Pumpkin),
        Ok(None) => Outcome::TooCostly,
        Err(OutOfBudget) => Outcome::OutOfBudget,
    }
}

pub(crate) fn solve(grid: &Grid) -> Result<Solutions, OutOfBudget> {
    Candidates::from(grid).solve_within(MAX_GUESSES).ok_or(OutOfBudget)
}

fn accepts(mode: Mode, solutions: Solutions) -> bool {
    match mode {
        Mode::Baseline => true,
        Mode::Joint => solutions.any().is_some(),
        Mode::Unique | Mode::Wildcard => solutions.unique().is_some(),
    }
}

/// A search in which each cell pays the lesser of its digit and of being free.
fn over_solutions(costs: &Costs) -> Search {
    let folded = PerCell::from_fn(|cell| costs.digits[cell].map(|digit| digit.min(costs.free[cell])));
    let surcharges = PerCell::from_fn(|cell| costs.digits[cell].map(|digit| (digit - costs.free[cell]).max(0)));
    Search::new(folded, surcharges)
}

/// Whenever the reading behind the best solution fits a second one too, and the mode minds, every reading that fits both
/// is excluded, and it searches again.
pub(crate) fn cheapest_in_mode(
    search: &mut Search,
    mode: Mode,
    ceiling: Cost,
    budget: &mut Budget,
) -> Result<Option<(Found, Solutions)>, OutOfBudget> {
    while let Some(found) = search.cheapest(ceiling, budget)? {
        let solutions = solve(&found.reading)?;
        match solutions {
            Solutions::Several(a, b) if !accepts(mode, solutions) => {
                search.exclude(Grid::from_fn(|cell| a[cell].filter(|_| a[cell] == b[cell])));
            }
            _ => return Ok(Some((found, solutions))),
        }
    }
    Ok(None)
}
