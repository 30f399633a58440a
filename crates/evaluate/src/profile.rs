//! What can be said of a run without labels. A change in it from one run to the next shows drift.

use ninefold_record::{Record, StoredRun, Tally};
use serde::{Deserialize, Serialize};

use crate::{mean, share};

/// The upper edges of the histogram's bins. Nearly all confidence lies close to 1.
pub const CONFIDENCE_EDGES: [f64; 10] = [0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999, 1.0];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Profile {
    pub counts: Tally,
    /// Of all records.
    pub solved_share: Option<f64>,
    /// The share of grids in which the rules overruled the network.
    pub correction_rate: Option<f64>,
    pub mean_confidence: Option<f64>,
    pub confidence_histogram: Vec<HistogramBin>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HistogramBin {
    pub up_to: f64,
    pub grids: u64,
}

impl Profile {
    /// Also shows `visit` each record, which saves a pass.
    pub fn of(run: &dyn StoredRun, mut visit: impl FnMut(&Record)) -> anyhow::Result<Self> {
        let mut sums = ProfileSums::default();
        run.each_record(&mut |record| {
            sums.add(&record);
            visit(&record);
            Ok(())
        })?;
        Ok(sums.report())
    }
}

#[derive(Default)]
pub(crate) struct ProfileSums {
    counts: Tally,
    corrected: u64,
    confidence: f64,
    histogram: [u64; CONFIDENCE_EDGES.len()],
}

impl ProfileSums {
    pub(crate) fn add(&mut self, record: &Record) {
        self.counts.count(record);
        self.corrected += u64::from(record.reading.corrections.as_ref().is_some_and(|cells| !cells.is_empty()));
        if let Some(confidence) = record.reading.confidence {
            let bin = CONFIDENCE_EDGES.iter().position(|&up_to| confidence <= up_to);
            bin.into_iter().for_each(|bin| self.histogram[bin] += 1);
            self.confidence += confidence;
        }
    }

    pub(crate) fn report(self) -> Profile {
        let Self { counts, corrected, confidence, histogram } = self;
        let (grids, bins) = (counts.solved + counts.review, CONFIDENCE_EDGES.into_iter().zip(histogram));
        Profile {
            solved_share: share(counts.solved, counts.records()),
            correction_rate: share(corrected, grids),
            mean_confidence: mean(confidence, grids),
            confidence_histogram: bins.map(|(up_to, grids)| HistogramBin { up_to, grids }).collect(),
            counts,
        }
    }
}
