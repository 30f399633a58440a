//! The networks that a perception worker has loaded. It fetches those of each run from work storage.

use std::sync::Mutex;

use ninefold_model::Digest;
use ninefold_model::runtime::Runtime;
use ninefold_pipeline::Perceiver;

use crate::bundles;
use crate::workers::lease::{Halt, Lease};

/// Models that a worker keeps loaded in each of its slots.
const KEPT_MODELS: usize = 3;

/// The loaded networks that are not in use.
pub(crate) struct Models {
    runtime: Runtime,
    /// Most recently used last.
    idle: Mutex<Vec<(Digest, Perceiver)>>,
    slots: usize,
}

impl Models {
    pub(crate) fn new(runtime: Runtime, slots: usize) -> Self {
        Self { runtime, idle: Mutex::default(), slots }
    }

    pub(crate) fn is_on_gpu(&self) -> bool {
        self.runtime.is_on_gpu()
    }

    pub(crate) async fn take(&self, lease: &Lease) -> Result<Perceiver, Halt> {
        let (spec, s3) = (&lease.claim.run.spec, &lease.context.s3);
        let wanted = spec.settings.model.networks;
        if let Some(perceiver) =
            self.with_idle(|idle| Some(idle.remove(idle.iter().rposition(|(id, _)| *id == wanted)?).1))
        {
            return Ok(perceiver);
        }
        let damaged = || {
            Halt::Permanent(format!(
                "the model in {} is missing or damaged; delete that folder, submit with the model again, and retry",
                spec.bundle
            ))
        };
        let bundle = lease.waiting_for(bundles::find(s3, &spec.bundle, wanted)).await??.ok_or_else(damaged)?;
        let runtime = self.runtime.clone();
        lease.waiting_for(tokio::task::spawn_blocking(move || Ok(Perceiver::new(&runtime, &bundle)?))).await??
    }

    pub(crate) fn put_back(&self, lease: &Lease, perceiver: Perceiver) {
        self.with_idle(|idle| {
            idle.push((lease.claim.run.spec.settings.model.networks, perceiver));
            idle.drain(..idle.len().saturating_sub(KEPT_MODELS * self.slots));
        });
    }

    fn with_idle<T>(&self, change: impl FnOnce(&mut Vec<(Digest, Perceiver)>) -> T) -> T {
        change(&mut self.idle.lock().expect("nothing panics while it holds the lock"))
    }
}
