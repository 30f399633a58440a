//! What people have decided about a run's grids. Decisions form a log that only grows, apart from the machine's
//! records. Each is tied to a place on a page of a file, so it outlives solving again.

use std::collections::HashMap;
use std::ops::Range;

use chrono::{DateTime, SubsecRound, Utc};
use ninefold_model::Digest;
use ninefold_sudoku::Grid;
use serde::{Deserialize, Serialize};

use crate::{Corners, GridId, Reading, Reason, Record, Status, StoredRun};

/// The place in the log, from 1, of the decision that stands about a grid; 0 before the first.
pub type Revision = usize;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "verdict", rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "nearly every verdict is the large one")]
pub enum Verdict {
    Accepted {
        digits: Grid,
        /// `None` where print was not told from handwriting.
        givens: Option<Grid>,
        /// Where the person placed them, if not where the machine had.
        corners: Option<Corners>,
        /// Both as they were read at those corners.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pencil: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        handwritten: Option<String>,
    },
    /// There is no usable grid here.
    Rejected,
    /// Takes back an earlier decision.
    Undecided,
}

/// How much of a grid the person looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Checked {
    Whole,
    /// They answered questions about some cells, and the machine read the rest.
    Cells,
    /// It was one of many that were decided at once.
    Batch,
    /// The label was made elsewhere.
    Imported,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub sha256: Digest,
    pub file: String,
    pub page: u32,
    pub grid: u32,
    /// The middle of the machine's grid; `None` where it found none.
    pub centre: Option<[f64; 2]>,
    #[serde(flatten)]
    pub verdict: Verdict,
    /// `None` in the decisions of 0.1.0, which were of whole grids or imported.
    pub checked: Option<Checked>,
    pub reviewer: String,
    pub at: DateTime<Utc>,
    /// Who has put this back in force, by taking back the decision that had replaced it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub restored_by: Option<String>,
}

impl Verdict {
    /// Of a reading as it is, if there is one.
    pub fn accepting(reading: &Reading) -> Option<Self> {
        Some(Self::Accepted {
            digits: reading.digits?,
            givens: reading.givens,
            corners: None,
            pencil: None,
            handwritten: None,
        })
    }

    /// Where the person has placed the grid.
    pub fn corners(&self) -> Option<Corners> {
        if let Self::Accepted { corners, .. } = self { *corners } else { None }
    }
}

impl Decision {
    /// `None` for a record of a file that could not be read.
    pub fn on(record: &Record, verdict: Verdict, checked: Checked, reviewer: &str) -> Option<Self> {
        Some(Self {
            sha256: record.sha256?,
            file: record.image.file.clone(),
            page: record.page,
            grid: record.grid,
            centre: record.reading.corners.map(|corners| corners.centre()),
            verdict,
            checked: Some(checked),
            reviewer: reviewer.to_owned(),
            at: Utc::now().trunc_subsecs(0),
            restored_by: None,
        })
    }

    pub fn id(&self) -> GridId {
        GridId { image: self.sha256.prefix(), page: self.page as u16, grid: self.grid as u8 }
    }

    fn is_about(&self, record: &Record) -> bool {
        let is_there = match (self.centre, record.reading.corners) {
            (Some(centre), Some(corners)) => corners.contain(centre),
            (None, None) => record.grid == self.grid,
            _ => record.grid == 0 && self.grid == 0,
        };
        Some(self.sha256) == record.sha256 && self.page == record.page && is_there
    }
}

/// Someone else has decided about the grid meanwhile.
#[derive(Debug, thiserror::Error)]
#[error("{0} has decided about this grid meanwhile")]
pub struct Superseded(String);

/// The log, as far as it has been read.
#[derive(Default)]
pub struct Decisions {
    log: Vec<Decision>,
    /// Positions in the log, by the prefix of the image's hash.
    by_image: HashMap<u64, Vec<usize>>,
}

impl Decisions {
    pub fn of(run: &dyn StoredRun) -> anyhow::Result<Self> {
        let mut decisions = Self::default();
        decisions.catch_up(run)?;
        Ok(decisions)
    }

    pub fn catch_up(&mut self, run: &dyn StoredRun) -> anyhow::Result<()> {
        run.decisions_after(self.log.len())?.into_iter().for_each(|decision| self.suppose(decision));
        Ok(())
    }

    /// Adds a decision without storing it.
    pub fn suppose(&mut self, decision: Decision) {
        self.by_image.entry(decision.sha256.prefix()).or_default().push(self.log.len());
        self.log.push(decision);
    }

    /// Stores what `decide` makes of the log, and asks it again if someone else was quicker. Returns the new revisions.
    pub fn add(
        &mut self,
        run: &dyn StoredRun,
        mut decide: impl FnMut(&Self) -> anyhow::Result<Vec<Decision>>,
    ) -> anyhow::Result<Range<Revision>> {
        loop {
            self.catch_up(run)?;
            let (known, decisions) = (self.log.len(), decide(self)?);
            if run.add_decisions(known, &decisions)? {
                decisions.into_iter().for_each(|decision| self.suppose(decision));
                return Ok(known + 1..self.log.len() + 1);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.log.is_empty()
    }

    /// The decision that stands.
    pub fn about(&self, record: &Record) -> Option<&Decision> {
        let latest = self.of_image(record.sha256?.prefix()).rfind(|(_, decision)| decision.is_about(record));
        latest.map(|(_, decision)| decision).filter(|decision| decision.verdict != Verdict::Undecided)
    }

    /// The same by the grid's number, where its place on the page is not at hand. That comes to the same, since
    /// decisions are only ever copied between runs with the same logits.
    pub fn on(&self, id: GridId) -> Option<&Decision> {
        self.of_grid(id).next_back().map(|(_, decision)| decision).filter(|last| last.verdict != Verdict::Undecided)
    }

    /// One for each grid that is decided.
    pub fn standing(&self) -> impl Iterator<Item = &Decision> {
        self.log.iter().filter(|decision| self.on(decision.id()).is_some_and(|last| std::ptr::eq(last, *decision)))
    }

    pub fn revision(&self, id: GridId) -> Revision {
        self.history(id).pop().unwrap_or(0)
    }

    /// The grids that still have one of these revisions.
    pub fn standing_at(&self, revisions: Range<Revision>) -> impl Iterator<Item = GridId> {
        let made = (1..).zip(&self.log).take(revisions.end.saturating_sub(1)).skip(revisions.start.saturating_sub(1));
        made.filter(|(revision, decision)| self.revision(decision.id()) == *revision).map(|(_, decision)| decision.id())
    }

    /// Fails if a decision stands that someone who saw the grid at `revision` does not know of.
    pub fn ensure_unchanged(&self, id: GridId, revision: Revision) -> Result<(), Superseded> {
        let unknown = self.on(id).filter(|_| self.revision(id) != revision);
        unknown.map_or(Ok(()), |decision| Err(Superseded(decision.reviewer.clone())))
    }

    /// What to add so that the grid is as it was before the decision that stands, under its former author's name.
    pub fn taking_back(&self, id: GridId, reviewer: &str) -> Option<Decision> {
        let (standing, at) = (self.on(id)?, Utc::now().trunc_subsecs(0));
        let before = match self.history(id).as_slice() {
            [.., before, _] => self.log[before - 1].clone(),
            _ => Decision { verdict: Verdict::Undecided, reviewer: reviewer.to_owned(), at, ..standing.clone() },
        };
        Some(Decision { restored_by: Some(reviewer.to_owned()), ..before })
    }

    /// Where the grid lies, by the last word on it.
    pub fn outline(&self, record: &Record) -> Option<Corners> {
        self.about(record).and_then(|decision| decision.verdict.corners()).or(record.reading.corners)
    }

    /// A record without a reading for each grid that people have added to a page, given the machine's last of it.
    pub fn added_after(&self, last: &Record) -> Vec<Record> {
        if last.id().is_none_or(|id| self.of_image(id.image).all(|(_, decision)| decision.grid <= last.grid)) {
            return Vec::new();
        }
        let mut added = self.with_room_for_more(std::slice::from_ref(last)).split_off(1);
        added.retain(|record| self.outline(record).is_some());
        added
    }

    /// The machine's records of a page, and then one without a reading for each further number that has been used, and
    /// for the next.
    pub fn with_room_for_more(&self, page: &[Record]) -> Vec<Record> {
        let Some((last, id)) = page.last().and_then(|last| Some((last, last.id()?))) else { return page.to_vec() };
        let on_page = self.of_image(id.image).filter(|(_, decision)| decision.page == last.page);
        let used = on_page.map(|(_, decision)| decision.grid).fold(last.grid, u32::max);
        let unread = |grid| Record {
            grid,
            status: Status::NoGrid,
            reason: Some(Reason::NoGrid),
            detail: None,
            reading: Reading::default(),
            ..last.clone()
        };
        page.iter().cloned().chain((last.grid + 1..=(used + 1).min(u8::MAX.into())).map(unread)).collect()
    }

    /// The number of the page's grid that a person means by these corners: one that lies there, by preference the
    /// `shown` one; or else one that lies nowhere yet.
    pub fn grid_at(&self, page: &[Record], corners: Corners, shown: u8) -> u8 {
        let distance = |record: &&Record| {
            let is_there = |own: Corners| own.contain(corners.centre()) || corners.contain(own.centre());
            (self.outline(record).map_or(1, |own| if is_there(own) { 0 } else { 2 }), record.grid != u32::from(shown))
        };
        self.with_room_for_more(page).iter().min_by_key(distance).map_or(shown, |record| record.grid as u8)
    }

    /// The revisions that the grid has had, without those that have been taken back.
    fn history(&self, id: GridId) -> Vec<Revision> {
        let mut history = Vec::new();
        for (revision, decision) in self.of_grid(id) {
            if decision.restored_by.is_some() {
                history.pop();
            } else {
                history.push(revision);
            }
        }
        history
    }

    fn of_grid(&self, id: GridId) -> impl DoubleEndedIterator<Item = (Revision, &Decision)> {
        self.of_image(id.image).filter(move |(_, decision)| decision.id() == id)
    }

    fn of_image(&self, image: u64) -> impl DoubleEndedIterator<Item = (Revision, &Decision)> {
        self.by_image.get(&image).into_iter().flatten().map(|&position| (position + 1, &self.log[position]))
    }
}
