//! The networks that a perception worker has loaded. It fetches those of each run from work storage.

use ninefold_model::Digest;
use ninefold_model::runtime::Runtime;
use ninefold_pipeline::Perceiver;
use tokio::sync::Mutex;

use crate::bundles;
use crate::workers::lease::{Halt, Lease};

/// Models that a worker keeps loaded.
const KEPT_MODELS: usize = 3;

pub(crate) struct Models {
    runtime: Runtime,
    /// Most recently used last.
    loaded: Mutex<Vec<(Digest, Perceiver)>>,
}

impl Models {
    pub(crate) fn new(runtime: Runtime) -> Self {
        Self { runtime, loaded: Mutex::default() }
    }

    /// The worker's slots all share one set of each run's networks.
    pub(crate) async fn of_run(&self, lease: &Lease) -> Result<Perceiver, Halt> {
        let (wanted, mut loaded) =
            (lease.claim.run.spec.settings.model.networks, lease.waiting_for(self.loaded.lock()).await?);
        let perceiver = match loaded.iter().position(|(id, _)| *id == wanted) {
            Some(index) => loaded.remove(index).1,
            None => self.load(lease).await?,
        };
        loaded.push((wanted, perceiver.clone()));
        if loaded.len() > KEPT_MODELS {
            loaded.remove(0);
        }
        Ok(perceiver)
    }

    async fn load(&self, lease: &Lease) -> Result<Perceiver, Halt> {
        let (spec, s3) = (&lease.claim.run.spec, &lease.context.s3);
        let damaged = || {
            Halt::Permanent(format!(
                "the model in {} is missing or damaged; delete that folder, submit with the model again, and retry",
                spec.bundle
            ))
        };
        let found = bundles::find(s3, &spec.bundle, spec.settings.model.networks);
        let (bundle, runtime) = (lease.waiting_for(found).await??.ok_or_else(damaged)?, self.runtime.clone());
        lease.waiting_for(tokio::task::spawn_blocking(move || Ok(Perceiver::new(&runtime, &bundle)?))).await??
    }
}
