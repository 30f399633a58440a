//! Pumpkin as it comes: a variable for each cell, the rules as clauses, and its default search. It shares no logic with
//! the exact solver.

use ninefold_sudoku::{Cell, Digit, Grid, PerCell, Solutions, UNITS};
use pumpkin_conflict_resolvers::resolvers::ResolutionResolver;
use pumpkin_core::options::SolverOptions;
use pumpkin_core::results::{ProblemSolution, SatisfactionResult};
use pumpkin_core::termination::TerminationCondition;
use pumpkin_core::{Solver, predicate};

use crate::spend;

struct Budget<'a>(&'a mut u64);

impl TerminationCondition for Budget<'_> {
    fn should_stop(&mut self) -> bool {
        spend(self.0).is_none()
    }
}

/// Each decision and each conflict counts as a guess.
pub fn pumpkin(puzzle: &Grid, guesses: &mut u64) -> Option<Solutions> {
    let mut solver = Solver::with_options(SolverOptions { memory_preallocated: 0, ..SolverOptions::default() });
    let (tag, variables) = (solver.new_constraint_tag(), PerCell::from_fn(|_| solver.new_bounded_integer(1, 9)));
    let holds = |cell: Cell, digit: Digit| {
        let variable = variables[cell];
        predicate![variable == i32::from(digit.get())]
    };
    // With the givens and what they strike first, Pumpkin drops most of the other clauses as it takes them.
    for (cell, digit) in puzzle.filled() {
        solver.add_clause([holds(cell, digit)], tag);
        cell.peers().for_each(|peer| solver.add_clause([!holds(peer, digit)], tag));
    }
    for cell in Cell::all().filter(|&cell| puzzle[cell].is_none()) {
        for peer in cell.peers().filter(|&peer| peer > cell && puzzle[peer].is_none()) {
            Digit::all().for_each(|digit| solver.add_clause([!holds(cell, digit), !holds(peer, digit)], tag));
        }
    }
    for unit in UNITS {
        Digit::all().for_each(|digit| solver.add_clause(unit.map(|cell| holds(cell, digit)), tag));
    }

    let (mut brancher, mut resolver) = (solver.default_brancher(), ResolutionResolver::default());
    let mut found = Solutions::None;
    while !found.are_several() {
        let solution = match solver.satisfy(&mut brancher, &mut Budget(guesses), &mut resolver) {
            SatisfactionResult::Satisfiable(satisfied) => {
                Grid::from_fn(|cell| Digit::new(satisfied.solution().get_integer_value(variables[cell]) as u8))
            }
            SatisfactionResult::Unsatisfiable(..) => break,
            SatisfactionResult::Unknown(..) => return None,
        };
        found = found.and(solution);
        solver.add_clause(solution.filled().map(|(cell, digit)| !holds(cell, digit)), tag);
    }
    Some(found)
}
