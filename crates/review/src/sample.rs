//! Solved grids that are drawn at random, and what people's decisions about them say of all the others.

use anyhow::Context;
use ninefold_evaluate::most_wrong;
use ninefold_model::Digest;
use ninefold_record::{Checked, Decision, Decisions, Entry, Finding, Record, StoredRun, Verdict};

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub size: usize,
    pub seed: u64,
}

/// The machine's records of a sample.
pub(crate) struct Drawn {
    records: Vec<Record>,
    seed: u64,
    /// How many grids it was drawn from.
    solved: u64,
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
        let solved = entries.len() as u64;
        entries.truncate(self.size);
        let record = |entry: &Entry| {
            let (_, records) = run.image(entry.address)?;
            records.into_iter().find(|record| record.id() == Some(entry.id())).context("the run has changed")
        };
        let mut records = entries.iter().map(record).collect::<anyhow::Result<Vec<_>>>()?;
        records.sort_by(|a, b| (&a.image.source, a.image.item).cmp(&(&b.image.source, b.image.item)));
        records.chunk_by(|a, b| a.sha256 == b.sha256).try_for_each(|file| run.keep_photo(&file[0]))?;
        Ok((entries, Drawn { records, seed: self.seed, solved }))
    }
}

impl Drawn {
    /// A grid that is still undecided may have been passed over for looking suspicious, so the bound allows for its
    /// being wrong.
    pub(crate) fn finding(&self, run: &dyn StoredRun, decisions: &Decisions) -> Finding {
        let is_right = |record: &Record| match decisions.about(record).filter(|decision| is_a_check(decision))?.verdict
        {
            Verdict::Accepted { digits, givens, .. } => {
                let solution = ninefold_labels::solutions(&givens.or(record.reading.givens).unwrap_or(digits)).unique();
                Some((Some(digits), solution) == (record.reading.digits, record.reading.solution))
            }
            _ => Some(false),
        };
        let outcomes: Vec<Option<bool>> = self.records.iter().map(is_right).collect();
        let count = |wanted| outcomes.iter().filter(|&&outcome| outcome == wanted).count() as u64;
        let (drawn, wrong, unchecked) = (outcomes.len() as u64, count(Some(false)), count(None));
        let (&Self { seed, solved, .. }, at_most) = (self, most_wrong(wrong + unchecked, drawn));
        Finding { seed, solved, rules: run.settings().rules, drawn, checked: drawn - unchecked, wrong, at_most }
    }

    /// Keeps what it has shown with the run, for `status` and for a data set's card.
    pub(crate) fn store(&self, run: &dyn StoredRun, decisions: &Decisions) -> anyhow::Result<()> {
        let finding = self.finding(run, decisions);
        run.amend_notes(&mut |notes| {
            notes.samples.retain(|other| (other.seed, other.drawn) != (finding.seed, finding.drawn));
            notes.samples.push(finding.clone());
        })
    }
}

/// A decision says whether the machine was right only if someone has looked at every cell.
pub(crate) fn is_a_check(decision: &Decision) -> bool {
    matches!(decision.checked, None | Some(Checked::Whole | Checked::Imported))
}
