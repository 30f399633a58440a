//! How far runs have come, summed from their tasks.

use std::collections::BTreeMap;

use ninefold_record::{Settings, Tally};
use ninefold_sources::SkipCounts;
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use crate::postgres::runs::FORMAT;
use crate::postgres::{RunState, Store, StoreError};

#[derive(Debug, Serialize, Deserialize)]
pub struct RunStatus {
    pub name: String,
    pub state: RunState,
    pub images: Images,
    /// Images a second: over the last minute, or over the whole of a run that has ended.
    pub rate: f64,
    pub seconds_left: Option<f64>,
    /// What holds it up, and why tasks have failed or are being tried again.
    pub problems: Vec<String>,
    /// The stages that it needs and nobody serves, each with the seconds for which that has been so.
    pub unserved: BTreeMap<String, u64>,
    /// Of the images that are done, outdated ones too.
    #[serde(skip_deserializing)]
    pub counts: Tally,
    pub skipped: SkipCounts,
    /// Files that have joined it again in a new version.
    pub changed: u64,
    pub watched: bool,
    pub priority: i32,
    pub created_at: String,
    pub ended_at: Option<String>,
    /// Its staged copies are gone.
    pub swept: bool,
    /// Its figures are stored.
    pub evaluated: bool,
    /// Without the calibration's numbers.
    #[serde(flatten)]
    pub settings: Settings,
    #[serde(skip_serializing)]
    reasons: BTreeMap<String, u64>,
}

/// `found` is the sum of `done`, `failed` and `waiting`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Images {
    /// So far: it grows while archives are ingested.
    pub found: u64,
    pub done: u64,
    pub failed: u64,
    pub waiting: u64,
    /// With a guess at what the rest of the archives hold. `None` until there is something to guess from.
    pub expected: Option<u64>,
}

impl Store {
    /// Of the run with this name, or of all, newest first.
    pub async fn statuses(&self, name: Option<&str>) -> Result<Vec<RunStatus>, StoreError> {
        let rows: Vec<Json<RunStatus>> =
            sqlx::query_scalar(include_str!("status.sql")).bind(name).bind(FORMAT).fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(|row| row.0.completed()).collect())
    }

    pub async fn status(&self, name: &str) -> Result<RunStatus, StoreError> {
        self.statuses(Some(name)).await?.pop().ok_or_else(|| StoreError::NoSuchRun(name.to_owned()))
    }

    /// The malformed messages that workers have ever sent to the dead-letter queue.
    pub async fn dead_letters(&self) -> Result<u64, StoreError> {
        let messages: i64 = sqlx::query_scalar("SELECT coalesce(sum(messages), 0)::bigint FROM dead_letters")
            .fetch_one(&self.pool)
            .await?;
        Ok(messages as u64)
    }
}

impl RunStatus {
    fn completed(mut self) -> Self {
        self.counts.images = self.images.done;
        for (reason, &records) in &self.reasons {
            self.counts.add(reason.parse().ok(), records);
        }
        self
    }
}
