//! The formats that are one file, with a row for each record.

use std::io::{BufWriter, Write};

use ninefold_model::{Digest, PuzzleId};
use ninefold_record::{Decisions, ImageId, Reading, Reason, StoredRun};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::parquet_file::ParquetFile;
use crate::row::{Flat, Row, each_page};
use crate::{Format, Options, Standing, Totals};

pub(crate) fn write(
    run: &dyn StoredRun,
    decisions: &Decisions,
    options: &Options,
    out: &mut (dyn Write + Send),
) -> anyhow::Result<Totals> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let each = |visit: &mut dyn FnMut(Row) -> anyhow::Result<()>| {
        let mut totals = Totals::default();
        each_page(run, decisions, options, |page| {
            totals.count(&page);
            page.into_iter().filter(|row| row.left_out.is_none()).try_for_each(&mut *visit)
        })?;
        anyhow::Ok(totals)
    };
    let totals = match options.format {
        Format::Csv => {
            let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(&mut out);
            let mut header = column_names();
            header.extend(options.own_columns.names.iter().map(|name| as_text(name)));
            table.write_byte_record(&header)?;
            let fields = |row: &Row| (for_spreadsheets(row.flat()), row.own.values().map(as_text).collect::<Vec<_>>());
            let totals = each(&mut |row| Ok(table.serialize(fields(&row))?))?;
            table.flush().map(|()| totals)?
        }
        Format::Parquet => {
            let mut file = ParquetFile::new(
                &mut out,
                options.probabilities.then(|| run.calibration()),
                &options.own_columns.names,
            )?;
            let totals = each(&mut |row| file.add(&row))?;
            file.finish().map(|()| totals)?
        }
        _ => each(&mut |row| {
            serde_json::to_writer(&mut out, &Line::of(&row, !decisions.is_empty(), options.identifies()))?;
            Ok(out.write_all(b"\n")?)
        })?,
    };
    out.flush()?;
    Ok(totals)
}

/// So that a table without rows has its header too.
pub(crate) fn column_names() -> csv::ByteRecord {
    let mut table = csv::Writer::from_writer(Vec::new());
    let text =
        table.serialize(Flat::default()).ok().and_then(|()| table.into_inner().ok()).expect("memory is writable");
    csv::Reader::from_reader(text.as_slice()).byte_headers().expect("it has just been written").clone()
}

fn for_spreadsheets(mut row: Flat) -> Flat {
    for text in [&mut row.source, &mut row.file, &mut row.reviewer, &mut row.duplicate_of] {
        *text = as_text(text);
    }
    row
}

/// A spreadsheet would run what starts like a formula, unless that is a plain number.
fn as_text(text: &str) -> String {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    let is_number = text.strip_prefix('-').is_some_and(|rest| rest.parse::<f64>().is_ok_and(f64::is_finite));
    if is_formula && !is_number { format!("'{text}") } else { text.to_owned() }
}

/// A record's own fields, in their order, and then those that exporting adds.
#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    image: &'a ImageId,
    page: u32,
    grid: u32,
    sha256: Option<Digest>,
    status: Standing,
    reason: Option<Reason>,
    detail: &'a Option<String>,
    #[serde(flatten)]
    reading: &'a Reading,
    #[serde(flatten)]
    author: Option<Author<'a>>,
    #[serde(flatten)]
    identity: Option<Identity<'a>>,
    #[serde(flatten)]
    own: Map<String, Value>,
}

#[derive(Serialize)]
struct Author<'a> {
    labelled_by: &'static str,
    reviewer: Option<&'a str>,
    reading_hash: Option<String>,
    checked: Option<&'static str>,
}

#[derive(Serialize)]
struct Identity<'a> {
    puzzle: Option<PuzzleId>,
    duplicate_of: &'a Option<String>,
    split: Option<&'a str>,
}

impl<'a> Line<'a> {
    fn of(row: &'a Row, is_reviewed: bool, identifies: bool) -> Self {
        let Row { record, puzzle, duplicate_of, split, .. } = row;
        let author = Author {
            labelled_by: row.labelled_by(),
            reviewer: row.decision.map(|decision| decision.reviewer.as_str()),
            reading_hash: row.reading_hash(),
            checked: row.checked(),
        };
        Self {
            image: &record.image,
            page: record.page,
            grid: record.grid,
            sha256: record.sha256,
            status: row.standing,
            reason: record.reason,
            detail: &record.detail,
            reading: &record.reading,
            author: (is_reviewed || identifies).then_some(author),
            identity: identifies.then_some(Identity { puzzle: *puzzle, duplicate_of, split: *split }),
            own: row.own.fields(),
        }
    }
}
