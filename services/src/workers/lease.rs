//! A claimed task in a worker's hands. Its lease is renewed only by progress, so a worker that is stuck loses it.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use ninefold_sources::s3::{S3Error, S3Url};
use ninefold_vision::NetworkError;

use crate::postgres::{Claim, Setback, StoreError};
use crate::workers::context::{Context, insist};
use crate::workers::metrics::in_postgres;

/// A lease is renewed this many times in its length.
const RENEWALS: u32 = 4;
/// A step's time is counted in this many ticks, so that a process that was frozen is not taken for one that hangs.
const TICKS: u32 = 10;

/// Why a task was not finished.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Halt {
    /// The lease has lapsed or the run has ended, and the task is no longer this worker's.
    #[error("the lease was lost")]
    Lost,
    #[error("{0}")]
    Passing(String),
    #[error("{0}")]
    Permanent(String),
    /// A thread is stuck, and only the end of the process can stop it.
    #[error("a task has made no progress for the length of a lease")]
    Hung,
}

impl Halt {
    /// What to tell the store, if the task is to be handed back.
    pub(crate) fn setback(&self) -> Option<Setback> {
        match self {
            Self::Passing(error) => Some(Setback::Passing(error.clone())),
            Self::Permanent(error) => Some(Setback::Permanent(error.clone())),
            Self::Lost | Self::Hung => None,
        }
    }
}

impl From<S3Error> for Halt {
    fn from(error: S3Error) -> Self {
        if error.is_permanent() { Self::Permanent(error.to_string()) } else { Self::Passing(error.to_string()) }
    }
}

/// Finds the halt that went into blocking code as an I/O error.
impl From<std::io::Error> for Halt {
    fn from(error: std::io::Error) -> Self {
        let halt = error.downcast::<Self>().or_else(|error| error.downcast::<S3Error>().map(Self::from));
        halt.unwrap_or_else(|error| Self::Passing(error.to_string()))
    }
}

macro_rules! passing {
    ($($error:ty),*) => {$(
        impl From<$error> for Halt {
            fn from(error: $error) -> Self {
                Self::Passing(error.to_string())
            }
        }
    )*};
}

passing!(StoreError, NetworkError, tokio::task::JoinError);

pub(crate) struct Lease {
    pub context: Arc<Context>,
    pub claim: Claim,
    renewed: Mutex<Instant>,
    effort: Mutex<Duration>,
}

impl Lease {
    pub(crate) fn new(context: Arc<Context>, claim: Claim) -> Self {
        Self { context, claim, renewed: Mutex::new(Instant::now()), effort: Mutex::default() }
    }

    /// The time that its steps have taken.
    pub(crate) fn effort(&self) -> Duration {
        *self.effort.lock().expect("nothing panics while it holds the lock")
    }

    /// Tells that the work has moved on. It is cheap to call often.
    pub(crate) async fn progress(&self) -> Result<(), Halt> {
        let length = self.context.tuning.lease;
        let renewed = || self.renewed.lock().expect("nothing panics while it holds the lock");
        if renewed().elapsed() < length / RENEWALS {
            return Ok(());
        }
        let held = in_postgres("renew", self.context.store.renew(self.claim.ticket, length)).await;
        *renewed() = Instant::now();
        // If Postgres is away, the work goes on: the commit will tell whether the lease has held.
        match held {
            Ok(false) => Err(Halt::Lost),
            Ok(true) | Err(_) => Ok(()),
        }
    }

    /// Does one step of the work on a thread of its own. Its end counts as progress, and so does each call of the function
    /// that it is given.
    pub(crate) async fn step<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Fn()) -> Result<T, Halt> + Send + 'static,
    ) -> Result<T, Halt> {
        let (started, idle_ticks) = (Instant::now(), Arc::new(AtomicU32::new(0)));
        let ticks = Arc::clone(&idle_ticks);
        let mut working = tokio::task::spawn_blocking(move || work(&|| ticks.store(0, Ordering::Relaxed)));
        while idle_ticks.fetch_add(1, Ordering::Relaxed) < TICKS {
            if let Ok(done) = tokio::time::timeout(self.context.tuning.lease / TICKS, &mut working).await {
                *self.effort.lock().expect("nothing panics while it holds the lock") += started.elapsed();
                let done = done??;
                return self.progress().await.map(|()| done);
            } else if idle_ticks.load(Ordering::Relaxed) == 0 {
                self.progress().await?;
            }
        }
        Err(Halt::Hung)
    }

    /// Keeps the lease while waiting for something that has a time limit of its own.
    pub(crate) async fn waiting_for<T>(&self, wait: impl Future<Output = T>) -> Result<T, Halt> {
        let keep = async {
            loop {
                self.progress().await?;
                tokio::time::sleep(self.context.tuning.lease / RENEWALS / 2).await;
            }
        };
        tokio::select! {
            done = wait => Ok(done),
            lost = keep => lost,
        }
    }

    /// Repeats a write until Postgres answers. Each is safe to repeat, since it checks the ticket.
    pub(crate) async fn commit<F: Future<Output = Result<bool, StoreError>>>(
        &self,
        mut write: impl FnMut() -> F,
    ) -> Result<(), Halt> {
        match tokio::time::timeout(self.context.tuning.lease * 2, insist(|| in_postgres("commit", write()))).await {
            Ok(true) => Ok(()),
            Ok(false) => Err(Halt::Lost),
            Err(_) => Err(Halt::Passing("PostgreSQL does not take the results".to_owned())),
        }
    }

    /// A name in `folder` that no other claim uses, so that a stale worker cannot overwrite anything.
    pub(crate) fn object_name(&self, folder: &S3Url, suffix: impl std::fmt::Display) -> S3Url {
        folder.join(format_args!("{}-{}{suffix}", self.claim.ticket.task.0, self.claim.ticket.token))
    }

    /// For a staged copy or logits. A write that seemed to fail may have gone through, so the store is asked first.
    pub(crate) async fn discard_if_unneeded(&self, object: &S3Url) {
        if let Ok(false) = in_postgres("is_needed", self.context.store.is_needed(self.claim.ticket, object)).await {
            self.context
                .s3
                .delete(object)
                .await
                .unwrap_or_else(|error| tracing::warn!(%error, "an object stays for now"));
        }
    }
}
