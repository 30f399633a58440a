//! One line of `results.jsonl`: a grid that was found, or an image with none.

use ninefold_bundle::Digest;
use ninefold_sudoku::{Digit, Grid};
use serde::{Deserialize, Serialize};

/// Which image of a run this is. `source` and `item` are the key; names can repeat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImageId {
    pub source: String,
    pub file: String,
    pub item: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Solved,
    Review,
    NoGrid,
    Error,
}

/// Why a record is not `solved`. The codes are stable; `docs/records.md` explains each.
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
    strum::VariantNames,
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mistake {
    pub row: u8,
    pub col: u8,
    pub written: Digit,
    pub correct: Digit,
}

/// Rows and columns count from 1, and 0 stands for an empty cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Correction {
    pub row: u8,
    pub col: u8,
    pub seen: u8,
    pub read: u8,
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
    pub corners: Option<[[f64; 2]; 4]>,
    /// 81 characters, `1` where an empty cell holds pencilled candidates.
    pub pencil: Option<String>,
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
    /// Appends the record as a line of JSON.
    pub fn write_line(&self, out: &mut Vec<u8>) {
        serde_json::to_writer(&mut *out, self).expect("a record is valid JSON, and memory is writable");
        out.push(b'\n');
    }
}
