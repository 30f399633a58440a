//! The runs whose sources the coordinators keep listing. A coordinator holds a watch while it does; should two ever do
//! so at once, each file still joins once.

use std::time::Duration;

use sqlx::types::Json;

use crate::postgres::runs::FORMAT;
use crate::postgres::{Run, RunId, Store, StoreError};

impl Store {
    /// `pause` lies between one listing and the next.
    pub async fn watch(&self, run: &Run, pause: Duration) -> Result<(), StoreError> {
        let query = sqlx::query(
            "UPDATE runs SET watch_seconds = $2, watch_due = now() + make_interval(secs => $2), format = $3
             WHERE id = $1 AND state NOT IN ('cancelled', 'deleting')",
        );
        match query.bind(run.id).bind(pause.as_secs_f64()).bind(FORMAT).execute(&self.pool).await?.rows_affected() {
            0 => Err(StoreError::Refused(format!("the run {:?} was cancelled; retry it before watching", run.name))),
            _ => Ok(()),
        }
    }

    /// Takes one run whose sources are due to be listed.
    pub async fn claim_watch(&self, hold: Duration) -> Result<Option<Run>, StoreError> {
        let query = sqlx::query_scalar::<_, Json<Run>>(
            "UPDATE runs SET watch_due = now() + make_interval(secs => $1) WHERE id = (
                 SELECT id FROM runs WHERE watch_seconds IS NOT NULL AND watch_due <= now() AND format <= $2
                 ORDER BY watch_due LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
             RETURNING to_jsonb(runs)",
        );
        Ok(query.bind(hold.as_secs_f64()).bind(FORMAT).fetch_optional(&self.pool).await?.map(|run| run.0))
    }

    pub async fn hold_watch(&self, run: RunId, hold: Duration) -> Result<(), StoreError> {
        let query = sqlx::query("UPDATE runs SET watch_due = now() + make_interval(secs => $2) WHERE id = $1");
        query.bind(run).bind(hold.as_secs_f64()).execute(&self.pool).await?;
        Ok(())
    }

    /// The next listing comes after the run's own pause, or after `rest` if that is longer.
    pub async fn rest_watch(&self, run: RunId, rest: Duration, error: Option<String>) -> Result<(), StoreError> {
        let query = sqlx::query(
            "UPDATE runs SET watch_due = now() + make_interval(secs => greatest(watch_seconds, $2)), watch_error = $3
             WHERE id = $1 AND watch_seconds IS NOT NULL",
        );
        query.bind(run).bind(rest.as_secs_f64()).bind(error).execute(&self.pool).await?;
        Ok(())
    }
}
