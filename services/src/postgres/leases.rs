//! What a worker does with a task: claim it, keep its lease, and finish it or hand it back.
//!
//! Each write takes a [`Ticket`] and returns whether that still held. If it did not, nothing was written.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use ninefold_reason::RULES;
use ninefold_record::Record;
use ninefold_sources::SkipCounts;
use ninefold_sources::s3::{Object, S3Url};
use serde::Deserialize;
use sqlx::Postgres;
use sqlx::postgres::PgArguments;
use sqlx::query::Query;
use sqlx::types::Json;

use crate::postgres::pool::Transaction;
use crate::postgres::runs::FORMAT;
use crate::postgres::work::{Lineage, add_tasks, split};
use crate::postgres::{ArchiveJob, Batch, Run, RunId, Stage, Store, StoreError, TaskId, Work, WorkerId, records};

/// The right to write a task's results, until its lease ends or its run does.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Ticket {
    #[serde(rename = "run_id")]
    pub run: RunId,
    #[serde(rename = "id")]
    pub task: TaskId,
    pub token: i32,
}

#[derive(Debug, Deserialize)]
pub struct Claim {
    #[serde(flatten)]
    pub ticket: Ticket,
    pub run: Run,
    pub work: Work,
    pub logits: Option<Object>,
    pub images: u32,
    /// Counting this one.
    pub attempts: u32,
    pub strikes: u32,
}

/// What perception has found in the small archives that share a batch.
#[derive(Debug, Default)]
pub struct Unpacked {
    pub read: Vec<ArchiveJob>,
    pub images: usize,
    pub skipped: SkipCounts,
    /// Those that turned out to need a task of their own.
    pub left: Vec<ArchiveJob>,
}

/// Why a task is handed back.
#[derive(Debug)]
pub enum Setback {
    /// The worker is stopping.
    Drain,
    /// Another try, or another worker, may do better.
    Passing(String),
    Permanent(String),
}

/// What a task's row says once it has made progress.
macro_rules! clean_slate {
    () => {
        "attempts = 0, failures = 0, failing_since = NULL, error = NULL"
    };
}

impl Store {
    /// Takes the task that a message names, unless another is more urgent or that one is not on offer. The message of the
    /// task that it takes instead will do the same, so messages and tasks stay even.
    ///
    /// A task of a later format is not on offer, and nor is one that is to be solved under other rules than this version's.
    pub async fn claim(
        &self,
        task: TaskId,
        stage: Stage,
        worker: WorkerId,
        lease: Duration,
    ) -> Result<Option<Claim>, StoreError> {
        let query = sqlx::query_scalar(
            "UPDATE tasks SET state = 'working', token = token + 1, attempts = attempts + 1, worker = $6,
                 due_at = now() + make_interval(secs => $3)
             FROM runs WHERE runs.id = run_id AND tasks.id = (
                 SELECT tasks.id FROM tasks JOIN runs ON runs.id = run_id
                 WHERE stage = $2 AND tasks.state = 'queued' AND format <= $4 AND (stage <> 'solver' OR rules = $5)
                 ORDER BY priority DESC, tasks.id = $1 DESC, tasks.id LIMIT 1 FOR UPDATE OF tasks SKIP LOCKED)
             RETURNING to_jsonb(tasks) || jsonb_build_object('run', to_jsonb(runs))",
        );
        let claim: Option<Json<Claim>> = query
            .bind(task)
            .bind(stage.name())
            .bind(lease.as_secs_f64())
            .bind(FORMAT)
            .bind(RULES as i32)
            .bind(worker)
            .fetch_optional(&self.pool)
            .await?;
        Ok(claim.map(|claim| claim.0))
    }

    pub async fn renew(&self, ticket: Ticket, lease: Duration) -> Result<bool, StoreError> {
        let query = sqlx::query(
            "UPDATE tasks SET due_at = now() + make_interval(secs => $3) WHERE id = $1 AND token = $2 AND state = 'working'",
        );
        Ok(query
            .bind(ticket.task)
            .bind(ticket.token)
            .bind(lease.as_secs_f64())
            .execute(&self.pool)
            .await?
            .rows_affected()
            == 1)
    }

    /// Set before a suspect image or page is read, and set back if the worker survives it.
    pub async fn set_strikes(&self, ticket: Ticket, strikes: u32, struck_pages: &[u32]) -> Result<bool, StoreError> {
        let query = sqlx::query(
            "UPDATE tasks SET strikes = $2, work = jsonb_set(work, '{batch,struck_pages}', $3) WHERE id = $1",
        );
        self.update(ticket, query.bind(ticket.task).bind(strikes as i32).bind(Json(struck_pages))).await
    }

    /// The items of an archive that are in batches already, in order.
    pub async fn covered(&self, archive: TaskId) -> Result<Vec<RangeInclusive<u64>>, StoreError> {
        let query = sqlx::query_as("SELECT first_item, last_item FROM tasks WHERE parent = $1 ORDER BY first_item");
        let ranges: Vec<(i64, i64)> = query.bind(archive).fetch_all(&self.pool).await?;
        Ok(ranges.into_iter().map(|(first, last)| first as u64..=last as u64).collect())
    }

    /// The size of a run's staged copies whose batches have yet to be solved, and will be.
    pub async fn staged_bytes(&self, run: RunId) -> Result<u64, StoreError> {
        let query = sqlx::query_scalar(
            "SELECT coalesce(sum(bytes), 0)::bigint FROM (
                 SELECT DISTINCT staged, bytes FROM tasks
                 WHERE run_id = $1 AND staged IS NOT NULL AND state IN ('waiting', 'queued', 'working')) AS copies",
        );
        let bytes: i64 = query.bind(run).fetch_one(&self.pool).await?;
        Ok(bytes as u64)
    }

    /// Whether a task has yet to read this staged copy, as the parts of a split batch may, or the ticket's has these logits.
    pub async fn is_needed(&self, ticket: Ticket, object: &S3Url) -> Result<bool, StoreError> {
        let query = sqlx::query_scalar(
            "SELECT EXISTS (SELECT FROM tasks WHERE run_id = $1 AND state <> 'done' AND staged = $2)
                 OR EXISTS (SELECT FROM tasks WHERE id = $3 AND logits->>'url' = $2)",
        );
        Ok(query.bind(ticket.run).bind(object.to_string()).bind(ticket.task).fetch_one(&self.pool).await?)
    }

    /// Adds a batch that was cut from the ticket's archive, `progress` bytes into it.
    pub async fn add_batch(&self, ticket: Ticket, batch: &Batch, progress: u64) -> Result<bool, StoreError> {
        let Some(mut transaction) = self.hold(ticket).await? else { return Ok(false) };
        let lineage = Lineage { parent: Some(ticket.task), ..Lineage::of(&mut transaction, ticket.task).await? };
        add_tasks(&mut transaction, &lineage, 0, &[Work::Batch(batch.clone())]).await?;
        let query = sqlx::query(concat!(
            "UPDATE tasks SET progress = greatest(progress, $2), ",
            clean_slate!(),
            " WHERE id = $1"
        ));
        conclude(transaction, query.bind(ticket.task).bind(progress as i64)).await
    }

    /// Says that an archive has no more batches.
    pub async fn seal(&self, ticket: Ticket, skipped: &SkipCounts) -> Result<bool, StoreError> {
        let query = sqlx::query(concat!(
            "UPDATE tasks SET state = 'done', counts = $2, progress = bytes, done_at = now(), ",
            clean_slate!(),
            " WHERE id = $1"
        ));
        self.update(ticket, query.bind(ticket.task).bind(Json(skipped))).await
    }

    /// Passes a batch on to the solver. Only one in which an image or a page was `given_up` on keeps a strike.
    pub async fn perceived(
        &self,
        ticket: Ticket,
        logits: &Object,
        unpacked: Option<&Unpacked>,
        given_up: bool,
        effort: Duration,
    ) -> Result<bool, StoreError> {
        let Some(mut transaction) = self.hold(ticket).await? else { return Ok(false) };
        if let Some(Unpacked { read, images, skipped, left }) = unpacked {
            let (lineage, left) = (Lineage::of(&mut transaction, ticket.task).await?, left.iter().cloned());
            add_tasks(&mut transaction, &lineage, 0, &left.map(Work::Archive).collect::<Vec<_>>()).await?;
            let query = sqlx::query(
                "UPDATE tasks SET work = $2, images = $3, skipped = $4, bytes = $5, progress = $5 WHERE id = $1",
            );
            let query = query.bind(ticket.task).bind(Json(Work::Archives(read.clone()))).bind(*images as i32);
            let bytes: u64 = read.iter().map(|job| job.object.size).sum();
            query.bind(Json(skipped)).bind(bytes as i64).execute(&mut *transaction).await?;
        }
        let query = sqlx::query(concat!(
            "UPDATE tasks SET stage = 'solver', state = 'waiting', due_at = now(), ready_at = now(), logits = $2, strikes = $3::integer, seconds = $4, ",
            clean_slate!(),
            " WHERE id = $1"
        ));
        conclude(transaction, query.bind(ticket.task).bind(Json(logits)).bind(given_up).bind(effort.as_secs_f64()))
            .await
    }

    /// A batch's records and its end commit together.
    pub async fn solved(&self, ticket: Ticket, records: &[Record], effort: Duration) -> Result<bool, StoreError> {
        let Some(mut transaction) = self.hold(ticket).await? else { return Ok(false) };
        records::insert(&mut transaction, ticket, records).await?;
        let mut counts = BTreeMap::<&str, u64>::new();
        records
            .iter()
            .for_each(|record| *counts.entry(record.reason.map_or(record.status.into(), Into::into)).or_default() += 1);
        let query = sqlx::query(concat!(
            "UPDATE tasks SET state = 'done', counts = $2, seconds = seconds + $3, records = $4, grids = $5, confidence = $6, done_at = now(), ",
            clean_slate!(),
            " WHERE id = $1"
        ));
        let query = query.bind(ticket.task).bind(Json(counts)).bind(effort.as_secs_f64()).bind(records.len() as i32);
        let confidences = || records.iter().filter_map(|record| record.reading.confidence);
        conclude(transaction, query.bind(confidences().count() as i32).bind(confidences().sum::<f64>())).await
    }

    /// The worker is alive to do this, so the claim does not count against the task's images.
    pub async fn hand_back(&self, claim: &Claim, setback: &Setback) -> Result<bool, StoreError> {
        // A loose object in an archive tier must not take the rest of its batch with it.
        if let (Setback::Permanent(_), Work::Batch(Batch { container: None, .. })) = (setback, &claim.work)
            && let Some(parts) = claim.work.parts()
        {
            let Some(mut transaction) = self.hold(claim.ticket).await? else { return Ok(false) };
            split(&mut transaction, claim.ticket.task, &parts, 0).await?;
            return Ok(transaction.commit().await.map(|()| true)?);
        }
        let (state, error) = match setback {
            Setback::Drain => ("waiting", None),
            Setback::Passing(error) => ("waiting", Some(error)),
            Setback::Permanent(error) => ("failed", Some(error)),
        };
        let query = sqlx::query(
            "UPDATE tasks SET state = $2, attempts = greatest(attempts - 1, 0), strikes = $4, error = coalesce($3, error),
                 work = jsonb_set(work, '{batch,struck_pages}', $5, false),
                 due_at = now() + make_interval(secs => CASE WHEN $3 IS NULL THEN 0 ELSE least(failures, 30) END),
                 failures = failures + ($3 IS NOT NULL)::integer,
                 failing_since = CASE WHEN $3 IS NULL THEN failing_since ELSE coalesce(failing_since, now()) END
             WHERE id = $1",
        );
        let error = error.map(|error| error.replace('\0', ""));
        let struck_pages = if let Work::Batch(batch) = &claim.work { &batch.struck_pages[..] } else { &[] };
        let query = query.bind(claim.ticket.task).bind(state).bind(error).bind(claim.strikes as i32);
        self.update(claim.ticket, query.bind(Json(struck_pages))).await
    }

    pub async fn count_dead_letter(&self, stage: Stage) -> Result<(), StoreError> {
        let query = sqlx::query(
            "INSERT INTO dead_letters VALUES ($1, 1) ON CONFLICT (stage) DO UPDATE SET messages = dead_letters.messages + 1",
        );
        query.bind(stage.name()).execute(&self.pool).await?;
        Ok(())
    }

    async fn update(&self, ticket: Ticket, query: Query<'_, Postgres, PgArguments>) -> Result<bool, StoreError> {
        match self.hold(ticket).await? {
            Some(transaction) => conclude(transaction, query).await,
            None => Ok(false),
        }
    }

    /// A transaction in which the ticket is known to hold.
    async fn hold(&self, ticket: Ticket) -> Result<Option<Transaction>, StoreError> {
        let mut transaction = self.begin().await?;
        sqlx::query("SELECT FROM runs WHERE id = $1 FOR KEY SHARE").bind(ticket.run).execute(&mut *transaction).await?;
        let query = sqlx::query("SELECT FROM tasks WHERE id = $1 AND token = $2 AND state = 'working' FOR UPDATE");
        Ok(query.bind(ticket.task).bind(ticket.token).fetch_optional(&mut *transaction).await?.map(|_| transaction))
    }
}

async fn conclude(mut transaction: Transaction, query: Query<'_, Postgres, PgArguments>) -> Result<bool, StoreError> {
    query.execute(&mut *transaction).await?;
    transaction.commit().await?;
    Ok(true)
}
