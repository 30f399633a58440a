//! Solved grids that are drawn at random, and what people's decisions about them say of all the others.

use anyhow::Context;
use ninefold_bundle::Digest;
use ninefold_evaluate::most_wrong;
use ninefold_record::{Checked, Decision, Decisions, Entry, Record, StoredRun, Verdict};
use serde::Serialize;

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub size: usize,
    pub seed: u64,
}

/// The machine's records of a sample.
pub(crate) struct Drawn(Vec<Record>);

#[derive(Debug, Serialize)]
pub struct Bound {
    /// Of those that have been decided.
    pub wrong: u64,
    /// The share of solved records that are wrong, at most, with 95% confidence.
    pub at_most: f64,
}

impl Sample {
    /// The same seed draws the same grids, so that a review can be taken up again, and a smaller sample is the start
    /// of a larger one. Their photos are fetched at once, in the order that reads each archive only once.
    pub(crate) fn draw(self, run: &dyn StoredRun) -> anyhow::Result<(Vec<Entry>, Drawn)> {
        let mut entries = run.entries(true)?;
        let lot = |entry: &Entry| {
            let numbers = [self.seed, entry.image, entry.page.into(), entry.grid.into()];
            Digest::of(numbers.map(u64::to_le_bytes).as_flattened()).prefix()
        };
        entries.sort_by_cached_key(lot);
        entries.dedup_by_key(|entry| entry.id());
        entries.truncate(self.size);
        let record = |entry: &Entry| {
            let (_, records) = run.image(entry.address)?;
            records.into_iter().find(|record| record.id() == Some(entry.id())).context("the run has changed")
        };
        let mut records = entries.iter().map(record).collect::<anyhow::Result<Vec<_>>>()?;
        records.sort_by(|a, b| (&a.image.source, a.image.item).cmp(&(&b.image.source, b.image.item)));
        records.iter().try_for_each(|record| run.keep_photo(record))?;
        Ok((entries, Drawn(records)))
    }
}

impl Drawn {
    /// A grid that is still undecided may have been passed over for looking suspicious, so the bound allows for its
    /// being wrong.
    pub(crate) fn bound(&self, decisions: &Decisions) -> Bound {
        let is_right = |record: &Record| match decisions.about(record).filter(|decision| is_a_check(decision))?.verdict
        {
            Verdict::Accepted { digits, givens, .. } => {
                let solution = ninefold_labels::solutions(&givens.or(record.reading.givens).unwrap_or(digits)).unique();
                Some((Some(digits), solution) == (record.reading.digits, record.reading.solution))
            }
            _ => Some(false),
        };
        let outcomes: Vec<Option<bool>> = self.0.iter().map(is_right).collect();
        let count = |wanted| outcomes.iter().filter(|&&outcome| outcome == wanted).count() as u64;
        let wrong = count(Some(false));
        Bound { wrong, at_most: most_wrong(wrong + count(None), self.0.len() as u64) }
    }
}

/// A decision says whether the machine was right only if someone has looked at every cell.
pub(crate) fn is_a_check(decision: &Decision) -> bool {
    matches!(decision.checked, None | Some(Checked::Whole | Checked::Imported))
}
