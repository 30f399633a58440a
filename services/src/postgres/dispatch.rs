//! What coordinators do: choose the tasks to publish, take back lapsed leases, and end runs. Any number of them may
//! do so at once.

use std::time::Duration;

use ninefold_reason::RULES;
use sqlx::types::Json;

use crate::postgres::runs::{FORMAT, end};
use crate::postgres::work::split;
use crate::postgres::{Run, RunId, RunState, Stage, Store, StoreError, TaskId, Work};

/// A batch that this many workers never came back from is split.
const SPLIT_AFTER: i32 = 2;
/// However long it has been failing, a task gets this many tries.
const LEAST_FAILURES: i32 = 3;
/// The key of the advisory lock under which tasks are chosen: "ninefold" in ASCII.
const DISPATCH_LOCK: i64 = 0x6e69_6e65_666f_6c64;

#[derive(Clone, Copy, Debug)]
pub struct Dispatch {
    pub stage: Stage,
    /// Tasks of one run that may be in the queue at a time. For ingest, those being worked on count too.
    pub window: u32,
    /// Messages that the queue holds now.
    pub ready: u32,
    /// How long a task stays unclaimed before its message may be taken for lost. It doubles, up to eight times.
    pub grace: Duration,
}

#[derive(Clone, Copy, Debug)]
pub struct Expired {
    pub run: RunId,
    pub task: TaskId,
    pub split: bool,
}

impl Store {
    /// Marks tasks as queued, and returns them to be published. A task is published again only while the queue holds
    /// fewer messages than there are queued tasks, so the queue cannot grow while nobody consumes it.
    pub async fn dispatch(&self, dispatch: Dispatch) -> Result<Vec<TaskId>, StoreError> {
        let mut transaction = self.begin().await?;
        if !sqlx::query_scalar("SELECT pg_try_advisory_xact_lock($1)")
            .bind(DISPATCH_LOCK)
            .fetch_one(&mut *transaction)
            .await?
        {
            return Ok(Vec::new());
        }
        let query = sqlx::query_scalar(
            "WITH lost AS (
                 SELECT id FROM tasks WHERE stage = $1 AND state = 'queued' AND due_at <= now() ORDER BY due_at
                 LIMIT greatest(0, (SELECT count(*) FROM tasks WHERE stage = $1 AND state = 'queued') - $3) FOR UPDATE SKIP LOCKED),
             open AS (SELECT id FROM runs WHERE NOT swept AND state = 'running' FOR KEY SHARE SKIP LOCKED),
             next AS (
                 SELECT task.id FROM open, LATERAL (
                     SELECT id FROM tasks WHERE run_id = open.id AND stage = $1 AND state = 'waiting' AND due_at <= now() ORDER BY id
                     LIMIT greatest(0, $2 - (
                         SELECT count(*) FROM tasks
                         WHERE run_id = open.id AND stage = $1 AND (state = 'queued' OR state = 'working' AND stage = 'ingest')))
                     FOR UPDATE SKIP LOCKED) AS task)
             UPDATE tasks SET state = 'queued', publications = CASE state WHEN 'queued' THEN publications + 1 ELSE 1 END,
                 due_at = now() + make_interval(secs => $4 * CASE state WHEN 'queued' THEN 2 ^ least(publications, 3) ELSE 1 END)
             WHERE id = ANY (ARRAY(SELECT id FROM lost UNION ALL SELECT id FROM next)) RETURNING id",
        );
        let Dispatch { stage, window, ready, grace } = dispatch;
        let query = query.bind(stage.name()).bind(i64::from(window)).bind(i64::from(ready)).bind(grace.as_secs_f64());
        let mut tasks: Vec<TaskId> = query.fetch_all(&mut *transaction).await?;
        transaction.commit().await?;
        tasks.sort_unstable_by_key(|task| task.0);
        Ok(tasks)
    }

    /// Takes back one task whose lease has ended, if there is any.
    pub async fn expire(&self) -> Result<Option<Expired>, StoreError> {
        let mut transaction = self.begin().await?;
        let query = sqlx::query_as(
            "SELECT run_id, tasks.id, stage = 'perception' AND attempts >= $1, work
             FROM runs JOIN tasks ON run_id = runs.id WHERE tasks.state = 'working' AND due_at < now() AND format <= $2
             LIMIT 1 FOR KEY SHARE OF runs SKIP LOCKED FOR UPDATE OF tasks SKIP LOCKED",
        );
        let row: Option<(RunId, TaskId, bool, Json<Work>)> =
            query.bind(SPLIT_AFTER).bind(FORMAT).fetch_optional(&mut *transaction).await?;
        let Some((run, task, is_deadly, work)) = row else { return Ok(None) };
        let parts = work.parts().filter(|_| is_deadly);
        match &parts {
            Some(parts) => split(&mut transaction, task, parts, SPLIT_AFTER - 1).await?,
            None => {
                let query = sqlx::query(
                    "UPDATE tasks SET state = 'waiting', failures = failures + 1, failing_since = coalesce(failing_since, now()),
                         error = 'a worker stopped responding while it held this' WHERE id = $1",
                );
                query.bind(task).execute(&mut *transaction).await?;
            }
        }
        transaction.commit().await?;
        Ok(Some(Expired { run, task, split: parts.is_some() }))
    }

    /// Puts one running run of earlier rules under this version's, if there is any, and returns its name. Its records go,
    /// and its logits are solved again. Workers of earlier versions lose its batches, and can claim no more.
    pub async fn follow_rules(&self) -> Result<Option<String>, StoreError> {
        let mut transaction = self.begin().await?;
        let query = sqlx::query_as(
            "UPDATE runs SET format = $1, spec = spec || jsonb_build_object('rules', $2) WHERE id = (
                 SELECT id FROM runs WHERE NOT swept AND state = 'running' AND format <= $1 AND rules < $2
                 LIMIT 1 FOR UPDATE SKIP LOCKED)
             RETURNING id, name",
        );
        let row: Option<(RunId, String)> =
            query.bind(FORMAT).bind(RULES as i32).fetch_optional(&mut *transaction).await?;
        let Some((run, name)) = row else { return Ok(None) };
        let query = sqlx::query(
            "WITH outdated AS (DELETE FROM records WHERE run_id = $1)
             UPDATE tasks SET state = 'waiting', due_at = now(), ready_at = now(), attempts = 0, counts = NULL, done_at = NULL
             WHERE run_id = $1 AND stage = 'solver' AND state <> 'failed'",
        );
        query.bind(run).execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(Some(name))
    }

    /// Ends the runs that have nothing left to do, and fails those with a task that has been failing for longer than
    /// `patience`. Returns their names and states.
    pub async fn end_runs(&self, patience: Duration) -> Result<Vec<(String, RunState)>, StoreError> {
        macro_rules! is_over {
            () => {
                "NOT swept AND state = 'running' AND (
                     NOT listing AND NOT EXISTS (SELECT FROM tasks WHERE run_id = runs.id AND state IN ('waiting', 'queued', 'working'))
                     OR EXISTS (SELECT FROM tasks WHERE run_id = runs.id AND state = 'waiting' AND failures >= $1
                                AND due_at - failing_since > make_interval(secs => $2)))"
            };
        }
        let patience = patience.as_secs_f64();
        let mut transaction = self.begin().await?;
        let query = sqlx::query_scalar(concat!("SELECT id FROM runs WHERE ", is_over!(), " FOR UPDATE SKIP LOCKED"));
        let locked: Vec<RunId> = query.bind(LEAST_FAILURES).bind(patience).fetch_all(&mut *transaction).await?;
        let mut ended = Vec::new();
        for run in locked {
            // Asked again under the lock, since a task may have been added while the first query ran.
            let query = sqlx::query_as(concat!(
                "SELECT name, EXISTS (SELECT FROM tasks WHERE run_id = runs.id AND state <> 'done'),
                     EXISTS (SELECT FROM current_records WHERE run_id = runs.id AND status = 'error')
                 FROM runs WHERE id = $3 AND ",
                is_over!()
            ));
            let verdict = query.bind(LEAST_FAILURES).bind(patience).bind(run).fetch_optional(&mut *transaction).await?;
            let (name, state) = match verdict {
                Some((name, true, _)) => (name, RunState::Failed),
                Some((name, false, true)) => (name, RunState::FinishedWithErrors),
                Some((name, false, false)) => (name, RunState::Finished),
                None => continue,
            };
            end(&mut transaction, run, state).await?;
            ended.push((name, state));
        }
        transaction.commit().await?;
        Ok(ended)
    }

    /// Runs that have ended, and may still have staged copies.
    pub async fn unswept(&self) -> Result<Vec<Run>, StoreError> {
        let query = sqlx::query_scalar(
            "SELECT to_jsonb(runs) FROM runs WHERE NOT swept AND state <> 'running' AND format <= $1",
        );
        let runs: Vec<Json<Run>> = query.bind(FORMAT).fetch_all(&self.pool).await?;
        Ok(runs.into_iter().map(|run| run.0).collect())
    }

    /// Does nothing if the run has been opened again since it was read.
    pub async fn mark_swept(&self, run: &Run) -> Result<(), StoreError> {
        let query =
            sqlx::query("UPDATE runs SET swept = true WHERE id = $1 AND generation = $2 AND state <> 'running'");
        query.bind(run.id).bind(run.generation).execute(&self.pool).await?;
        Ok(())
    }
}
