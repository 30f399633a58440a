//! Labels, taken as a person's decisions about a run's grids.

use ninefold_record::{Checked, Corners, Decision, Decisions, Record, StoredRun, Verdict};

use crate::{Label, LabelError, Labels, Matcher, Origin};

/// Records give `confidence` to six decimals.
const SAME_CONFIDENCE: f64 = 5e-7;

impl Labels {
    /// A row of ours that no person has changed or decided about is none. Also returns how many labels give no decision.
    pub fn as_decisions(&self, run: &dyn StoredRun, reviewer: &str) -> anyhow::Result<(Vec<Decision>, usize)> {
        let mut matcher = Matcher::new(self);
        run.each_record(&mut |record| {
            matcher.offer(&record);
            Ok(())
        })?;
        let (mut decisions, mut used, mut image) = (Vec::new(), vec![false; self.all.len()], Vec::new());
        let (mut is_of_another_run, mut differing) = (false, None);
        let mut outlines = Decisions::of(run)?;
        let mut decide = |records: Vec<Record>| {
            let first = decisions.len();
            for (position, paired) in matcher.pair(&records)? {
                let label = &self.all[position];
                let placed = label.grid_among(&records, &outlines);
                let Some(record) = placed.as_ref().or(paired) else { continue };
                if label.origin == Origin::Machine {
                    continue;
                }
                if matcher.is_a_guess(position, record) {
                    anyhow::bail!(LabelError::Mismatch(format!(
                        "the label of {} names another folder and another puzzle than {} in {}; if it is of that image, \
                         give it that path, or a `sha256`",
                        label.name(),
                        record.image.file,
                        record.image.source
                    )));
                }
                if let Origin::Record { confidence } = label.origin {
                    let both = confidence.zip(record.reading.confidence);
                    is_of_another_run |= both.is_some_and(|(its, own)| (f64::from(its) - own).abs() > SAME_CONFIDENCE);
                    if label.agrees_with(record) {
                        continue;
                    }
                    differing.get_or_insert(label);
                }
                let Some(decision) = label.decision(record, reviewer) else { continue };
                let is_taken = decisions[first..].iter().any(|earlier: &Decision| earlier.id() == decision.id());
                if is_taken || std::mem::replace(&mut used[position], true) {
                    continue;
                }
                if decision.verdict.corners().is_some() {
                    outlines.suppose(decision.clone());
                }
                decisions.push(decision);
            }
            anyhow::Ok(())
        };
        run.each_record(&mut |record| {
            if record.is_first_of_image() {
                decide(std::mem::take(&mut image))?;
            }
            image.push(record);
            Ok(())
        })?;
        decide(image)?;
        if let Some(label) = differing.filter(|_| is_of_another_run) {
            anyhow::bail!(LabelError::Mismatch(format!(
                "these are the records of another run, so there is no telling whether a person has changed {} or that run \
                 read it differently; import them into their own run, and then its export into this one",
                label.name()
            )));
        }
        let unused = self.all.len() - decisions.len();
        Ok((decisions, unused))
    }
}

impl Label {
    fn agrees_with(&self, record: &Record) -> bool {
        record.reading.digits == Some(self.digits) && (self.givens.is_none() || self.givens == record.reading.givens)
    }

    /// Only our own exports, which name the grid, are sure to have their corners as a viewer shows them.
    fn placed(&self) -> Option<(Corners, u8)> {
        self.corners().zip(self.grid)
    }

    /// The grid of the image that lies where the label says, be it one that the machine has missed.
    fn grid_among(&self, records: &[Record], decisions: &Decisions) -> Option<Record> {
        let (corners, grid) = self.placed()?;
        let page: Vec<Record> = records.iter().filter(|record| record.page == u32::from(self.page)).cloned().collect();
        let grid = decisions.grid_at(&page, corners, grid);
        decisions.with_room_for_more(&page).into_iter().find(|record| record.grid == u32::from(grid))
    }

    fn decision(&self, record: &Record, reviewer: &str) -> Option<Decision> {
        let corners = self.placed().map(|(corners, _)| corners).filter(|&own| Some(own) != record.reading.corners);
        let verdict =
            Verdict::Accepted { digits: self.digits, givens: self.givens, corners, pencil: None, handwritten: None };
        Decision::on(record, verdict, Checked::Imported, reviewer)
    }
}
