//! Reads the images that a plan still lacks, in order.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::ops::ControlFlow;

use ninefold_pipeline::{Input, InputPage};
use ninefold_record::{ArchiveRead, Failure, ImageId};
use ninefold_sources::{ArchiveError, FileEntry, SkipCounts, Storage, add_skips, read_each, read_images, read_limited};

use super::plan::{Plan, PlannedArchive, PlannedSource};
use crate::Error;
use crate::reader::workers::Emit;

/// What reading the sources turned up, apart from images.
#[derive(Default)]
pub(super) struct Findings {
    /// False if reading was stopped.
    pub complete: bool,
    pub skipped: SkipCounts,
    pub problems: Vec<String>,
    pub archives: BTreeMap<String, ArchiveRead>,
}

struct Feed<'a> {
    emit: Emit<'a>,
    progress: u64,
    findings: Findings,
}

/// `begun` is what is left of a file that the run has some pages of.
pub(super) fn feed(plan: &Plan, begun: Vec<InputPage>, emit: Emit) -> Result<Findings, Error> {
    let bytes = begun.iter().map(InputPage::size).sum::<usize>() as u64;
    if emit(begun, bytes).is_break() {
        return Ok(Findings::default());
    }
    let mut feed = Feed { emit, progress: 0, findings: Findings::default() };
    for source in &plan.sources {
        add_skips(&mut feed.findings.skipped, &source.skipped);
        feed.findings.problems.extend(source.problems.iter().cloned());
        if feed.loose(source)?.is_break()
            || source.archives.iter().try_for_each(|planned| feed.archive(source, planned)).is_break()
        {
            return Ok(feed.findings);
        }
    }
    Ok(Findings { complete: true, ..feed.findings })
}

pub(super) fn read_loose(storage: &dyn Storage, entry: &FileEntry) -> Result<Result<Vec<u8>, Failure>, Error> {
    let read = storage.open(entry).and_then(|file| read_limited(file, entry.size));
    let read = read
        .map(|bytes| bytes.ok_or_else(Failure::file_too_large))
        .or_else(|cause| Failure::of_opening(cause).map(Err));
    read.map_err(|cause| Error::Io { action: format!("read {} in {}", entry.name, storage.location()), cause })
}

impl Feed<'_> {
    fn loose(&mut self, source: &PlannedSource) -> Result<ControlFlow<()>, Error> {
        self.progress +=
            source.images.iter().filter(|(_, finished)| finished.is_some()).map(|(entry, _)| entry.size).sum::<u64>();
        let wanted: Vec<&FileEntry> =
            source.images.iter().filter(|(_, finished)| finished.is_none()).map(|(entry, _)| entry).collect();
        let files = read_each(&*source.storage, &wanted, |entry| read_loose(&*source.storage, entry));
        for ((entry, bytes), item) in wanted.iter().zip(files).zip(source.next_item..) {
            let image = ImageId { source: source.name.clone(), file: entry.name.clone(), item };
            self.progress += entry.size;
            if (self.emit)(Input { image, version: entry.version.clone(), bytes: bytes? }.pages(), self.progress)
                .is_break()
            {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn archive(&mut self, source: &PlannedSource, planned: &PlannedArchive) -> ControlFlow<()> {
        let PlannedArchive { archive, first_item, finished, read } = planned;
        let start = self.progress;
        self.progress += archive.entry.size;
        if let Some(skipped) = read {
            add_skips(&mut self.findings.skipped, skipped);
            return ControlFlow::Continue(());
        }
        let pages = |file: &str, position: u64, bytes| {
            let image = ImageId { source: archive.source.clone(), file: file.to_owned(), item: first_item + position };
            Input { image, version: archive.entry.version.clone(), bytes }.pages()
        };
        let (mut skipped, mut unread) = (SkipCounts::new(), finished.len() as u64);
        let walked = source.storage.open(&archive.entry).map_err(ArchiveError::Io).and_then(|file| {
            read_images(file, archive.format, archive.source == source.name, &mut skipped, |member| {
                if finished.get(member.item as usize).is_some_and(Option::is_some) {
                    return Ok(ControlFlow::Continue(()));
                }
                let bytes = member.read()?.ok_or_else(Failure::file_too_large);
                unread = unread.max(member.item + 1);
                Ok((self.emit)(pages(&member.name, member.item, bytes), start + member.progress))
            })
        });
        add_skips(&mut self.findings.skipped, &skipped);
        match walked {
            Ok(ControlFlow::Break(())) => return ControlFlow::Break(()),
            Ok(_) => drop(
                self.findings
                    .archives
                    .insert(archive.source.clone(), ArchiveRead { version: archive.entry.version.clone(), skipped }),
            ),
            // One record stands for all that was left of it.
            Err(ArchiveError::Io(gone)) if gone.kind() == ErrorKind::NotFound => {
                return (self.emit)(pages(&archive.entry.name, unread, Err(Failure::unreadable(&gone))), self.progress);
            }
            Err(damage) => self.findings.problems.push(format!("{}: {damage}", archive.source)),
        }
        ControlFlow::Continue(())
    }
}
