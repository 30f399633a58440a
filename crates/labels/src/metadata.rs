//! A user's own columns about their images, such as a licence. Rows find their images as labels do.

use std::io::Read;

use ninefold_record::{Record, StoredRun};
use ninefold_sudoku::Grid;

use crate::fields::KEYS;
use crate::{LabelError, Labels, Matcher, table};

/// Bounds what a file that is something else costs.
const MAX_COLUMNS: usize = 200;

#[derive(Debug, Default)]
pub struct Metadata {
    /// In lower case, with `_` for spaces and dashes.
    pub columns: Vec<String>,
    /// One without digits for each row.
    keys: Labels,
    /// A row may end before the last column.
    rows: Vec<Vec<String>>,
}

/// Metadata that has been matched against a run.
pub struct Matched<'a> {
    rows: &'a [Vec<String>],
    matcher: Matcher<'a>,
}

impl Metadata {
    /// In any form that a table of labels may have. `source` is a column like any other.
    pub fn read(input: impl Read, name: &str) -> Result<Self, LabelError> {
        let (mut metadata, no_digits) = (Self::default(), Grid::default().to_string());
        table::read(input, name, &KEYS, &mut |fields| {
            let (keys, own): (Vec<_>, Vec<_>) = fields.iter().copied().partition(|(name, _)| KEYS.contains(name));
            metadata.keys.add_row(keys.into_iter().chain([("digits", no_digits.as_str())]))?;
            let mut row = Vec::new();
            for (name, value) in own.into_iter().filter(|(name, _)| !name.is_empty()) {
                let column = metadata.column(name)?;
                row.resize(row.len().max(column + 1), String::new());
                if !std::mem::replace(&mut row[column], value.trim().to_owned()).is_empty() {
                    return Err(format!("it has the column `{name}` twice"));
                }
            }
            metadata.rows.push(row);
            Ok(())
        })?;
        Ok(metadata)
    }

    /// Fails if no row fits any image of the run.
    pub fn matched(&self, run: &dyn StoredRun) -> anyhow::Result<Matched<'_>> {
        let mut matcher = Matcher::new(&self.keys);
        run.each_record(&mut |record| {
            matcher.offer(&record);
            Ok(())
        })?;
        let unfit = LabelError::Mismatch("no row of the metadata fits an image of the run".to_owned());
        anyhow::ensure!(matcher.unmatched().count() < self.rows.len(), unfit);
        Ok(Matched { rows: &self.rows, matcher })
    }

    fn column(&mut self, name: &str) -> Result<usize, String> {
        match self.columns.iter().position(|known| known == name) {
            Some(column) => Ok(column),
            None if self.columns.len() == MAX_COLUMNS => Err(format!("there are more than {MAX_COLUMNS} columns")),
            None => {
                self.columns.push(name.to_owned());
                Ok(self.columns.len() - 1)
            }
        }
    }
}

impl<'a> Matched<'a> {
    /// The values of the row that is about the record's image.
    pub fn of(&self, record: &Record) -> Result<Option<&'a [String]>, LabelError> {
        let mut rows = self.matcher.own(record, "metadata")?.into_iter().map(|row| self.rows[row].as_slice());
        let first = rows.next();
        if rows.any(|other| Some(other) != first) {
            return Err(LabelError::Mismatch(format!("two rows of the metadata disagree about {}", record.image.file)));
        }
        Ok(first)
    }
}
