//! The way to the database, the migrations, and errors that name the server but never its password.

use std::time::Duration;

use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, Connection, Row};

use crate::postgres::pool::{CONNECT_TIMEOUT, Pool, Transaction};

const UNDEFINED_TABLE: &str = "42P01";
/// There is no such database, the role or its password is refused, or the role lacks a right.
const PERMANENT: [&str; 4] = ["3D000", "28000", "28P01", "42501"];
/// The key of the advisory lock under which the tables are changed: "ninemigr" in ASCII.
const MIGRATION_LOCK: i64 = 0x6e69_6e65_6d69_6772;
const ANSWER_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(
        "DATABASE_URL is not valid; it looks like postgres://user:password@host:5432/database, with special characters percent-encoded"
    )]
    InvalidUrl,
    #[error("the database lacks Ninefold's tables, or their latest changes; run `ninefold migrate`")]
    NotMigrated,
    #[error("there is no run named {0:?}; `ninefold status` lists the runs")]
    NoSuchRun(String),
    /// What was asked does not fit the run as it is.
    #[error("{0}")]
    Refused(String),
    #[error("cannot reach PostgreSQL at {server}: {cause}")]
    Unreachable { server: String, cause: String },
    #[error("PostgreSQL: {0}")]
    Query(String),
    /// It will answer the same until somebody mends it.
    #[error("PostgreSQL: {0}")]
    Permanent(String),
}

impl StoreError {
    /// Whether the fault is in what was asked.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::InvalidUrl | Self::NoSuchRun(_) | Self::Refused(_))
    }

    /// Whether waiting may mend it, as when the server restarts.
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::Unreachable { .. } | Self::Query(_))
    }

    /// Bounds a request: sqlx sets no TCP keepalive, so it would wait for ever on a server that has vanished.
    pub async fn unless_answered<T>(request: impl Future<Output = Result<T, Self>>) -> Result<T, Self> {
        let answer = tokio::time::timeout(ANSWER_TIMEOUT, request).await;
        answer.unwrap_or_else(|_| Err(Self::Query("it does not answer".to_owned())))
    }
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        match error.as_database_error().and_then(|error| error.code()) {
            Some(code) if code == UNDEFINED_TABLE => Self::NotMigrated,
            Some(code) if PERMANENT.contains(&&*code) => Self::Permanent(error.to_string()),
            _ => Self::Query(error.to_string()),
        }
    }
}

#[derive(Clone)]
pub struct Store {
    pub(crate) pool: Pool,
}

impl Store {
    /// Reaches no server yet. It must be called within a Tokio runtime.
    pub fn new(url: &str, connections: u32) -> Result<Self, StoreError> {
        // An unescaped slash in a password would pass the rest of it off as the database's name.
        let is_sound = |options: &PgConnectOptions| {
            url.starts_with("postgres") && options.get_database().is_none_or(|name| !name.contains('@'))
        };
        let options = url.parse::<PgConnectOptions>().ok().filter(is_sound).ok_or(StoreError::InvalidUrl)?;
        Ok(Self { pool: Pool::new(options, connections) })
    }

    pub fn server(&self) -> String {
        let options = self.pool.0.connect_options();
        format!("{}:{}/{}", options.get_host(), options.get_port(), options.get_database().unwrap_or_default())
    }

    /// Fails at once, and with the real cause, where the pool would only try until its time is up.
    pub async fn ping(&self) -> Result<(), StoreError> {
        let unreachable = |cause: String| StoreError::Unreachable { server: self.server(), cause };
        let connected = tokio::time::timeout(CONNECT_TIMEOUT, self.pool.0.connect_options().connect()).await;
        let connection = connected
            .map_err(|_| unreachable("it does not answer".to_owned()))?
            .map_err(|error| unreachable(error.to_string()))?;
        Ok(connection.close().await?)
    }

    /// Safe to run again, and from several places at once.
    pub async fn migrate(&self) -> Result<(), StoreError> {
        // The migrator's own lock belongs to a session, which a pooler does not keep.
        let (mut transaction, mut migrator) = (self.begin().await?, migrator());
        sqlx::query("SELECT pg_advisory_xact_lock($1)").bind(MIGRATION_LOCK).execute(&mut *transaction).await?;
        let migrated = migrator.set_locking(false).run(&mut *transaction).await;
        migrated.map_err(|error| StoreError::Query(error.to_string()))?;
        Ok(transaction.commit().await?)
    }

    /// Every migration of this version must have been applied. Later ones may have been.
    pub async fn check_schema(&self) -> Result<(), StoreError> {
        let applied: Vec<i64> =
            sqlx::query_scalar("SELECT version FROM _sqlx_migrations WHERE success").fetch_all(&self.pool).await?;
        let is_complete = migrator().iter().all(|migration| applied.contains(&migration.version));
        if is_complete { Ok(()) } else { Err(StoreError::NotMigrated) }
    }

    /// Numbers that rise when a run changes state, and when a task does. They rise just before the change commits.
    pub async fn changes(&self) -> Result<[i64; 2], StoreError> {
        // Without parameters it takes one round trip, and so no transaction.
        let query =
            sqlx::raw_sql("SELECT runs.last_value, tasks.last_value FROM runs_changed AS runs, tasks_changed AS tasks");
        let row = query.fetch_one(&self.pool.0).await?;
        Ok([row.try_get(0)?, row.try_get(1)?])
    }

    pub(crate) async fn begin(&self) -> Result<Transaction, StoreError> {
        Ok(self.pool.begin().await?)
    }
}

fn migrator() -> sqlx::migrate::Migrator {
    sqlx::migrate!("../migrations")
}
