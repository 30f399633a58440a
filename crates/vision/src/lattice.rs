//! The 10 by 10 crossings of a grid's lines in an image. Four corners are not enough, because pages curve.

use ninefold_sudoku::Cell;

use crate::{Homography, Picture, Point, Quad};

/// `[row][column]`, from the puzzle's own top left once its orientation is known.
#[derive(Clone, Debug, PartialEq)]
pub struct Lattice(pub [[Point; 10]; 10]);

impl From<[[[f32; 2]; 10]; 10]> for Lattice {
    fn from(rows: [[[f32; 2]; 10]; 10]) -> Self {
        Self(rows.map(|row| row.map(|[x, y]| Point::new(x, y))))
    }
}

impl Lattice {
    /// `place` takes grid coordinates: columns and rows, from 0 to 9.
    pub fn from_fn(mut place: impl FnMut(Point) -> Point) -> Self {
        Self(std::array::from_fn(|row| std::array::from_fn(|col| place(Point::new(col as f32, row as f32)))))
    }

    /// The lattice of a flat page.
    pub fn flat(corners: &Quad) -> Self {
        let map = Homography::onto(corners);
        Self::from_fn(|at| map.apply(at * (1.0 / 9.0)))
    }

    pub fn corners(&self) -> Quad {
        Quad([self.0[0][0], self.0[0][9], self.0[9][9], self.0[9][0]])
    }

    pub fn cell(&self, cell: Cell) -> Quad {
        self.quad(cell.row(), cell.col())
    }

    /// Whether the middle of the cell lies in the picture.
    pub fn has_in_sight(&self, cell: Cell, picture: &Picture) -> bool {
        let frame = picture.frame();
        self.cell(cell).scaled(0.2).0.iter().all(|&corner| frame.contains(corner))
    }

    /// Where grid coordinates lie in the image. Beyond the border, the outermost cells are continued.
    pub fn at(&self, place: Point) -> Point {
        let (col, row) = ((place.x as usize).min(8), (place.y as usize).min(8));
        let (x, y) = (place.x - col as f32, place.y - row as f32);
        let [a, b, c, d] = self.quad(row, col).0;
        (a * (1.0 - x) + b * x) * (1.0 - y) + (d * (1.0 - x) + c * x) * y
    }

    /// The same crossings, counted from the next corner clockwise.
    pub fn turned(&self) -> Self {
        Self(std::array::from_fn(|row| std::array::from_fn(|col| self.0[col][9 - row])))
    }

    /// The same crossings, with the columns counted from the other side.
    pub fn mirrored(&self) -> Self {
        Self(std::array::from_fn(|row| std::array::from_fn(|col| self.0[row][9 - col])))
    }

    fn quad(&self, row: usize, col: usize) -> Quad {
        Quad([self.0[row][col], self.0[row][col + 1], self.0[row + 1][col + 1], self.0[row + 1][col]])
    }
}
