//! The ingest worker: cuts an archive into batches.
//!
//! Members of plain tars and zips are left where they are, to be read by byte range. All others are
//! copied into staged objects. Items that are in a batch already are passed over, which is how ingest resumes.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::{ControlFlow, RangeInclusive};
use std::sync::Arc;
use std::time::Duration;

use ninefold_record::{Failure, ImageId};
use ninefold_sources::s3::ObjectReader;
use ninefold_sources::{ArchiveError, Extent, Member, Packing, SkipCounts, read_images};
use tokio::runtime::Handle;

use crate::postgres::{ArchiveJob, Batch, BatchMember, Place, Work};
use crate::workers::context::insist;
use crate::workers::lease::{Halt, Lease};
use crate::workers::metrics::{in_postgres, in_s3};
use crate::{BATCH_BYTES, BATCH_IMAGES};

/// Archives that one worker reads at once. They mostly wait, and a large one must not keep a small one out.
pub(crate) const SLOTS: usize = 8;
/// Half a batch's usual size, because each slot holds one in memory.
const STAGED_BYTES: u64 = BATCH_BYTES / 2;
const STAGING_POLL: Duration = Duration::from_millis(500);

pub(crate) async fn ingest(lease: Arc<Lease>) -> Result<(), Halt> {
    let Work::Archive(job) = lease.claim.work.clone() else {
        return Err(Halt::Permanent("the task is not an archive".to_owned()));
    };
    let (store, ticket) = (lease.context.store.clone(), lease.claim.ticket);
    let covered = in_postgres("covered", store.covered(ticket.task)).await?;
    let s3 = lease.context.client_for(&lease.claim.run, &job.object.url).await;
    let cutter = Cutter {
        lease: Arc::clone(&lease),
        runtime: Handle::current(),
        unread: covered.last().map_or(job.first_item, |range| range.end() + 1),
        job,
        covered,
        open: Open::default(),
        progress: 0,
    };
    let reader = ObjectReader::new(s3, cutter.job.object.clone(), Handle::current());
    let skipped = tokio::task::spawn_blocking(move || cutter.cut(reader)).await??;
    lease.commit(|| store.seal(ticket, &skipped)).await
}

struct Cutter {
    lease: Arc<Lease>,
    runtime: Handle,
    job: ArchiveJob,
    covered: Vec<RangeInclusive<u64>>,
    /// The item after the last that is in a batch.
    unread: u64,
    open: Open,
    progress: u64,
}

/// The batch that is being filled.
#[derive(Default)]
struct Open {
    members: Vec<BatchMember>,
    /// The members' bytes, if it is staged.
    copy: Option<Vec<u8>>,
    /// Their size, wherever they are.
    bytes: u64,
}

impl Cutter {
    fn cut(mut self, reader: ObjectReader) -> Result<SkipCounts, Halt> {
        let reader = Renewing { reader, lease: Arc::clone(&self.lease), runtime: self.runtime.clone() };
        let (mut skipped, mut halt, mut faults) = (SkipCounts::new(), None, 0);
        let is_named = self.job.is_named_in(&self.lease.claim.run);
        let walked = read_images(reader, self.job.format, is_named, &mut skipped, |member| {
            // A batch covers all items from its first to its last, so it must not reach across a damaged one.
            let is_covered = self.is_covered(self.job.first_item + member.item);
            if std::mem::replace(&mut faults, member.faults) != member.faults || is_covered {
                halt = self.close().err();
            }
            // Even a member that stays in place is read, so that damage is found here, as `run` finds it.
            if !is_covered && halt.is_none() {
                halt = member.read().map(|bytes| self.add(member, bytes))?.err();
            }
            Ok(if halt.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        });
        halt.map_or(Ok(()), Err)?;
        if let Err(ArchiveError::Io(error)) = walked {
            let is_source = !self.lease.claim.run.spec.folder.holds(&self.job.object.url);
            if is_source && error.kind() == io::ErrorKind::NotFound {
                return self.give_up(&error).map(|()| skipped);
            }
            return Err(error.into());
        }
        self.close()?;
        walked.map(|_| skipped).map_err(|damage| Halt::Permanent(format!("{}: {damage}", self.job.source)))
    }

    /// One record stands for all that was left of an archive that has been deleted or replaced.
    fn give_up(&mut self, cause: &io::Error) -> Result<(), Halt> {
        self.close()?;
        let whole = ImageId { source: self.job.source.clone(), file: String::new(), item: self.unread };
        let file = match self.lease.claim.run.spec.settings.source_of(&whole) {
            Some((_, path)) if !path.is_empty() => path.trim_start_matches('/'),
            _ => whole.source.rsplit('/').next().unwrap_or_default(),
        };
        let place = Place::Unreadable(Failure::unreadable(cause));
        self.open.members.push(BatchMember { item: whole.item, file: file.to_owned(), place });
        self.close()
    }

    fn is_covered(&self, item: u64) -> bool {
        self.covered
            .get(self.covered.partition_point(|range| *range.end() < item))
            .is_some_and(|range| range.contains(&item))
    }

    /// `bytes` is `None` for a member that is too large.
    fn add(&mut self, member: &Member, bytes: Option<Vec<u8>>) -> Result<(), Halt> {
        if member.extent.is_none() != self.open.copy.is_some() {
            self.close()?;
        }
        let mut copy = member.extent.is_none().then(|| self.open.copy.get_or_insert_default());
        let place = match (&bytes, member.extent, &mut copy) {
            (Some(_), Some(extent), _) => Place::Within(extent),
            (Some(bytes), None, Some(copy)) => {
                copy.extend_from_slice(bytes);
                Place::Within(Extent { offset: self.open.bytes, length: bytes.len() as u64, packing: Packing::Stored })
            }
            _ => Place::TooLarge,
        };
        let item = self.job.first_item + member.item;
        self.open.bytes += bytes.map_or(0, |bytes| bytes.len() as u64);
        self.open.members.push(BatchMember { item, file: member.name.clone(), place });
        self.unread = self.unread.max(item + 1);
        self.progress = member.progress;
        let most = if self.open.copy.is_some() { STAGED_BYTES } else { BATCH_BYTES };
        if self.open.members.len() == BATCH_IMAGES || self.open.bytes >= most { self.close() } else { Ok(()) }
    }

    fn close(&mut self) -> Result<(), Halt> {
        let open = std::mem::take(&mut self.open);
        if open.members.is_empty() { Ok(()) } else { self.runtime.block_on(self.publish(open)) }
    }

    async fn publish(&self, Open { members, copy, .. }: Open) -> Result<(), Halt> {
        let lease = &self.lease;
        let (context, ticket) = (&lease.context, lease.claim.ticket);
        let staged = copy.is_some();
        let container = match copy {
            None => self.job.object.clone(),
            Some(copy) => {
                let room = async {
                    while insist(|| in_postgres("staged_bytes", context.store.staged_bytes(ticket.run))).await
                        >= context.tuning.staging_limit
                    {
                        tokio::time::sleep(STAGING_POLL).await;
                    }
                };
                lease.waiting_for(room).await?;
                let url = lease.object_name(&lease.claim.run.staging(), format_args!("-{}", members[0].item));
                lease.waiting_for(in_s3("put", context.s3.put(&url, copy))).await??
            }
        };
        let url = container.url.clone();
        let batch = Batch {
            source: self.job.source.clone(),
            container: Some(container),
            staged,
            members,
            struck_pages: Vec::new(),
        };
        let added = lease.commit(|| context.store.add_batch(ticket, &batch, self.progress)).await;
        if staged && matches!(added, Err(Halt::Lost)) {
            lease.discard_if_unneeded(&url).await;
        }
        added
    }
}

/// Counts bytes read as progress, so that one huge member does not cost the lease.
struct Renewing {
    reader: ObjectReader,
    lease: Arc<Lease>,
    runtime: Handle,
}

impl Read for Renewing {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.runtime.block_on(self.lease.progress()).map_err(io::Error::other)?;
        self.reader.read(buffer)
    }
}

impl Seek for Renewing {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.reader.seek(to)
    }
}
