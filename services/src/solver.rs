//! The solver worker: from a batch's logits to its records in Postgres.

use std::sync::Arc;

use ninefold_pipeline::Solver;
use ninefold_record::Perceived;
use tokio::runtime::Handle;

use crate::lease::{Halt, Lease};

pub(crate) async fn solve(lease: Arc<Lease>) -> Result<(), Halt> {
    let (context, claim) = (&lease.context, &lease.claim);
    let logits = claim.logits.clone().ok_or_else(|| Halt::Permanent("the batch has no logits".to_owned()))?;
    let frames = lease.waiting_for(context.s3.read(&logits)).await??;
    let solver = Solver::new(claim.run.spec.settings.mode, claim.run.spec.settings.calibration.as_ref());

    let (held, runtime) = (Arc::clone(&lease), Handle::current());
    let solving = tokio::task::spawn_blocking(move || {
        let (mut frames, mut records) = (frames.as_slice(), Vec::new());
        while let Some((perceived, _)) =
            Perceived::read_frame(&mut frames).map_err(|error| Halt::Permanent(format!("{}: {error}", logits.url)))?
        {
            records.extend(solver.solve(&perceived));
            runtime.block_on(held.progress())?;
        }
        Ok::<_, Halt>(records)
    });
    let records = solving.await??;
    lease.commit(|| context.store.solved(claim.ticket, &records)).await
}
