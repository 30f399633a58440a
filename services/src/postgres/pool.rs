//! Connections that leave nothing behind on the server between transactions, so that they work through a pooler in
//! transaction mode.
//!
//! sqlx prepares a statement in one round trip and runs it in the next, and a pooler may change the server between the
//! two. So no statement is kept, and each one that is not in a transaction gets its own.

use std::io;
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, StreamExt, TryFutureExt, TryStreamExt};
use sqlx::postgres::{PgConnectOptions, PgPoolOptions, PgQueryResult, PgRow, PgStatement, PgTypeInfo};
use sqlx::{ConnectOptions, Connection, Describe, Either, Error, Execute, Executor, PgPool, Postgres, SqlStr};

pub(crate) const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) type Transaction = sqlx::Transaction<'static, Postgres>;

#[derive(Clone, Debug)]
pub(crate) struct Pool(pub PgPool);

impl Pool {
    pub(crate) fn new(options: PgConnectOptions, connections: u32) -> Self {
        let options = options.application_name("ninefold").extra_float_digits(None).statement_cache_capacity(0);
        let pool = PgPoolOptions::new().max_connections(connections).acquire_timeout(CONNECT_TIMEOUT);
        // A connection whose server has vanished would otherwise keep its place in the pool.
        let pool = pool.after_release(|connection, _| {
            let answer = tokio::time::timeout(CONNECT_TIMEOUT, connection.ping());
            async { answer.await.map_err(io::Error::from)?.map(|()| true) }.boxed()
        });
        Self(pool.connect_lazy_with(options.disable_statement_logging()))
    }

    /// The server ends a transaction whose client has frozen, so that its locks do not hold up a run. Checks that are
    /// repeated under a lock have to see what was committed meanwhile, whatever the database's default isolation is.
    /// Compiling a query never pays for these, and can take a second.
    pub(crate) async fn begin(&self) -> Result<Transaction, Error> {
        let begin = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '15s'; SET LOCAL jit = off";
        self.0.begin_with(begin).await
    }
}

impl<'c> Executor<'c> for &'c Pool {
    type Database = Postgres;

    /// No row is handed on before the commit, so all are held at once.
    fn fetch_many<'e, 'q: 'e, E>(self, query: E) -> BoxStream<'e, Result<Either<PgQueryResult, PgRow>, Error>>
    where
        'c: 'e,
        E: 'q + Execute<'q, Postgres>,
    {
        let committed = async move {
            let mut transaction = self.begin().await?;
            let results: Vec<_> = transaction.fetch_many(query).try_collect().await?;
            transaction.commit().await.map(|()| stream::iter(results).map(Ok))
        };
        committed.try_flatten_stream().boxed()
    }

    fn fetch_optional<'e, 'q: 'e, E>(self, query: E) -> BoxFuture<'e, Result<Option<PgRow>, Error>>
    where
        'c: 'e,
        E: 'q + Execute<'q, Postgres>,
    {
        self.fetch_all(query).map_ok(|rows| rows.into_iter().next()).boxed()
    }

    fn prepare_with<'e>(self, sql: SqlStr, parameters: &'e [PgTypeInfo]) -> BoxFuture<'e, Result<PgStatement, Error>>
    where
        'c: 'e,
    {
        self.0.prepare_with(sql, parameters)
    }

    fn describe<'e>(self, sql: SqlStr) -> BoxFuture<'e, Result<Describe<Postgres>, Error>>
    where
        'c: 'e,
    {
        self.0.describe(sql)
    }
}
