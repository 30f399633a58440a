//! A file with a row for each image: CSV, JSON Lines, or a JSON array.

use std::io::{self, BufRead, Read};

use serde_json::{Map, Value};

use crate::fields::{KEYS, as_fields};
use crate::text::{column_name, decoded, header_delimiter, short_lines};
use crate::{LabelError, Labels, label_studio};

/// The header of a CSV is looked for in this many bytes, below any title.
const HEAD: u64 = 1 << 16;

/// Takes a row's fields, named as [`column_name`] has them, or says what is wrong with it.
type Take<'a> = &'a mut dyn FnMut(&[(&str, &str)]) -> Result<(), String>;

struct Table<'a> {
    name: &'a str,
    /// A header is known by any of these columns.
    marks: &'a [&'a str],
    take: Take<'a>,
}

impl Labels {
    pub(crate) fn add_table(&mut self, input: impl Read, name: &str) -> Result<(), LabelError> {
        let mut without_digits = 0;
        read(input, name, &["digits"], &mut |fields| {
            without_digits += u64::from(!self.add_row(fields.iter().copied())?);
            Ok(())
        })?;
        self.ignored.extend((without_digits > 0).then(|| format!("rows without digits: {without_digits}")));
        Ok(())
    }
}

pub(crate) fn read(input: impl Read, name: &str, marks: &[&str], take: Take) -> Result<(), LabelError> {
    let (mut table, mut input, mut head) = (Table { name, marks, take }, decoded(input), Vec::new());
    input.by_ref().take(HEAD).read_to_end(&mut head).map_err(|cause| table.unreadable(cause))?;
    let input = head.as_slice().chain(input);
    match head.trim_ascii_start() {
        [] => Ok(()),
        [b'{', ..] => table.json_lines(short_lines(input)),
        [b'[', rest @ ..] if rest.trim_ascii_start().starts_with(b"{") => table.json_array(input),
        [b'P', b'K', 3, 4, ..] => Err(table.unreadable(io::Error::other("it is a workbook; save its sheet as CSV"))),
        _ => table.csv(&head, short_lines(input)),
    }
}

impl Table<'_> {
    fn csv(&mut self, head: &[u8], input: impl Read) -> Result<(), LabelError> {
        let head = String::from_utf8_lossy(head);
        let Some(delimiter) = head.split(['\r', '\n']).find_map(|line| header_delimiter(line, self.marks)) else {
            let other = if self.marks.contains(&"file") { "at least one more" } else { "`digits`" };
            return Err(
                self.unreadable(io::Error::other(format!("it has no header row with the columns `file` and {other}")))
            );
        };
        // With one byte that ends every line, the last too, the reader's position after a row tells the row's line.
        let end = if head.contains('\n') { b"\n" } else { b"\r" };
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(delimiter).terminator(csv::Terminator::Any(end[0])).has_headers(false).flexible(true);
        let mut reader = builder.from_reader(input.chain(end.as_slice()));
        let (mut row, mut header) = (csv::StringRecord::new(), Vec::new());
        while reader.read_record(&mut row).map_err(|error| self.csv_error(error))? {
            let line = (reader.position().line() - 1).max(reader.position().record());
            let place = || format!("line {line}");
            let is_mark = |field: &str| field.len() < 12 && self.marks.contains(&column_name(field).as_str());
            // Where two files have been joined, the header comes again.
            let names = || row.iter().filter(|field| header.contains(&column_name(field))).count();
            if row.iter().any(is_mark) && (header.is_empty() || names() > 1) {
                header = row.iter().map(column_name).collect();
                if !header.iter().any(|name| KEYS.contains(&name.as_str())) {
                    let problem = format!("the header has no column `file` or `sha256`, only {}", header.join(", "));
                    return Err(self.invalid(place(), problem));
                }
            } else if row.iter().skip(header.len()).any(|field| !field.trim().is_empty()) && !header.is_empty() {
                return Err(
                    self.invalid(place(), format!("it has {} fields, and the header has {}", row.len(), header.len()))
                );
            } else if !header.is_empty() && row.iter().any(|field| !field.trim().is_empty()) {
                let fields: Vec<(&str, &str)> = header.iter().map(String::as_str).zip(&row).collect();
                (self.take)(&fields).map_err(|problem| self.invalid(place(), problem))?;
            }
        }
        Ok(())
    }

    fn json_lines(&mut self, input: impl BufRead) -> Result<(), LabelError> {
        let objects = serde_json::Deserializer::from_reader(input).into_iter::<Map<String, Value>>();
        for (index, object) in objects.enumerate() {
            let object = object.map_err(|cause| self.unreadable(cause))?;
            as_fields(&object, &mut *self.take)
                .map_err(|problem| self.invalid(format!("label {}", index + 1), problem))?;
        }
        Ok(())
    }

    fn json_array(&mut self, input: impl Read) -> Result<(), LabelError> {
        let objects: Vec<Map<String, Value>> =
            serde_json::from_reader(input).map_err(|cause| self.unreadable(cause))?;
        for (index, object) in objects.into_iter().enumerate() {
            let added = label_studio::as_label(object).and_then(|label| as_fields(&label, &mut *self.take));
            added.map_err(|problem| self.invalid(format!("entry {}", index + 1), problem))?;
        }
        Ok(())
    }

    fn csv_error(&self, error: csv::Error) -> LabelError {
        let text = error.to_string();
        match error.into_kind() {
            csv::ErrorKind::Io(cause) => self.unreadable(cause),
            csv::ErrorKind::Utf8 { pos: Some(position), .. } => self
                .invalid(format!("line {}", position.line()), "it is not UTF-8; save the file as CSV UTF-8".to_owned()),
            _ => self.unreadable(io::Error::other(text)),
        }
    }

    fn invalid(&self, place: String, problem: String) -> LabelError {
        LabelError::Invalid { file: self.name.to_owned(), place, problem }
    }

    fn unreadable(&self, cause: impl Into<io::Error>) -> LabelError {
        LabelError::Read { file: self.name.to_owned(), cause: cause.into() }
    }
}
