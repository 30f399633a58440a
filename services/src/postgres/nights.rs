//! Schedules of the nightly job, and each night's progress: due, its runs submitted, judged.

use std::time::Duration;

use chrono::{DateTime, Utc};
use ninefold_model::ModelId;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::types::Json;

use crate::postgres::{Store, StoreError};

#[derive(Debug, Serialize, Deserialize)]
pub struct Schedule {
    pub name: String,
    pub cron: String,
    pub plan: Value,
    pub next_at: DateTime<Utc>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Night {
    pub id: i64,
    pub name: String,
    pub due_at: DateTime<Utc>,
    /// When its present step was first tried.
    pub tried_at: Option<DateTime<Utc>>,
    pub plan: Value,
    /// The candidate comes first.
    pub entrants: Option<Vec<Entrant>>,
    pub submitted: bool,
    pub verdict: Option<String>,
    pub report: Option<Value>,
    pub error: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entrant {
    pub role: String,
    pub model: String,
    pub run: String,
}

impl Store {
    /// Replaces any of the same name.
    pub async fn schedule(&self, schedule: &Schedule) -> Result<(), StoreError> {
        let query = sqlx::query(
            "INSERT INTO schedules SELECT * FROM jsonb_populate_record(NULL::schedules, $1)
             ON CONFLICT (name) DO UPDATE SET cron = excluded.cron, plan = excluded.plan,
                 next_at = CASE WHEN schedules.cron = excluded.cron THEN schedules.next_at ELSE excluded.next_at END",
        );
        query.bind(Json(schedule)).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn schedules(&self) -> Result<Vec<Schedule>, StoreError> {
        let rows: Vec<Json<Schedule>> =
            sqlx::query_scalar("SELECT to_jsonb(schedules) FROM schedules ORDER BY name").fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(|schedule| schedule.0).collect())
    }

    pub async fn unschedule(&self, name: &str) -> Result<(), StoreError> {
        match sqlx::query("DELETE FROM schedules WHERE name = $1").bind(name).execute(&self.pool).await?.rows_affected()
        {
            0 => Err(StoreError::Refused(format!("there is no schedule named {name:?}"))),
            _ => Ok(()),
        }
    }

    /// Starts one night for each schedule that is due, however many it has missed. `next` gives the first time of a
    /// cron expression after the database's now.
    pub async fn start_due_nights(
        &self,
        next: impl Fn(&str, DateTime<Utc>) -> Option<DateTime<Utc>>,
    ) -> Result<(), StoreError> {
        let mut transaction = self.begin().await?;
        let query = sqlx::query_as(
            "SELECT name, cron, to_jsonb(now()) FROM schedules WHERE next_at <= now() FOR UPDATE SKIP LOCKED",
        );
        let due: Vec<(String, String, Json<DateTime<Utc>>)> = query.fetch_all(&mut *transaction).await?;
        for (name, cron, now) in due {
            let query = sqlx::query(
                "WITH started AS (INSERT INTO nights (name, due_at, plan) SELECT name, next_at, plan FROM schedules WHERE name = $1 ON CONFLICT DO NOTHING)
                 UPDATE schedules SET next_at = coalesce(to_timestamp($2), '9999-01-01') WHERE name = $1",
            );
            query
                .bind(name)
                .bind(next(&cron, now.0).map(|time| time.timestamp() as f64))
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }

    /// For a night whose runs have been submitted already.
    pub async fn add_night(&self, name: &str, plan: &Value, entrants: &[Entrant]) -> Result<i64, StoreError> {
        let query = sqlx::query_scalar(
            "INSERT INTO nights (name, due_at, plan, entrants, submitted) VALUES ($1, now(), $2, $3, true) RETURNING id",
        );
        Ok(query.bind(name).bind(plan).bind(Json(entrants)).fetch_one(&self.pool).await?)
    }

    pub async fn night(&self, id: i64) -> Result<Night, StoreError> {
        let query = sqlx::query_scalar::<_, Json<Night>>("SELECT to_jsonb(nights) FROM nights WHERE id = $1");
        let night = query.bind(id).fetch_optional(&self.pool).await?;
        Ok(night.ok_or_else(|| StoreError::Permanent("the night is no longer in the database".to_owned()))?.0)
    }

    /// Oldest first.
    pub async fn judged_nights(&self, name: &str) -> Result<Vec<i64>, StoreError> {
        let query = sqlx::query_scalar("SELECT id FROM nights WHERE name = $1 AND verdict IS NOT NULL ORDER BY due_at");
        Ok(query.bind(name).fetch_all(&self.pool).await?)
    }

    /// Of the nights that had this candidate, whose run's name ends in its id.
    pub async fn latest_verdict(&self, model: ModelId) -> Result<Option<String>, StoreError> {
        let query = sqlx::query_scalar(
            "SELECT verdict FROM nights WHERE verdict IS NOT NULL AND entrants->0->>'run' LIKE '%-' || $1
             ORDER BY due_at DESC, id DESC LIMIT 1",
        );
        Ok(query.bind(model.to_string()).fetch_optional(&self.pool).await?)
    }

    /// Takes one night whose runs have yet to be submitted, or have all ended.
    pub async fn claim_night(&self, hold: Duration) -> Result<Option<Night>, StoreError> {
        let query = sqlx::query_scalar::<_, Json<Night>>(
            "UPDATE nights SET held_until = now() + make_interval(secs => $1), tried_at = coalesce(tried_at, now()) WHERE id = (
                 SELECT id FROM nights WHERE verdict IS NULL AND held_until < now() AND NOT (submitted AND EXISTS (
                     SELECT FROM runs, jsonb_array_elements(entrants) AS entrant WHERE runs.name = entrant->>'run' AND state = 'running'))
                 ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
             RETURNING to_jsonb(nights)",
        );
        Ok(query.bind(hold.as_secs_f64()).fetch_optional(&self.pool).await?.map(|night| night.0))
    }

    pub async fn hold_night(&self, id: i64, hold: Duration) -> Result<(), StoreError> {
        let query = sqlx::query("UPDATE nights SET held_until = now() + make_interval(secs => $2) WHERE id = $1");
        query.bind(id).bind(hold.as_secs_f64()).execute(&self.pool).await?;
        Ok(())
    }

    /// The first choice stands, so that a night that is taken up again goes on with the same models.
    pub async fn choose_entrants(&self, id: i64, entrants: &[Entrant]) -> Result<Vec<Entrant>, StoreError> {
        let query = sqlx::query_scalar::<_, Json<Vec<Entrant>>>(
            "UPDATE nights SET entrants = coalesce(entrants, $2) WHERE id = $1 RETURNING entrants",
        );
        Ok(query.bind(id).bind(Json(entrants)).fetch_one(&self.pool).await?.0)
    }

    pub async fn mark_submitted(&self, id: i64) -> Result<(), StoreError> {
        sqlx::query("UPDATE nights SET submitted = true, tried_at = NULL, held_until = '-infinity' WHERE id = $1")
            .bind(id)
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    /// With the report, or with what kept the night from having one.
    pub async fn judge_night(&self, id: i64, verdict: &str, outcome: Result<Value, String>) -> Result<(), StoreError> {
        let query = sqlx::query(
            "UPDATE nights SET verdict = $2, report = $3, error = $4, judged_at = now() WHERE id = $1 AND verdict IS NULL",
        );
        query
            .bind(id)
            .bind(verdict)
            .bind(outcome.as_ref().ok())
            .bind(outcome.as_ref().err())
            .execute(&self.pool)
            .await?;
        Ok(())
    }
}
