//! One test's own installation: a database, queues and an S3 prefix, with worker processes that it can maltreat.

use std::collections::HashMap;
use std::fs::{self, File};
use std::ops::Deref;
use std::path::PathBuf;
use std::process::Child;
use std::sync::{Arc, LazyLock, Mutex};

use lapin::options::QueueDeclareOptions;
use serde_json::Value;
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use crate::harness::{Scratch, json_lines, signal, wait_until};
use crate::servers::{BUCKET, PASSWORD, Servers, block_on};

/// Enough for three batches.
pub(crate) const IMAGES: u64 = 600;

/// Archives of the same generated photos, and the records that `run` makes of them. Made once.
pub(crate) fn photos(format: &str) -> (Vec<u8>, &'static [Value]) {
    type Archives = HashMap<&'static str, Vec<u8>>;
    static MADE: LazyLock<(Archives, Vec<Value>)> = LazyLock::new(|| {
        let scratch = Scratch::new();
        let make = |format| {
            scratch.ok(&format!("generate -n {IMAGES} --size 300 --handwriting 0 --out {format}/photos.{format}"));
            (format, scratch.read(&format!("{format}/photos.{format}")))
        };
        let archives = ["tar", "tar.gz", "zip"].map(make).into();
        (archives, json_lines(&scratch.ok("run tar/photos.tar --json")))
    });
    (MADE.0[format].clone(), &MADE.1)
}

pub(crate) struct System {
    pub scratch: Scratch,
    pub servers: Arc<Servers>,
    /// Names its database, its queues and its prefix.
    pub id: String,
    logs: Mutex<Vec<PathBuf>>,
}

impl Deref for System {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.scratch
    }
}

impl System {
    pub(crate) fn new() -> Self {
        let system = Self::unprepared(Servers::shared());
        system.prepare();
        system
    }

    /// Reaches no server.
    pub(crate) fn unprepared(servers: Arc<Servers>) -> Self {
        let id = format!("t{:016x}", fastrand::u64(..));
        let mut system =
            Self { scratch: Scratch::new(), servers: Arc::clone(&servers), id: id.clone(), logs: Mutex::default() };
        let nowhere = system.path("aws").display().to_string();
        for (name, value) in [
            ("DATABASE_URL", servers.database_url(&id)),
            ("AMQP_URL", servers.amqp_url()),
            ("NINEFOLD_QUEUE_PREFIX", id.clone()),
            ("NINEFOLD_WORK_URL", system.url("work")),
            // A step that outlasts it ends its worker, so only a test that waits for a lapse gives one a short lease.
            ("NINEFOLD_LEASE", "40s".into()),
            ("NINEFOLD_JOBS", "1".into()),
            ("AWS_ENDPOINT_URL", servers.s3_url()),
            ("AWS_REGION", "us-east-1".into()),
            ("AWS_ACCESS_KEY_ID", "ninefold".into()),
            ("AWS_SECRET_ACCESS_KEY", PASSWORD.into()),
            ("AWS_CONFIG_FILE", format!("{nowhere}/config")),
            ("AWS_SHARED_CREDENTIALS_FILE", format!("{nowhere}/credentials")),
        ] {
            system.set(name, value);
        }
        system
    }

    pub(crate) fn prepare(&self) {
        self.create_database();
        self.ok("migrate");
    }

    pub(crate) fn create_database(&self) {
        self.on_server(&format!("CREATE DATABASE {}", self.id));
    }

    pub(crate) fn on_server(&self, statement: &str) {
        block_on(async {
            let mut connection = PgConnection::connect(&self.servers.database_url("postgres")).await.unwrap();
            sqlx::raw_sql(AssertSqlSafe(statement.to_owned())).execute(&mut connection).await.unwrap();
        });
    }

    /// For the commands and workers that start from now on.
    pub(crate) fn set(&mut self, name: &str, value: impl ToString) {
        self.scratch.env.push((name.to_owned(), value.to_string()));
    }

    pub(crate) fn url(&self, key: &str) -> String {
        format!("s3://{BUCKET}/{}/{key}", self.id)
    }

    pub(crate) fn put(&self, key: &str, bytes: impl Into<Vec<u8>>) -> String {
        block_on(
            self.servers
                .s3()
                .put_object()
                .bucket(BUCKET)
                .key(format!("{}/{key}", self.id))
                .body(bytes.into().into())
                .send(),
        )
        .unwrap();
        self.url(key)
    }

    pub(crate) fn remove(&self, key: &str) {
        block_on(self.servers.s3().delete_object().bucket(BUCKET).key(format!("{}/{key}", self.id)).send()).unwrap();
    }

    /// The objects in work storage whose keys have this in them.
    pub(crate) fn stored(&self, part: &str) -> usize {
        self.keys(part).len()
    }

    /// Their keys, as `remove` takes them.
    pub(crate) fn keys(&self, part: &str) -> Vec<String> {
        let listing =
            block_on(self.servers.s3().list_objects_v2().bucket(BUCKET).prefix(format!("{}/work/", self.id)).send())
                .unwrap();
        listing
            .contents()
            .iter()
            .filter_map(|object| object.key())
            .filter(|key| key.contains(part) && !key.ends_with('/'))
            .map(|key| key[self.id.len() + 1..].to_owned())
            .collect()
    }

    /// The one number that a query gives.
    pub(crate) fn count(&self, query: &str) -> i64 {
        block_on(async {
            let mut connection = PgConnection::connect(&self.servers.database_url(&self.id)).await.unwrap();
            sqlx::query_scalar(AssertSqlSafe(query.to_owned())).fetch_one(&mut connection).await.unwrap()
        })
    }

    #[track_caller]
    pub(crate) fn wait_for_task(&self, condition: &str) {
        wait_until(&format!("a task has {condition}"), || {
            self.count(&format!("SELECT count(*) FROM tasks WHERE {condition}")) > 0
        });
    }

    /// Waits until the one task that is in this stage's hands has had its lease renewed, under its first claim.
    #[track_caller]
    pub(crate) fn wait_for_renewal(&self, stage: &str) {
        let held = format!("stage = '{stage}' AND state = 'working' AND token = 1");
        self.wait_for_task(&held);
        let end = self.count(&format!("SELECT ceil(extract(epoch FROM max(due_at)))::bigint FROM tasks WHERE {held}"));
        self.wait_for_task(&format!("{held} AND due_at > to_timestamp({end})"));
    }

    /// Does something with one of this installation's queues.
    pub(crate) fn with_queue<T>(
        &self,
        queue: &str,
        action: impl AsyncFnOnce(&lapin::Channel, &str) -> lapin::Result<T>,
    ) -> T {
        block_on(async {
            let connection = lapin::Connection::connect(&self.servers.amqp_url(), Default::default()).await.unwrap();
            let outcome =
                action(&connection.create_channel().await.unwrap(), &format!("{}.{queue}", self.id)).await.unwrap();
            connection.close(200, "".into()).await.unwrap();
            outcome
        })
    }

    pub(crate) fn queue_length(&self, queue: &str) -> u32 {
        let passive = QueueDeclareOptions { passive: true, ..Default::default() };
        self.with_queue(queue, async |channel, name| {
            channel.queue_declare(name.into(), passive, Default::default()).await
        })
        .message_count()
    }

    pub(crate) fn publish(&self, queue: &str, body: &str) {
        self.with_queue(queue, async |channel, name| {
            channel
                .basic_publish("".into(), name.into(), Default::default(), body.as_bytes(), Default::default())
                .await
                .map(drop)
        });
    }

    pub(crate) fn worker(&self, arguments: &str) -> Worker {
        self.worker_with(arguments, &[])
    }

    pub(crate) fn worker_with(&self, arguments: &str, env: &[(&str, &str)]) -> Worker {
        let mut logs = self.logs.lock().unwrap();
        let log = self.path(&format!("{}-{}.log", logs.len(), arguments.split(' ').next().unwrap()));
        logs.push(log.clone());
        let mut command = self.command(&format!("worker {arguments}"));
        Worker { child: command.envs(env.iter().copied()).stderr(File::create(&log).unwrap()).spawn().unwrap(), log }
    }

    pub(crate) fn workers(&self, roles: &[&str]) -> Vec<Worker> {
        roles.iter().map(|role| self.worker(role)).collect()
    }

    pub(crate) fn logs(&self) -> String {
        self.logs
            .lock()
            .unwrap()
            .iter()
            .map(|log| format!("== {}\n{}", log.display(), fs::read_to_string(log).unwrap()))
            .collect()
    }

    /// Submits the generated photos as the run `job`.
    pub(crate) fn submit_photos(&self, format: &str) {
        self.ok(&format!("submit {} --name job", self.put(&format!("photos.{format}"), photos(format).0)));
    }

    pub(crate) fn status(&self, run: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("status {run} --json"))).unwrap()
    }

    pub(crate) fn has_ended(&self, run: &str) -> bool {
        self.count(&format!("SELECT count(*) FROM runs WHERE name = '{run}' AND swept")) == 1
    }

    /// Waits for the run to end in `state`, and checks that its counts add up and that no staged copy is left.
    #[track_caller]
    pub(crate) fn ends(&self, run: &str, state: &str) -> Vec<Value> {
        wait_until("the run has ended", || self.has_ended(run));
        let (status, records) = (self.status(run), json_lines(&self.ok(&format!("export {run} --format jsonl"))));
        assert_eq!(status["state"], state, "{status}");
        let sum =
            |group: &str, parts: &[&str]| parts.iter().map(|part| status[group][part].as_u64().unwrap()).sum::<u64>();
        assert_eq!(sum("images", &["done", "failed", "waiting"]), sum("images", &["found"]));
        assert_eq!(sum("counts", &["solved", "review", "no_grid", "error"]), records.len() as u64);
        assert_eq!(
            sum("images", &["done"]),
            records.iter().filter(|record| record["page"] == 0 && record["grid"] == 0).count() as u64
        );
        assert_eq!(self.count("SELECT count(*) FROM tasks JOIN runs ON runs.id = run_id WHERE swept AND tasks.state IN ('queued', 'working')"), 0);
        if self.count("SELECT count(*) FROM runs WHERE NOT swept") == 0 {
            wait_until("the staged copies are gone", || self.stored("/staged/") == 0);
        }
        records
    }

    /// The run `job` finishes with the records that `run` makes of the same photos, each exactly once.
    #[track_caller]
    pub(crate) fn finishes_as_run_does(&self) {
        assert_same(&self.ends("job", "finished"), photos("tar").1);
    }
}

impl Drop for System {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.logs());
        }
    }
}

/// Apart from `source`, which names the place.
#[track_caller]
pub(crate) fn assert_same(actual: &[Value], expected: &[Value]) {
    for (actual, expected) in actual.iter().zip(expected) {
        let mut expected = expected.clone();
        expected["source"] = actual["source"].clone();
        assert_eq!(*actual, expected);
    }
    assert_eq!(actual.len(), expected.len());
}

/// It is killed, as by `kill -9`, when dropped.
pub(crate) struct Worker {
    pub child: Child,
    log: PathBuf,
}

impl Worker {
    pub(crate) fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    #[track_caller]
    pub(crate) fn wait_for_log(&self, text: &str) {
        wait_until(&format!("a worker logs {text:?}"), || self.log().contains(text));
    }

    pub(crate) fn signal(&self, name: &str) {
        signal(&self.child, name);
    }

    pub(crate) fn has_exited(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
