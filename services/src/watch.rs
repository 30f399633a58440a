//! A coordinator's duty to the runs that are watched: it lists their sources, and appends what has arrived.

use std::sync::Arc;
use std::time::Instant;

use ninefold_record::SourceName;
use ninefold_sources::s3::{S3Storage, S3Url};
use ninefold_sources::{Contents, Source};
use tokio::runtime::Handle;
use tracing::{info, warn};

use crate::intake::{Intake, Purpose, Taken};
use crate::postgres::Run;
use crate::workers::context::Context;
use crate::workers::metrics::in_postgres;

/// A watch rests at least this many times as long as its listing took, so that a large bucket is not listed all the time.
const REST: u32 = 3;

/// Each listing goes on by itself, so that a long one holds up no other.
pub(crate) async fn attend(context: &Arc<Context>) -> anyhow::Result<()> {
    while let Some(run) = in_postgres("claim_watch", context.store.claim_watch(context.tuning.lease)).await? {
        tokio::spawn(look(Arc::clone(context), run));
    }
    Ok(())
}

async fn look(context: Arc<Context>, run: Run) {
    let (store, started, id, name) = (&context.store, Instant::now(), run.id, run.name.clone());
    let hold = || in_postgres("hold_watch", store.hold_watch(id, context.tuning.lease));
    let error = match context.holding(hold, move |context| take_in(context, &run)).await {
        Ok(Taken { new: 0, changed: 0, .. }) => None,
        Ok(Taken { new, changed, first_changed }) => {
            info!(run = name, new, changed, "files have arrived");
            first_changed.iter().for_each(|file| info!(run = name, %file, "a file has changed"));
            None
        }
        Err(error) => Some(format!("{error:#}")),
    };
    error.iter().for_each(|error| warn!(run = name, error, "cannot take in what arrives"));
    // If this fails, the hold lapses, to the same end.
    in_postgres("rest_watch", store.rest_watch(id, started.elapsed() * REST, error)).await.ok();
}

fn take_in(context: &Context, run: &Run) -> anyhow::Result<Taken> {
    let (runtime, work) = (Handle::current(), run.spec.folder.parent().parent());
    let open = |SourceName { name, .. }: &SourceName| {
        let url: S3Url = name.parse()?;
        let s3 = runtime.block_on(context.client_for(run, &url));
        let storage = Box::new(S3Storage::new(s3, url, Some(work.clone()), runtime.clone()));
        anyhow::Ok(Source { name: name.clone(), storage, contents: Contents::default() })
    };
    let sources = run.spec.settings.sources.iter().map(open).collect::<anyhow::Result<Vec<_>>>()?;
    Intake { store: &context.store, s3: &context.s3, runtime: &runtime, run, purpose: Purpose::Watch }
        .take(&sources, &[])
}
