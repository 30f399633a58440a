//! A run's life as its users steer it: submitted, added to, cancelled, retried, deleted.

use std::collections::{HashMap, HashSet};

use ninefold_record::Settings;
use ninefold_sources::SkipCounts;
use ninefold_sources::s3::{Access, Object, S3Url};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use sqlx::types::Json;

use crate::postgres::connection::Transaction;
use crate::postgres::work::add_tasks;
use crate::postgres::{Store, StoreError, Work};

/// The version of the JSON that this code writes into a run's rows. Format 2 adds `rules`, which a worker that knows only
/// format 1 would overlook, and unreadable members of a batch.
pub(crate) const FORMAT: i32 = 2;
/// Objects that are frozen by one statement.
const AT_ONCE: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, sqlx::Type)]
#[sqlx(transparent)]
pub struct RunId(pub i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RunState {
    Running,
    Finished,
    /// Every image has its records, and some of them are `error`.
    FinishedWithErrors,
    /// Some images have no records, and `retry` may get them.
    Failed,
    Cancelled,
    /// Its objects are being removed, so it can never go on.
    Deleting,
}

impl RunState {
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Finished | Self::FinishedWithErrors)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunSpec {
    #[serde(flatten)]
    pub settings: Settings,
    pub access: Access,
    /// The folder of this run's uploads, staged copies and logits.
    pub folder: S3Url,
    /// The folder of its model bundle.
    pub bundle: S3Url,
    /// The run whose logits it solves again.
    pub redo_of: Option<String>,
    /// The folder of the run that read its photos, if that is another. It outlasts that run.
    pub photos: Option<S3Url>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Run {
    pub id: RunId,
    pub name: String,
    pub state: RunState,
    pub spec: RunSpec,
    /// What it is evaluated against when it ends.
    pub labels: Option<Object>,
    pub(crate) generation: i32,
}

impl Run {
    /// The folder that has its uploads and kept photos.
    pub fn photos(&self) -> &S3Url {
        self.spec.photos.as_ref().unwrap_or(&self.spec.folder)
    }

    /// A run that is opened again stages elsewhere, so that a late sweep cannot take its new copies.
    pub fn staging(&self) -> S3Url {
        self.spec.folder.join(format_args!("staged/{}", self.generation))
    }
}

/// An entry of a run's frozen list.
#[derive(Clone, Debug, Serialize, sqlx::FromRow)]
pub struct Frozen {
    pub name: String,
    pub version: String,
    pub sha256: Option<String>,
    pub is_image: bool,
    pub unreadable: bool,
}

/// What a submission has added to one source's list.
pub struct Addition {
    /// The names that were not in it yet.
    pub names: HashSet<String>,
    /// The `item` of the first new loose image.
    pub next_item: u64,
}

/// Creates a run or adds to it, all at once or not at all.
pub struct Submission {
    transaction: Transaction,
    run: RunId,
}

impl Store {
    pub async fn find(&self, name: &str) -> Result<Option<Run>, StoreError> {
        let row = sqlx::query_as("SELECT format, to_jsonb(runs) FROM runs WHERE name = $1")
            .bind(name)
            .fetch_optional(&self.pool)
            .await?;
        row.map(|(format, run): (i32, serde_json::Value)| match serde_json::from_value(run) {
            Ok(run) if format <= FORMAT => Ok(run),
            _ => Err(StoreError::Refused(format!("the run {name:?} was made by a later version of Ninefold"))),
        })
        .transpose()
    }

    pub async fn run(&self, name: &str) -> Result<Run, StoreError> {
        self.find(name).await?.ok_or_else(|| StoreError::NoSuchRun(name.to_owned()))
    }

    /// One source's frozen list, by name.
    pub async fn frozen(&self, run: RunId, source: &str) -> Result<HashMap<String, Frozen>, StoreError> {
        let query = sqlx::query_as(
            "SELECT name, version, sha256, is_image, unreadable FROM objects WHERE run_id = $1 AND source = $2",
        );
        let rows: Vec<Frozen> = query.bind(run).bind(source).fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(|row| (row.name.clone(), row)).collect())
    }

    /// `None` if the name has just been taken.
    pub async fn create(&self, name: &str, spec: &RunSpec) -> Result<Option<Submission>, StoreError> {
        let mut transaction = self.begin().await?;
        let query = sqlx::query_scalar(
            "INSERT INTO runs (name, format, spec) VALUES ($1, $2, $3) ON CONFLICT (name) DO NOTHING RETURNING id",
        );
        let run = query.bind(name).bind(FORMAT).bind(Json(spec)).fetch_optional(&mut *transaction).await?;
        Ok(run.map(|run| Submission { transaction, run }))
    }

    pub async fn append(&self, run: &Run) -> Result<Submission, StoreError> {
        // This lock lets the workers go on while a long list is added.
        let (mut transaction, state) =
            self.lock_with(run, "SELECT to_jsonb(state) FROM runs WHERE id = $1 FOR NO KEY UPDATE").await?;
        let query = sqlx::query_scalar("SELECT EXISTS (SELECT FROM tasks WHERE run_id = $1 AND state = 'waiting')");
        let was_cut_short: bool = query.bind(run.id).fetch_one(&mut *transaction).await?;
        match state {
            RunState::Running => {}
            // What has failed for good, such as a damaged archive, does not stop a run from growing.
            RunState::Finished | RunState::FinishedWithErrors | RunState::Failed if !was_cut_short => {
                reopen(&mut transaction, run.id).await?
            }
            _ => {
                return Err(StoreError::Refused(format!(
                    "the run {:?} is {state}; retry it before adding to it",
                    run.name
                )));
            }
        }
        Ok(Submission { transaction, run: run.id })
    }

    /// Returns the state that the run had. One that has ended stays as it is.
    pub async fn cancel(&self, run: &Run) -> Result<RunState, StoreError> {
        let (mut transaction, state) = self.lock(run).await?;
        if state == RunState::Running {
            end(&mut transaction, run.id, RunState::Cancelled).await?;
        }
        transaction.commit().await?;
        Ok(state)
    }

    /// Opens a run that has ended for whatever failed or was left undone. Returns whether there was any such thing.
    pub async fn retry(&self, run: &Run) -> Result<bool, StoreError> {
        let (mut transaction, state) = self.lock(run).await?;
        if matches!(state, RunState::Running | RunState::Deleting) {
            return Err(StoreError::Refused(format!(
                "the run {:?} is {state}, and only one that has ended can be retried",
                run.name
            )));
        }
        let steps = [
            // Images that were given up on, for killing workers, get another chance.
            "WITH again AS (
                 UPDATE tasks SET stage = 'perception', state = 'failed', counts = NULL, logits = NULL, work = work #- '{batch,struck_pages}'
                 WHERE run_id = $1 AND stage = 'solver' AND strikes > 0 RETURNING work->'batch'->>'source' AS source, first_item)
             DELETE FROM records USING again WHERE run_id = $1 AND records.source = again.source AND item = first_item",
            // Staged copies are gone, so ingest must cut those batches again.
            "WITH lost AS (DELETE FROM tasks WHERE run_id = $1 AND stage = 'perception' AND staged IS NOT NULL RETURNING parent)
             UPDATE tasks SET state = 'failed' WHERE id IN (SELECT parent FROM lost)",
            "UPDATE tasks SET state = 'waiting', due_at = now(), ready_at = now(), attempts = 0, strikes = 0, failures = 0, failing_since = NULL, error = NULL
             WHERE run_id = $1 AND state <> 'done'",
        ];
        let mut reopened = 0;
        for step in steps {
            reopened = sqlx::query(step).bind(run.id).execute(&mut *transaction).await?.rows_affected();
        }
        // A run that was cancelled at its very end has nothing left to do but to finish.
        let goes_on = reopened > 0 || !state.is_finished();
        if goes_on {
            reopen(&mut transaction, run.id).await?;
        }
        transaction.commit().await?;
        Ok(goes_on)
    }

    /// The logits of every batch that has been perceived, with the number of its images.
    pub async fn logits(&self, run: RunId) -> Result<Vec<(Object, usize)>, StoreError> {
        let query =
            sqlx::query_as("SELECT logits, images FROM tasks WHERE run_id = $1 AND stage = 'solver' ORDER BY id");
        let rows: Vec<(Json<Object>, i32)> = query.bind(run).fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(|(object, images)| (object.0, images as usize)).collect())
    }

    /// Makes sure that nothing opens the run again while its objects are removed.
    pub async fn start_deleting(&self, run: &Run, with_decisions: bool) -> Result<(), StoreError> {
        let ((mut transaction, state), name) = (self.lock(run).await?, &run.name);
        if state == RunState::Running {
            return Err(StoreError::Refused(format!("the run {name:?} is still running; cancel it first")));
        }
        let query = sqlx::query_scalar(
            "SELECT count(*) FROM (
                 SELECT DISTINCT ON (decision->'sha256', decision->'page', decision->'grid') decision FROM decisions
                 WHERE run_id = $1 ORDER BY decision->'sha256', decision->'page', decision->'grid', position DESC) AS latest
             WHERE decision->>'verdict' <> 'undecided'",
        );
        let decided: i64 = query.bind(run.id).fetch_one(&mut *transaction).await?;
        if decided > 0 && !with_decisions {
            return Err(StoreError::Refused(format!(
                "people have decided about {decided} grids of {name:?}, and deleting it would destroy their decisions. \
                 Save them with `ninefold export {name:?} --status accepted,rejected --out decisions.jsonl`, \
                 and then delete it with --with-decisions"
            )));
        }
        end(&mut transaction, run.id, RunState::Deleting).await?;
        Ok(transaction.commit().await?)
    }

    /// Whether a run that is not being deleted has its uploads and kept photos in this folder.
    pub async fn needs_photos(&self, folder: &S3Url) -> Result<bool, StoreError> {
        let query = sqlx::query_scalar(
            "SELECT EXISTS (SELECT FROM runs WHERE state <> 'deleting' AND coalesce(spec->>'photos', spec->>'folder') = $1)",
        );
        Ok(query.bind(folder.to_string()).fetch_one(&self.pool).await?)
    }

    pub async fn delete(&self, run: RunId) -> Result<(), StoreError> {
        sqlx::query("DELETE FROM runs WHERE id = $1").bind(run).execute(&self.pool).await?;
        Ok(())
    }

    async fn lock(&self, run: &Run) -> Result<(Transaction, RunState), StoreError> {
        self.lock_with(run, "SELECT to_jsonb(state) FROM runs WHERE id = $1 FOR UPDATE").await
    }

    async fn lock_with(&self, run: &Run, query: &'static str) -> Result<(Transaction, RunState), StoreError> {
        let (mut transaction, query) = (self.begin().await?, sqlx::query_scalar(query));
        let state: Option<Json<RunState>> = query.bind(run.id).fetch_optional(&mut *transaction).await?;
        Ok((transaction, state.ok_or_else(|| StoreError::NoSuchRun(run.name.clone()))?.0))
    }
}

impl Submission {
    /// Adds to a source's frozen list whatever it lacks of `objects`, or has only as unreadable.
    pub async fn freeze(&mut self, source: &str, objects: &[Frozen]) -> Result<Addition, StoreError> {
        let query = sqlx::query_scalar(
            "SELECT coalesce(sum(joined), 0) FROM objects WHERE run_id = $1 AND source = $2 AND is_image",
        );
        let images: i64 = query.bind(self.run).bind(source).fetch_one(&mut *self.transaction).await?;
        let mut names = HashSet::new();
        for objects in objects.chunks(AT_ONCE) {
            let query = sqlx::query_scalar::<_, String>(
                "INSERT INTO objects SELECT $1, $2, name, version, sha256, is_image, unreadable FROM jsonb_populate_recordset(NULL::objects, $3)
                 ON CONFLICT (run_id, source, name) DO UPDATE
                 SET version = excluded.version, sha256 = excluded.sha256, unreadable = false, joined = objects.joined + 1
                 WHERE objects.unreadable AND NOT excluded.unreadable RETURNING name",
            );
            names
                .extend(query.bind(self.run).bind(source).bind(Json(objects)).fetch_all(&mut *self.transaction).await?);
        }
        Ok(Addition { names, next_item: images as u64 })
    }

    pub async fn add(&mut self, work: &[Work]) -> Result<(), StoreError> {
        add_tasks(&mut self.transaction, self.run, None, 0, work).await
    }

    pub async fn set_labels(&mut self, labels: &Object) -> Result<(), StoreError> {
        sqlx::query("UPDATE runs SET labels = $2 WHERE id = $1")
            .bind(self.run)
            .bind(Json(labels))
            .execute(&mut *self.transaction)
            .await?;
        Ok(())
    }

    /// Starts with another run's photos, and with the decisions that people have made about it.
    pub async fn inherit(&mut self, from: &Run) -> Result<(), StoreError> {
        // The lock keeps a deletion from taking the photos before it can see that this run needs them.
        let query = sqlx::query("SELECT FROM runs WHERE id = $1 AND state <> 'deleting' FOR KEY SHARE");
        let held = query.bind(from.id).fetch_optional(&mut *self.transaction).await?;
        held.ok_or_else(|| StoreError::NoSuchRun(from.name.clone()))?;
        let query = sqlx::query("INSERT INTO decisions SELECT $1, position, decision FROM decisions WHERE run_id = $2");
        query.bind(self.run).bind(from.id).execute(&mut *self.transaction).await?;
        sqlx::query("SELECT inherit_photos($1, $2)")
            .bind(self.run)
            .bind(from.id)
            .execute(&mut *self.transaction)
            .await?;
        Ok(())
    }

    /// `skipped` counts the files in the sources' listings that are not images.
    pub async fn commit(mut self, skipped: &SkipCounts) -> Result<(), StoreError> {
        sqlx::query("UPDATE runs SET skipped = $2, format = $3 WHERE id = $1")
            .bind(self.run)
            .bind(Json(skipped))
            .bind(FORMAT)
            .execute(&mut *self.transaction)
            .await?;
        Ok(self.transaction.commit().await?)
    }
}

/// Takes the run's tasks out of the workers' hands. The caller holds the run's row.
pub(crate) async fn end(connection: &mut PgConnection, run: RunId, state: RunState) -> Result<(), StoreError> {
    let query = sqlx::query(
        "WITH stopped AS (UPDATE tasks SET state = 'waiting' WHERE run_id = $1 AND state IN ('queued', 'working'))
         UPDATE runs SET state = $2, ended_at = now() WHERE id = $1",
    );
    query.bind(run).bind(state.to_string()).execute(connection).await?;
    Ok(())
}

async fn reopen(connection: &mut PgConnection, run: RunId) -> Result<(), StoreError> {
    let query = sqlx::query(
        "UPDATE runs SET state = 'running', generation = generation + 1, swept = false, evaluated = false, started_at = now(), ended_at = NULL WHERE id = $1",
    );
    query.bind(run).execute(connection).await?;
    Ok(())
}
