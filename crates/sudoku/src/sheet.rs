//! What is on a page: for each cell nothing, a printed digit or a handwritten one.

use crate::{Digit, Grid, PerCell};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mark {
    #[default]
    Blank,
    Printed(Digit),
    Written(Digit),
}

impl Mark {
    /// The classes that a network tells apart: blank, printed 1-9, handwritten 1-9.
    pub const CLASSES: usize = 19;

    pub fn from_class(class: usize) -> Self {
        match class {
            0 => Self::Blank,
            1..=9 => Self::Printed(Digit::from_index(class - 1)),
            _ => Self::Written(Digit::from_index(class - 10)),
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
            Self::Printed(digit) => 1 + digit.index(),
            Self::Written(digit) => 10 + digit.index(),
        }
    }

    pub fn digit(self) -> Option<Digit> {
        match self {
            Self::Blank => None,
            Self::Printed(digit) | Self::Written(digit) => Some(digit),
        }
    }

    pub fn is_written(self) -> bool {
        matches!(self, Self::Written(_))
    }
}

pub type Sheet = PerCell<Mark>;

impl Sheet {
    /// The page on which `givens` are printed and the rest of `digits` is handwritten.
    pub fn from_grids(digits: &Grid, givens: &Grid) -> Self {
        Self::from_fn(|cell| match (givens[cell], digits[cell]) {
            (Some(digit), _) => Mark::Printed(digit),
            (None, Some(digit)) => Mark::Written(digit),
            (None, None) => Mark::Blank,
        })
    }

    /// Every digit, printed or handwritten.
    pub fn digits(&self) -> Grid {
        Grid::from_fn(|cell| self[cell].digit())
    }

    /// The printed digits alone.
    pub fn givens(&self) -> Grid {
        Grid::from_fn(|cell| self[cell].digit().filter(|_| !self[cell].is_written()))
    }
}
