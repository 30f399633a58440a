//! Labels: what people say is on a photo. They come as CSV, JSON Lines, a Label Studio export, or files beside the
//! images, and are matched to a run's images by hash or by name. Text puzzles are read here too, since people save them
//! in the same ways.

mod decisions;
mod fields;
pub mod label_studio;
mod matching;
mod metadata;
mod puzzles;
mod sidecars;
mod slices;
mod table;
pub mod text;
mod training;

use std::io::{self, Read, Write};

use ninefold_model::{Digest, PuzzleId};
use ninefold_record::Corners;
use ninefold_sources::{Kind, Storage};
use ninefold_sudoku::{Candidates, Grid, Solutions};
use serde_json::{Map, Value, json};

pub use fields::parse_grid;
pub use matching::Matcher;
pub use metadata::{Matched, Metadata};
pub use puzzles::{Found, puzzles};
pub use slices::{Column, MAX_VALUES};
pub use training::TrainingLabel;

/// What a folder or an archive calls the table of its labels.
const TABLE: &str = "labels.csv";
/// Far more guesses than any published puzzle takes, and a bound on what a label of nonsense costs.
const MAX_GUESSES: u64 = 100_000;

#[derive(Debug, thiserror::Error)]
pub enum LabelError {
    #[error("cannot read {file}: {cause}")]
    Read { file: String, cause: io::Error },
    #[error("{file}, {place}: {problem}")]
    Invalid { file: String, place: String, problem: String },
    #[error("{0} holds no labels; docs/evaluation.md shows the forms that are read")]
    Empty(String),
    #[error("{0}")]
    Mismatch(String),
}

/// It is small, because there can be millions.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    /// With `/`, after the source if the label names one. Empty if it has only a hash.
    path: Box<str>,
    source_length: u16,
    /// The path lacks its ending.
    is_stem: bool,
    sha256: Option<Digest>,
    page: u16,
    /// Set where the label says which of a page's grids it is of.
    grid: Option<u8>,
    corners: Option<[[f32; 2]; 4]>,
    origin: Origin,
    pub digits: Grid,
    /// `None` where print is not told from handwriting.
    pub givens: Option<Grid>,
}

/// Whose word a label is. Our own records and exports can come back as labels, changed or not.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Origin {
    /// A person's; or the machine's, and changed since, as its `reading_hash` shows.
    Person,
    /// The machine's, and its `reading_hash` still fits.
    Machine,
    /// The machine's at first. Only the run that gave it this `confidence` can tell whether it has been changed.
    Record { confidence: Option<f32> },
}

impl Label {
    pub fn name(&self) -> String {
        self.sha256.filter(|_| self.path.is_empty()).map_or_else(|| self.path.to_string(), |hash| hash.to_string())
    }

    fn corners(&self) -> Option<Corners> {
        self.corners.map(|corners| {
            Corners(corners.map(|corner| corner.map(|pixels| (f64::from(pixels) * 10.0).round() / 10.0)))
        })
    }

    /// The digits that a solution must keep.
    pub fn clues(&self) -> &Grid {
        self.givens.as_ref().unwrap_or(&self.digits)
    }

    pub fn solutions(&self) -> Solutions {
        solutions(self.clues())
    }

    pub fn puzzle(&self) -> PuzzleId {
        PuzzleId::of(self.solutions().unique().as_ref(), self.clues())
    }
}

/// Of a grid that a person has typed. One that takes too long to solve counts as having none.
pub fn solutions(clues: &Grid) -> Solutions {
    Candidates::from(clues).solve_within(MAX_GUESSES).unwrap_or(Solutions::None)
}

/// Exports carry it, to tell later whether a person has changed the row. The letter keeps spreadsheets from seeing a number.
pub fn reading_hash(digits: &Grid, givens: Option<&Grid>) -> String {
    format!("r{:.8}", Digest::of(format!("{digits}{}", givens.map(Grid::to_string).unwrap_or_default()).as_bytes()))
}

#[derive(Debug, Default)]
pub struct Labels {
    pub all: Vec<Label>,
    /// The extra columns.
    pub columns: Vec<Column>,
    /// What was passed over, and why.
    pub ignored: Vec<String>,
}

impl Labels {
    /// A file of labels; or a folder or an archive, with `labels.csv` or with a file beside each image.
    pub fn open(storage: &dyn Storage, name: &str) -> Result<Self, LabelError> {
        let unreadable = |cause| LabelError::Read { file: name.to_owned(), cause };
        let listing = storage.list().map_err(unreadable)?;
        let table = listing.entries.iter().find(|entry| listing.single || entry.name == TABLE);
        match table.map(|entry| Ok((entry, storage.kind_by_content(entry)?))).transpose().map_err(unreadable)? {
            Some((entry, Kind::Skipped(_))) => Self::read(storage.open(entry).map_err(unreadable)?, name),
            _ => sidecars::read(storage, name, &listing.entries)?.checked(name),
        }
    }

    /// Whether [`open`](Self::open) would read a file of this name in a folder.
    pub fn may_be_in(file: &str) -> bool {
        file == TABLE || sidecars::stem(file).is_some()
    }

    /// CSV, JSON Lines, or a JSON array, told apart by the first character.
    pub fn read(input: impl Read, name: &str) -> Result<Self, LabelError> {
        let mut labels = Self::default();
        labels.add_table(input, name)?;
        labels.checked(name)
    }

    /// As JSON Lines, from which [`read`](Self::read) gives labels that score a run the same.
    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        for (index, label) in self.all.iter().enumerate() {
            let (source, file) = label.path.split_at(label.source_length.into());
            let mut row: Map<String, Value> = self
                .columns
                .iter()
                .filter_map(|column| Some((column.name.clone(), column.value(index)?.into())))
                .collect();
            let fields = [
                (if label.is_stem { "stem" } else { "file" }, json!(file)),
                ("source", json!(source)),
                ("sha256", json!(label.sha256)),
                ("page", json!(label.page)),
                ("grid", json!(label.grid)),
                ("corners", json!(label.corners)),
                ("digits", json!(label.digits)),
                ("givens", json!(label.givens)),
            ];
            row.extend(fields.map(|(name, value)| (name.to_owned(), value)));
            writeln!(out, "{}", Value::from(row))?;
        }
        Ok(())
    }

    fn checked(self, name: &str) -> Result<Self, LabelError> {
        if self.all.is_empty() { Err(LabelError::Empty(name.to_owned())) } else { Ok(self) }
    }
}
