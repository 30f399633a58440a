//! Positions in a grid, the units they form, and tables with one value for each.

use std::ops::{Index, IndexMut};

/// One of the 81 positions, row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell(u8);

/// The nine rows, then the nine columns, then the nine boxes.
pub const UNITS: [[Cell; 9]; 27] = {
    let mut units = [[Cell(0); 9]; 27];
    let mut index = 0;
    while index < Cell::COUNT {
        let cell = Cell::new(index);
        let [row, col, block] = cell.units();
        units[row][cell.col()] = cell;
        units[col][cell.row()] = cell;
        units[block][cell.row() % 3 * 3 + cell.col() % 3] = cell;
        index += 1;
    }
    units
};

impl Cell {
    pub const COUNT: usize = 81;

    /// Panics unless `index` is below 81.
    pub const fn new(index: usize) -> Self {
        assert!(index < Self::COUNT);
        Self(index as u8)
    }

    /// Rows and columns count from 0.
    pub const fn at(row: usize, col: usize) -> Self {
        Self::new(row * 9 + col)
    }

    pub fn all() -> impl ExactSizeIterator<Item = Self> + Clone {
        (0..Self::COUNT as u8).map(Self)
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }

    pub const fn row(self) -> usize {
        self.index() / 9
    }

    pub const fn col(self) -> usize {
        self.index() % 9
    }

    /// The positions in [`UNITS`] of this cell's row, column and box.
    pub const fn units(self) -> [usize; 3] {
        [self.row(), 9 + self.col(), 18 + self.row() / 3 * 3 + self.col() / 3]
    }

    /// The 20 other cells of its row, column and box.
    pub fn peers(self) -> impl Iterator<Item = Self> {
        let [row, col, block] = self.units();
        let off_its_lines =
            UNITS[block].into_iter().filter(move |cell| cell.row() != self.row() && cell.col() != self.col());
        UNITS[row].into_iter().chain(UNITS[col]).filter(move |&cell| cell != self).chain(off_its_lines)
    }
}

/// As people count: "row 1, column 1" is the top left.
impl std::fmt::Display for Cell {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "row {}, column {}", self.row() + 1, self.col() + 1)
    }
}

/// One value for each cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PerCell<T>(pub [T; Cell::COUNT]);

impl<T> PerCell<T> {
    pub fn from_fn(mut value: impl FnMut(Cell) -> T) -> Self {
        Self(std::array::from_fn(|index| value(Cell::new(index))))
    }

    pub fn map<U>(&self, mut change: impl FnMut(&T) -> U) -> PerCell<U> {
        PerCell::from_fn(|cell| change(&self[cell]))
    }

    pub fn iter(&self) -> impl Iterator<Item = (Cell, &T)> {
        Cell::all().zip(&self.0)
    }

    pub fn values(&self) -> std::slice::Iter<'_, T> {
        self.0.iter()
    }
}

impl<T: Default> Default for PerCell<T> {
    fn default() -> Self {
        Self::from_fn(|_| T::default())
    }
}

impl<T> Index<Cell> for PerCell<T> {
    type Output = T;

    fn index(&self, cell: Cell) -> &T {
        &self.0[cell.index()]
    }
}

impl<T> IndexMut<Cell> for PerCell<T> {
    fn index_mut(&mut self, cell: Cell) -> &mut T {
        &mut self.0[cell.index()]
    }
}
