//! The `records` table, whose columns are the fields of a record. Outdated records are never read from it.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use futures_util::TryStreamExt;
use ninefold_record::{Address, Effort, Entry, ImageId, Record};
use ninefold_sources::s3::Object;
use sqlx::PgConnection;
use sqlx::types::Json;

use crate::postgres::{ArchiveJob, Batch, RunId, Store, StoreError, Ticket};

/// Records that are fetched by one statement.
const AT_ONCE: i64 = 2000;

/// The second half of an [`Address`]. A batch may hold several sources, whose items all start at 0.
pub(crate) fn address_in_batch(image: &ImageId) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one((&image.source, image.item))
}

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
    /// The next of a run's records, by source and then in the order of a run folder. None are left if it is empty.
    pub async fn records_after(&self, run: RunId, last: Option<&Record>) -> Result<Vec<Record>, StoreError> {
        let mut transaction = self.begin().await?;
        // A planner that takes the run for small would sort all the rest of it for each part.
        sqlx::raw_sql("SET LOCAL enable_sort = off").execute(&mut *transaction).await?;
        let query = sqlx::query_scalar::<_, Json<Record>>(
            "SELECT to_json(current_records) FROM current_records WHERE run_id = $1 AND (source, item, page, grid) > ($2, $3, $4, $5)
             ORDER BY source, item, page, grid LIMIT $6",
        );
        let (source, item, page, grid) = last.map_or(("", -1, 0, 0), |Record { image, page, grid, .. }| {
            (image.source.as_str(), image.item as i64, *page as i32, *grid as i32)
        });
        let query = query.bind(run).bind(source).bind(item).bind(page).bind(grid).bind(AT_ONCE);
        let records = query.fetch(&mut *transaction).map_ok(|record| record.0).try_collect().await?;
        transaction.commit().await?;
        Ok(records)
    }

    /// The records of these images, in their order.
    pub async fn records_of(&self, run: RunId, images: &[&ImageId]) -> Result<Vec<Record>, StoreError> {
        let query = sqlx::query_scalar::<_, Json<Record>>(
            "SELECT to_json(own) FROM unnest($2, $3) WITH ORDINALITY AS wanted (source, item, place), LATERAL (
                 SELECT * FROM current_records WHERE run_id = $1 AND source = wanted.source AND item = wanted.item OFFSET 0) AS own
             ORDER BY place, page, grid",
        );
        let (sources, items): (Vec<_>, Vec<_>) =
            images.iter().map(|image| (image.source.as_str(), image.item as i64)).unzip();
        Ok(query.bind(run).bind(sources).bind(items).fetch(&self.pool).map_ok(|record| record.0).try_collect().await?)
    }

    /// Of the records that are solved, or of all the others.
    pub async fn entries(&self, run: RunId, solved: bool) -> Result<Vec<Entry>, StoreError> {
        let query = sqlx::query_as::<_, (i64, String, i64, i64, i32, i32, Option<String>, f32)>(
            "SELECT batch, source, item, ('x' || coalesce(left(sha256, 16), '0'))::bit(64)::bigint, page, grid, reason, coalesce(confidence, 0)::real
             FROM current_records WHERE run_id = $1 AND (status = 'solved') = $2",
        );
        let mut transaction = self.begin().await?;
        let entries = query.bind(run).bind(solved).fetch(&mut *transaction).map_ok(
            |(batch, source, item, image, page, grid, reason, confidence)| Entry {
                address: [batch as u64, address_in_batch(&ImageId { source, file: String::new(), item: item as u64 })],
                image: image as u64,
                page: page as u16,
                grid: grid as u8,
                reason: reason.and_then(|reason| reason.parse().ok()),
                confidence,
            },
        );
        let entries = entries.try_collect().await?;
        transaction.commit().await?;
        Ok(entries)
    }

    /// The prefixes of the hashes of the files that have `part` in their name, in either case.
    pub async fn images_named(&self, run: RunId, part: &str) -> Result<HashSet<u64>, StoreError> {
        let query = sqlx::query_scalar::<_, i64>(
            "SELECT ('x' || left(sha256, 16))::bit(64)::bigint FROM current_records
             WHERE run_id = $1 AND sha256 IS NOT NULL AND strpos(lower(file), lower($2)) > 0",
        );
        Ok(query.bind(run).bind(part).fetch(&self.pool).map_ok(|image| image as u64).try_collect().await?)
    }

    pub async fn logits_at(&self, run: RunId, [batch, _]: Address) -> Result<Object, StoreError> {
        let query = sqlx::query_scalar::<_, Json<Object>>("SELECT logits FROM tasks WHERE run_id = $1 AND id = $2");
        Ok(query.bind(run).bind(batch as i64).fetch_one(&self.pool).await?.0)
    }

    /// The batch that an image was read in, unless it shared that with other archives; and the archive that it is from.
    pub async fn origin_of(
        &self,
        run: RunId,
        image: &ImageId,
    ) -> Result<(Option<Batch>, Option<ArchiveJob>), StoreError> {
        let query = sqlx::query_as::<_, (Json<Option<Batch>>, Option<Json<ArchiveJob>>)>(
            "SELECT coalesce(tasks.work->'batch', 'null'), coalesce(parent.work->'archive',
                 (SELECT archive FROM jsonb_array_elements(tasks.work->'archives') AS archive WHERE archive->>'source' = $2 LIMIT 1))
             FROM records JOIN tasks ON tasks.id = batch LEFT JOIN tasks AS parent ON parent.id = tasks.parent
             WHERE records.run_id = $1 AND source = $2 AND item = $3 AND NOT tasks.work ? 'logits'
             UNION ALL
             (SELECT batch, archive FROM inherited_batches WHERE run_id = $1 AND source = $2 AND first_item <= $3
              ORDER BY first_item DESC LIMIT 1)
             LIMIT 1",
        );
        let row = query.bind(run).bind(&image.source).bind(image.item as i64).fetch_optional(&self.pool).await?;
        Ok(row.map(|(batch, archive)| (batch.0, archive.map(|archive| archive.0))).unwrap_or_default())
    }

    /// Without the batches that only had logits to solve again.
    pub async fn effort(&self, run: RunId) -> Result<Effort, StoreError> {
        let query = sqlx::query_as(
            "SELECT coalesce(sum(images), 0), coalesce(sum(seconds), 0) FROM tasks WHERE run_id = $1 AND state = 'done' AND (first_item IS NOT NULL OR shared)",
        );
        let (images, seconds): (i64, f64) = query.bind(run).fetch_one(&self.pool).await?;
        Ok(Effort { images: images as u64, seconds })
    }
}
