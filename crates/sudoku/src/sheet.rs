//! What is on a page: for each cell nothing, one of the puzzle's clues, or a player's entry.

use crate::{Digit, Grid, PerCell};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mark {
    #[default]
    Blank,
    Clue(Digit),
    Entry(Digit),
}

impl Mark {
    /// The classes that a network tells apart: blank, the clues 1-9, the entries 1-9.
    pub const CLASSES: usize = 19;

    /// In the order of their classes.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..Self::CLASSES).map(Self::from_class)
    }

    pub fn from_class(class: usize) -> Self {
        match class {
            0 => Self::Blank,
            1..=9 => Self::Clue(Digit::from_index(class - 1)),
            _ => Self::Entry(Digit::from_index(class - 10)),
        }
    }

    /// The class with the highest score; the first, where several tie.
    pub fn likeliest(scores: &[f32; Self::CLASSES]) -> Self {
        Self::from_class(
            (0..Self::CLASSES).fold(0, |best, class| if scores[class] > scores[best] { class } else { best }),
        )
    }

    pub fn class(self) -> usize {
        match self {
            Self::Blank => 0,
            Self::Clue(digit) => 1 + digit.index(),
            Self::Entry(digit) => 10 + digit.index(),
        }
    }

    pub fn digit(self) -> Option<Digit> {
        match self {
            Self::Blank => None,
            Self::Clue(digit) | Self::Entry(digit) => Some(digit),
        }
    }

    pub fn is_entry(self) -> bool {
        matches!(self, Self::Entry(_))
    }
}

pub type Sheet = PerCell<Mark>;

impl Sheet {
    /// The page on which `givens` are the clues and the rest of `digits` are entries.
    pub fn from_grids(digits: &Grid, givens: &Grid) -> Self {
        Self::from_fn(|cell| match (givens[cell], digits[cell]) {
            (Some(digit), _) => Mark::Clue(digit),
            (None, Some(digit)) => Mark::Entry(digit),
            (None, None) => Mark::Blank,
        })
    }

    /// Every digit, clue or entry.
    pub fn digits(&self) -> Grid {
        Grid::from_fn(|cell| self[cell].digit())
    }

    /// The clues alone.
    pub fn givens(&self) -> Grid {
        Grid::from_fn(|cell| self[cell].digit().filter(|_| !self[cell].is_entry()))
    }
}
