//! Fetches the images of a batch, a little ahead of perception, in as few requests as keep it busy.

use futures_util::{Stream, StreamExt, stream};
use ninefold_pipeline::Input;
use ninefold_record::{Failure, ImageId, Reason};
use ninefold_sources::s3::{Object, S3};
use ninefold_sources::{Extent, read_limited};
use tokio_util::task::AbortOnDropHandle;

use crate::postgres::{Batch, BatchMember, Place};
use crate::workers::lease::Halt;
use crate::workers::metrics::in_s3;

/// Neighbours in an archive share a request while they start within one block of this size.
const BLOCK: u64 = 4 << 20;
/// Requests under way at once. Loose images take one each, and S3 answers slower than they are read.
const AHEAD: usize = 8;

/// The images of each request in turn, in the batch's order.
pub(crate) fn images(s3: S3, batch: &Batch) -> impl Stream<Item = Result<Vec<Input>, Halt>> + use<> {
    let together = |a: &BatchMember, b: &BatchMember| match (&a.place, &b.place) {
        (Place::Within(a), Place::Within(b)) => a.offset / BLOCK == b.offset / BLOCK && a.offset + a.length <= b.offset,
        _ => false,
    };
    let parts: Vec<Batch> = batch.members.chunk_by(together).map(|members| batch.part(members)).collect();
    let started = stream::iter(parts).map(move |part| AbortOnDropHandle::new(tokio::spawn(fetch(s3.clone(), part))));
    started.buffered(AHEAD).map(|fetched| fetched?)
}

/// One request: a loose image, or neighbours in a container.
async fn fetch(s3: S3, Batch { source, container, members, .. }: Batch) -> Result<Vec<Input>, Halt> {
    let input = |member: &BatchMember, object: Option<&Object>, bytes| Input {
        image: ImageId { source: source.clone(), file: member.file.clone(), item: member.item },
        version: object.map(|object| object.etag.clone()).unwrap_or_default(),
        bytes,
    };
    let extents: Vec<Extent> = members
        .iter()
        .filter_map(|member| if let Place::Within(extent) = member.place { Some(extent) } else { None })
        .collect();
    match (&members[0].place, &container, extents.first().zip(extents.last())) {
        (Place::Loose(object), ..) => {
            Ok(vec![input(&members[0], Some(object), Ok(in_s3("get", s3.read(object)).await?))])
        }
        (_, Some(container), Some((first, last))) => {
            let bytes = in_s3("get", s3.read_range(container, first.offset..last.offset + last.length)).await?;
            let unpack = |extent: &Extent| {
                let packed = &bytes[(extent.offset - first.offset) as usize..][..extent.length as usize];
                let unpacked = read_limited(extent.packing.unpack(packed), extent.length.min(BLOCK));
                unpacked.map_err(|cause| Failure::new(Reason::Corrupt, cause))?.ok_or_else(Failure::file_too_large)
            };
            Ok(members
                .iter()
                .zip(&extents)
                .map(|(member, extent)| input(member, Some(container), unpack(extent)))
                .collect())
        }
        (Place::Unreadable(failure), ..) => Ok(vec![input(&members[0], None, Err(failure.clone()))]),
        _ => Ok(vec![input(&members[0], None, Err(Failure::file_too_large()))]),
    }
}
