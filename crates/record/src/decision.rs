//! What people have decided about a run's grids. Decisions form a log that only grows, apart from the machine's
//! records. Each is tied to a place on a page of a file, so it outlives solving again.

use std::collections::HashMap;

use chrono::{DateTime, SubsecRound, Utc};
use ninefold_bundle::Digest;
use ninefold_sudoku::Grid;
use serde::{Deserialize, Serialize};

use crate::{Corners, Entry, Record, StoredRun};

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
    },
    /// There is no usable grid here.
    Rejected,
    /// Takes back an earlier decision.
    Undecided,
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
    pub reviewer: String,
    pub at: DateTime<Utc>,
}

impl Decision {
    /// `None` for a record of a file that could not be read.
    pub fn on(record: &Record, verdict: Verdict, reviewer: &str) -> Option<Self> {
        Some(Self {
            sha256: record.sha256?,
            file: record.image.file.clone(),
            page: record.page,
            grid: record.grid,
            centre: record.reading.corners.map(|corners| corners.centre()),
            verdict,
            reviewer: reviewer.to_owned(),
            at: Utc::now().trunc_subsecs(0),
        })
    }

    fn is_about(&self, record: &Record) -> bool {
        let is_there = match (self.centre, record.reading.corners) {
            (Some(centre), Some(corners)) => corners.contain(centre),
            _ => record.grid == 0 && self.grid == 0,
        };
        Some(self.sha256) == record.sha256 && self.page == record.page && is_there
    }
}

/// Someone else has decided about the grid meanwhile.
#[derive(Debug, thiserror::Error)]
#[error("{} has decided about this grid meanwhile", .0.reviewer)]
pub struct Superseded(pub Box<Decision>);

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

    pub fn is_empty(&self) -> bool {
        self.log.is_empty()
    }

    /// The decision that stands.
    pub fn about(&self, record: &Record) -> Option<&Decision> {
        let latest = self.revision(record).checked_sub(1).map(|position| &self.log[position]);
        latest.filter(|decision| decision.verdict != Verdict::Undecided)
    }

    /// Grows with each decision about the record, and is 0 before the first.
    pub fn revision(&self, record: &Record) -> usize {
        let positions = record.sha256.and_then(|digest| self.by_image.get(&digest.prefix()));
        let latest = positions.into_iter().flatten().rfind(|&&position| self.log[position].is_about(record));
        latest.map_or(0, |position| position + 1)
    }

    /// An entry has no place on the page, so this goes by the grid's number. That comes to the same, since decisions
    /// are only ever copied between runs with the same logits.
    pub fn is_decided(&self, entry: &Entry) -> bool {
        let mut about_image =
            self.by_image.get(&entry.image).into_iter().flatten().map(|&position| &self.log[position]);
        let latest =
            about_image.rfind(|decision| (decision.page, decision.grid) == (entry.page.into(), entry.grid.into()));
        latest.is_some_and(|decision| decision.verdict != Verdict::Undecided)
    }

    /// Stores a decision that was made at this [`revision`](Self::revision) of the record.
    pub fn decide(
        &mut self,
        run: &dyn StoredRun,
        record: &Record,
        revision: usize,
        decision: &Decision,
    ) -> anyhow::Result<()> {
        loop {
            self.catch_up(run)?;
            let latest = self.revision(record);
            if latest > revision {
                return Err(Superseded(self.log[latest - 1].clone().into()).into());
            }
            if run.add_decisions(self.log.len(), std::slice::from_ref(decision))? {
                self.suppose(decision.clone());
                return Ok(());
            }
        }
    }

    /// Stores decisions over any earlier ones.
    pub fn overrule(&mut self, run: &dyn StoredRun, decisions: &[Decision]) -> anyhow::Result<()> {
        while !run.add_decisions(self.log.len(), decisions)? {
            self.catch_up(run)?;
        }
        self.catch_up(run)
    }
}
