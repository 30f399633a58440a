//! The `records` table, whose columns are the fields of a record.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use futures_util::{Stream, TryStreamExt};
use ninefold_record::{Address, Effort, Entry, ImageId, Record};
use ninefold_sources::s3::Object;
use sqlx::PgConnection;
use sqlx::types::Json;

use crate::postgres::{ArchiveJob, Batch, RunId, Store, StoreError, Ticket};

pub(crate) async fn insert(
    connection: &mut PgConnection,
    ticket: Ticket,
    records: &[Record],
) -> Result<(), StoreError> {
    let query = sqlx::query(
        "INSERT INTO records SELECT * FROM jsonb_populate_recordset(
             jsonb_populate_record(NULL::records, jsonb_build_object('run_id', $1, 'batch', $2)), $3)",
    );
    query.bind(ticket.run).bind(ticket.task).bind(Json(records)).execute(connection).await?;
    Ok(())
}

impl Store {
    /// Streams a run's records, by source and then in the order of a run folder.
    pub fn records(&self, run: RunId) -> impl Stream<Item = Result<Record, StoreError>> {
        let query = sqlx::query_scalar::<_, Json<Record>>(
            "SELECT to_json(records) FROM records WHERE run_id = $1 ORDER BY source, item, page, grid",
        );
        query.bind(run).fetch(&self.pool).map_ok(|record| record.0).err_into()
    }

    /// The same, for some items of one source.
    pub async fn records_of(
        &self,
        run: RunId,
        source: &str,
        items: RangeInclusive<u64>,
    ) -> Result<Vec<Record>, StoreError> {
        let query = sqlx::query_scalar::<_, Json<Record>>(
            "SELECT to_json(records) FROM records WHERE run_id = $1 AND source = $2 AND item BETWEEN $3 AND $4 ORDER BY item, page, grid",
        );
        let query = query.bind(run).bind(source).bind(*items.start() as i64).bind(*items.end() as i64);
        Ok(query.fetch(&self.pool).map_ok(|record| record.0).try_collect().await?)
    }

    /// Of the records that are solved, or of all the others.
    pub async fn entries(&self, run: RunId, solved: bool) -> Result<Vec<Entry>, StoreError> {
        let query = sqlx::query_as::<_, (i64, i64, i64, i32, i32, Option<String>, f32)>(
            "SELECT batch, item, ('x' || coalesce(left(sha256, 16), '0'))::bit(64)::bigint, page, grid, reason, coalesce(confidence, 0)::real
             FROM records WHERE run_id = $1 AND (status = 'solved') = $2",
        );
        let entries = query.bind(run).bind(solved).fetch(&self.pool).map_ok(
            |(batch, item, image, page, grid, reason, confidence)| Entry {
                address: [batch as u64, item as u64],
                image: image as u64,
                page: page as u16,
                grid: grid as u8,
                reason: reason.and_then(|reason| reason.parse().ok()),
                confidence,
            },
        );
        Ok(entries.try_collect().await?)
    }

    /// The prefixes of the hashes of the files that have `part` in their name, in either case.
    pub async fn images_named(&self, run: RunId, part: &str) -> Result<HashSet<u64>, StoreError> {
        let query = sqlx::query_scalar::<_, i64>(
            "SELECT ('x' || left(sha256, 16))::bit(64)::bigint FROM records
             WHERE run_id = $1 AND sha256 IS NOT NULL AND strpos(lower(file), lower($2)) > 0",
        );
        Ok(query.bind(run).bind(part).fetch(&self.pool).map_ok(|image| image as u64).try_collect().await?)
    }

    pub async fn logits_at(&self, run: RunId, [batch, _]: Address) -> Result<Object, StoreError> {
        let query = sqlx::query_scalar::<_, Json<Object>>("SELECT logits FROM tasks WHERE run_id = $1 AND id = $2");
        Ok(query.bind(run).bind(batch as i64).fetch_one(&self.pool).await?.0)
    }

    /// The batch that an image was read in, with the archive that it was cut from.
    pub async fn batch_of(
        &self,
        run: RunId,
        image: &ImageId,
    ) -> Result<Option<(Batch, Option<ArchiveJob>)>, StoreError> {
        let query = sqlx::query_as::<_, (Json<Batch>, Option<Json<ArchiveJob>>)>(
            "SELECT tasks.work->'batch', parent.work->'archive'
             FROM records JOIN tasks ON tasks.id = batch LEFT JOIN tasks AS parent ON parent.id = tasks.parent
             WHERE records.run_id = $1 AND source = $2 AND item = $3 AND tasks.work ? 'batch'
             UNION ALL
             (SELECT batch, archive FROM inherited_batches WHERE run_id = $1 AND source = $2 AND first_item <= $3
              ORDER BY first_item DESC LIMIT 1)
             LIMIT 1",
        );
        let row = query.bind(run).bind(&image.source).bind(image.item as i64).fetch_optional(&self.pool).await?;
        Ok(row.map(|(batch, archive)| (batch.0, archive.map(|archive| archive.0))))
    }

    /// Without the batches that only had logits to solve again.
    pub async fn effort(&self, run: RunId) -> Result<Effort, StoreError> {
        let query = sqlx::query_as(
            "SELECT coalesce(sum(images), 0), coalesce(sum(seconds), 0) FROM tasks WHERE run_id = $1 AND state = 'done' AND first_item IS NOT NULL",
        );
        let (images, seconds): (i64, f64) = query.bind(run).fetch_one(&self.pool).await?;
        Ok(Effort { images: images as u64, seconds })
    }
}
