//! Fetches the images of a batch, a little ahead of perception, in as few requests as keep it busy.

use std::sync::Arc;

use futures_util::{Stream, StreamExt, stream};
use ninefold_pipeline::Input;
use ninefold_record::{Failure, ImageId, Reason};
use ninefold_sources::s3::Object;
use ninefold_sources::{Extent, read_limited};
use tokio_util::task::AbortOnDropHandle;

use crate::postgres::{Batch, BatchMember, Place};
use crate::workers::lease::{Halt, Lease};
use crate::workers::metrics::in_s3;

/// Neighbours in an archive share a request while they start within one block of this size.
const BLOCK: u64 = 4 << 20;
/// Requests under way at once. Loose images take one each, and S3 answers slower than they are read.
pub(crate) const AHEAD: usize = 8;

/// The images of each request in turn, in the batch's order.
pub(crate) fn images(lease: &Arc<Lease>, batch: &Batch) -> impl Stream<Item = Result<Vec<Input>, Halt>> + use<> {
    let together = |a: &BatchMember, b: &BatchMember| match (&a.place, &b.place) {
        (Place::Within(a), Place::Within(b)) => a.offset / BLOCK == b.offset / BLOCK && a.offset + a.length <= b.offset,
        _ => false,
    };
    let parts: Vec<Batch> = batch.members.chunk_by(together).map(|members| batch.part(members)).collect();
    let lease = Arc::clone(lease);
    let started =
        stream::iter(parts).map(move |part| AbortOnDropHandle::new(tokio::spawn(fetch(Arc::clone(&lease), part))));
    started.buffered(AHEAD).map(|fetched| fetched?)
}

/// One request: a loose image, or neighbours in a container.
async fn fetch(lease: Arc<Lease>, Batch { source, container, members, .. }: Batch) -> Result<Vec<Input>, Halt> {
    let input = |member: &BatchMember, object: Option<&Object>, bytes| Input {
        image: ImageId { source: source.clone(), file: member.file.clone(), item: member.item },
        version: object.map(|object| object.etag.clone()).unwrap_or_default(),
        bytes,
    };
    let extents: Vec<Extent> = members
        .iter()
        .filter_map(|member| if let Place::Within(extent) = member.place { Some(extent) } else { None })
        .collect();
    let (object, range) = match (&members[0].place, &container, extents.first().zip(extents.last())) {
        (Place::Loose(object), ..) => (object, 0..object.size),
        (_, Some(container), Some((first, last))) => (container, first.offset..last.offset + last.length),
        (Place::Unreadable(failure), ..) => return Ok(vec![input(&members[0], None, Err(failure.clone()))]),
        _ => return Ok(vec![input(&members[0], None, Err(Failure::file_too_large()))]),
    };
    let (run, start) = (&lease.claim.run, range.start);
    let bytes = match in_s3("get", lease.context.client_for(run, &object.url).await.read_range(object, range)).await {
        // A source's objects come and go, whereas the loss of one of our own is a fault to be mended.
        Err(gone) if gone.is_gone() && !run.spec.folder.holds(&object.url) => {
            let failure = Failure::unreadable(&gone.into());
            return Ok(members.iter().map(|member| input(member, Some(object), Err(failure.clone()))).collect());
        }
        bytes => bytes?,
    };
    if extents.is_empty() {
        return Ok(vec![input(&members[0], Some(object), Ok(bytes))]);
    }
    let unpack = |extent: &Extent| {
        let packed = &bytes[(extent.offset - start) as usize..][..extent.length as usize];
        let unpacked = read_limited(extent.packing.unpack(packed), extent.length.min(BLOCK));
        unpacked.map_err(|cause| Failure::new(Reason::Corrupt, cause))?.ok_or_else(Failure::file_too_large)
    };
    Ok(members.iter().zip(&extents).map(|(member, extent)| input(member, Some(object), unpack(extent))).collect())
}
