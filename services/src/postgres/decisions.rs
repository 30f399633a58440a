//! People's decisions about a run's records, in the order in which they were made, and the reviewers' notes.

use futures_util::TryStreamExt;
use ninefold_record::{Decision, Notes};
use sqlx::types::Json;

use crate::postgres::{RunId, Store, StoreError};

impl Store {
    pub async fn decisions_after(&self, run: RunId, known: usize) -> Result<Vec<Decision>, StoreError> {
        let query = sqlx::query_scalar::<_, Json<Decision>>(
            "SELECT decision FROM decisions WHERE run_id = $1 AND position > $2 ORDER BY position",
        );
        Ok(query.bind(run).bind(known as i64).fetch(&self.pool).map_ok(|decision| decision.0).try_collect().await?)
    }

    /// Adds none unless there are just `known` so far. Returns whether it did.
    pub async fn add_decisions(&self, run: RunId, known: usize, decisions: &[Decision]) -> Result<bool, StoreError> {
        let query = sqlx::query(
            "INSERT INTO decisions SELECT $1, $2 + ordinality, value FROM jsonb_array_elements($3) WITH ORDINALITY",
        );
        match query.bind(run).bind(known as i64).bind(Json(decisions)).execute(&self.pool).await {
            Err(sqlx::Error::Database(error)) if error.is_unique_violation() => Ok(false),
            added => Ok(added.map(|_| true)?),
        }
    }

    pub async fn notes(&self, run: RunId) -> Result<Notes, StoreError> {
        let query = sqlx::query_scalar::<_, Json<Notes>>("SELECT notes FROM review_notes WHERE run_id = $1");
        Ok(query.bind(run).fetch_optional(&self.pool).await?.unwrap_or_default().0)
    }

    pub async fn amend_notes(&self, run: RunId, change: impl FnOnce(&mut Notes)) -> Result<(), StoreError> {
        let mut transaction = self.begin().await?;
        let locked = sqlx::query_scalar::<_, Json<Notes>>(
            "INSERT INTO review_notes VALUES ($1, '{}') ON CONFLICT (run_id) DO UPDATE SET run_id = $1 RETURNING notes",
        );
        let mut notes = locked.bind(run).fetch_one(&mut *transaction).await?;
        change(&mut notes);
        let query = sqlx::query("UPDATE review_notes SET notes = $2 WHERE run_id = $1");
        query.bind(run).bind(notes).execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }
}
