//! What a run has to read: the loose images and the archives of each source, and which of them are done.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;

use ninefold_record::SourceName;
use ninefold_sources::{Archive, Contents, Entry, LocalStorage, SkipCounts, Storage, escaped_name};

use super::resume::Finished;
use crate::exit::usage;

pub(super) struct Plan {
    pub sources: Vec<Source>,
    /// For each `source` of the records: its source, and its archive there unless it stands for loose images.
    pub parts: HashMap<String, (usize, Option<usize>)>,
}

pub(super) struct Source {
    pub name: String,
    pub storage: Box<dyn Storage>,
    /// Sorted by name.
    pub images: Vec<(Entry, Option<Finished>)>,
    /// The `item` of the next loose image to join the run.
    pub next_item: u64,
    pub archives: Vec<PlannedArchive>,
    pub skipped: SkipCounts,
    pub problems: Vec<String>,
}

pub(super) struct PlannedArchive {
    pub archive: Archive,
    /// By item.
    pub finished: Vec<Option<Finished>>,
    /// What it skipped, if it has been read to its end already.
    pub read: Option<SkipCounts>,
}

impl Plan {
    /// A source that is `known` keeps the name that it had, however it is spelt now.
    pub(super) fn new(given: &[OsString], out: Option<&Path>, known: &[SourceName]) -> anyhow::Result<Self> {
        let mut plan = Self { sources: Vec::new(), parts: HashMap::new() };
        let mut locations = HashMap::new();
        for given in given {
            let name = escaped_name(given.as_encoded_bytes());
            let unreadable = |cause| usage(format!("cannot read {name}: {cause}"));
            let storage: Box<dyn Storage> = Box::new(LocalStorage::new(Path::new(given), out).map_err(unreadable)?);
            let location = storage.location();
            let name =
                known.iter().find(|source| source.location == location).map_or(&name, |source| &source.name).clone();
            let contents = Contents::of(&*storage, &name).map_err(unreadable)?;
            if contents.is_empty() && contents.problems.is_empty() {
                return Err(usage(format!("{name} is not an image or an archive, and holds none")));
            }
            if let Some(other) = locations.insert(location, name.clone()) {
                return Err(usage(format!("{other} and {name} are the same source; name it once")));
            }
            plan.add(name, storage, contents)?;
        }
        Ok(plan)
    }

    fn add(&mut self, name: String, storage: Box<dyn Storage>, contents: Contents) -> anyhow::Result<()> {
        let Contents { images, archives, skipped, problems } = contents;
        let loose = (!images.is_empty()).then_some((&name, None));
        for (source, archive) in
            archives.iter().enumerate().map(|(index, archive)| (&archive.source, Some(index))).chain(loose)
        {
            if self.parts.insert(source.clone(), (self.sources.len(), archive)).is_some() {
                return Err(usage(format!(
                    "{source} is named on its own and lies in a folder that is named too; name it once"
                )));
            }
        }
        let images = images.into_iter().map(|entry| (entry, None)).collect();
        let archives =
            archives.into_iter().map(|archive| PlannedArchive { archive, finished: Vec::new(), read: None }).collect();
        self.sources.push(Source { name, storage, images, next_item: 0, archives, skipped, problems });
        Ok(())
    }

    pub(super) fn names(&self) -> Vec<SourceName> {
        self.sources
            .iter()
            .map(|source| SourceName { name: source.name.clone(), location: source.storage.location() })
            .collect()
    }

    /// The size of everything in it, by which progress is measured.
    pub(super) fn bytes(&self) -> u64 {
        let sizes = |source: &Source| -> u64 {
            let archives = source.archives.iter().map(|planned| &planned.archive.entry);
            source.images.iter().map(|(entry, _)| entry).chain(archives).map(|entry| entry.size).sum()
        };
        self.sources.iter().map(sizes).sum()
    }
}
