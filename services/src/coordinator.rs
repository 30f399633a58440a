//! The coordinator: publishes tasks, takes back lapsed leases, ends runs and sweeps up after them. It keeps no state,
//! so any number may run. Each duty has a loop of its own, so that one server's absence does not stop the others.

use std::sync::Arc;
use std::time::Duration;

use ninefold_queue::Session;
use ninefold_store::{Dispatch, Stage};
use strum::VariantArray;
use tokio::sync::watch;
use tracing::{info, warn};

use crate::context::{Context, back_off, insist};
use crate::runs;

/// A round comes when something has changed, but no sooner and no later than this after the last.
const SOONEST: Duration = Duration::from_millis(50);
const LATEST: Duration = Duration::from_secs(1);
/// Tasks of one run in a queue, for each of its consumers. More keeps workers fed; fewer lets a new run in sooner.
const WINDOW: u32 = 2;

pub(crate) async fn coordinate(context: Arc<Context>) {
    let (changed, changes) = watch::channel(());
    let listen = async {
        loop {
            let mut listener = insist(|| context.store.changes()).await;
            while listener.next().await.is_ok() {
                changed.send_replace(());
            }
        }
    };
    let publish = async {
        let (mut rounds, mut session) = (Rounds::new(&changes), None);
        loop {
            rounds.next(publish(&context, &mut session).await).await;
        }
    };
    let supervise = async {
        let mut rounds = Rounds::new(&changes);
        loop {
            rounds.next(supervise(&context).await).await;
        }
    };
    let sweep = async {
        let mut rounds = Rounds::new(&changes);
        loop {
            rounds.next(sweep(&context).await).await;
        }
    };
    tokio::join!(listen, publish, supervise, sweep);
}

struct Rounds {
    changes: watch::Receiver<()>,
    failures: u32,
}

impl Rounds {
    fn new(changes: &watch::Receiver<()>) -> Self {
        Self { changes: changes.clone(), failures: 0 }
    }

    /// Waits for the round after one that ended like this.
    async fn next(&mut self, outcome: anyhow::Result<()>) {
        if let Err(error) = outcome {
            warn!(%error, "trying again");
            self.failures += 1;
            return back_off(self.failures).await;
        }
        self.failures = 0;
        tokio::time::sleep(SOONEST).await;
        tokio::time::timeout(LATEST, self.changes.changed()).await.ok();
    }
}

/// Keeps the session only if the round succeeds.
async fn publish(context: &Context, kept: &mut Option<Session>) -> anyhow::Result<()> {
    let session = match kept.take() {
        Some(session) => session,
        None => context.broker.connect().await?,
    };
    for &stage in Stage::VARIANTS {
        let depth = session.depth(stage.name()).await?;
        // Ingest holds its slot for a whole archive, so a run gets only one in each worker.
        let window = depth.consumers.max(1) * if stage == Stage::Ingest { 1 } else { WINDOW };
        let dispatch = Dispatch { stage, window, ready: depth.ready, grace: context.tuning.lease / 8 };
        let tasks: Vec<i64> = context.store.dispatch(dispatch).await?.into_iter().map(|task| task.0).collect();
        session.publish(stage.name(), &tasks).await?;
    }
    *kept = Some(session);
    Ok(())
}

async fn supervise(context: &Context) -> anyhow::Result<()> {
    while let Some(expired) = context.store.expire().await? {
        warn!(run_id = expired.run.0, batch = expired.task.0, split = expired.split, "a lease has lapsed");
    }
    for (run, state) in context.store.end_runs(context.tuning.patience).await? {
        info!(run, %state, "a run has ended");
    }
    Ok(())
}

/// One run whose storage is out of reach does not hold up the others.
async fn sweep(context: &Context) -> anyhow::Result<()> {
    let mut outcome = Ok(());
    for run in context.store.unswept().await? {
        outcome = outcome.and(runs::sweep(&context.store, &context.s3, &run).await);
    }
    outcome
}
