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
        let mut histogram = CONFIDENCE_EDGES.map(|up_to| HistogramBin { up_to, grids: 0 });
        let (mut counts, mut corrected, mut sum) = (Tally::default(), 0, 0.0);
        run.each_record(&mut |record| {
            counts.count(&record);
            corrected += u64::from(record.reading.corrections.as_ref().is_some_and(|cells| !cells.is_empty()));
            if let Some(confidence) = record.reading.confidence {
                histogram.iter_mut().filter(|bin| confidence <= bin.up_to).take(1).for_each(|bin| bin.grids += 1);
                sum += confidence;
            }
            visit(&record);
            Ok(())
        })?;
        let grids = counts.solved + counts.review;
        Ok(Self {
            solved_share: share(counts.solved, counts.records()),
            correction_rate: share(corrected, grids),
            mean_confidence: mean(sum, grids),
            confidence_histogram: histogram.into(),
            counts,
        })
    }
}
