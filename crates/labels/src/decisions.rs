//! Labels, taken as a person's decisions about a run's grids.

use ninefold_record::{Decision, Record, StoredRun, Verdict};

use crate::{Labels, Matcher};

impl Labels {
    /// A row of one of our exports that no person has changed or decided about is none. Also returns how many labels
    /// give no decision.
    pub fn as_decisions(&self, run: &dyn StoredRun, reviewer: &str) -> anyhow::Result<(Vec<Decision>, usize)> {
        let mut matcher = Matcher::new(self);
        run.each_record(&mut |record| {
            matcher.offer(&record);
            Ok(())
        })?;
        let (mut decisions, mut used, mut image) = (Vec::new(), vec![false; self.all.len()], Vec::new());
        let mut decide = |records: Vec<Record>| {
            for (position, record) in matcher.pair(&records)? {
                let label = &self.all[position];
                let is_unchanged = |record: &&Record| {
                    label.is_as_exported
                        || (record.reading.digits, record.reading.givens) == (Some(label.digits), label.givens)
                };
                let decision =
                    record.filter(|record| !(label.is_machines && is_unchanged(record))).and_then(|record| {
                        // Only our own exports, which name the grid, are sure to have their corners as a viewer shows them.
                        let corners = label
                            .corners()
                            .filter(|&corners| label.grid.is_some() && Some(corners) != record.reading.corners);
                        Decision::on(
                            record,
                            Verdict::Accepted { digits: label.digits, givens: label.givens, corners },
                            reviewer,
                        )
                    });
                decisions.extend(decision.filter(|_| !std::mem::replace(&mut used[position], true)));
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
        let unused = self.all.len() - decisions.len();
        Ok((decisions, unused))
    }
}
