//! The order in which a run's grids are reviewed, and which of them a filter admits.

use std::sync::OnceLock;

use ninefold_record::{Entry, GridId, Reason, Status, StoredRun};
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
pub(crate) struct Filter {
    /// `None` for all that are doubtful.
    status: Option<Status>,
    reason: Option<Reason>,
    /// Also those that have been decided.
    #[serde(default)]
    pub decided: bool,
}

pub(crate) struct Queues {
    /// Grids with the least confidence first, and then images without one.
    pub doubtful: Vec<Entry>,
    /// In the same order, unless they are a sample. There are many, so they are loaded only if asked for.
    solved: OnceLock<Vec<Entry>>,
    is_sample: bool,
}

impl Queues {
    pub(crate) fn of(run: &dyn StoredRun) -> anyhow::Result<Self> {
        Ok(Self { doubtful: by_doubt(run.entries(false)?), solved: OnceLock::new(), is_sample: false })
    }

    pub(crate) fn of_sample(entries: Vec<Entry>) -> Self {
        Self { doubtful: Vec::new(), solved: entries.into(), is_sample: true }
    }

    /// The entries that `filter` admits, decided or not, from the one that follows `after` on.
    pub(crate) fn after<'a>(
        &'a self,
        run: &dyn StoredRun,
        filter: &'a Filter,
        after: Option<GridId>,
    ) -> anyhow::Result<impl Iterator<Item = &'a Entry> + Clone + use<'a>> {
        let is_of_solved = self.is_sample || filter.status == Some(Status::Solved);
        let entries = if is_of_solved { self.solved(run)? } else { &self.doubtful };
        // A grid that a person has added is in no queue, and stands for its page.
        let passed = after.and_then(|after| {
            let own = entries.iter().position(|entry| entry.id() == after);
            own.or_else(|| entries.iter().position(|entry| entry.id().shares_page(after)))
        });
        Ok(entries[passed.map_or(0, |position| position + 1)..].iter().filter(|entry| filter.admits(entry)))
    }

    /// Of any grid on the same page, so that nothing but this run's images can be asked for.
    pub(crate) fn beside(&self, run: &dyn StoredRun, id: GridId) -> anyhow::Result<Option<&Entry>> {
        let is_beside = |entry: &&Entry| entry.id().shares_page(id);
        match self.doubtful.iter().find(is_beside) {
            None => Ok(self.solved(run)?.iter().find(is_beside)),
            found => Ok(found),
        }
    }

    fn solved(&self, run: &dyn StoredRun) -> anyhow::Result<&[Entry]> {
        match self.solved.get() {
            Some(solved) => Ok(solved),
            None => run.entries(true).map(|entries| self.solved.get_or_init(|| by_doubt(entries)).as_slice()),
        }
    }
}

impl Filter {
    fn admits(&self, entry: &Entry) -> bool {
        self.status.is_none_or(|status| entry.status() == status)
            && self.reason.is_none_or(|reason| entry.reason == Some(reason))
    }
}

/// Leaves out errors, which have nothing to look at, and copies of one file, which share their decisions.
fn by_doubt(mut entries: Vec<Entry>) -> Vec<Entry> {
    entries.retain(|entry| entry.status() != Status::Error);
    entries.sort_unstable_by_key(|entry| (entry.status() == Status::NoGrid, entry.confidence.to_bits(), entry.id()));
    entries.dedup_by_key(|entry| entry.id());
    entries
}
