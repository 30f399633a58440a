//! Tells the database that this process lives, and finds the workers that have died.
//!
//! A worker is dead for certain once it has fallen silent and RabbitMQ has lost its connection too. One that is only
//! frozen or starved, or cut off from one of the two servers, keeps its tasks until their leases lapse.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use crate::postgres::{StoreError, WorkerId};
use crate::queue::Session;
use crate::workers::consumer::Consumer;
use crate::workers::context::Context;
use crate::workers::metrics::in_postgres;

const BEAT: Duration = Duration::from_secs(2);
const SILENCE: Duration = Duration::from_secs(4);
/// A worker that has just connected to RabbitMQ says so within this time.
const GLANCE: Duration = Duration::from_millis(200);

pub(crate) struct Heart {
    pub context: Arc<Context>,
    pub consumers: Vec<Arc<Consumer>>,
    pub coordinator: Option<WorkerId>,
}

impl Heart {
    pub(crate) async fn beat(&self) -> Result<(), StoreError> {
        in_postgres("beat", self.context.store.beat(&self.parts())).await
    }

    pub(crate) async fn keep_beating(self) {
        let (mut told, mut last) = (0, Instant::now());
        loop {
            let serving = self.parts().iter().filter(|(_, _, is_serving)| *is_serving).count();
            if serving != told || last.elapsed() >= BEAT {
                (told, last) = (serving, Instant::now());
                self.beat().await.unwrap_or_else(|error| tracing::warn!(%error, "no heartbeat"));
            }
            tokio::time::sleep(GLANCE).await;
        }
    }

    fn parts(&self) -> Vec<(WorkerId, &'static str, bool)> {
        let stages =
            self.consumers.iter().map(|own| (own.id, own.stage.name(), own.subscribed.load(Ordering::Relaxed)));
        let is_connected = !self.context.is_cut_off.load(Ordering::Relaxed);
        stages.chain(self.coordinator.map(|id| (id, "coordinator", is_connected))).collect()
    }
}

/// Ends the leases of the workers that have died.
pub(crate) async fn find_the_dead(context: &Context, session: &Session) -> anyhow::Result<()> {
    for worker in in_postgres("silent_workers", context.store.silent_workers(SILENCE)).await? {
        if !session.is_connected(worker.0).await? {
            in_postgres("mark_gone", context.store.mark_gone(worker, SILENCE)).await?;
        }
    }
    Ok(())
}
