//! The exact solver and the generator, against the checker and a naive count.

use fastrand::Rng;
use ninefold_sudoku::check::{self, Violation};
use ninefold_sudoku::{Candidates, Cell, Digit, Grid, Puzzle, Solutions};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Counts up to two, by plain backtracking.
fn count(mut grid: Grid) -> usize {
    if check::clashes(&grid).next().is_some() {
        return 0;
    }
    let Some(cell) = Cell::all().find(|&cell| grid[cell].is_none()) else { return 1 };
    let mut found = 0;
    for digit in Digit::all() {
        grid[cell] = Some(digit);
        found += if found < 2 { count(grid) } else { 0 };
    }
    found.min(2)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_solver_counts_as_backtracking_does(seed: u64, edits in prop::collection::vec((0..81_usize, 0..30_u8), 0..12)) {
        let mut grid = Puzzle::generate(&mut Rng::with_seed(seed), 42).givens;
        edits.into_iter().for_each(|(cell, digit)| grid[Cell::new(cell)] = Digit::new(digit).filter(|_| cell % 4 == 0));
        let solutions = match grid.solve() {
            Solutions::None => vec![],
            Solutions::One(only) => vec![only],
            Solutions::Several(a, b) => if a == b { vec![] } else { vec![a, b] },
        };
        prop_assert_eq!(solutions.len(), count(grid));
        prop_assert!(solutions.iter().all(|solution| check::solution(solution, &grid).is_ok()));
    }

    #[test]
    fn a_generated_puzzle_has_exactly_its_solution(seed: u64, clues in 17..60_usize) {
        let puzzle = Puzzle::generate(&mut Rng::with_seed(seed), clues);
        prop_assert_eq!(puzzle.givens.solve(), Solutions::One(puzzle.solution));
        prop_assert_eq!(puzzle.givens.to_string().parse(), Ok(puzzle.givens));
    }
}

#[test]
fn the_checker_names_each_kind_of_fault() {
    let Puzzle { solution, .. } = Puzzle::generate(&mut Rng::with_seed(0), 81);
    let (first, second) = (Cell::new(0), Cell::new(1));
    let with = |digit| Grid::from_fn(|cell| if cell == first { digit } else { solution[cell] });
    assert_eq!(check::solution(&with(None), &Grid::default()), Err(Violation::Empty(first)));
    assert_eq!(check::solution(&with(solution[second]), &Grid::default()), Err(Violation::Clash(first, second)));
    assert_eq!(check::solution(&solution, &with(solution[second])), Err(Violation::Clue(first)));
    let latin_square = Grid::from_fn(|cell| Some(Digit::from_index((cell.row() + cell.col()) % 9)));
    assert_eq!(check::solution(&latin_square, &Grid::default()), Err(Violation::Clash(second, Cell::at(1, 0))));
}

#[test]
fn a_search_past_its_budget_gives_no_answer() {
    assert_eq!(Candidates::from(&Grid::default()).solve_within(3), None);
}
