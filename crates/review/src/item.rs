//! What the page is told about one grid.

use ninefold_bundle::Calibration;
use ninefold_record::{Decision, Lattice, Reading, Record, SeenGrid};
use ninefold_sudoku::{Cell, Digit, Grid, Solutions, check};
use serde::Serialize;

/// A cell is marked as doubtful where the network gives what the reading has there less than this.
const SURE: f32 = 0.97;
/// And where it is less sure than this whether the digit is printed.
const SURE_OF_STYLE: f32 = 0.8;

#[derive(Serialize)]
pub(crate) struct Item {
    pub id: String,
    /// In the queue that it was asked of.
    pub position: usize,
    #[serde(flatten)]
    pub record: Record,
    #[serde(flatten)]
    pub sight: Option<Sight>,
    pub decision: Option<Decision>,
    pub revision: usize,
}

#[derive(Serialize)]
pub(crate) struct Sight {
    lattice: Lattice,
    /// Most doubtful first.
    doubts: Vec<Doubt>,
}

#[derive(Serialize)]
struct Doubt {
    cell: usize,
    /// What else it could hold, with 0 for empty; `None` where only its style is in doubt, or it is hidden.
    rival: Option<u8>,
    sureness: f32,
}

/// A grid that has been read again at the corners that a person placed.
#[derive(Serialize)]
pub(crate) struct Reread {
    #[serde(flatten)]
    pub reading: Reading,
    #[serde(flatten)]
    pub sight: Sight,
}

impl Sight {
    pub(crate) fn of(grid: &SeenGrid, reading: &Reading, calibration: &Calibration) -> Self {
        let (probabilities, digits) = (grid.probabilities(calibration), reading.digits.unwrap_or_default());
        let doubt = |cell: Cell| {
            let sureness = probabilities.of_content(cell, digits[cell]);
            let rivals = (0..=9).filter(|&rival| Digit::new(rival) != digits[cell]);
            let rival = rivals.max_by(|&a, &b| {
                probabilities.of_content(cell, Digit::new(a)).total_cmp(&probabilities.of_content(cell, Digit::new(b)))
            });
            let written = probabilities.of_handwriting(cell);
            let of_style =
                if reading.givens.is_some_and(|givens| givens[cell].is_some()) { 1.0 - written } else { written };
            let (rival, sureness) = match digits[cell] {
                _ if grid.cells[cell].is_hidden() => (None, 0.0),
                _ if sureness < SURE => (rival, sureness),
                Some(_) if of_style < SURE_OF_STYLE => (None, 1.0),
                _ => return None,
            };
            Some(Doubt { cell: cell.index(), rival, sureness })
        };
        let mut doubts: Vec<Doubt> = Cell::all().filter_map(doubt).collect();
        doubts.sort_by(|a, b| a.sureness.total_cmp(&b.sureness));
        Self { lattice: grid.lattice, doubts }
    }
}

/// What the rules say of a grid as it is being typed.
#[derive(Serialize)]
pub(crate) struct Check {
    /// Of the print: `none`, `one` or `several`.
    solutions: &'static str,
    solution: Option<Grid>,
    conflicts: Vec<usize>,
}

impl Check {
    pub(crate) fn of(digits: &Grid, givens: &Grid) -> Self {
        let solutions = ninefold_labels::solutions(givens);
        // Where there is a solution, each clash is explained by a player's mistake, which is marked as that.
        let clashes = check::clashes(digits).filter(|_| solutions.unique().is_none());
        let name = match solutions {
            Solutions::None => "none",
            Solutions::One(_) => "one",
            Solutions::Several(..) => "several",
        };
        Self {
            solutions: name,
            solution: solutions.unique(),
            conflicts: clashes.flat_map(|(a, b)| [a.index(), b.index()]).collect(),
        }
    }
}
