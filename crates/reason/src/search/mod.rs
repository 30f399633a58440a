//! The search for the cheapest solution, by Pumpkin.
//!
//! It works within a gap above a lower bound. Digits that cost more than the gap are left out of the model, which
//! keeps it small, and the gap widens only when the model has no solution.

mod balance;
mod brancher;
mod exactly_one;
mod model;
mod total;

use ninefold_sudoku::Grid;
use pumpkin_core::termination::TerminationCondition;

use crate::costs::{Cost, NAT, Table};

/// Most repairs lie within the first gap. Faster growth builds fewer models, but larger ones.
const FIRST_GAP: Cost = 2 * NAT;
const GROWTH: Cost = 2;
/// Up to this gap, models are so small that balancing the costs takes longer than it saves.
const BALANCE_FROM: Cost = 8 * NAT;

#[derive(Clone, Copy, Debug)]
pub(crate) struct OutOfBudget;

/// Counts down Pumpkin's steps: its decisions and its conflicts.
pub(crate) struct Budget(u64);

impl Budget {
    pub(crate) fn new(steps: u64) -> Self {
        Self(steps)
    }

    fn spend(&mut self, steps: u64) -> Result<(), OutOfBudget> {
        self.0 = self.0.saturating_sub(steps);
        if self.0 == 0 { Err(OutOfBudget) } else { Ok(()) }
    }
}

impl TerminationCondition for Budget {
    fn should_stop(&mut self) -> bool {
        self.spend(1).is_err()
    }
}

pub(crate) struct Found {
    /// The digits of the solution that are read: those that carry no surcharge, and those paid for.
    pub reading: Grid,
    pub cost: Cost,
}

pub(crate) struct Search {
    /// What a solution pays for each digit, beyond `bound`. Each cell's cheapest digit costs nothing.
    costs: Table,
    bound: Cost,
    /// What it costs on top of that to read the digit, instead of leaving the cell free.
    surcharges: Table,
    /// For each of these, a reading must hold some digit that it lacks.
    excluded: Vec<Grid>,
    gap: Cost,
    balanced: bool,
    searched: Cost,
}

impl Search {
    pub(crate) fn new(mut costs: Table, surcharges: Table) -> Self {
        let bound = balance::level(&mut costs);
        Self { costs, bound, surcharges, excluded: Vec::new(), gap: FIRST_GAP, balanced: false, searched: bound }
    }

    /// Excludes every reading that is part of `grid`.
    pub(crate) fn exclude(&mut self, grid: Grid) {
        self.excluded.push(grid);
    }

    /// No reading that is still allowed costs less than this.
    pub(crate) fn searched(&self) -> Cost {
        self.searched
    }

    /// The cheapest reading with a solution, unless it costs more than `ceiling`.
    pub(crate) fn cheapest(&mut self, ceiling: Cost, budget: &mut Budget) -> Result<Option<Found>, OutOfBudget> {
        loop {
            if self.gap > BALANCE_FROM && !self.balanced {
                let raised = balance::balance(&mut self.costs);
                (self.bound, self.gap, self.balanced) =
                    (self.bound + raised, FIRST_GAP.max(self.gap / GROWTH - raised), true);
            }
            let gap = self.gap.min(ceiling - self.bound);
            let found = model::solve(self, gap, budget)?;
            self.searched = found.as_ref().map_or(self.bound + gap, |found| found.cost);
            if found.is_some() || gap == ceiling - self.bound {
                return Ok(found);
            }
            self.gap *= GROWTH;
        }
    }
}
