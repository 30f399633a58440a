//! One line of `results.jsonl`: a grid that was found, or an image with none.

use ninefold_model::Digest;
use ninefold_sudoku::{Cell, Digit, Grid};
use serde::{Deserialize, Serialize};

/// Which image of a run this is. `source` and `item` are the key; names can repeat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImageId {
    pub source: String,
    pub file: String,
    pub item: u64,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::IntoStaticStr, strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Solved,
    Review,
    NoGrid,
    Error,
}

/// Why a record is not `solved`. The codes are stable, and so is their order, by which a run folder's index knows them.
/// `docs/records.md` explains each.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::IntoStaticStr,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Reason {
    BreaksRules,
    SeveralSolutions,
    OutOfBudget,
    AmbiguousGivens,
    Repaired,
    DoubtfulMistake,
    DoubtfulCell,
    RivalSolution,
    HiddenCell,
    Mirrored,
    DoubtfulLocation,
    DoubtfulOrientation,
    Uncalibrated,
    LowConfidence,
    NoGrid,
    Unreadable,
    EmptyFile,
    UnsupportedFormat,
    Truncated,
    Corrupt,
    TooLarge,
    Crashed,
}

impl Reason {
    pub fn status(self) -> Status {
        match self {
            Self::NoGrid => Status::NoGrid,
            Self::Unreadable
            | Self::EmptyFile
            | Self::UnsupportedFormat
            | Self::Truncated
            | Self::Corrupt
            | Self::TooLarge
            | Self::Crashed => Status::Error,
            _ => Status::Review,
        }
    }
}

/// A reason, with the sentence that explains it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub reason: Reason,
    pub detail: String,
}

impl Failure {
    /// Makes a sentence of `detail`.
    pub fn new(reason: Reason, detail: impl ToString) -> Self {
        let mut detail = detail.to_string().replace('\0', "");
        if let Some(first) = detail.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        if !detail.ends_with('.') {
            detail.push('.');
        }
        Self { reason, detail }
    }

    pub fn file_too_large() -> Self {
        Self::new(Reason::TooLarge, "the file is over the limit of 256 MiB")
    }
}

/// Rows and columns count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mistake {
    pub row: u8,
    pub col: u8,
    pub written: Digit,
    pub correct: Digit,
    /// That the cell really holds that wrong digit.
    pub confidence: Option<f64>,
}

/// Rows and columns count from 1, and 0 stands for an empty cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Correction {
    pub row: u8,
    pub col: u8,
    pub seen: u8,
    pub read: u8,
}

/// A cell that might be read otherwise. Rows and columns count from 1, and 0 stands for an empty cell.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CellDoubt {
    pub row: u8,
    pub col: u8,
    pub read: u8,
    pub or: u8,
    /// That it holds `or`.
    pub probability: f64,
}

impl Mistake {
    /// The digits of a label that differ from the solution.
    pub fn all(digits: &Grid, solution: Option<&Grid>) -> Vec<Self> {
        Self::with_confidence(digits, solution, |_| 1.0)
    }

    /// The same for digits that may have been misread.
    pub fn with_confidence(digits: &Grid, solution: Option<&Grid>, confidence: impl Fn(Cell) -> f64) -> Vec<Self> {
        let mistake = |(cell, written): (Cell, Digit)| {
            let correct = solution?[cell].filter(|&correct| correct != written)?;
            Some(Self {
                row: cell.row() as u8 + 1,
                col: cell.col() as u8 + 1,
                written,
                correct,
                confidence: Some(confidence(cell)),
            })
        };
        digits.filled().filter_map(mistake).collect()
    }
}

/// Four `[x, y]` around a grid.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Corners(pub [[f64; 2]; 4]);

impl Corners {
    pub fn centre(&self) -> [f64; 2] {
        [0, 1].map(|axis| self.0.iter().map(|corner| corner[axis]).sum::<f64>() / 4.0)
    }

    /// Whichever way round they run.
    pub fn contain(&self, [x, y]: [f64; 2]) -> bool {
        let is_right_of = |edge: usize| {
            let [[ax, ay], [bx, by]] = [self.0[edge], self.0[(edge + 1) % 4]];
            (bx - ax) * (y - ay) > (by - ay) * (x - ax)
        };
        (1..4).all(|edge| is_right_of(edge) == is_right_of(0))
    }
}

/// All null where there is no grid.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub digits: Option<Grid>,
    pub givens: Option<Grid>,
    pub solution: Option<Grid>,
    pub mistakes: Option<Vec<Mistake>>,
    pub corrections: Option<Vec<Correction>>,
    pub confidence: Option<f64>,
    pub corners: Option<Corners>,
    /// 81 characters, `1` where an empty cell holds pencilled candidates.
    pub pencil: Option<String>,
    /// 81 characters, `1` where the digit is handwritten, clue or not.
    pub handwritten: Option<String>,
    /// Likeliest first.
    pub doubts: Option<Vec<CellDoubt>>,
}

impl Reading {
    /// `None` for an empty cell, and in a record of 0.1.0.
    pub fn is_handwritten(&self, cell: Cell) -> Option<bool> {
        self.digits?[cell]?;
        Some(self.handwritten.as_ref()?.as_bytes().get(cell.index()) == Some(&b'1'))
    }

    /// `handwritten` for a person's version of this reading. A digit that they have added is taken to be of the same style
    /// as the page's other clues, or its other entries.
    pub fn handwriting_of(&self, digits: &Grid, givens: Option<&Grid>) -> Option<String> {
        let is_entry = |cell: Cell| givens.is_none_or(|givens| givens[cell].is_none());
        let is_handwritten = |cell: Cell| {
            let alike = Cell::all().filter(|&other| digits[other].is_some() && is_entry(other) == is_entry(cell));
            [cell].into_iter().chain(alike).find_map(|cell| self.is_handwritten(cell)).unwrap_or(is_entry(cell))
        };
        let flag = |cell: Cell| if digits[cell].is_some() && is_handwritten(cell) { '1' } else { '0' };
        self.handwritten.is_some().then(|| Cell::all().map(flag).collect())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    #[serde(flatten)]
    pub image: ImageId,
    pub page: u32,
    pub grid: u32,
    /// Null where the file could not be read, or was too large to.
    pub sha256: Option<Digest>,
    pub status: Status,
    pub reason: Option<Reason>,
    pub detail: Option<String>,
    #[serde(flatten)]
    pub reading: Reading,
}

impl Record {
    /// Whether a person may have to look at its photo.
    pub fn is_doubtful(&self) -> bool {
        matches!(self.status, Status::Review | Status::NoGrid)
    }

    pub fn is_first_of_image(&self) -> bool {
        self.page == 0 && self.grid == 0
    }

    /// Appends the record as a line of JSON.
    pub fn write_line(&self, out: &mut Vec<u8>) {
        serde_json::to_writer(&mut *out, self).expect("a record is valid JSON, and memory is writable");
        out.push(b'\n');
    }
}
