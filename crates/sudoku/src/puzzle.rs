//! Seeded puzzles with exactly one solution, and a player's work on them.

use fastrand::Rng;

use crate::{Cell, Digit, Grid, Mark, Sheet, UNITS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Puzzle {
    pub givens: Grid,
    pub solution: Grid,
}

impl Puzzle {
    /// Takes digits out of a random full grid, down to `clues` or until none can go without a second solution.
    pub fn generate(rng: &mut Rng, clues: usize) -> Self {
        let solution = full_grid(rng);
        let mut givens = solution;
        let mut left = Cell::COUNT;
        for cell in shuffled(rng, Cell::all()) {
            if left <= clues {
                break;
            }
            givens[cell] = None;
            match givens.solve().unique() {
                Some(_) => left -= 1,
                None => givens[cell] = solution[cell],
            }
        }
        Self { givens, solution }
    }

    /// The page after a player has filled the share `filled` of the empty cells, `mistakes` of them wrongly.
    /// More cells are filled if the mistakes need them.
    pub fn played(&self, rng: &mut Rng, filled: f32, mistakes: usize) -> Sheet {
        let mut sheet = Sheet::from_grids(&self.givens, &self.givens);
        let empty = shuffled(rng, self.solution.filled().filter(|&(cell, _)| self.givens[cell].is_none()));
        let count = ((empty.len() as f32 * filled).round() as usize).max(mistakes);
        for (order, &(cell, digit)) in empty.iter().take(count).enumerate() {
            let error = if order < mistakes { rng.usize(1..9) } else { 0 };
            sheet[cell] = Mark::Written(Digit::from_index((digit.index() + error) % 9));
        }
        sheet
    }
}

/// The three boxes of the diagonal never constrain each other. The solver completes them, and renaming the
/// digits hides its preference for low ones.
fn full_grid(rng: &mut Rng) -> Grid {
    let mut seed = Grid::default();
    for block in [18, 22, 26] {
        for (cell, digit) in UNITS[block].into_iter().zip(shuffled(rng, Digit::all())) {
            seed[cell] = Some(digit);
        }
    }
    let full = seed.solve().any().expect("the diagonal boxes can always be completed");
    let names = shuffled(rng, Digit::all());
    Grid::from_fn(|cell| full[cell].map(|digit| names[digit.index()]))
}

fn shuffled<T>(rng: &mut Rng, items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    rng.shuffle(&mut items);
    items
}
