//! The gauges that one coordinator reads from the database and serves.

use sqlx::{ConnectOptions, PgConnection};

use crate::postgres::{Store, StoreError};

/// The key of the advisory lock that the coordinator which serves the gauges holds: "ninegaug" in ASCII.
const GAUGE_LOCK: i64 = 0x6e69_6e65_6761_7567;

/// One value of a gauge.
#[derive(Debug, sqlx::FromRow)]
pub struct Sample {
    pub gauge: String,
    pub labels: Vec<String>,
    pub value: f64,
}

/// A connection of its own, whose lock ends with it.
pub struct GaugeReader(PgConnection);

impl Store {
    pub async fn gauge_reader(&self) -> Result<GaugeReader, StoreError> {
        let mut connection = self.pool.connect_options().connect().await?;
        // A machine that is lost closes no connection, and would keep the lock for hours.
        sqlx::query("SET idle_session_timeout = '150s'").execute(&mut connection).await?;
        Ok(GaugeReader(connection))
    }
}

impl GaugeReader {
    /// Nothing, while another reader lives that asked first.
    pub async fn samples(&mut self) -> Result<Vec<Sample>, StoreError> {
        if !sqlx::query_scalar("SELECT pg_try_advisory_lock($1)").bind(GAUGE_LOCK).fetch_one(&mut self.0).await? {
            return Ok(Vec::new());
        }
        Ok(sqlx::query_as(include_str!("gauges.sql")).fetch_all(&mut self.0).await?)
    }
}
