//! What each way of reading a cell costs: the negative logarithm of its probability, as a whole number.

use ninefold_sudoku::{Cell, Digit, Grid, Mark, PerCell};

use crate::{Mode, Objective, Probabilities};

/// In ten-thousandths of a nat. Whole numbers make sums exact, and so ties repeatable.
pub(crate) type Cost = i32;

/// A cost for each digit of each cell.
pub(crate) type Table = PerCell<[Cost; 9]>;

pub(crate) const NAT: Cost = 10_000;
/// No class is ever ruled out entirely.
pub(crate) const FLOOR: f32 = 1e-7;
/// What a pruned choice costs: more than any whole reading of others, which is at most 81 times the cost of the floor.
pub(crate) const BARRED: Cost = 1_400 * NAT;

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
    pub(crate) fn new(probabilities: &Probabilities, objective: &Objective) -> Self {
        let wildcard = if objective.mode == Mode::Wildcard { objective.wildcard } else { 0.0 };
        let free = |cell| probabilities.of(cell, Mark::Blank).max(wildcard * probabilities.of_handwriting(cell));
        let weighted = |weight: f32, probability| (weight * cost(probability) as f32) as Cost;
        let digit = |cell, digit| match objective.style {
            None => cost(probabilities.of_digit(cell, digit)),
            Some(alpha) => {
                weighted(alpha, probabilities.of(cell, Mark::Clue(digit)))
                    + weighted(1.0 - alpha, probabilities.of(cell, Mark::Entry(digit)))
            }
        };
        let mut costs = Self {
            digits: PerCell::from_fn(|cell| std::array::from_fn(|index| digit(cell, Digit::from_index(index)))),
            free: PerCell::from_fn(|cell| weighted(objective.style.unwrap_or(1.0), free(cell))),
        };
        if objective.mode != Mode::Baseline && (objective.top_k < 10 || objective.threshold > 0.0) {
            for cell in Cell::all() {
                let likelihoods = Digit::all().map(|digit| probabilities.of_digit(cell, digit)).chain([free(cell)]);
                prune(
                    likelihoods.zip(costs.digits[cell].iter_mut().chain([&mut costs.free[cell]])).collect(),
                    objective,
                );
            }
        }
        costs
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

/// Bars those of a cell's choices, each a probability and a cost, that the objective does not allow.
fn prune(mut choices: Vec<(f32, &mut Cost)>, objective: &Objective) {
    choices.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (rank, (probability, cost)) in choices.into_iter().enumerate().skip(1) {
        if rank >= objective.top_k || probability < objective.threshold {
            *cost = BARRED;
        }
    }
}
