//! `ninefold generate`.

use ninefold_sudoku::Grid;

use crate::harness::Scratch;
use crate::labels;

#[test]
fn puzzles_have_one_solution_and_follow_the_seed() {
    let scratch = Scratch::new();
    let puzzles = scratch.ok("generate -n 70 --seed 5 --clues 32 --jobs 1");
    assert_eq!(puzzles.lines().count(), 70);
    for puzzle in puzzles.lines().map(|line| line.parse::<Grid>().unwrap()) {
        assert!(puzzle.solve().unique().is_some() && puzzle.filled().count() == 32, "{puzzle}");
    }
    assert!(scratch.ok("generate -n 99 --seed 5 --clues 32 --jobs 3").starts_with(&puzzles));
    assert!(scratch.ok("generate -n 70 --seed 6 --clues 32").lines().all(|other| !puzzles.contains(other)));
}

#[test]
fn photos_follow_the_seed_and_have_the_mistakes_asked_for() {
    let scratch = Scratch::new();
    for name in ["a", "b"] {
        scratch.ok(&format!("generate -n 20 --wide --size 400 --mistakes 3 --out {name}.tar"));
    }
    assert!(scratch.read("a.tar") == scratch.read("b.tar"));
    let labels = labels::read(&scratch.path("a.labels.csv"));
    assert_eq!(labels.len(), 20);
    for label in labels {
        let [digits, givens, solution] =
            ["digits", "givens", "solution"].map(|field| label[field].parse::<Grid>().unwrap());
        assert_eq!(givens.solve().unique(), Some(solution));
        assert_eq!(digits.filled().filter(|&(cell, digit)| solution[cell] != Some(digit)).count(), 3);
    }
}

#[test]
fn nothing_that_exists_is_overwritten() {
    let scratch = Scratch::new();
    for name in ["mine.zip", "mine/photo.jpg"] {
        scratch.write(name, "precious");
        scratch.run(&format!("generate --out {}", name.split('/').next().unwrap())).assert_fails(2, "exists");
        assert_eq!(scratch.read(name), b"precious");
    }
}
