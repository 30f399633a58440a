//! The coordinator: publishes tasks, takes back lapsed leases, ends runs, sweeps up after them, evaluates them, watches
//! their sources, and sees to the nightly job. It keeps no state, so any number may run. Each duty has a loop of its own,
//! so that one server's absence does not stop the others.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use strum::VariantArray;
use tokio::sync::watch;
use tracing::{info, warn};

use crate::postgres::{Dispatch, Stage};
use crate::queue::{QueueError, Session};
use crate::workers::context::{Context, back_off};
use crate::workers::heartbeat::find_the_dead;
use crate::workers::metrics::{METRICS, in_postgres};
use crate::{evaluations, nightly, runs, watch as watches};

/// A round comes when something has changed, but no sooner and no later than this after the last.
const SOONEST: Duration = Duration::from_millis(50);
const LATEST: Duration = Duration::from_secs(1);
/// The database is asked for changes as often as rounds can come, and less often once there has been none for a while.
const QUIET_POLL: Duration = Duration::from_millis(200);
const QUIET_AFTER: Duration = Duration::from_secs(5);
/// Tasks of one run in a queue, for each of its consumers. More keeps workers fed; fewer lets a new run in sooner.
const WINDOW: u32 = 2;

pub(crate) async fn coordinate(context: Arc<Context>) {
    let ((run_changed, of_runs), (any_changed, changes)) = (watch::channel(()), watch::channel(()));
    let publish = async {
        let (mut rounds, mut session, mut roll_call) = (Rounds::new(&changes), None, Instant::now());
        loop {
            let outcome = publish(&context, &mut session, &mut roll_call).await;
            let is_cut_off = outcome.as_ref().is_err_and(anyhow::Error::is::<QueueError>);
            session.take_if(|session| is_cut_off && !session.is_blocked());
            context.is_cut_off.store(is_cut_off, Ordering::Relaxed);
            for stage in Stage::VARIANTS.iter().filter(|_| is_cut_off) {
                METRICS.consumers.with_label_values(&[stage.name()]).set(0);
            }
            rounds.next(outcome).await;
        }
    };
    tokio::join!(
        poll(&context, [run_changed, any_changed]),
        publish,
        Rounds::new(&changes).of(|| supervise(&context)),
        Rounds::new(&of_runs).of(|| sweep(&context)),
        Rounds::new(&of_runs).of(|| evaluations::evaluate_finished(&context, false)),
        // An urgent run does not wait for the evaluation of a large one.
        Rounds::new(&of_runs).of(|| evaluations::evaluate_finished(&context, true)),
        Rounds::new(&of_runs).of(|| nightly::attend(&context)),
        Rounds::new(&of_runs).of(|| watches::attend(&context)),
    );
}

/// Tells of each change twice, since it can show a moment before it commits. Rounds come without it too.
async fn poll(context: &Context, [run_changed, any_changed]: [watch::Sender<()>; 2]) {
    let (mut earlier, mut latest, mut changed_at) = ([0; 2], [0; 2], Instant::now());
    loop {
        let now = in_postgres("changes", context.store.changes()).await.unwrap_or(latest);
        if now[0] != earlier[0] {
            run_changed.send_replace(());
        }
        if now != earlier {
            any_changed.send_replace(());
            changed_at = Instant::now();
        }
        (earlier, latest) = (latest, now);
        tokio::time::sleep(if changed_at.elapsed() < QUIET_AFTER { SOONEST } else { QUIET_POLL }).await;
    }
}

struct Rounds {
    changes: watch::Receiver<()>,
    failures: u32,
}

impl Rounds {
    fn new(changes: &watch::Receiver<()>) -> Self {
        Self { changes: changes.clone(), failures: 0 }
    }

    async fn of<F: Future<Output = anyhow::Result<()>>>(mut self, duty: impl Fn() -> F) {
        loop {
            self.next(duty().await).await;
        }
    }

    /// Waits for the round after one that ended like this.
    async fn next(&mut self, outcome: anyhow::Result<()>) {
        if let Err(error) = outcome {
            warn!(error = format!("{error:#}"), "trying again");
            self.failures += 1;
            return back_off(self.failures).await;
        }
        self.failures = 0;
        tokio::time::sleep(SOONEST).await;
        tokio::time::timeout(LATEST, self.changes.changed()).await.ok();
    }
}

async fn publish(context: &Context, kept: &mut Option<Session>, roll_call: &mut Instant) -> anyhow::Result<()> {
    let session = match kept {
        Some(session) => session,
        None => kept.insert(context.broker.connect().await?),
    };
    if roll_call.elapsed() >= LATEST {
        find_the_dead(context, session).await?;
        *roll_call = Instant::now();
    }
    for &stage in Stage::VARIANTS {
        let depth = session.depth(stage.name()).await?;
        METRICS.consumers.with_label_values(&[stage.name()]).set(depth.consumers.into());
        // Ingest holds its slot for a whole archive, so a run gets only one in each worker.
        let window = depth.consumers.max(1) * if stage == Stage::Ingest { 1 } else { WINDOW };
        let dispatch = Dispatch { stage, window, ready: depth.ready, grace: context.tuning.lease / 8 };
        let tasks: Vec<i64> =
            in_postgres("dispatch", context.store.dispatch(dispatch)).await?.into_iter().map(|task| task.0).collect();
        session.publish(stage.name(), &tasks).await?;
    }
    Ok(())
}

async fn supervise(context: &Context) -> anyhow::Result<()> {
    while let Some(expired) = in_postgres("expire", context.store.expire()).await? {
        METRICS.lapsed_leases.inc();
        warn!(run_id = expired.run.0, batch = expired.task.0, split = expired.split, "a lease has lapsed");
    }
    while let Some(run) = in_postgres("follow_rules", context.store.follow_rules()).await? {
        info!(run, "a run of earlier rules is solved again under this version's");
    }
    for (run, state) in in_postgres("end_runs", context.store.end_runs(context.tuning.patience)).await? {
        info!(run, %state, "a run has ended");
    }
    Ok(())
}

/// One run whose storage is out of reach does not hold up the others.
async fn sweep(context: &Context) -> anyhow::Result<()> {
    let mut outcome = Ok(());
    for run in in_postgres("unswept", context.store.unswept()).await? {
        outcome = outcome.and(runs::sweep(&context.store, &context.s3, &run).await);
    }
    outcome
}
