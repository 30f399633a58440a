//! Raises the lower bound by moving costs between cells, without changing what any solution costs.
//!
//! Every solution has each digit exactly once in each unit. So an amount taken off that digit in all nine cells of
//! the unit comes off every solution alike. Choosing those amounts well (ascent on the Lagrangian dual) brings the
//! sum of the cells' cheapest digits close to the bound of the linear relaxation.

use ninefold_sudoku::{Cell, UNITS};

use crate::costs::{Cost, Table};

/// The bound has all but stopped rising by then.
const SWEEPS: usize = 40;

/// Takes each cell's least cost off all its digits, and returns the sum of what was taken.
pub(super) fn level(costs: &mut Table) -> Cost {
    let level_cell = |digits: &mut [Cost; 9]| {
        let least = digits.iter().copied().min().unwrap_or(0);
        digits.iter_mut().for_each(|cost| *cost -= least);
        least
    };
    costs.0.iter_mut().map(level_cell).sum()
}

/// Leaves the costs level, and returns what has come off every solution.
pub(super) fn balance(costs: &mut Table) -> Cost {
    let mut by_digit: [[Cost; Cell::COUNT]; 9] = std::array::from_fn(|digit| costs.0.map(|digits| digits[digit]));
    let mut taken = 0;
    for digit in (0..9).cycle().take(9 * SWEEPS) {
        let mut others = [Cost::MAX; Cell::COUNT];
        for costs in by_digit[..digit].iter().chain(&by_digit[digit + 1..]) {
            others.iter_mut().zip(costs).for_each(|(least, &cost)| *least = cost.min(*least));
        }
        let own = &mut by_digit[digit];
        for unit in &UNITS {
            // Halfway between the two cells that want the digit most, exactly one of them prefers it.
            let (first, second) = unit.iter().fold((Cost::MAX, Cost::MAX), |(first, second), cell| {
                let regret = own[cell.index()] - others[cell.index()];
                (first.min(regret), second.min(first.max(regret)))
            });
            let amount = first.midpoint(second);
            unit.iter().for_each(|cell| own[cell.index()] -= amount);
            taken += amount;
        }
    }
    *costs = Table::from_fn(|cell| by_digit.each_ref().map(|costs| costs[cell.index()]));
    taken + level(costs)
}
