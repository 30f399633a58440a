//! Counts of a run's images and records.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Reason, Record, Status};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub images: u64,
    /// Records, by status. An image can have several.
    pub solved: u64,
    pub review: u64,
    pub no_grid: u64,
    pub error: u64,
    pub reasons: BTreeMap<Reason, u64>,
}

impl Tally {
    pub fn count(&mut self, record: &Record) {
        self.images += u64::from(record.is_first_of_image());
        self.add(record.reason, 1);
    }

    pub fn records(&self) -> u64 {
        self.solved + self.review + self.no_grid + self.error
    }

    /// Adds records that have this reason, or with none, that are solved.
    pub fn add(&mut self, reason: Option<Reason>, records: u64) {
        *match reason.map_or(Status::Solved, Reason::status) {
            Status::Solved => &mut self.solved,
            Status::Review => &mut self.review,
            Status::NoGrid => &mut self.no_grid,
            Status::Error => &mut self.error,
        } += records;
        if let Some(reason) = reason {
            *self.reasons.entry(reason).or_default() += records;
        }
    }
}
