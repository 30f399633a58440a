//! Builds and minimises the Pumpkin model for one gap: a Boolean for each digit that an open cell may still hold,
//! and one for each surcharge that may have to be paid.

use std::rc::Rc;

use ninefold_sudoku::{Candidates, Cell, Digit, Grid, PerCell};
use pumpkin_conflict_resolvers::resolvers::ResolutionResolver;
use pumpkin_core::options::SolverOptions;
use pumpkin_core::predicates::Predicate;
use pumpkin_core::proof::InferenceCode;
use pumpkin_core::results::SatisfactionResult;
use pumpkin_core::{Solver, predicate};

use super::brancher::GreatestRegret;
use super::exactly_one::{ExactlyOne, Placement};
use super::total::{Choice, Total};
use super::{Budget, Found, OutOfBudget, Search};
use crate::costs::Cost;

/// Building a model takes about as long as one step for every so many of its variables.
const VARIABLES_A_STEP: usize = 8;

/// For each cell and digit, the predicate that says so; `None` where it is out of the question.
type Predicates = PerCell<[Option<Predicate>; 9]>;

/// The cheapest reading that costs at most `gap` above the search's bound.
pub(super) fn solve(search: &Search, gap: Cost, budget: &mut Budget) -> Result<Option<Found>, OutOfBudget> {
    let Some((candidates, least)) = presolve(search, gap) else { return Ok(None) };
    let paid: Cost = least.values().sum();
    let extra = |cell: Cell, digit: Digit| search.costs[cell][digit.index()] - least[cell];
    let affordable =
        |cell: Cell, digit: Digit| extra(cell, digit) + search.surcharges[cell][digit.index()] <= gap - paid;
    let escapes = |grid: &Grid| -> Vec<(Cell, Digit)> {
        let digits = Cell::all().flat_map(|cell| candidates.of(cell).iter().map(move |digit| (cell, digit)));
        digits.filter(|&(cell, digit)| grid[cell] != Some(digit) && affordable(cell, digit)).collect()
    };
    let clauses: Vec<_> = search.excluded.iter().map(escapes).collect();
    if clauses.iter().any(Vec::is_empty) {
        return Ok(None);
    }

    let mut solver = Solver::with_options(SolverOptions { memory_preallocated: 0, ..SolverOptions::default() });
    let tag = solver.new_constraint_tag();
    let (mut holds, mut placements, mut choices) = (Predicates::default(), Vec::new(), Vec::new());
    for cell in Cell::all() {
        let digits = candidates.of(cell);
        if digits.len() == 1 {
            digits.iter().for_each(|digit| holds[cell][digit.index()] = Some(Predicate::trivially_true()));
            continue;
        }
        choices.push(Choice::among(digits.iter().map(|digit| {
            let variable = solver.new_bounded_integer(0, 1);
            placements.push(Placement { variable, cell, digit });
            (*holds[cell][digit.index()].insert(predicate![variable >= 1]), extra(cell, digit))
        })));
    }

    let mut reads = Predicates::from_fn(|cell| {
        std::array::from_fn(|digit| holds[cell][digit].filter(|_| search.surcharges[cell][digit] == 0))
    });
    let mut implications = Vec::new();
    for &(cell, digit) in clauses.iter().flatten() {
        if let (read @ None, Some(held)) = (&mut reads[cell][digit.index()], holds[cell][digit.index()]) {
            let variable = solver.new_bounded_integer(0, 1);
            let pays = *read.insert(predicate![variable >= 1]);
            choices.push(Choice::among([(!pays, 0), (pays, search.surcharges[cell][digit.index()])]));
            implications.push([!pays, held]);
        }
    }
    budget.spend((1 + (placements.len() + clauses.iter().map(Vec::len).sum::<usize>()) / VARIABLES_A_STEP) as u64)?;

    let (choices, objective) = (Rc::<[Choice]>::from(choices), solver.new_bounded_integer(0, gap - paid));
    solver.add_propagator(ExactlyOne::new(placements, InferenceCode::unknown_label(tag)));
    solver.add_propagator(Total::new(Rc::clone(&choices), objective, InferenceCode::unknown_label(tag)));
    implications.into_iter().for_each(|clause| solver.add_clause(clause, tag));
    for clause in clauses {
        solver.add_clause(clause.into_iter().filter_map(|(cell, digit)| reads[cell][digit.index()]), tag);
    }

    let (mut brancher, mut resolver) = (GreatestRegret::new(Rc::clone(&choices)), ResolutionResolver::default());
    let mut best = None;
    loop {
        let (reading, total) = match solver.satisfy(&mut brancher, budget, &mut resolver) {
            SatisfactionResult::Satisfiable(satisfied) => {
                let is_true = |predicate: Predicate| {
                    pumpkin_core::propagation::ReadDomains::evaluate_predicate(&satisfied.solution(), predicate)
                        == Some(true)
                };
                let reading =
                    Grid::from_fn(|cell| Digit::all().find(|digit| reads[cell][digit.index()].is_some_and(is_true)));
                (reading, choices.iter().map(|choice| choice.least(|option| !is_true(option))).sum::<Cost>())
            }
            SatisfactionResult::Unsatisfiable(..) => return Ok(best),
            SatisfactionResult::Unknown(..) => return Err(OutOfBudget),
        };
        best = Some(Found { reading, cost: search.bound + paid + total });
        solver.add_clause([predicate![objective <= total - 1]], tag);
    }
}

/// The digits that survive the gap and the singles, and each cell's least cost among them.
fn presolve(search: &Search, gap: Cost) -> Option<(Candidates, PerCell<Cost>)> {
    let mut least = PerCell::<Cost>::default();
    let mut candidates = Candidates::from(&Grid::default());
    loop {
        let slack = gap - least.values().sum::<Cost>();
        let within = |cell: Cell| {
            candidates
                .of(cell)
                .iter()
                .filter(|digit| search.costs[cell][digit.index()] - least[cell] <= slack)
                .collect()
        };
        candidates = Candidates::from(&PerCell::from_fn(within)).narrowed()?;
        let cheapest =
            |cell: Cell| candidates.of(cell).iter().map(|digit| search.costs[cell][digit.index()]).min().unwrap_or(0);
        let raised = PerCell::from_fn(cheapest);
        if raised == least {
            return Some((candidates, least));
        }
        least = raised;
    }
}
