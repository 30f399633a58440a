//! The exact solver: deduction on the whole grid at once, in SIMD registers, and a guess wherever that ends.

mod board;
mod deduce;
mod guess;

use fearless_simd::{Level, Simd, dispatch};

use self::board::{Board, Stored, place_of};
use crate::{Cell, Digit, DigitSet, Grid, PerCell, Solutions};

impl Grid {
    pub fn solve(&self) -> Solutions {
        Candidates::from(self).solve()
    }
}

/// The digits that each cell may still hold.
#[derive(Clone, Copy, Debug)]
pub struct Candidates(Stored);

impl From<&Grid> for Candidates {
    fn from(grid: &Grid) -> Self {
        Self(board::stored(|cell| grid[cell].map_or(DigitSet::ALL, DigitSet::only).0))
    }
}

impl From<&PerCell<DigitSet>> for Candidates {
    fn from(sets: &PerCell<DigitSet>) -> Self {
        Self(board::stored(|cell| sets[cell].0))
    }
}

impl Candidates {
    pub fn of(&self, cell: Cell) -> DigitSet {
        let (register, lane) = place_of(cell);
        DigitSet(self.0[register][lane])
    }

    /// These, with nothing but `digit` in `cell`.
    #[must_use]
    pub fn with(&self, cell: Cell, digit: Digit) -> Self {
        Self::from(&PerCell::from_fn(|other| if other == cell { DigitSet::only(digit) } else { self.of(other) }))
    }

    /// What deduction leaves, with no naked or hidden single still to place; or `None` on a contradiction.
    pub fn narrowed(self) -> Option<Self> {
        dispatch!(Level::new(), simd => {
            let mut board = Board::load(simd, &self.0);
            board.deduce().then(|| Self(board.store()))
        })
    }

    pub fn solve(self) -> Solutions {
        self.solve_within(u64::MAX).expect("an unbounded search ends with an answer")
    }

    /// `None` if the answer takes more than this many guesses.
    pub fn solve_within(self, mut guesses: u64) -> Option<Solutions> {
        self.solve_spending(&mut guesses)
    }

    /// Counts `guesses` down, and gives `None` if they run out.
    pub fn solve_spending(self, guesses: &mut u64) -> Option<Solutions> {
        dispatch!(Level::new(), simd => search(Board::load(simd, &self.0), guesses))
    }
}

/// Each guess is that a cell holds a digit. The board on which it does not waits until that has been searched.
#[inline(always)]
fn search<S: Simd>(mut board: Board<S>, guesses: &mut u64) -> Option<Solutions> {
    let (mut found, mut waiting) = (Solutions::None, Vec::new());
    loop {
        if board.deduce() {
            if let Some((with, without)) = board.guess() {
                *guesses = guesses.checked_sub(1)?;
                waiting.push(without);
                board = with;
                continue;
            }
            let solved = Candidates(board.store());
            found = found.and(Grid::from_fn(|cell| solved.of(cell).single()));
        }
        match waiting.pop() {
            Some(next) if !found.are_several() => board = next,
            _ => return Some(found),
        }
    }
}
