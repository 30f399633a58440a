//! What a run has to read: the loose images and the archives of each source, and which of them are done.

use std::collections::HashMap;

use ninefold_record::Perceived;
use ninefold_sources::{Archive, Contents, FileEntry, Piped, SkipCounts, Storage};

pub(super) struct Plan {
    pub sources: Vec<PlannedSource>,
    /// For each `source` of the records: its source, and its archive there unless it stands for loose images.
    pub parts: HashMap<String, (usize, Option<usize>)>,
    /// The run's last frame, if its file has more pages.
    pub begun: Option<Perceived>,
}

pub(super) struct PlannedSource {
    pub name: String,
    pub storage: Box<dyn Storage>,
    /// Sorted by name.
    pub images: Vec<(FileEntry, Option<Finished>)>,
    /// The `item` of the next loose image to join the run.
    pub next_item: u64,
    pub archives: Vec<PlannedArchive>,
    pub skipped: SkipCounts,
    pub problems: Vec<String>,
}

pub(super) struct PlannedArchive {
    pub archive: Archive,
    /// The `item` of its first file.
    pub first_item: u64,
    /// By position.
    pub finished: Vec<Option<Finished>>,
    /// What it skipped, if it has been read to its end already.
    pub read: Option<SkipCounts>,
}

/// An image that has its records. It is small, because a run can have millions.
#[derive(Clone, Copy)]
pub(super) struct Finished {
    pub fingerprint: u64,
    /// Its file or archive may have changed since.
    pub suspect: bool,
}

impl Plan {
    pub(super) fn new(sources: Vec<ninefold_sources::Source>) -> Self {
        let mut plan = Self { sources: Vec::new(), parts: HashMap::new(), begun: None };
        for (index, ninefold_sources::Source { name, storage, contents }) in sources.into_iter().enumerate() {
            let Contents { images, archives, skipped, problems } = contents;
            plan.parts.insert(name.clone(), (index, None));
            plan.parts
                .extend(archives.iter().enumerate().map(|(at, archive)| (archive.source.clone(), (index, Some(at)))));
            let images = images.into_iter().map(|entry| (entry, None)).collect();
            let archives = archives
                .into_iter()
                .map(|archive| PlannedArchive { archive, first_item: 0, finished: Vec::new(), read: None })
                .collect();
            plan.sources.push(PlannedSource { name, storage, images, next_item: 0, archives, skipped, problems });
        }
        plan
    }

    /// Whether an image of this `source` of the records is quickly found again. One in an archive takes reading up to
    /// it, and one from a pipe is gone.
    pub(super) fn is_at_hand(&self, source: &str) -> bool {
        source != Piped::NAME && self.parts.get(source).is_some_and(|(_, archive)| archive.is_none())
    }

    /// The size of everything in it, by which progress is measured.
    pub(super) fn bytes(&self) -> u64 {
        let sizes = |source: &PlannedSource| -> u64 {
            let archives = source.archives.iter().map(|planned| &planned.archive.entry);
            source.images.iter().map(|(entry, _)| entry).chain(archives).map(|entry| entry.size).sum()
        };
        self.sources.iter().map(sizes).sum()
    }
}
