//! A grid of digits and empty cells, and its text form: 81 characters, row by row, `0` for empty.

use std::fmt;
use std::ops::{Index, IndexMut};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Cell, Digit, PerCell};

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Grid(PerCell<Option<Digit>>);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseGridError {
    #[error("a grid has 81 characters, not {0}")]
    Length(usize),
    #[error("{0:?} is neither a digit nor a dot")]
    Character(char),
}

impl Grid {
    pub fn from_fn(digit: impl FnMut(Cell) -> Option<Digit>) -> Self {
        Self(PerCell::from_fn(digit))
    }

    /// The cell's digit, or 0 if it is empty.
    pub fn number(&self, cell: Cell) -> u8 {
        self[cell].map_or(0, Digit::get)
    }

    /// The cells that hold a digit.
    pub fn filled(&self) -> impl Iterator<Item = (Cell, Digit)> {
        self.0.iter().filter_map(|(cell, &digit)| Some((cell, digit?)))
    }
}

impl Index<Cell> for Grid {
    type Output = Option<Digit>;

    fn index(&self, cell: Cell) -> &Self::Output {
        &self.0[cell]
    }
}

impl IndexMut<Cell> for Grid {
    fn index_mut(&mut self, cell: Cell) -> &mut Self::Output {
        &mut self.0[cell]
    }
}

impl FromStr for Grid {
    type Err = ParseGridError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let length = text.chars().count();
        if length != Cell::COUNT {
            return Err(ParseGridError::Length(length));
        }
        let mut grid = Self::default();
        for (cell, character) in Cell::all().zip(text.chars()) {
            grid[cell] = match character {
                '.' => None,
                '0'..='9' => Digit::new(character as u8 - b'0'),
                other => return Err(ParseGridError::Character(other)),
            };
        }
        Ok(grid)
    }
}

impl TryFrom<String> for Grid {
    type Error = ParseGridError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Grid> for String {
    fn from(grid: Grid) -> String {
        String::from_utf8(PerCell::from_fn(|cell| b'0' + grid.number(cell)).0.into()).expect("digits are text")
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from(*self))
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Grid({self})")
    }
}
