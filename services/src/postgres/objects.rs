//! A run's list of files, each with the version that it has joined in, and adding to that list.

use std::collections::{HashMap, HashSet};

use chrono::{DateTime, Utc};
use ninefold_record::Replacement;
use ninefold_sources::SkipCounts;
use serde::Serialize;
use sqlx::types::Json;

use crate::postgres::pool::Transaction;
use crate::postgres::runs::{FORMAT, reopen};
use crate::postgres::work::{Lineage, add_tasks};
use crate::postgres::{Run, RunId, RunState, Store, StoreError, Work};

#[derive(Clone, Debug, Serialize, sqlx::FromRow)]
pub struct Listed {
    pub name: String,
    pub version: String,
    /// Of an uploaded file.
    pub sha256: Option<String>,
    pub is_image: bool,
    /// What it counts as, if it is neither an image nor an archive.
    pub skipped: Option<String>,
    /// Its versions so far, counting this one.
    pub joined: i32,
    /// Its record says that it could not be opened.
    #[serde(skip)]
    pub unreadable: bool,
}

/// Adds some files and their tasks to a run, all at once or not at all.
pub struct Addition {
    transaction: Transaction,
    run: RunId,
    has_ended: bool,
}

impl Store {
    /// Those of these files that the run has, by name. Each name comes with the `source` that its records have if it is
    /// an archive.
    pub async fn listed(
        &self,
        run: RunId,
        source: &str,
        (names, paths): (Vec<&str>, Vec<String>),
    ) -> Result<HashMap<String, Listed>, StoreError> {
        // The limits keep the planner to single look-ups, however little it knows of a run that has just grown.
        let query = sqlx::query_as(
            "SELECT name, version, sha256, is_image, skipped, joined, coalesce(CASE
                 WHEN is_image THEN (
                     SELECT true FROM current_records
                     WHERE run_id = $1 AND source = $2 AND file = wanted AND status = 'error' AND reason = 'unreadable' LIMIT 1)
                 ELSE (
                     SELECT true FROM current_records
                     WHERE run_id = $1 AND source = path AND status = 'error' AND reason = 'unreadable' LIMIT 1)
                 END, false) AS unreadable
             FROM unnest($3, $4) AS files (wanted, path),
                 LATERAL (SELECT * FROM objects WHERE run_id = $1 AND source = $2 AND name = wanted LIMIT 1) AS known",
        );
        let rows: Vec<Listed> = query.bind(run).bind(source).bind(names).bind(paths).fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(|row| (row.name.clone(), row)).collect())
    }

    /// A coordinator adds `for_watch`, which is refused once the watch has been stopped.
    pub async fn append(&self, run: &Run, for_watch: bool) -> Result<Addition, StoreError> {
        // This lock lets the workers go on.
        let (mut transaction, state) =
            self.lock_with(run, "SELECT to_jsonb(state) FROM runs WHERE id = $1 FOR NO KEY UPDATE").await?;
        let query = sqlx::query_as(
            "SELECT EXISTS (SELECT FROM tasks WHERE run_id = $1 AND state = 'waiting'), watch_seconds IS NOT NULL FROM runs WHERE id = $1",
        );
        let (was_cut_short, is_watched): (bool, bool) = query.bind(run.id).fetch_one(&mut *transaction).await?;
        let refused = |why: &str| Err(StoreError::Refused(format!("the run {:?} is {why}", run.name)));
        let has_ended = match state {
            _ if for_watch && !is_watched => return refused("no longer watched"),
            RunState::Running => false,
            // What has failed for good, such as a damaged archive, does not stop a run from growing.
            RunState::Finished | RunState::FinishedWithErrors | RunState::Failed if !was_cut_short => true,
            _ => return refused(&format!("{state}; retry it before adding to it")),
        };
        Ok(Addition { transaction, run: run.id, has_ended })
    }

    /// Says that the run's sources have been listed to their end. `skipped` counts their files that are not images.
    pub async fn mark_listed(&self, run: RunId, skipped: &SkipCounts) -> Result<(), StoreError> {
        let query =
            sqlx::query("UPDATE runs SET listing = false, skipped = $2 WHERE id = $1 AND (listing OR skipped <> $2)");
        query.bind(run).bind(Json(skipped)).execute(&self.pool).await?;
        Ok(())
    }
}

impl Addition {
    /// The `item` of the source's next loose image. It has to be asked before more files are listed.
    pub async fn next_item(&mut self, source: &str) -> Result<u64, StoreError> {
        // A run of 0.1.0 has no counter yet.
        let query = sqlx::query_scalar(
            "SELECT coalesce(
                 (SELECT item FROM next_items WHERE run_id = $1 AND source = $2),
                 (SELECT sum(joined) FROM objects WHERE run_id = $1 AND source = $2 AND is_image), 0)",
        );
        let item: i64 = query.bind(self.run).bind(source).fetch_one(&mut *self.transaction).await?;
        Ok(item as u64)
    }

    pub async fn set_next_item(&mut self, source: &str, item: u64) -> Result<(), StoreError> {
        let query = sqlx::query(
            "INSERT INTO next_items VALUES ($1, $2, $3) ON CONFLICT (run_id, source) DO UPDATE SET item = $3",
        );
        query.bind(self.run).bind(source).bind(item as i64).execute(&mut *self.transaction).await?;
        Ok(())
    }

    /// Returns the names of those that it has listed. Someone else has been quicker with the others.
    pub async fn list(&mut self, source: &str, files: &[Listed]) -> Result<HashSet<String>, StoreError> {
        let query = sqlx::query_scalar::<_, String>(
            "INSERT INTO objects (run_id, source, name, version, sha256, is_image, skipped, joined)
             SELECT $1, $2, name, version, sha256, is_image, skipped, joined FROM jsonb_populate_recordset(NULL::objects, $3)
             ON CONFLICT (run_id, source, name) DO UPDATE SET (version, sha256, is_image, skipped, joined) =
                 (excluded.version, excluded.sha256, excluded.is_image, excluded.skipped, excluded.joined)
             WHERE objects.joined + 1 = excluded.joined RETURNING name",
        );
        let names = query.bind(self.run).bind(source).bind(Json(files)).fetch_all(&mut *self.transaction).await?;
        Ok(names.into_iter().collect())
    }

    /// Outdates the files' old versions. An old archive is read no further, and its damage no longer fails the run.
    pub async fn commit(
        mut self,
        work: &[Work],
        replacements: &[Replacement],
        arrived_at: DateTime<Utc>,
    ) -> Result<(), StoreError> {
        if !replacements.is_empty() {
            let query = sqlx::query(
                "WITH new AS (
                     INSERT INTO replacements SELECT $1, source, file, item FROM jsonb_populate_recordset(NULL::replacements, $2)
                     ON CONFLICT (run_id, source, file) DO UPDATE SET item = excluded.item RETURNING source, file)
                 UPDATE tasks SET state = 'done', progress = bytes, error = NULL, done_at = now()
                 WHERE run_id = $1 AND stage = 'ingest' AND state <> 'done'
                     AND work->'archive'->>'source' IN (SELECT source FROM new WHERE file = '')",
            );
            query.bind(self.run).bind(Json(replacements)).execute(&mut *self.transaction).await?;
        }
        if self.has_ended && !(work.is_empty() && replacements.is_empty()) {
            reopen(&mut self.transaction, self.run).await?;
        }
        let lineage = Lineage { run: self.run, parent: None, arrived_at: Some(arrived_at.to_rfc3339()) };
        add_tasks(&mut self.transaction, &lineage, 0, work).await?;
        let query = sqlx::query("UPDATE runs SET format = $2 WHERE id = $1 AND format < $2");
        query.bind(self.run).bind(FORMAT).execute(&mut *self.transaction).await?;
        Ok(self.transaction.commit().await?)
    }
}
