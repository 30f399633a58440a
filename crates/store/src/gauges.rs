//! What monitoring reads from the database: the gauges that one coordinator serves, and Grafana's read-only role.

use sqlx::{AssertSqlSafe, ConnectOptions, PgConnection};

use crate::{Store, StoreError};

/// The key of the advisory lock that the coordinator which serves the gauges holds: "ninegaug" in ASCII.
const GAUGE_LOCK: i64 = 0x6e69_6e65_6761_7567;
const VIEWS: &str = "models, run_quality, slice_quality, reliability_bins, confidence_histogram, nightly_history, nightly_findings, backlog";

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

    /// Creates a role that may read the documented views and nothing else, or gives it a new password.
    pub async fn admit_reader(&self, role: &str, password: &str) -> Result<(), StoreError> {
        let is_own = sqlx::query_scalar("SELECT current_user = $1").bind(role).fetch_one(&self.pool).await?;
        if is_own {
            return Err(StoreError::Refused("the reader must be another role than the services' own".to_owned()));
        }
        let query = sqlx::query_scalar(
            "SELECT format('%s ROLE %2$I LOGIN PASSWORD %3$L; ALTER ROLE %2$I SET statement_timeout = ''30s''; GRANT SELECT ON %4$s TO %2$I',
                 CASE WHEN EXISTS (SELECT FROM pg_roles WHERE rolname = $1) THEN 'ALTER' ELSE 'CREATE' END, $1, $2, $3)",
        );
        let statements: String = query.bind(role).bind(password).bind(VIEWS).fetch_one(&self.pool).await?;
        sqlx::raw_sql(AssertSqlSafe(statements)).execute(&self.pool).await?;
        Ok(())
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
