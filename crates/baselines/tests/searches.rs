//! The searches and the exact solver, which share no logic, against each other.

use fastrand::Rng;
use ninefold_baselines::{ac3, backtracking, pumpkin};
use ninefold_sudoku::{Cell, Digit, Grid, Puzzle, Solutions, check};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SEARCHES: [fn(&Grid, &mut u64) -> Option<Solutions>; 3] = [backtracking, ac3, pumpkin];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_search_agrees_with_the_exact_solver(
        seed: u64,
        clues in 17..45_usize,
        edits in prop::collection::vec((0..81_usize, 0..30_u8), 0..4),
    ) {
        let mut grid = Puzzle::generate(&mut Rng::with_seed(seed), clues).givens;
        edits.into_iter().for_each(|(cell, digit)| grid[Cell::new(cell)] = Digit::new(digit));
        for search in SEARCHES {
            match (search(&grid, &mut u64::MAX.clone()).unwrap(), grid.solve()) {
                (Solutions::Several(a, b), Solutions::Several(..)) => {
                    prop_assert!(a != b && [a, b].iter().all(|solution| check::solution(solution, &grid).is_ok()));
                }
                (found, exact) => prop_assert_eq!(found, exact),
            }
        }
    }
}

#[test]
fn a_search_past_its_budget_gives_no_answer() {
    for search in SEARCHES {
        assert_eq!(search(&Grid::default(), &mut 3), None);
    }
}
