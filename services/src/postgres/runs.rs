//! A run's life as its users steer it: submitted, cancelled, retried, deleted.

use ninefold_record::Settings;
use ninefold_sources::SkipCounts;
use ninefold_sources::s3::{Access, Object, S3Url};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use sqlx::types::Json;

use crate::postgres::pool::Transaction;
use crate::postgres::work::{Lineage, add_tasks};
use crate::postgres::{Store, StoreError, Work};

/// The version of the JSON that this code writes into a run's rows. Format 2 adds `rules`, which a worker that knows only
/// format 1 would overlook, unreadable members of a batch, and archives that share a batch or replace another.
pub(crate) const FORMAT: i32 = 2;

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
    /// Its sources have never been listed to their end.
    pub listing: bool,
    /// The pause between the coordinators' listings of its sources, if they watch them.
    pub watch_seconds: Option<f64>,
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

/// Creates a run, all at once or not at all.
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

    /// `None` if the name has just been taken. The run cannot finish before it is [listed](Self::mark_listed).
    pub async fn create(&self, name: &str, spec: &RunSpec) -> Result<Option<Submission>, StoreError> {
        let mut transaction = self.begin().await?;
        let query = sqlx::query_scalar(
            "INSERT INTO runs (name, format, spec, listing) VALUES ($1, $2, $3, true) ON CONFLICT (name) DO NOTHING RETURNING id",
        );
        let run = query.bind(name).bind(FORMAT).bind(Json(spec)).fetch_optional(&mut *transaction).await?;
        Ok(run.map(|run| Submission { transaction, run }))
    }

    pub async fn set_priority(&self, run: RunId, priority: i32) -> Result<(), StoreError> {
        sqlx::query("UPDATE runs SET priority = $2 WHERE id = $1").bind(run).bind(priority).execute(&self.pool).await?;
        Ok(())
    }

    /// Also stops its watch. Returns the state that the run had. One that has ended stays as it is.
    pub async fn cancel(&self, run: &Run) -> Result<RunState, StoreError> {
        let (mut transaction, state) = self.lock(run).await?;
        let query = sqlx::query("UPDATE runs SET watch_seconds = NULL, watch_error = NULL WHERE id = $1");
        query.bind(run.id).execute(&mut *transaction).await?;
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
        if state == RunState::Running || run.watch_seconds.is_some() {
            let doing = if state == RunState::Running { "running" } else { "watched" };
            return Err(StoreError::Refused(format!("the run {name:?} is still {doing}; cancel it first")));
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

    pub(crate) async fn lock_with(
        &self,
        run: &Run,
        query: &'static str,
    ) -> Result<(Transaction, RunState), StoreError> {
        let (mut transaction, query) = (self.begin().await?, sqlx::query_scalar(query));
        let state: Option<Json<RunState>> = query.bind(run.id).fetch_optional(&mut *transaction).await?;
        Ok((transaction, state.ok_or_else(|| StoreError::NoSuchRun(run.name.clone()))?.0))
    }
}

impl Submission {
    pub async fn add(&mut self, work: &[Work]) -> Result<(), StoreError> {
        add_tasks(&mut self.transaction, &Lineage { run: self.run, parent: None, arrived_at: None }, 0, work).await
    }

    pub async fn set_labels(&mut self, labels: &Object) -> Result<(), StoreError> {
        sqlx::query("UPDATE runs SET labels = $2 WHERE id = $1")
            .bind(self.run)
            .bind(Json(labels))
            .execute(&mut *self.transaction)
            .await?;
        Ok(())
    }

    /// Starts with another run's photos and replacements, and with the decisions that people have made about it.
    pub async fn inherit(&mut self, from: &Run) -> Result<(), StoreError> {
        // The lock keeps a deletion from taking the photos before it can see that this run needs them, and a watch from
        // replacing a file whose new logits this run lacks.
        let query =
            sqlx::query_scalar("SELECT generation = $2 FROM runs WHERE id = $1 AND state <> 'deleting' FOR SHARE");
        let held: Option<bool> =
            query.bind(from.id).bind(from.generation).fetch_optional(&mut *self.transaction).await?;
        if !held.ok_or_else(|| StoreError::NoSuchRun(from.name.clone()))? {
            return Err(StoreError::Refused(format!(
                "{:?} has grown meanwhile; try again once it has finished",
                from.name
            )));
        }
        let query = sqlx::query("INSERT INTO decisions SELECT $1, position, decision FROM decisions WHERE run_id = $2");
        query.bind(self.run).bind(from.id).execute(&mut *self.transaction).await?;
        sqlx::query("SELECT inherit_photos($1, $2)")
            .bind(self.run)
            .bind(from.id)
            .execute(&mut *self.transaction)
            .await?;
        Ok(())
    }

    /// For a run that has all its tasks. `skipped` counts the files in its sources that are not images.
    pub async fn mark_listed(&mut self, skipped: &SkipCounts) -> Result<(), StoreError> {
        let query = sqlx::query("UPDATE runs SET listing = false, skipped = $2 WHERE id = $1");
        query.bind(self.run).bind(Json(skipped)).execute(&mut *self.transaction).await?;
        Ok(())
    }

    pub async fn commit(self) -> Result<(), StoreError> {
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

pub(crate) async fn reopen(connection: &mut PgConnection, run: RunId) -> Result<(), StoreError> {
    let query = sqlx::query(
        "UPDATE runs SET state = 'running', generation = generation + 1, swept = false, evaluated = false, started_at = now(), ended_at = NULL WHERE id = $1",
    );
    query.bind(run).execute(connection).await?;
    Ok(())
}
