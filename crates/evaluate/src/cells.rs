//! The network's word on each cell of a labelled grid, over ten classes: empty, and each digit in either style.

use ninefold_reason::Probabilities;
use ninefold_sudoku::{Cell, Digit, Grid, PerCell};

use crate::reliability::{Bin, Bins, Reliability, bin_of, surprise};

pub(crate) const CLASSES: usize = 10;

pub(crate) fn class(digit: Option<Digit>) -> usize {
    digit.map_or(0, Digit::get).into()
}

/// One grid's part in the sums. It is worked out once, and added to every slice that the grid is in.
pub(crate) struct GridCells {
    /// The likeliest class of each cell.
    pub seen: Grid,
    /// Its probability, and whether it is right.
    top: PerCell<(f64, bool)>,
    /// For each class: the sum of its probabilities that fall in the first bin, as nearly all do.
    unlikely: [Bin; CLASSES],
    /// The others: the class, its probability, and whether it is right.
    likely: Vec<(usize, f64, bool)>,
    surprise: f64,
    squared_error: f64,
}

impl GridCells {
    pub(crate) fn of(probabilities: &Probabilities, digits: &Grid) -> Self {
        let mut cells = Self {
            seen: Grid::default(),
            top: PerCell::default(),
            unlikely: Default::default(),
            likely: Vec::with_capacity(2 * Cell::COUNT),
            surprise: 0.0,
            squared_error: 0.0,
        };
        for cell in Cell::all() {
            for content in (0..CLASSES as u8).map(Digit::new) {
                let (stated, is_true) = (f64::from(probabilities.of_content(cell, content)), content == digits[cell]);
                if stated > cells.top[cell].0 {
                    (cells.seen[cell], cells.top[cell]) = (content, (stated, is_true));
                }
                match bin_of(stated) {
                    0 => cells.unlikely[class(content)].add(stated, is_true),
                    _ => cells.likely.push((class(content), stated, is_true)),
                }
                cells.squared_error += (stated - f64::from(is_true)).powi(2);
            }
            cells.surprise += surprise(probabilities.of_content(cell, digits[cell]).into());
        }
        cells
    }
}

#[derive(Default)]
pub(crate) struct CellSums {
    top: Bins,
    by_class: [Bins; CLASSES],
    surprise: f64,
    squared_error: f64,
}

impl CellSums {
    pub(crate) fn add(&mut self, grid: &GridCells) {
        grid.top.values().for_each(|&(stated, is_true)| self.top.add(stated, is_true));
        grid.likely.iter().for_each(|&(class, stated, is_true)| self.by_class[class].add(stated, is_true));
        for (Bins([first, ..]), more) in self.by_class.iter_mut().zip(&grid.unlikely) {
            *first = Bin {
                count: first.count + more.count,
                hits: first.hits + more.hits,
                stated: first.stated + more.stated,
            };
        }
        (self.surprise, self.squared_error) = (self.surprise + grid.surprise, self.squared_error + grid.squared_error);
    }

    pub(crate) fn report(&self) -> Reliability {
        let classwise = self.by_class.iter().map(|bins| Some(bins.ece()? / CLASSES as f64)).sum();
        self.top.report(classwise, self.surprise, self.squared_error)
    }
}
