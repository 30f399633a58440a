//! The solver worker: from a batch's logits to its records in Postgres.

use std::sync::Arc;

use ninefold_pipeline::Solver;
use ninefold_record::Perceived;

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
        records.extend(lease.step(move || Ok(some.iter().flat_map(solve).collect::<Vec<_>>())).await?);
    }
    lease.commit(|| context.store.solved(claim.ticket, &records, lease.effort())).await?;
    records.iter().for_each(|record| METRICS.count_stored(record));
    Ok(())
}
