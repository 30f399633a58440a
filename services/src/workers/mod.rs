//! One worker process: the loops of its role, from start to drain.

mod consumer;
pub(crate) mod context;
mod coordinator;
#[cfg(feature = "faults")]
mod faults;
mod fetch;
mod gauges;
mod health;
mod heartbeat;
mod ingest;
mod lease;
pub(crate) mod metrics;
mod models;
mod perception;
mod solver;
mod unpack;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, bail};
use futures_util::FutureExt;
use ninefold_model::runtime::Runtime;
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tracing::info;

use self::consumer::{Consumer, Handler, Shutdown};
use self::context::{Context, insist};
use self::gauges::Gauges;
use self::heartbeat::Heart;
use self::lease::Halt;
use self::metrics::METRICS;
use self::models::Models;
use self::perception::Perception;
use crate::Tuning;
use crate::postgres::{Stage, Store, WorkerId};
use crate::queue::Broker;

/// How long handing work back may take. Whatever is left then returns when its lease lapses.
const DRAIN: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    Ingest,
    Perception,
    Solver,
    Coordinator,
    All,
}

impl Role {
    pub fn includes(self, role: Self) -> bool {
        self == role || self == Self::All
    }

    /// The connections to PostgreSQL that it needs. A stage makes a few short queries for each batch, whereas a
    /// coordinator's duties run side by side.
    pub fn connections(self) -> u32 {
        if self.includes(Self::Coordinator) { 4 } else { 1 }
    }
}

pub struct Worker {
    pub role: Role,
    pub store: Store,
    pub broker: Broker,
    pub tuning: Tuning,
    /// Needed for perception alone.
    pub runtime: Option<Runtime>,
    pub listener: Option<TcpListener>,
}

impl Worker {
    /// Works until `stop` completes, and then hands back what it holds. Servers that are away are waited for.
    pub async fn run(self, stop: impl Future<Output = ()>) -> anyhow::Result<()> {
        let Self { role, store, broker, tuning, runtime, listener } = self;
        let (context, shutdown) = (Arc::new(Context::new(store, broker, tuning).await), Shutdown::default());
        let mut consumers = Vec::new();
        let mut consume =
            |stage, slots, handler: Handler| consumers.push(Consumer::new(&context, &shutdown, stage, slots, handler));
        if role.includes(Role::Ingest) {
            consume(Stage::Ingest, ingest::SLOTS, Box::new(|lease| ingest::ingest(lease).boxed()));
        }
        if role.includes(Role::Perception) {
            let runtime = runtime.context("perception needs ONNX Runtime")?;
            info!(device = %runtime.device(), "running the networks");
            METRICS.device.with_label_values(&[runtime.device().to_string()]).set(1);
            let slots = runtime.threads_for(tuning.jobs);
            let models = Models::new(runtime.through(|call, make| {
                METRICS.network_batch.observe(call.items as f64);
                make()
            }));
            let perception = Perception::new(models, slots);
            consume(Stage::Perception, slots, Box::new(move |lease| Arc::clone(&perception).perceive(lease).boxed()));
        }
        if role.includes(Role::Solver) {
            consume(Stage::Solver, tuning.jobs, Box::new(|lease| solver::solve(lease).boxed()));
        }

        let (mut loops, coordinator) = (JoinSet::new(), role.includes(Role::Coordinator).then(WorkerId::random));
        if let Some(listener) = listener {
            info!(address = %listener.local_addr()?, "serving health checks");
            let gauges = coordinator.map(|coordinator| Arc::new(Gauges { store: context.store.clone(), coordinator }));
            loops.spawn(health::serve(listener, Arc::clone(&context), consumers.clone(), gauges));
        }
        let work = async {
            insist(|| context.store.ping()).await;
            insist(|| context.store.check_schema()).await;
            // A worker that the database has never heard of could not be found dead.
            let heart = Heart { context: Arc::clone(&context), consumers: consumers.clone(), coordinator };
            insist(|| heart.beat()).await;
            loops.spawn(heart.keep_beating());
            info!(%role, "started");
            consumers.into_iter().for_each(|consumer| drop(loops.spawn(consumer.run())));
            if role.includes(Role::Coordinator) {
                loops.spawn(coordinator::coordinate(Arc::clone(&context)));
            }
            loops.join_next().await
        };
        let fault = tokio::select! {
            () = stop => None,
            () = shutdown.hung.cancelled() => Some(Halt::Hung.to_string()),
            ended = work => Some(format!("one of its loops ended: {ended:?}")),
        };

        info!("stopping");
        loops.shutdown().await;
        shutdown.stop.cancel();
        shutdown.tasks.close();
        tokio::time::timeout(DRAIN, shutdown.tasks.wait()).await.ok();
        match fault {
            Some(fault) => bail!("the worker has to be restarted: {fault}"),
            None => Ok(()),
        }
    }
}
