//! Networks in work storage, in folders named after their hash, so that runs of different models share one fleet.

use std::sync::Mutex;

use ninefold_bundle::{Bundle, Digest, Files};
use ninefold_pipeline::Perceiver;
use ninefold_s3::{S3, S3Error, S3Url};
use ninefold_vision::runtime::Runtime;

use crate::lease::{Halt, Lease};

/// Models that a worker keeps loaded in each of its slots.
const KEPT_MODELS: usize = 3;

/// Uploads whichever of the bundle's networks `work` lacks, and returns their folder.
pub(crate) async fn publish(s3: &S3, work: &S3Url, bundle: &Bundle) -> Result<S3Url, S3Error> {
    let folder = work.join(format_args!("models/{}", bundle.id.networks));
    let present = s3.list(&folder).await?;
    for (name, bytes) in bundle.network_files() {
        let url = folder.join(name);
        if !present.iter().any(|object| object.url == url) {
            s3.put(&url, bytes.to_vec()).await?;
        }
    }
    Ok(folder)
}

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

    pub(crate) async fn take(&self, lease: &Lease) -> Result<Perceiver, Halt> {
        let (spec, s3) = (&lease.claim.run.spec, &lease.context.s3);
        let wanted = spec.settings.model.networks;
        if let Some(perceiver) =
            self.with_idle(|idle| Some(idle.remove(idle.iter().rposition(|(id, _)| *id == wanted)?).1))
        {
            return Ok(perceiver);
        }
        let mut files = Files::new();
        for object in s3.list(&spec.networks).await? {
            let name = object.url.key.rsplit('/').next().unwrap_or_default().to_owned();
            files.insert(name, lease.waiting_for(s3.read(&object)).await??.into());
        }
        let damaged = || {
            Halt::Permanent(format!(
                "the model in {} is missing or damaged; delete that folder, submit with the model again, and retry",
                spec.networks
            ))
        };
        let bundle =
            Bundle::from_files(files).ok().filter(|bundle| bundle.id.networks == wanted).ok_or_else(damaged)?;
        let runtime = self.runtime.clone();
        lease.step(move || Ok(Perceiver::new(&runtime, &bundle)?)).await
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
