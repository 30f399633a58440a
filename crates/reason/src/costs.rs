//! What each way of reading a cell costs: the negative logarithm of its probability, as a whole number.

use ninefold_sudoku::{Cell, Digit, Grid, Mark, PerCell};

use crate::Probabilities;

/// In ten-thousandths of a nat. Whole numbers make sums exact, and so ties repeatable.
pub(crate) type Cost = i32;

/// A cost for each digit of each cell.
pub(crate) type Table = PerCell<[Cost; 9]>;

pub(crate) const NAT: Cost = 10_000;
/// No class is ever ruled out entirely.
pub(crate) const FLOOR: f32 = 1e-7;

pub(crate) fn cost(probability: f32) -> Cost {
    if probability <= FLOOR { 161_181 } else { from_nats(-probability.min(1.0).ln()) }
}

pub(crate) fn from_nats(nats: f32) -> Cost {
    (nats * NAT as f32 + 0.5) as Cost
}

pub(crate) fn to_nats(cost: Cost) -> f64 {
    f64::from(cost) / f64::from(NAT)
}

/// The ten choices of each cell: one of the digits, or free, which leaves its digit to the rules.
pub(crate) struct Costs {
    pub digits: Table,
    pub free: PerCell<Cost>,
}

impl Costs {
    /// With a `wildcard` above zero, handwriting may be read as free.
    pub(crate) fn new(probabilities: &Probabilities, wildcard: f32) -> Self {
        let free = |cell| probabilities.of(cell, Mark::Blank).max(wildcard * probabilities.of_handwriting(cell));
        Self {
            digits: PerCell::from_fn(|cell| {
                std::array::from_fn(|index| cost(probabilities.of_digit(cell, Digit::from_index(index))))
            }),
            free: PerCell::from_fn(|cell| cost(free(cell))),
        }
    }

    pub(crate) fn of(&self, cell: Cell, choice: Option<Digit>) -> Cost {
        choice.map_or(self.free[cell], |digit| self.digits[cell][digit.index()])
    }

    pub(crate) fn total(&self, reading: &Grid) -> Cost {
        Cell::all().map(|cell| self.of(cell, reading[cell])).sum()
    }

    /// Each cell's cheapest choice, whatever the rules say.
    pub(crate) fn cheapest(&self) -> Grid {
        Grid::from_fn(|cell| Digit::all().map(Some).chain([None]).min_by_key(|&choice| self.of(cell, choice)).flatten())
    }
}
