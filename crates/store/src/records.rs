//! The `records` table, whose columns are the fields of a record.

use futures_util::{Stream, TryStreamExt};
use ninefold_record::Record;
use sqlx::PgConnection;
use sqlx::types::Json;

use crate::{RunId, Store, StoreError};

pub(crate) async fn insert(connection: &mut PgConnection, run: RunId, records: &[Record]) -> Result<(), StoreError> {
    let query = sqlx::query(
        "INSERT INTO records SELECT * FROM jsonb_populate_recordset(jsonb_populate_record(NULL::records, jsonb_build_object('run_id', $1)), $2)",
    );
    query.bind(run).bind(Json(records)).execute(connection).await?;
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
}
