//! What all the loops of one worker process share.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use ninefold_sources::s3::{Access, S3, S3Url};
use tokio::runtime::Handle;
use tokio::sync::Mutex;

use crate::postgres::{Run, Store};
use crate::queue::Broker;
use crate::stored_run::ServiceRun;

const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// Batches that perception works on at once, and so does the solver.
    pub jobs: usize,
    /// How long a task may go without progress before it is taken from its worker.
    pub lease: Duration,
    /// How long a task may keep failing before its run does.
    pub patience: Duration,
    /// The bytes of staged copies at which a run's ingest waits for the later stages.
    pub staging_limit: u64,
}

pub(crate) struct Context {
    pub store: Store,
    pub broker: Broker,
    /// For Ninefold's own objects.
    pub s3: S3,
    pub tuning: Tuning,
    /// Set while a coordinator cannot publish.
    pub is_cut_off: AtomicBool,
    sources: Mutex<HashMap<Access, S3>>,
}

impl Context {
    pub(crate) async fn new(store: Store, broker: Broker, tuning: Tuning) -> Self {
        let s3 = S3::new(&Access::default()).await;
        Self {
            store,
            broker,
            is_cut_off: false.into(),
            sources: Mutex::new([(Access::default(), s3.clone())].into()),
            s3,
            tuning,
        }
    }

    pub(crate) fn stored(&self, run: Run) -> ServiceRun {
        ServiceRun::new(self.store.clone(), self.s3.clone(), run, Handle::current())
    }

    /// Does work that blocks, and meanwhile keeps other coordinators off it by calling `renew`.
    pub(crate) async fn holding<T: Send + 'static, F: Future>(
        self: &Arc<Self>,
        renew: impl Fn() -> F,
        work: impl FnOnce(&Self) -> anyhow::Result<T> + Send + 'static,
    ) -> anyhow::Result<T> {
        let context = Arc::clone(self);
        let mut working = tokio::task::spawn_blocking(move || work(&context));
        loop {
            match tokio::time::timeout(self.tuning.lease / 4, &mut working).await {
                Ok(done) => return done?,
                Err(_) => drop(renew().await),
            }
        }
    }

    /// The client for one of a run's objects. Uploads and staged copies are ours; the rest is the source's.
    pub(crate) async fn client_for(&self, run: &Run, url: &S3Url) -> S3 {
        if run.spec.folder.holds(url) {
            return self.s3.clone();
        }
        let (mut sources, access) = (self.sources.lock().await, &run.spec.access);
        if !sources.contains_key(access) {
            sources.insert(access.clone(), S3::new(access).await);
        }
        sources[access].clone()
    }
}

/// Waits longer for each failure in a row, and not in step with other workers.
pub(crate) async fn back_off(failures: u32) {
    let pause = (FIRST_PAUSE * (1 << failures.min(8))).min(LONGEST_PAUSE);
    tokio::time::sleep(pause.mul_f32(0.5 + fastrand::f32() / 2.0)).await;
}

/// Asks until the server answers.
pub(crate) async fn insist<T, E: std::fmt::Display, F: Future<Output = Result<T, E>>>(mut ask: impl FnMut() -> F) -> T {
    let mut failures = 0;
    loop {
        match ask().await {
            Ok(answer) => return answer,
            Err(error) => tracing::warn!(%error, "trying again"),
        }
        back_off(failures).await;
        failures += 1;
    }
}
