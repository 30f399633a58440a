//! A record as it is exported: with any decision applied, its puzzle and duplicates identified, and its fate settled.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use ninefold_model::{Digest, PuzzleId};
use ninefold_record::{Corners, Decision, Decisions, Mistake, Reading, Record, SeenGrid, Status, StoredRun, Verdict};
use ninefold_sudoku::Grid;
use ninefold_vision::Lattice;
use serde::Serialize;
use serde_json::Value;

use crate::own_columns::Own;
use crate::{Format, Options, Totals, copies};

/// A grid that differs from a solution in more cells than this is of another puzzle.
const MAX_MISTAKES: usize = 12;

/// Where there is no split, everything is for training, which is what the readers of the folder formats assume.
const NO_SPLIT: &str = "train";

/// A record's status, or a person's verdict on it.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::EnumString, strum::IntoStaticStr, strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Standing {
    Solved,
    Review,
    NoGrid,
    Error,
    Accepted,
    Rejected,
}

pub(crate) struct Row<'a> {
    /// With the person's reading, if there is one.
    pub record: Record,
    pub standing: Standing,
    pub decision: Option<&'a Decision>,
    /// The givens; or where a label has none, those of its digits that the machine took for clues.
    pub print: Grid,
    /// Only where the format needs logits, and the grid is still where the machine saw it.
    pub seen: Option<Box<SeenGrid>>,
    pub puzzle: Option<PuzzleId>,
    /// The original, if its picture is a copy.
    pub duplicate_of: Option<String>,
    pub split: Option<&'a str>,
    /// Its page has other grids too.
    pub shares_page: bool,
    pub own: Own<'a>,
    /// Why it is not exported.
    pub left_out: Option<&'static str>,
}

/// A row with one plain value in each field, so that every reader takes each column for the same type.
#[derive(Default, Serialize)]
pub(crate) struct Flat {
    pub source: String,
    pub file: String,
    pub item: u64,
    pub page: u32,
    pub grid: u32,
    pub sha256: String,
    pub status: &'static str,
    pub reason: &'static str,
    pub labelled_by: &'static str,
    pub reviewer: String,
    pub digits: String,
    pub givens: String,
    pub solution: String,
    pub mistakes: String,
    pub corrections: String,
    pub confidence: Option<f64>,
    pub corners: String,
    pub pencil: String,
    pub puzzle: String,
    pub duplicate_of: String,
    pub split: String,
    pub reading_hash: String,
    pub handwritten: String,
    pub doubts: String,
    pub checked: &'static str,
}

/// Shows `visit` every record of the run, exported or not, a page at a time.
pub(crate) fn each_page<'a>(
    run: &dyn StoredRun,
    decisions: &'a Decisions,
    options: &'a Options,
    mut visit: impl FnMut(Vec<Row<'a>>) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut originals = Originals::default();
    let metadata = options.own_columns.metadata.as_ref().map(|metadata| metadata.matched(run)).transpose()?;
    let copies = options.identifies().then(|| copies::find(run, decisions, options)).transpose()?.unwrap_or_default();
    let mut photos_of = HashMap::<PuzzleId, u64>::new();
    let mut page: Vec<Row<'a>> = Vec::new();
    let mut hand_on = |page: &mut Vec<Row<'a>>| {
        let shares_page = page.len() > 1;
        visit(page.drain(..).map(|row| Row { shares_page, ..row }).collect())
    };
    let mut take = |record: Record, seen: Option<Box<SeenGrid>>| {
        options.ensure_wanted()?;
        if record.grid == 0 {
            hand_on(&mut page)?;
        }
        let machines_solution = record.reading.solution;
        let mut row = Row::new(record, seen, decisions);
        if options.identifies() {
            let Reading { solution, givens, digits, .. } = &row.record.reading;
            let is_nearly = |solution: &Grid| {
                digits.is_some_and(|digits| Mistake::all(&digits, Some(solution)).len() <= MAX_MISTAKES)
            };
            // A label that does not tell print from a player's mistakes has no solution, but is of the same puzzle.
            let solution = solution.or(machines_solution.filter(is_nearly));
            row.puzzle = givens.or(*digits).map(|clues| PuzzleId::of(solution.as_ref(), &clues));
            row.duplicate_of = row.record.id().and_then(|id| copies.get(&id).cloned()).or(originals.of(&row.record));
            row.split = options.split.as_ref().zip(row.puzzle).map(|(split, puzzle)| split.of(puzzle));
        }
        if let Some(metadata) = &metadata {
            row.own = Own { names: &options.own_columns.names, row: metadata.of(&row.record)? };
        }
        row.left_out = options.leaves_out(&row);
        if let (Some(most), Some(puzzle), None) = (options.max_per_puzzle, row.puzzle, row.left_out) {
            let photos = photos_of.entry(puzzle).or_default();
            *photos += 1;
            row.left_out = (*photos > most.get()).then_some("max_per_puzzle");
        }
        page.push(row);
        Ok(())
    };
    // The grids that people have added to a page follow the machine's.
    let mut added = Vec::new();
    let mut take_with_added = |record: Record, seen| {
        let of_last = std::mem::replace(&mut added, decisions.added_after(&record));
        of_last.into_iter().filter(|_| record.grid == 0).try_for_each(|added| take(added, None))?;
        take(record, seen)
    };
    if options.probabilities
        || matches!(options.format, Format::LabelStudio | Format::Crops | Format::Grids | Format::Overlay)
    {
        run.each_image(&mut |(perceived, records)| {
            records.into_iter().try_for_each(|record| {
                let seen = perceived.grid_of(&record).cloned().map(Box::new);
                take_with_added(record, seen)
            })
        })?;
    } else {
        run.each_record(&mut |record| take_with_added(record, None))?;
    }
    added.into_iter().try_for_each(|added| take(added, None))?;
    hand_on(&mut page)
}

impl<'a> Row<'a> {
    pub(crate) fn new(mut record: Record, mut seen: Option<Box<SeenGrid>>, decisions: &'a Decisions) -> Self {
        let (decision, seen_print) = (decisions.about(&record), record.reading.givens.unwrap_or_default());
        let standing = match (decision.map(|decision| &decision.verdict), record.status) {
            (Some(&Verdict::Accepted { digits, givens, corners, ref pencil, ref handwritten }), _) => {
                let solution = ninefold_labels::solutions(&givens.unwrap_or(digits)).unique();
                seen = seen.filter(|_| corners.is_none());
                let marks = if corners.is_some() { pencil.clone() } else { record.reading.pencil.take() };
                let is_empty = |index| digits[ninefold_sudoku::Cell::new(index)].is_none();
                let handwritten = match corners {
                    Some(_) => handwritten.clone(),
                    None => record.reading.handwriting_of(&digits, givens.as_ref()),
                };
                record.reading = Reading {
                    handwritten,
                    doubts: Some(Vec::new()),
                    digits: Some(digits),
                    givens,
                    solution,
                    mistakes: Some(Mistake::all(&digits, solution.as_ref())),
                    corrections: Some(Vec::new()),
                    confidence: Some(1.0),
                    corners: corners.or(record.reading.corners),
                    pencil: marks.map(|marks| {
                        marks.char_indices().map(|(index, mark)| if is_empty(index) { mark } else { '0' }).collect()
                    }),
                };
                Standing::Accepted
            }
            (Some(_), _) => {
                (record.reading, seen) = (Reading::default(), None);
                Standing::Rejected
            }
            (None, Status::Solved) => Standing::Solved,
            (None, Status::Review) => Standing::Review,
            (None, Status::NoGrid) => Standing::NoGrid,
            (None, Status::Error) => Standing::Error,
        };
        if decision.is_some() {
            (record.reason, record.detail) = (None, None);
        }
        let digits = record.reading.digits.unwrap_or_default();
        let print = record.reading.givens.unwrap_or_else(|| Grid::from_fn(|cell| seen_print[cell].and(digits[cell])));
        Self {
            record,
            standing,
            print,
            decision,
            seen,
            puzzle: None,
            duplicate_of: None,
            split: None,
            shares_page: false,
            own: Own::default(),
            left_out: None,
        }
    }

    pub(crate) fn labelled_by(&self) -> &'static str {
        if self.decision.is_some() { "person" } else { "machine" }
    }

    pub(crate) fn checked(&self) -> Option<&'static str> {
        self.decision?.checked.map(Into::into)
    }

    pub(crate) fn reading_hash(&self) -> Option<String> {
        Some(ninefold_labels::reading_hash(&self.record.reading.digits?, self.record.reading.givens.as_ref()))
    }

    /// Names the row's files. It holds nothing that a user has chosen, and no dot.
    pub(crate) fn key(&self) -> String {
        format!("{:.20}_{}_{}", self.record.sha256.unwrap_or(Digest::of(&[])), self.record.page, self.record.grid)
    }

    pub(crate) fn lattice(&self) -> Option<Lattice> {
        let flat = || self.record.reading.corners.map(|corners| Lattice::flat(&corners.0.into()));
        self.seen.as_ref().map(|seen| seen.lattice.into()).or_else(flat)
    }

    pub(crate) fn split_name(&self) -> &'a str {
        self.split.unwrap_or(NO_SPLIT)
    }

    /// What goes with its picture. `corners` are the grid's there, if they need not be those in the photo.
    pub(crate) fn sample(&self, corners: Option<Corners>) -> serde_json::Result<Value> {
        let mut sample = self.own.added_to(serde_json::to_value(self.flat())?);
        if let Some(corners) = corners {
            sample["photo_corners"] = std::mem::replace(&mut sample["corners"], spaced(corners).into());
        }
        Ok(sample)
    }

    pub(crate) fn flat(&self) -> Flat {
        fn json(list: &Option<impl Serialize>) -> String {
            list.as_ref().and_then(|list| serde_json::to_string(list).ok()).unwrap_or_default()
        }
        let (Record { image, page, grid, sha256, reason, reading, .. }, text) =
            (&self.record, |grid: Option<Grid>| grid.map(String::from).unwrap_or_default());
        Flat {
            source: image.source.clone(),
            file: image.file.clone(),
            item: image.item,
            page: *page,
            grid: *grid,
            sha256: sha256.map(|digest| digest.to_string()).unwrap_or_default(),
            status: self.standing.into(),
            reason: reason.map_or("", Into::into),
            labelled_by: self.labelled_by(),
            reviewer: self.decision.map(|decision| decision.reviewer.clone()).unwrap_or_default(),
            digits: text(reading.digits),
            givens: text(reading.givens),
            solution: text(reading.solution),
            mistakes: json(&reading.mistakes),
            corrections: json(&reading.corrections),
            confidence: reading.confidence,
            corners: reading.corners.map(spaced).unwrap_or_default(),
            pencil: reading.pencil.clone().unwrap_or_default(),
            puzzle: self.puzzle.map(|puzzle| puzzle.to_string()).unwrap_or_default(),
            duplicate_of: self.duplicate_of.clone().unwrap_or_default(),
            split: self.split.unwrap_or_default().to_owned(),
            reading_hash: self.reading_hash().unwrap_or_default(),
            handwritten: reading.handwritten.clone().unwrap_or_default(),
            doubts: json(&reading.doubts),
            checked: self.checked().unwrap_or_default(),
        }
    }
}

/// As `duplicate_of` names an image.
pub(crate) fn path_of(record: &Record) -> String {
    path(&record.image.source, &record.image.file)
}

fn path(source: &str, file: &str) -> String {
    format!("{}/{file}", source.trim_end_matches('/'))
}

fn spaced(corners: Corners) -> String {
    corners.0.as_flattened().iter().map(f64::to_string).collect::<Vec<_>>().join(" ")
}

impl Options {
    pub(crate) fn ensure_wanted(&self) -> anyhow::Result<()> {
        anyhow::ensure!(!self.stop.load(Ordering::Relaxed), "it was interrupted");
        Ok(())
    }

    pub(crate) fn identifies(&self) -> bool {
        self.format != Format::Jsonl || self.identify || self.split.is_some() || self.max_per_puzzle.is_some()
    }

    fn leaves_out(&self, row: &Row) -> Option<&'static str> {
        let (confidence, is_table) = (row.record.reading.confidence, self.format.is_table());
        let is_wanted = match (self.statuses.as_slice(), self.format) {
            ([], Format::Imagefolder | Format::Webdataset | Format::Crops | Format::Grids) => {
                matches!(row.standing, Standing::Solved | Standing::Accepted)
            }
            ([], _) => true,
            (statuses, _) => statuses.contains(&row.standing),
        };
        let is_below = self.min_confidence.is_some_and(|least| confidence.is_none_or(|confidence| confidence < least));
        let is_above = self.max_confidence.is_some_and(|most| confidence.is_none_or(|confidence| confidence > most));
        let reasons = [
            (!is_wanted || !is_table && confidence.is_none(), row.standing.into()),
            (is_below || is_above, "confidence"),
            (!is_table && row.record.reading.corners.is_none(), "no_corners"),
            (!is_table && row.duplicate_of.is_some(), "duplicate"),
        ];
        reasons.into_iter().find(|&(applies, _)| applies).map(|(_, reason)| reason)
    }
}

impl Totals {
    pub(crate) fn count(&mut self, page: &[Row]) {
        self.records += page.len() as u64;
        page.iter()
            .filter_map(|row| row.left_out)
            .for_each(|why| *self.left_out.entry(why.to_owned()).or_default() += 1);
        let exported = || page.iter().filter(|row| row.left_out.is_none());
        let splits = || exported().filter_map(|row| row.split);
        self.exported += exported().count() as u64;
        self.by_people += exported().filter(|row| row.decision.is_some()).count() as u64;
        splits().for_each(|split| *self.splits.entry(split.to_owned()).or_default() += 1);
        for row in exported() {
            self.without_metadata += u64::from(!row.own.names.is_empty() && row.own.row.is_none());
            let kinds = self.labels.entry(row.split_name().to_owned()).or_default();
            *kinds.entry(row.checked().unwrap_or(row.standing.into())).or_default() += 1;
        }
        self.divided_pages += u64::from(splits().min() != splits().max());
    }
}

/// The source and name of the first image with each hash.
#[derive(Default)]
struct Originals {
    first: HashMap<[u8; 12], (Arc<str>, Box<str>)>,
    source: Arc<str>,
    /// What the image whose records are passing is a duplicate of.
    current: Option<String>,
}

impl Originals {
    fn of(&mut self, record: &Record) -> Option<String> {
        if *self.source != *record.image.source {
            self.source = record.image.source.as_str().into();
        }
        if record.is_first_of_image() {
            self.current = match record
                .sha256
                .and_then(|digest| digest.as_bytes().first_chunk().copied())
                .map(|key| self.first.entry(key))
            {
                Some(Entry::Occupied(first)) => Some(path(&first.get().0, &first.get().1)),
                Some(Entry::Vacant(free)) => {
                    free.insert((Arc::clone(&self.source), record.image.file.as_str().into()));
                    None
                }
                None => None,
            };
        }
        self.current.clone()
    }
}
