//! Which puzzle a grid shows, and which puzzles a bundle has met.

use std::collections::BTreeSet;
use std::fmt;

use ninefold_sudoku::Grid;
use serde::{Deserialize, Serialize};

use crate::Digest;

/// The same for every photo of one puzzle, however far it has been filled in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PuzzleId(#[serde(with = "hex")] [u8; 8]);

impl PuzzleId {
    /// A page without a solution is known by its `clues`.
    pub fn of(solution: Option<&Grid>, clues: &Grid) -> Self {
        Self(Digest::of(solution.unwrap_or(clues).to_string().as_bytes()).prefix().to_be_bytes())
    }

    /// Spread evenly over all numbers.
    pub fn number(self) -> u64 {
        u64::from_be_bytes(self.0)
    }
}

impl fmt::Display for PuzzleId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

/// A bundle's `puzzles.json`. Its figures on these puzzles flatter it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct KnownPuzzles {
    pub trained: BTreeSet<PuzzleId>,
    pub calibrated: BTreeSet<PuzzleId>,
}
