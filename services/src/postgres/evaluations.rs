//! The figures that are stored for each finished run. A coordinator holds a run while it works them out; should two
//! ever do so, they come to the same.

use std::time::Duration;

use ninefold_sources::s3::Object;
use serde_json::Value;
use sqlx::types::Json;

use crate::postgres::runs::FORMAT;
use crate::postgres::{Run, RunId, Store, StoreError};

#[derive(Debug, Default, sqlx::FromRow)]
pub struct StoredEvaluation {
    pub profile: Option<Value>,
    pub report: Option<Value>,
    pub error: Option<String>,
}

impl Store {
    /// Has the run evaluated against these labels once it has finished, unless it has been already.
    pub async fn set_labels(&self, run: RunId, labels: &Object) -> Result<(), StoreError> {
        let query = sqlx::query(
            "UPDATE runs SET labels = $2, evaluated = false, held_until = '-infinity'
             WHERE id = $1 AND (labels IS DISTINCT FROM $2 OR EXISTS (SELECT FROM evaluations WHERE run_id = $1 AND error IS NOT NULL))",
        );
        query.bind(run).bind(Json(labels)).execute(&self.pool).await?;
        Ok(())
    }

    /// Takes one finished run that has no figures yet, unless judging a night will give it them. Also tells whether it
    /// ended longer than `patience` ago. With `only_urgent`, it takes none but a run whose priority has been raised.
    pub async fn claim_evaluation(
        &self,
        hold: Duration,
        patience: Duration,
        only_urgent: bool,
    ) -> Result<Option<(Run, bool)>, StoreError> {
        let query = sqlx::query_as::<_, (Json<Run>, bool)>(
            "UPDATE runs SET held_until = now() + make_interval(secs => $1) WHERE id = (
                 SELECT id FROM runs WHERE NOT evaluated AND state LIKE 'finished%' AND held_until < now() AND format <= $2
                     AND (priority > 0 OR NOT $4)
                     AND NOT EXISTS (SELECT FROM nights, jsonb_array_elements(entrants) AS entrant
                         WHERE verdict IS NULL AND entrant->>'run' = runs.name)
                 ORDER BY priority DESC, id LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
             RETURNING to_jsonb(runs), ended_at < now() - make_interval(secs => $3)",
        );
        let row = query
            .bind(hold.as_secs_f64())
            .bind(FORMAT)
            .bind(patience.as_secs_f64())
            .bind(only_urgent)
            .fetch_optional(&self.pool)
            .await?;
        Ok(row.map(|(run, is_overdue)| (run.0, is_overdue)))
    }

    pub async fn hold_evaluation(&self, run: RunId, hold: Duration) -> Result<(), StoreError> {
        let query = sqlx::query("UPDATE runs SET held_until = now() + make_interval(secs => $2) WHERE id = $1");
        query.bind(run).bind(hold.as_secs_f64()).execute(&self.pool).await?;
        Ok(())
    }

    /// Does nothing if the run has grown, or been given other labels, since it was claimed.
    pub async fn store_evaluation(&self, run: &Run, evaluation: StoredEvaluation) -> Result<(), StoreError> {
        let query = sqlx::query(
            "WITH unchanged AS (
                 UPDATE runs SET evaluated = true, held_until = '-infinity'
                 WHERE id = $1 AND generation = $2 AND labels IS NOT DISTINCT FROM $3 RETURNING id)
             INSERT INTO evaluations SELECT id, $4, $5, $6 FROM unchanged
             ON CONFLICT (run_id) DO UPDATE SET profile = $4, report = $5, error = $6, evaluated_at = now()",
        );
        let query = query.bind(run.id).bind(run.generation).bind(run.labels.as_ref().map(Json));
        query.bind(evaluation.profile).bind(evaluation.report).bind(evaluation.error).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn evaluation(&self, run: &str) -> Result<StoredEvaluation, StoreError> {
        let query = sqlx::query_as(
            "SELECT profile, report, error FROM evaluations JOIN runs ON id = run_id WHERE name = $1 AND evaluated",
        );
        Ok(query.bind(run).fetch_optional(&self.pool).await?.unwrap_or_default())
    }
}
