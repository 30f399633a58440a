//! The read-only role that Grafana and people query the database as.

use sqlx::AssertSqlSafe;

use crate::postgres::{Store, StoreError};

const WHOLE: &str = "models, run_quality, slice_quality, reliability_bins, confidence_histogram, nightly_history, nightly_findings, backlog, \
    run_progress, stage_workers, arrival_quality, run_drift, records, current_records";
/// The rest of a run's row says where its objects are.
const OF_RUNS: &str = "id, name, state, rules, created_at, ended_at";

impl Store {
    /// Creates a role that may read what is documented and nothing else, or gives it a new password.
    pub async fn admit_reader(&self, role: &str, password: &str) -> Result<(), StoreError> {
        let is_own = sqlx::query_scalar("SELECT current_user = $1").bind(role).fetch_one(&self.pool).await?;
        if is_own {
            return Err(StoreError::Refused("the reader must be another role than the services' own".to_owned()));
        }
        // The server logs a statement that fails, and this one would hold the password.
        let may_create =
            sqlx::query_scalar("SELECT rolsuper OR rolcreaterole FROM pg_roles WHERE rolname = current_user");
        if !may_create.fetch_one(&self.pool).await? {
            return Err(StoreError::Refused("making the reader takes a role that may create roles".to_owned()));
        }
        let query = sqlx::query_scalar(
            "SELECT format('%s ROLE %2$I LOGIN PASSWORD %3$L; ALTER ROLE %2$I SET statement_timeout = ''30s''; GRANT SELECT ON %4$s TO %2$I; GRANT SELECT (%5$s) ON runs TO %2$I',
                 CASE WHEN EXISTS (SELECT FROM pg_roles WHERE rolname = $1) THEN 'ALTER' ELSE 'CREATE' END, $1, $2, $3, $4)",
        );
        let statements: String =
            query.bind(role).bind(password).bind(WHOLE).bind(OF_RUNS).fetch_one(&self.pool).await?;
        sqlx::raw_sql(AssertSqlSafe(statements)).execute(&self.pool).await?;
        Ok(())
    }
}
