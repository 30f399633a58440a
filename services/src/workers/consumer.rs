//! The loop of every stage's worker: take a message, claim its task, do it or hand it back.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tracing::{Instrument, info, info_span, warn};

use crate::postgres::{Setback, Stage, TaskId, WorkerId};
use crate::queue::{Content, Delivery};
use crate::workers::context::{Context, back_off, insist};
use crate::workers::lease::{Halt, Lease};
use crate::workers::metrics::{Ending, METRICS, in_postgres};

/// RabbitMQ closes a channel on which a message stays unsettled for half an hour.
const LONGEST_HOLD: Duration = Duration::from_secs(10 * 60);
const LONGEST_WAIT: Duration = Duration::from_secs(60);

pub(crate) type Handler = Box<dyn Fn(Arc<Lease>) -> BoxFuture<'static, Result<(), Halt>> + Send + Sync>;

/// How the loops of one process end.
#[derive(Clone, Default)]
pub(crate) struct Shutdown {
    pub stop: CancellationToken,
    pub hung: CancellationToken,
    /// The tasks in hand, which are handed back on the way out.
    pub tasks: TaskTracker,
}

pub(crate) struct Consumer {
    context: Arc<Context>,
    pub id: WorkerId,
    pub stage: Stage,
    slots: usize,
    handler: Handler,
    shutdown: Shutdown,
    /// Tasks in a row that met a passing fault.
    failures: AtomicU32,
    pub subscribed: AtomicBool,
}

impl Consumer {
    pub(crate) fn new(
        context: &Arc<Context>,
        shutdown: &Shutdown,
        stage: Stage,
        slots: usize,
        handler: Handler,
    ) -> Arc<Self> {
        METRICS.start(stage, slots);
        let (context, shutdown) = (Arc::clone(context), shutdown.clone());
        Arc::new(Self {
            context,
            id: WorkerId::random(),
            stage,
            slots,
            handler,
            shutdown,
            failures: 0.into(),
            subscribed: false.into(),
        })
    }

    /// Tasks in hand do not depend on the connection, and go on while it is made anew.
    pub(crate) async fn run(self: Arc<Self>) {
        let (slots, stage) = (Arc::new(Semaphore::new(self.slots)), self.stage.name());
        loop {
            let mut subscription = insist(|| async {
                self.context.broker.connect().await?.subscribe(stage, self.slots as u16, self.id.0).await
            })
            .await;
            self.subscribed.store(true, Ordering::Relaxed);
            info!(stage, "waiting for work");
            let error = loop {
                let delivery = match subscription.next().await {
                    Ok(delivery) => delivery,
                    Err(error) => break error,
                };
                // Long tasks have settled their messages, so more come than there are slots. Such a message is
                // dropped rather than held too long, and the coordinator publishes its task again.
                let Ok(slot) = tokio::time::timeout(LONGEST_WAIT, Arc::clone(&slots).acquire_owned()).await else {
                    delivery.settle().await;
                    continue;
                };
                let this = Arc::clone(&self);
                self.shutdown.tasks.spawn(async move {
                    this.receive(delivery).await;
                    drop(slot);
                });
            };
            self.subscribed.store(false, Ordering::Relaxed);
            warn!(stage, %error, "connecting again");
            back_off(1).await;
        }
    }

    /// The message is held for as long as its slot is busy, so that the broker gives the next one to a free worker.
    async fn receive(&self, delivery: Delivery) {
        let stage = self.stage.name();
        let handling = async {
            match delivery.content {
                Content::Task(task) => self.attempt(TaskId(task)).await,
                // The coordinator publishes its task again, for a worker that understands it.
                Content::Unknown => warn!(stage, "a message is of a later version"),
                Content::Malformed => {
                    warn!(stage, "a malformed message goes to the dead letters");
                    self.shutdown
                        .stop
                        .run_until_cancelled(insist(|| {
                            in_postgres("count_dead_letter", self.context.store.count_dead_letter(self.stage))
                        }))
                        .await;
                }
            }
        };
        let mut handling = std::pin::pin!(handling);
        let is_done = tokio::time::timeout(LONGEST_HOLD, &mut handling).await.is_ok();
        // On the way out, the message returns to the queue with the connection.
        self.shutdown.stop.run_until_cancelled(delivery.settle()).await;
        if !is_done {
            handling.await;
        }
    }

    async fn attempt(&self, task: TaskId) {
        let Context { store, tuning, .. } = &*self.context;
        let mut failures = 0;
        // A claim that is under way is seen through, since one that nobody knows of would wait out its lease.
        let claim = loop {
            if self.shutdown.stop.is_cancelled() {
                return;
            }
            match in_postgres("claim", store.claim(task, self.stage, self.id, tuning.lease)).await {
                Ok(Some(claim)) => break claim,
                Ok(None) => return,
                Err(error) => warn!(%error, batch = task.0, "cannot claim"),
            }
            self.shutdown.stop.run_until_cancelled(back_off(failures)).await;
            failures += 1;
        };
        let span = info_span!(
            "task",
            stage = self.stage.name(),
            run = claim.run.name,
            run_id = claim.ticket.run.0,
            batch = claim.ticket.task.0
        );
        let (stage, lease) = ([self.stage.name()], Arc::new(Lease::new(Arc::clone(&self.context), claim)));
        let (busy, timer) = (
            METRICS.busy_slots.with_label_values(&stage),
            METRICS.task_seconds.with_label_values(&stage).start_timer(),
        );
        busy.inc();
        let ending = self.work(Arc::clone(&lease)).instrument(span).await;
        busy.dec();
        timer.observe_duration();
        METRICS.tasks.with_label_values(&[stage[0], ending.into()]).inc();
        METRICS.compute_seconds.with_label_values(&stage).inc_by(lease.effort().as_secs_f64());
        match ending {
            Ending::Done if lease.claim.images > 0 => {
                METRICS.batch_images.with_label_values(&stage).observe(lease.claim.images.into())
            }
            // The fault may be this worker's own, so it stands aside for the others.
            Ending::Retried => drop(
                self.shutdown.stop.run_until_cancelled(back_off(self.failures.fetch_add(1, Ordering::Relaxed))).await,
            ),
            _ => {}
        }
    }

    async fn work(&self, lease: Arc<Lease>) -> Ending {
        let (started, stop) = (Instant::now(), &self.shutdown.stop);
        info!(attempt = lease.claim.attempts, "claimed");
        let setback = match stop.run_until_cancelled((self.handler)(Arc::clone(&lease))).await {
            None => Setback::Drain,
            Some(Ok(())) => {
                self.failures.store(0, Ordering::Relaxed);
                info!(milliseconds = started.elapsed().as_millis() as u64, "done");
                return Ending::Done;
            }
            Some(Err(halt)) => {
                warn!(error = %halt, "not done");
                if matches!(halt, Halt::Hung) {
                    self.shutdown.hung.cancel();
                }
                let Some(setback) = halt.setback() else { return Ending::Lost };
                setback
            }
        };
        // If this fails too, the lease lapses, to the same end.
        match in_postgres("hand_back", self.context.store.hand_back(&lease.claim, &setback)).await {
            Ok(_) => info!("handed back"),
            Err(error) => warn!(%error, "cannot hand back"),
        }
        match setback {
            Setback::Drain => Ending::Drained,
            Setback::Passing(_) => Ending::Retried,
            Setback::Permanent(_) => Ending::Failed,
        }
    }
}
