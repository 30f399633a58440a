//! Gives new files their items, and deals them into tasks.

use ninefold_record::{ImageId, Replacement};
use ninefold_sources::Kind;

use super::news::NewFile;
use super::upload::Placed;
use crate::postgres::{ArchiveJob, Batch, BatchMember, Place, Work};
use crate::{BATCH_BYTES, BATCH_IMAGES};

/// Passing an archive of up to this size through three stages would cost about as much as reading it.
const SMALL_ARCHIVE: u64 = 2 << 20;
/// Less than a batch's usual size, since nobody knows yet how many images they hold.
const SHARED_BYTES: u64 = BATCH_BYTES / 4;

#[derive(Default)]
pub(super) struct Batches {
    /// Each with its size.
    loose: Vec<(Batch, u64)>,
    shared: Vec<(Vec<ArchiveJob>, u64)>,
    large: Vec<ArchiveJob>,
    replacements: Vec<Replacement>,
}

impl Batches {
    /// `item` is that of the source's next loose image.
    pub(super) fn add(&mut self, Placed { file, place, .. }: &Placed, item: &mut u64) {
        let NewFile { source, entry, path, kind, known } = file;
        let first_item = known.as_ref().map_or(0, |known| known.joined as u64 * ImageId::ITEMS_OF_ARCHIVE);
        match file.replaces() {
            Some(old) if old.is_image => self.replacements.push(Replacement {
                source: source.name.clone(),
                file: entry.name.clone(),
                item: *item,
            }),
            Some(_) => {
                self.replacements.push(Replacement { source: path.clone(), file: String::new(), item: first_item });
                // A source that is one file shares its items with an image that takes its place.
                *item = if *path == source.name { first_item } else { *item };
            }
            None => {}
        }
        let member = |item| BatchMember { item, file: entry.name.clone(), place: place.clone() };
        match (*kind, place) {
            (Kind::Skipped(_), _) => {}
            (Kind::Archive(format), Place::Loose(object)) => {
                self.add_archive(ArchiveJob { source: path.clone(), object: object.clone(), format, first_item })
            }
            (Kind::Archive(_), _) => self.add_image(path, member(first_item), 0),
            (Kind::Image, _) => {
                self.add_image(&source.name, member(*item), entry.size);
                *item += 1;
            }
        }
    }

    pub(super) fn finish(self) -> (Vec<Work>, Vec<Replacement>) {
        let shared = self.shared.into_iter().map(|(jobs, _)| match <[ArchiveJob; 1]>::try_from(jobs) {
            Ok([alone]) => Work::Archive(alone),
            Err(jobs) => Work::Archives(jobs),
        });
        let loose = self.loose.into_iter().map(|(batch, _)| Work::Batch(batch));
        (loose.chain(shared).chain(self.large.into_iter().map(Work::Archive)).collect(), self.replacements)
    }

    fn add_image(&mut self, source: &str, member: BatchMember, size: u64) {
        match self.loose.last_mut() {
            Some((batch, bytes))
                if batch.source == source && batch.members.len() < BATCH_IMAGES && *bytes < BATCH_BYTES =>
            {
                batch.members.push(member);
                *bytes += size;
            }
            _ => {
                let (source, members) = (source.to_owned(), vec![member]);
                let batch = Batch { source, container: None, staged: false, members, struck_pages: Vec::new() };
                self.loose.push((batch, size));
            }
        }
    }

    fn add_archive(&mut self, job: ArchiveJob) {
        let size = job.object.size;
        match self.shared.last_mut() {
            _ if size > SMALL_ARCHIVE => self.large.push(job),
            Some((jobs, bytes)) if jobs.len() < BATCH_IMAGES && *bytes < SHARED_BYTES => {
                jobs.push(job);
                *bytes += size;
            }
            _ => self.shared.push((vec![job], size)),
        }
    }
}
