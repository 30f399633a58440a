//! Fetches and unpacks the small archives that share a batch.
//!
//! It is only a short cut. An archive that is damaged or gone, or that holds much, is left to a task of its own, where
//! ingest deals with it.

use std::io::Cursor;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use futures_util::{Stream, StreamExt, stream};
use ninefold_pipeline::Input;
use ninefold_record::{Failure, ImageId};
use ninefold_sources::{SkipCounts, add_skips, read_images};
use tokio_util::task::AbortOnDropHandle;

use crate::postgres::{ArchiveJob, Unpacked};
use crate::workers::fetch::AHEAD;
use crate::workers::lease::{Halt, Lease};
use crate::workers::metrics::in_s3;
use crate::{BATCH_BYTES, BATCH_IMAGES};

/// What one archive may unpack to. Several are held at once.
const MOST_BYTES: u64 = BATCH_BYTES / 4;
/// In all of a batch's archives.
const MOST_IMAGES: usize = 8 * BATCH_IMAGES;

type Content = (Vec<Input>, SkipCounts);

/// The images of each archive in turn. What it has found so far is in `found`.
pub(crate) fn images<'a>(
    lease: &'a Arc<Lease>,
    jobs: &[ArchiveJob],
    found: &'a Mutex<Unpacked>,
) -> impl Stream<Item = Result<Vec<Input>, Halt>> + use<'a> {
    let start = move |job| AbortOnDropHandle::new(tokio::spawn(fetch(Arc::clone(lease), job)));
    stream::iter(jobs.to_owned()).map(start).buffered(AHEAD).map(move |fetched| {
        let ((job, content), mut found) = (fetched??, found.lock().expect("nothing panics while it holds the lock"));
        let Some((inputs, skipped)) = content.filter(|_| found.images < MOST_IMAGES) else {
            found.left.push(job);
            return Ok(Vec::new());
        };
        found.read.push(job);
        found.images += inputs.len();
        add_skips(&mut found.skipped, &skipped);
        Ok(inputs)
    })
}

async fn fetch(lease: Arc<Lease>, job: ArchiveJob) -> Result<(ArchiveJob, Option<Content>), Halt> {
    let s3 = lease.context.client_for(&lease.claim.run, &job.object.url).await;
    let bytes = match in_s3("get", s3.read(&job.object)).await {
        Err(error) if error.is_permanent() => return Ok((job, None)),
        bytes => bytes?,
    };
    let is_named = job.is_named_in(&lease.claim.run);
    let unpacked = move || {
        let content = unpack(&job, is_named, bytes);
        (job, content)
    };
    Ok(tokio::task::spawn_blocking(unpacked).await?)
}

fn unpack(job: &ArchiveJob, is_named: bool, bytes: Vec<u8>) -> Option<Content> {
    let (mut inputs, mut skipped, mut size) = (Vec::new(), SkipCounts::new(), 0_u64);
    let walked = read_images(Cursor::new(bytes), job.format, is_named, &mut skipped, |member| {
        if size.saturating_add(member.size) > MOST_BYTES || inputs.len() == BATCH_IMAGES {
            return Ok(ControlFlow::Break(()));
        }
        let image =
            ImageId { source: job.source.clone(), file: member.name.clone(), item: job.first_item + member.item };
        let input = Input {
            image,
            version: job.object.etag.clone(),
            bytes: member.read()?.ok_or_else(Failure::file_too_large),
        };
        size += input.size() as u64;
        inputs.push(input);
        Ok(ControlFlow::Continue(()))
    });
    matches!(walked, Ok(ControlFlow::Continue(()))).then_some((inputs, skipped))
}
