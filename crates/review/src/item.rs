//! What the page is told about one grid.

use anyhow::Context;
use ninefold_pipeline::{Solution, Solver};
use ninefold_record::{
    Corners, Crossings, Decision, Decisions, GridId, ImageRecords, Perceived, Reason, Record, Revision, SeenGrid,
    Settings, Status,
};
use ninefold_sudoku::{Grid, Solutions, check};
use serde::Serialize;

use crate::asking::{self, Answer, Next};
use crate::desk::Unfit;
use crate::doubts;

#[derive(Serialize)]
pub(crate) struct Item {
    id: GridId,
    #[serde(flatten)]
    record: Record,
    lattice: Option<Crossings>,
    /// Whether it was read at corners that a person placed.
    placed: bool,
    /// What a person has said that some cells hold, and what follows from that.
    answers: Vec<Answer>,
    next: Next,
    decision: Option<Decision>,
    revision: Revision,
    /// The page's other grids.
    others: Vec<Other>,
}

#[derive(Serialize)]
struct Other {
    id: GridId,
    grid: u32,
    corners: Corners,
}

/// What the machine made of one page of a file.
pub(crate) struct OnPage {
    perceived: Perceived,
    /// At least one.
    pub records: Vec<Record>,
}

impl OnPage {
    /// `None` unless `id` is on a page of this image.
    pub(crate) fn of((perceived, mut records): ImageRecords, id: GridId) -> Option<Self> {
        records.retain(|record| record.id().is_some_and(|own| own.shares_page(id)));
        (!records.is_empty()).then_some(Self { perceived, records })
    }

    /// The machine's; or an empty one for a grid that a person has added, or is about to add.
    pub(crate) fn record(&self, id: GridId, decisions: &Decisions) -> anyhow::Result<Record> {
        let mut records = decisions.with_room_for_more(&self.records).into_iter();
        records.find(|record| record.id() == Some(id)).context(Unfit("the page has no such grid"))
    }

    /// The grid as the machine reads it.
    pub(crate) fn item(&self, id: GridId, decisions: &Decisions, settings: &Settings) -> anyhow::Result<Item> {
        let mut record = self.record(id, decisions)?;
        let seen = self.perceived.grid_of(&record);
        if let Some(seen) = seen.filter(|_| record.reading.doubts.is_none() && record.reading.digits.is_some()) {
            record.reading.doubts = Some(doubts::worked_out(&record, seen, &read(seen, settings).reading));
        }
        let askable = seen.filter(|_| record.is_doubtful());
        let other = |other: &Record| {
            let own = other.id().filter(|&own| own != id)?;
            Some(Other { id: own, grid: other.grid, corners: decisions.outline(other)? })
        };
        Ok(Item {
            id,
            lattice: seen.map(|seen| seen.lattice),
            placed: false,
            answers: Vec::new(),
            next: askable.map_or(Next::ShowWhole, |seen| asking::next(seen, &record, &[])),
            decision: decisions.about(&record).cloned(),
            revision: decisions.revision(id),
            others: decisions.with_room_for_more(&self.records).iter().filter_map(other).collect(),
            record,
        })
    }

    /// The grid as it reads with these answers.
    pub(crate) fn answered(&self, item: Item, answers: Vec<Answer>, settings: &Settings) -> anyhow::Result<Item> {
        let seen = self.perceived.grid_of(&item.record).and_then(|seen| asking::with_answers(seen, &answers));
        let seen = seen.context(Unfit("the grid has no such cell"))?;
        let item = item.reading(read(&seen, settings));
        Ok(Item { next: asking::next(&seen, &item.record, &answers), answers, ..item })
    }
}

impl Item {
    /// With what is `seen` at a person's corners in place of the machine's reading.
    pub(crate) fn placed_at(self, seen: &SeenGrid, settings: &Settings) -> Self {
        Self { lattice: Some(seen.lattice), placed: true, next: Next::ShowWhole, ..self.reading(read(seen, settings)) }
    }

    fn reading(self, Solution { reading, failure, .. }: Solution) -> Self {
        let (reason, detail) = failure.map(|failure| (failure.reason, failure.detail)).unzip();
        let status = reason.map_or(Status::Solved, Reason::status);
        Self { record: Record { status, reason, detail, reading, ..self.record }, ..self }
    }
}

fn read(seen: &SeenGrid, settings: &Settings) -> Solution {
    Solver::new(settings.mode, settings.calibration.as_ref()).read(seen)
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
