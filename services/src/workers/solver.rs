//! The solver worker: from a batch's logits to its records in Postgres.

use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use ninefold_model::Digest;
use ninefold_pipeline::Solver;
use ninefold_record::{Perceived, Record};

use crate::postgres::{Batch, Work};
use crate::stored_run::kept_url;
use crate::workers::fetch;
use crate::workers::lease::{Halt, Lease};
use crate::workers::metrics::{METRICS, in_s3};

/// Pages between two signs of progress.
const STEP: usize = 32;

pub(crate) async fn solve(lease: Arc<Lease>) -> Result<(), Halt> {
    let (context, claim) = (&lease.context, &lease.claim);
    let logits = claim.logits.as_ref().ok_or_else(|| Halt::Permanent("the batch has no logits".to_owned()))?;
    let bytes = lease.waiting_for(in_s3("get", context.s3.read(logits))).await??;
    let mut images = Perceived::frames(&bytes).map_err(|error| Halt::Permanent(format!("{}: {error}", logits.url)))?;
    let (settings, mut records) = (&claim.run.spec.settings, Vec::new());
    while !images.is_empty() {
        let some: Vec<Perceived> = images.drain(..STEP.min(images.len())).collect();
        let solver = Solver::new(settings.mode, settings.calibration.as_ref());
        let solve = move |image: &Perceived| solver.solve_noting(image, |grid| METRICS.count_solution(grid));
        records.extend(lease.step(move |_| Ok(some.iter().flat_map(solve).collect::<Vec<_>>())).await?);
    }
    let staged = if let Work::Batch(batch @ Batch { staged: true, .. }) = &claim.work { Some(batch) } else { None };
    if let Some(batch) = staged {
        lease.waiting_for(keep_doubtful(&lease, batch, &records)).await??;
    }
    lease.commit(|| context.store.solved(claim.ticket, &records, lease.effort())).await?;
    records.iter().for_each(|record| METRICS.count_stored(record));
    if let Some(copy) = staged.and_then(|batch| batch.container.as_ref()) {
        lease.discard_if_unneeded(&copy.url).await;
    }
    Ok(())
}

/// Once its staged copy is gone, a photo can only be had by reading its archive from the front. So those that a person
/// will want to see are kept.
async fn keep_doubtful(lease: &Arc<Lease>, batch: &Batch, records: &[Record]) -> Result<(), Halt> {
    let mut doubtful = batch.clone();
    doubtful
        .members
        .retain(|member| records.iter().any(|record| record.image.item == member.item && record.is_doubtful()));
    let keep = |photo: Vec<u8>| {
        let (s3, url) = (lease.context.s3.clone(), kept_url(&lease.claim.run, Digest::of(&photo)));
        async move { in_s3("put", s3.put(&url, photo)).await.map(drop) }
    };
    let mut fetched = fetch::images(lease, &doubtful);
    loop {
        let inputs = match fetched.next().await {
            // A run that is retried, or solved again under new rules, has no staged copies left.
            None | Some(Err(Halt::Permanent(_))) => return Ok(()),
            Some(inputs) => inputs?,
        };
        let puts: Vec<_> = inputs.into_iter().filter_map(|input| input.bytes.ok()).map(keep).collect();
        stream::iter(puts).buffer_unordered(fetch::AHEAD).try_collect::<()>().await?;
    }
}
