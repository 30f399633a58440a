//! Builds and minimises the Pumpkin model for one gap: a Boolean for each digit that an open cell may still hold,
//! and one for each surcharge that may have to be paid.

use std::rc::Rc;

use ninefold_sudoku::{Candidates, Cell, Digit, Grid, PerCell};
use pumpkin_conflict_resolvers::resolvers::ResolutionResolver;
use pumpkin_core::options::SolverOptions;
use pumpkin_core::predicates::Predicate;
use pumpkin_core::proof::InferenceCode;
use pumpkin_core::propagation::ReadDomains;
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
    let surcharge = |cell: Cell, digit: Digit| search.surcharges[cell][digit.index()];
    let ways_out = |excluded: &Grid| -> Vec<(Cell, Digit)> {
        let digits = Cell::all().flat_map(|cell| candidates.of(cell).iter().map(move |digit| (cell, digit)));
        let is_affordable = |cell, digit| extra(cell, digit) + surcharge(cell, digit) <= gap - paid;
        digits.filter(|&(cell, digit)| excluded[cell] != Some(digit) && is_affordable(cell, digit)).collect()
    };
    let exclusions: Vec<_> = search.excluded.iter().map(ways_out).collect();
    if exclusions.iter().any(Vec::is_empty) {
        return Ok(None);
    }

    let mut model = Model::new(&candidates, extra, surcharge);
    for ways_out in &exclusions {
        model.read_one_of(ways_out, surcharge);
    }
    let size = model.placements.len() + model.clauses.iter().map(Vec::len).sum::<usize>();
    budget.spend((1 + size / VARIABLES_A_STEP) as u64)?;
    Ok(model.minimise(gap - paid, budget)?.map(|(reading, total)| Found { reading, cost: search.bound + paid + total }))
}

struct Model {
    solver: Solver,
    placements: Vec<Placement>,
    choices: Vec<Choice>,
    clauses: Vec<Vec<Predicate>>,
    /// That the solution has the digit in the cell.
    holds: Predicates,
    /// That the reading has it too.
    reads: Predicates,
}

impl Model {
    fn new(
        candidates: &Candidates,
        cost: impl Fn(Cell, Digit) -> Cost,
        surcharge: impl Fn(Cell, Digit) -> Cost,
    ) -> Self {
        let mut solver = Solver::with_options(SolverOptions { memory_preallocated: 0, ..SolverOptions::default() });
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
                (*holds[cell][digit.index()].insert(predicate![variable >= 1]), cost(cell, digit))
            })));
        }
        let read_for_free =
            |cell: Cell, index: usize| holds[cell][index].filter(|_| surcharge(cell, Digit::from_index(index)) == 0);
        let reads = Predicates::from_fn(|cell| std::array::from_fn(|index| read_for_free(cell, index)));
        Self { solver, placements, choices, clauses: Vec::new(), holds, reads }
    }

    /// A digit that carries a surcharge gets a variable for paying it only once a clause may call for that.
    fn read_one_of(&mut self, digits: &[(Cell, Digit)], surcharge: impl Fn(Cell, Digit) -> Cost) {
        for &(cell, digit) in digits {
            if let (read @ None, Some(held)) = (&mut self.reads[cell][digit.index()], self.holds[cell][digit.index()]) {
                let variable = self.solver.new_bounded_integer(0, 1);
                let pays = *read.insert(predicate![variable >= 1]);
                self.choices.push(Choice::among([(!pays, 0), (pays, surcharge(cell, digit))]));
                self.clauses.push(vec![!pays, held]);
            }
        }
        self.clauses.push(digits.iter().filter_map(|&(cell, digit)| self.reads[cell][digit.index()]).collect());
    }

    /// Each solution lowers the bound, until there is none below it.
    fn minimise(self, most: Cost, budget: &mut Budget) -> Result<Option<(Grid, Cost)>, OutOfBudget> {
        let Self { mut solver, placements, choices, clauses, reads, .. } = self;
        let (tag, objective) = (solver.new_constraint_tag(), solver.new_bounded_integer(0, most));
        let choices = Rc::<[Choice]>::from(choices);
        solver.add_propagator(ExactlyOne::new(placements, InferenceCode::unknown_label(tag)));
        solver.add_propagator(Total::new(Rc::clone(&choices), objective, InferenceCode::unknown_label(tag)));
        clauses.into_iter().for_each(|clause| solver.add_clause(clause, tag));

        let (mut brancher, mut resolver) = (GreatestRegret::new(Rc::clone(&choices)), ResolutionResolver::default());
        let mut best = None;
        loop {
            let total = match solver.satisfy(&mut brancher, budget, &mut resolver) {
                SatisfactionResult::Satisfiable(satisfied) => {
                    let is_true = |predicate| satisfied.solution().evaluate_predicate(predicate) == Some(true);
                    let read = |cell| Digit::all().find(|digit| reads[cell][digit.index()].is_some_and(is_true));
                    let total: Cost = choices.iter().map(|choice| choice.least(|option| !is_true(option))).sum();
                    best = Some((Grid::from_fn(read), total));
                    total
                }
                SatisfactionResult::Unsatisfiable(..) => return Ok(best),
                SatisfactionResult::Unknown(..) => return Err(OutOfBudget),
            };
            solver.add_clause([predicate![objective <= total - 1]], tag);
        }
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
