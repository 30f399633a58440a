//! The order in which a run's grids are reviewed, and which of them a filter admits.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock};

use ninefold_record::{Decision, Entry, GridId, Reason, Status, StoredRun, Verdict};
use serde::Deserialize;

use crate::desk::lock;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Filter {
    status: Scope,
    reason: Option<Reason>,
    /// In percent.
    confidence: f32,
    /// A part of the file's name, in either case.
    name: String,
    /// Also those that have been decided.
    decided: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Scope {
    #[default]
    Doubtful,
    Review,
    NoGrid,
    Solved,
    Accepted,
    Rejected,
    All,
}

/// The prefixes of their hashes.
type Images = Arc<HashSet<u64>>;

pub(crate) struct Queues {
    /// Grids with the least confidence first, and then images without one.
    pub doubtful: Vec<Entry>,
    /// In the same order, unless they were chosen. There are many, so they are loaded only if asked for.
    solved: OnceLock<Vec<Entry>>,
    /// It is a sample or a report's list, all of which is in `solved`.
    is_chosen: bool,
    /// The latest searches, since each reads every name of the run.
    searches: Mutex<Vec<(String, Images)>>,
}

/// Enough for a team's reviewers to have one each.
const SEARCHES: usize = 8;

impl Queues {
    pub(crate) fn of(run: &dyn StoredRun) -> anyhow::Result<Self> {
        let doubtful = by_doubt(run.entries(false)?);
        Ok(Self { doubtful, solved: OnceLock::new(), is_chosen: false, searches: Mutex::default() })
    }

    /// Those of these grids that the run has, in their order.
    pub(crate) fn of_listed(run: &dyn StoredRun, ids: &[GridId]) -> anyhow::Result<Self> {
        let (wanted, mut found) = (ids.iter().collect::<HashSet<_>>(), HashMap::new());
        for solved in [true, false] {
            let entries = run.entries(solved)?.into_iter().filter(|entry| entry.status() != Status::Error);
            found.extend(entries.filter(|entry| wanted.contains(&entry.id())).map(|entry| (entry.id(), entry)));
        }
        Ok(Self::of_chosen(ids.iter().filter_map(|id| found.remove(id)).collect()))
    }

    pub(crate) fn of_chosen(entries: Vec<Entry>) -> Self {
        Self { doubtful: Vec::new(), solved: entries.into(), is_chosen: true, searches: Mutex::default() }
    }

    /// The entries that `filter` admits, decided or not, from the one that follows `after` on.
    pub(crate) fn after<'a>(
        &'a self,
        run: &dyn StoredRun,
        filter: &'a Filter,
        after: Option<GridId>,
    ) -> anyhow::Result<impl Iterator<Item = &'a Entry> + Clone + use<'a>> {
        let scope = if self.is_chosen { Scope::All } else { filter.status };
        let is_of_doubts = matches!(scope, Scope::Doubtful | Scope::Review | Scope::NoGrid);
        let entries = self.doubtful.iter().chain(if is_of_doubts { &[] } else { self.solved(run)? });
        // A grid that a person has added is in no queue, and stands for its page.
        let passed = after.and_then(|after| {
            let own = entries.clone().position(|entry| entry.id() == after);
            own.or_else(|| entries.clone().position(|entry| entry.id().shares_page(after)))
        });
        let named = (!filter.name.is_empty()).then(|| self.named(run, &filter.name)).transpose()?;
        let is_admitted = move |entry: &&Entry| {
            filter.admits(entry) && named.as_ref().is_none_or(|named| named.contains(&entry.image))
        };
        Ok(entries.skip(passed.map_or(0, |position| position + 1)).filter(is_admitted))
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

    fn named(&self, run: &dyn StoredRun, part: &str) -> anyhow::Result<Images> {
        let mut searches = lock(&self.searches);
        if let Some((_, images)) = searches.iter().find(|(earlier, _)| earlier == part) {
            return Ok(Arc::clone(images));
        }
        let images = Arc::new(run.images_named(part)?);
        searches.truncate(SEARCHES - 1);
        searches.insert(0, (part.to_owned(), Arc::clone(&images)));
        Ok(images)
    }
}

impl Filter {
    /// Whether it shows a grid about which this has been decided.
    pub(crate) fn wants(&self, decision: Option<&Decision>) -> bool {
        match (self.status, decision.map(|decision| &decision.verdict)) {
            (Scope::Accepted, verdict) => matches!(verdict, Some(Verdict::Accepted { .. })),
            (Scope::Rejected, verdict) => matches!(verdict, Some(Verdict::Rejected)),
            (_, verdict) => self.decided || verdict.is_none(),
        }
    }

    /// Whether it is for looking around, and not for working off what is undecided.
    pub(crate) fn is_browsing(&self) -> bool {
        self.decided || !self.wants(None)
    }

    fn admits(&self, entry: &Entry) -> bool {
        let status = match self.status {
            Scope::Review => Some(Status::Review),
            Scope::NoGrid => Some(Status::NoGrid),
            Scope::Solved => Some(Status::Solved),
            _ => None,
        };
        status.is_none_or(|status| entry.status() == status)
            && self.reason.is_none_or(|reason| entry.reason == Some(reason))
            && entry.confidence >= self.confidence / 100.0
    }
}

/// Leaves out errors, which have nothing to look at, and copies of one file, which share their decisions.
fn by_doubt(mut entries: Vec<Entry>) -> Vec<Entry> {
    entries.retain(|entry| entry.status() != Status::Error);
    entries.sort_unstable_by_key(|entry| (entry.status() == Status::NoGrid, entry.confidence.to_bits(), entry.id()));
    entries.dedup_by_key(|entry| entry.id());
    entries
}
