//! Seeded puzzles with exactly one solution, and a player's work on them.

use fastrand::Rng;

use crate::{Candidates, Cell, Digit, Grid, Mark, Sheet};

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

    /// Its clues with one misprinted, or with some left out, so that they have no solution or several.
    pub fn spoilt(&self, rng: &mut Rng) -> Grid {
        let (mut givens, misprints) = (self.givens, rng.bool());
        for (cell, digit) in shuffled(rng, self.givens.filled()) {
            givens[cell] = misprints.then(|| Digit::from_index((digit.index() + rng.usize(1..9)) % 9));
            if givens.solve().unique().is_none() && (misprints || rng.bool()) {
                break;
            }
        }
        givens
    }

    /// The page after a player has filled the share `filled` of the empty cells, `mistakes` of them wrongly.
    /// More cells are filled if the mistakes need them.
    pub fn played(&self, rng: &mut Rng, filled: f32, mistakes: usize) -> Sheet {
        let mut sheet = Sheet::from_grids(&self.givens, &self.givens);
        let empty = shuffled(rng, self.solution.filled().filter(|&(cell, _)| self.givens[cell].is_none()));
        let count = ((empty.len() as f32 * filled).round() as usize).max(mistakes);
        for (order, &(cell, digit)) in empty.iter().take(count).enumerate() {
            let error = if order < mistakes { rng.usize(1..9) } else { 0 };
            sheet[cell] = Mark::Entry(Digit::from_index((digit.index() + error) % 9));
        }
        sheet
    }
}

/// Each cell in turn takes a random digit that leaves a solution. Which solution the solver finds plays no part, so a
/// change to the solver changes no seed's puzzle.
fn full_grid(rng: &mut Rng) -> Grid {
    let mut candidates = Candidates::from(&Grid::default());
    for cell in Cell::all() {
        let mut options = shuffled(rng, Digit::all()).into_iter().filter(|&digit| candidates.of(cell).contains(digit));
        let solvable = |digit| candidates.with(cell, digit).narrowed().filter(|next| next.solve().any().is_some());
        candidates = options.find_map(solvable).expect("the digit of some solution is among them");
    }
    Grid::from_fn(|cell| candidates.of(cell).single())
}

fn shuffled<T>(rng: &mut Rng, items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    rng.shuffle(&mut items);
    items
}
