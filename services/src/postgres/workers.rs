//! The workers' heartbeats, which tell who is alive and which stage nobody serves.

use std::time::Duration;

use crate::postgres::{Store, StoreError};

/// One stage's part of a worker process, or its coordinator.
#[derive(Clone, Copy, Debug, sqlx::Type)]
#[sqlx(transparent)]
pub struct WorkerId(pub i64);

impl WorkerId {
    pub fn random() -> Self {
        Self(fastrand::i64(0..))
    }
}

#[derive(Debug, sqlx::FromRow)]
pub struct Staffing {
    /// Or `coordinator`.
    pub stage: String,
    pub workers: i64,
    /// Since one was last at work, if any ever was.
    pub idle_seconds: Option<f64>,
    /// Those that wait for it.
    pub tasks: i64,
}

impl Store {
    /// Each comes with its stage, and with whether it can take work.
    pub async fn beat(&self, workers: &[(WorkerId, &str, bool)]) -> Result<(), StoreError> {
        let (ids, stages, serving): (Vec<_>, Vec<_>, Vec<_>) =
            workers.iter().map(|&(id, stage, is_serving)| (id.0, stage, is_serving)).collect();
        let query = sqlx::query(
            "INSERT INTO workers (id, stage, seen_at, served_at)
             SELECT id, stage, now(), CASE WHEN serving THEN now() END FROM unnest($1, $2, $3) AS beats (id, stage, serving)
             ON CONFLICT (id) DO UPDATE SET seen_at = now(), served_at = coalesce(excluded.served_at, workers.served_at), gone = false",
        );
        query.bind(ids).bind(stages).bind(serving).execute(&self.pool).await?;
        Ok(())
    }

    /// The stages' workers that have had no heartbeat for this long, and are not known to be gone.
    pub async fn silent_workers(&self, silence: Duration) -> Result<Vec<WorkerId>, StoreError> {
        let query = sqlx::query_scalar(
            "SELECT id FROM workers WHERE NOT gone AND stage <> 'coordinator' AND seen_at < now() - make_interval(secs => $1)",
        );
        Ok(query.bind(silence.as_secs_f64()).fetch_all(&self.pool).await?)
    }

    /// Ends its leases, unless it has spoken meanwhile. Also forgets the workers of past days, but for each stage's last.
    pub async fn mark_gone(&self, worker: WorkerId, silence: Duration) -> Result<(), StoreError> {
        let query = sqlx::query(
            "WITH dead AS (
                 UPDATE workers SET gone = true WHERE id = (
                     SELECT id FROM workers WHERE id = $1 AND seen_at < now() - make_interval(secs => $2) FOR UPDATE SKIP LOCKED)
                 RETURNING id),
             forgotten AS (
                 DELETE FROM workers WHERE id IN (
                     SELECT id FROM workers AS old WHERE id <> $1 AND seen_at < now() - interval '1 day'
                         AND (served_at IS NULL OR served_at < (SELECT max(served_at) FROM workers WHERE stage = old.stage))
                     FOR UPDATE SKIP LOCKED))
             UPDATE tasks SET due_at = now() WHERE id IN (
                 SELECT id FROM tasks WHERE state = 'working' AND worker = (SELECT id FROM dead) FOR UPDATE SKIP LOCKED)",
        );
        query.bind(worker).bind(silence.as_secs_f64()).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn staffing(&self) -> Result<Vec<Staffing>, StoreError> {
        let query = sqlx::query_as(
            "SELECT stage, workers, extract(epoch FROM now() - served_at)::float8 AS idle_seconds, coalesce(tasks, 0) AS tasks
             FROM stage_workers LEFT JOIN backlog USING (stage) ORDER BY stage",
        );
        Ok(query.fetch_all(&self.pool).await?)
    }
}
