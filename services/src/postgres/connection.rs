//! The connection pool, the migrations, and errors that name the server but never its password.

use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgListener, PgPoolOptions};
use sqlx::{ConnectOptions, Connection, PgPool};

const MAX_CONNECTIONS: u32 = 6;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const UNDEFINED_TABLE: &str = "42P01";

pub(crate) type Transaction = sqlx::Transaction<'static, sqlx::Postgres>;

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
}

impl StoreError {
    /// Whether the fault is in what was asked.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::InvalidUrl | Self::NoSuchRun(_) | Self::Refused(_))
    }
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        match error.as_database_error().and_then(|error| error.code()) {
            Some(code) if code == UNDEFINED_TABLE => Self::NotMigrated,
            _ => Self::Query(error.to_string()),
        }
    }
}

#[derive(Clone)]
pub struct Store {
    pub(crate) pool: PgPool,
}

impl Store {
    /// Reaches no server yet. It must be called within a Tokio runtime.
    pub fn new(url: &str) -> Result<Self, StoreError> {
        // An unescaped slash in a password would pass the rest of it off as the database's name.
        let is_sound = |options: &PgConnectOptions| {
            url.starts_with("postgres") && options.get_database().is_none_or(|name| !name.contains('@'))
        };
        let options = url.parse::<PgConnectOptions>().ok().filter(is_sound).ok_or(StoreError::InvalidUrl)?;
        let pool = PgPoolOptions::new().max_connections(MAX_CONNECTIONS).acquire_timeout(CONNECT_TIMEOUT);
        Ok(Self { pool: pool.connect_lazy_with(options.application_name("ninefold").disable_statement_logging()) })
    }

    pub fn server(&self) -> String {
        let options = self.pool.connect_options();
        format!("{}:{}/{}", options.get_host(), options.get_port(), options.get_database().unwrap_or_default())
    }

    /// Fails at once, and with the real cause, where the pool would only try until its time is up.
    pub async fn ping(&self) -> Result<(), StoreError> {
        let unreachable = |cause: String| StoreError::Unreachable { server: self.server(), cause };
        let connected = tokio::time::timeout(CONNECT_TIMEOUT, self.pool.connect_options().connect()).await;
        let connection = connected
            .map_err(|_| unreachable("it does not answer".to_owned()))?
            .map_err(|error| unreachable(error.to_string()))?;
        Ok(connection.close().await?)
    }

    /// Safe to run again, and from several places at once.
    pub async fn migrate(&self) -> Result<(), StoreError> {
        migrator().run(&self.pool).await.map_err(|error| StoreError::Query(error.to_string()))
    }

    pub async fn check_schema(&self) -> Result<(), StoreError> {
        let applied: Option<i64> =
            sqlx::query_scalar("SELECT max(version) FROM _sqlx_migrations WHERE success").fetch_one(&self.pool).await?;
        if applied >= migrator().iter().map(|migration| migration.version).max() {
            Ok(())
        } else {
            Err(StoreError::NotMigrated)
        }
    }

    pub async fn changes(&self) -> Result<Changes, StoreError> {
        let mut listener = PgListener::connect_with(&self.pool).await?;
        listener.listen("ninefold").await?;
        Ok(Changes(listener))
    }

    /// The server ends a transaction whose client has frozen, so that its locks do not hold up a run. Checks that are
    /// repeated under a lock have to see what was committed meanwhile, whatever the database's default isolation is.
    pub(crate) async fn begin(&self) -> Result<Transaction, StoreError> {
        Ok(self
            .pool
            .begin_with("BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '15s'")
            .await?)
    }
}

fn migrator() -> sqlx::migrate::Migrator {
    sqlx::migrate!("../migrations")
}

/// Tells when a run or a task has changed state.
pub struct Changes(PgListener);

impl Changes {
    pub async fn next(&mut self) -> Result<(), StoreError> {
        Ok(self.0.recv().await.map(drop)?)
    }
}
