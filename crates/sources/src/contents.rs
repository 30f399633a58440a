//! Sorts the files of a source into loose images, archives and the rest.

use std::io;

use ninefold_record::SourceName;

use crate::storage::REMOTE_READS;
use crate::{ArchiveFormat, FileEntry, Kind, Listing, SkipCounts, Storage, read_each};

/// Something that the user has named, and what it holds.
pub struct Source {
    pub name: String,
    pub storage: Box<dyn Storage>,
    pub contents: Contents,
}

impl Source {
    /// As a run's settings have it.
    pub fn named(&self) -> SourceName {
        SourceName { name: self.name.clone(), location: self.storage.location() }
    }

    /// Fails if any part of it could not be listed.
    pub fn ensure_listed(&self) -> io::Result<()> {
        let partial = |problem| Err(io::Error::other(format!("cannot list all of {}: {problem}", self.name)));
        self.contents.problems.first().map_or(Ok(()), partial)
    }
}

#[derive(Debug)]
pub struct Archive {
    /// The `source` of its records: the user's name for it, or for its folder and then its own path.
    pub source: String,
    pub entry: FileEntry,
    pub format: ArchiveFormat,
}

#[derive(Debug, Default)]
pub struct Contents {
    /// Sorted by name, as the archives are.
    pub images: Vec<FileEntry>,
    pub archives: Vec<Archive>,
    pub skipped: SkipCounts,
    /// What could not be listed or opened.
    pub problems: Vec<String>,
}

impl Contents {
    /// `source` is the user's name for what `storage` holds.
    pub fn of(storage: &dyn Storage, source: &str) -> io::Result<Self> {
        Self::of_listing(storage, source, storage.list()?)
    }

    /// Only as far as it takes to find an image or an archive.
    pub fn first_of(storage: &dyn Storage, source: &str) -> io::Result<Self> {
        for part in storage.list_in_parts() {
            let Listing { entries, single, problems } = part?;
            if !problems.is_empty() {
                return Ok(Self { problems, ..Self::default() });
            }
            for entries in entries.chunks(REMOTE_READS).map(<[_]>::to_vec) {
                let contents = Self::of_listing(storage, source, Listing { entries, single, problems: Vec::new() })?;
                if !contents.is_empty() || !contents.problems.is_empty() {
                    return Ok(contents);
                }
            }
        }
        Ok(Self::default())
    }

    fn of_listing(storage: &dyn Storage, source: &str, listing: Listing) -> io::Result<Self> {
        let Listing { entries, single, problems } = listing;
        let mut contents = Self { problems, ..Self::default() };
        let unnamed: Vec<&FileEntry> =
            entries.iter().filter(|entry| storage.kind_by_name(&entry.name).is_none()).collect();
        let mut sniffed =
            read_each(storage, &unnamed, |entry| storage.kind_by_content(entry)).collect::<Vec<_>>().into_iter();
        for entry in entries {
            let path = || entry.path(source, single);
            match storage
                .kind_by_name(&entry.name)
                .map(Ok)
                .or_else(|| sniffed.next())
                .expect("each of the rest was read")
            {
                Ok(Kind::Image) => contents.images.push(entry),
                Ok(Kind::Archive(format)) => contents.archives.push(Archive { source: path(), entry, format }),
                Ok(Kind::Skipped(skipped)) => skipped.count(&path(), &mut contents.skipped),
                Err(cause) if single => return Err(cause),
                Err(cause) => contents.problems.push(format!("{}: {cause}", path())),
            }
        }
        Ok(contents)
    }

    pub fn is_empty(&self) -> bool {
        self.images.is_empty() && self.archives.is_empty()
    }
}
