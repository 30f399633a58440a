//! Decides about many grids at once, as the machine has read them.

use std::collections::HashSet;
use std::ops::Range;

use ninefold_record::{Checked, Decision, GridId, Record, Revision, Verdict};
use serde::{Deserialize, Serialize};

use crate::Desk;
use crate::desk::{Unfit, check};
use crate::queue::Filter;

/// Bounds what one request takes of memory, and of a statement in Postgres.
const MAX_GRIDS: usize = 100_000;
/// For more grids than this, going through all records is sooner done than looking up each.
const FEW: usize = 200;

#[derive(Deserialize)]
pub(crate) struct Batch {
    accept: bool,
    #[serde(flatten)]
    selection: Selection,
    reviewer: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Selection {
    Grids(HashSet<GridId>),
    /// All that the filter admits and are undecided, of which the reviewer was told that there are so many.
    All(usize),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Saved {
    revisions: Range<Revision>,
    reviewer: Option<String>,
}

impl Desk {
    /// Passes over the grids that have been decided, and cannot accept one that has not been read.
    pub(crate) fn decide_many(&self, filter: &Filter, batch: Batch) -> anyhow::Result<Saved> {
        let ids = match batch.selection {
            Selection::Grids(ids) => ids,
            Selection::All(count) => {
                let (entries, decisions) = (self.queues.after(&*self.run, filter, None)?, self.decisions()?);
                let undecided = entries.map(|entry| entry.id()).filter(|&id| decisions.on(id).is_none());
                let ids: HashSet<GridId> = undecided.filter(|_| filter.wants(None)).collect();
                anyhow::ensure!(ids.len() == count, Unfit("the selection has changed meanwhile; look at it again"));
                ids
            }
        };
        anyhow::ensure!(ids.len() <= MAX_GRIDS, Unfit("at most 100,000 grids are decided at once; narrow the filter"));
        let reviewer = self.name(batch.reviewer.as_deref());
        let decision = |record: &Record| {
            let verdict = if batch.accept { Verdict::accepting(&record.reading)? } else { Verdict::Rejected };
            check(&verdict, record.reading.corners).ok()?;
            Decision::on(record, verdict, Checked::Batch, &reviewer)
        };
        let made: Vec<Decision> = self.records(ids)?.iter().filter_map(decision).collect();
        let revisions = self.decisions()?.add(&*self.run, |decisions| {
            Ok(made.iter().filter(|decision| decisions.on(decision.id()).is_none()).cloned().collect())
        })?;
        Ok(Saved { revisions, reviewer: batch.reviewer })
    }

    /// Leaves the grids that have been decided anew since. Returns how many it has taken back.
    pub(crate) fn take_back_many(&self, Saved { revisions, reviewer }: Saved) -> anyhow::Result<usize> {
        let reviewer = self.name(reviewer.as_deref());
        let taken = self.decisions()?.add(&*self.run, |decisions| {
            Ok(decisions.standing_at(revisions.clone()).filter_map(|id| decisions.taking_back(id, &reviewer)).collect())
        })?;
        Ok(taken.len())
    }

    fn records(&self, mut ids: HashSet<GridId>) -> anyhow::Result<Vec<Record>> {
        if ids.len() <= FEW {
            return ids.into_iter().map(|id| self.page(id)?.record(id, &*self.decisions()?)).collect();
        }
        let mut records = Vec::new();
        self.run.each_record(&mut |record| {
            records.extend(record.id().is_some_and(|id| ids.remove(&id)).then_some(record));
            Ok(())
        })?;
        Ok(records)
    }
}
