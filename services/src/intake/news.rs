//! Tells which files of a listing a run lacks: those that are new, and those that have changed.

use std::io::{self, Read};

use ninefold_model::Digesting;
use ninefold_sources::{FileEntry, Kind, SkipCounts, Skipped, Source, has_changed, read_each};

use super::Intake;
use crate::postgres::{Listed, StoreError};

/// Problems that are kept. The first is reported.
const PROBLEMS: usize = 20;

pub(super) struct NewFile<'a> {
    pub source: &'a Source,
    pub entry: FileEntry,
    /// The `source` of its records, if it is an archive.
    pub path: String,
    /// One that is skipped is listed too, so that it need not be opened again.
    pub kind: Kind,
    /// The version that the run has.
    pub known: Option<Listed>,
}

impl NewFile<'_> {
    /// The version whose records it outdates.
    pub(super) fn replaces(&self) -> Option<&Listed> {
        self.known.as_ref().filter(|known| known.skipped.is_none())
    }

    /// Whether it is an image or an archive of which the run has no version.
    pub(super) fn is_new(&self) -> bool {
        self.replaces().is_none() && !matches!(self.kind, Kind::Skipped(_))
    }
}

pub(super) struct Sorter<'a> {
    pub intake: &'a Intake<'a>,
    /// Of all the files so far, new or not.
    pub skipped: SkipCounts,
    pub problems: Vec<String>,
}

impl Sorter<'_> {
    /// A file is opened only if its name does not tell its kind, or to see whether it has changed.
    pub(super) fn news<'a>(
        &mut self,
        source: &'a Source,
        single: bool,
        entries: &[FileEntry],
    ) -> Result<Vec<NewFile<'a>>, StoreError> {
        let (storage, Intake { store, run, .. }) = (&*source.storage, self.intake);
        let mut wanted = Vec::new();
        for entry in entries {
            match storage.kind_by_name(&entry.name) {
                Some(Kind::Skipped(kind)) => kind.count(&entry.path(&source.name, single), &mut self.skipped),
                _ => wanted.push(entry),
            }
        }
        let names = wanted.iter().map(|entry| (entry.name.as_str(), entry.path(&source.name, single))).unzip();
        let mut known = self.intake.ask(store.listed(run.id, &source.name, names))?;
        wanted.retain(|entry| match known.get(&entry.name) {
            Some(Listed { version, unreadable: false, skipped, .. }) if *version == entry.version => {
                if let Some(kind) = skipped.as_ref().and_then(|kind| kind.parse::<Skipped>().ok()) {
                    kind.count(&entry.path(&source.name, single), &mut self.skipped);
                }
                false
            }
            _ => true,
        });

        let is_plain =
            |entry: &FileEntry| !known.contains_key(&entry.name) && storage.kind_by_name(&entry.name).is_some();
        let to_open: Vec<&FileEntry> = wanted.iter().copied().filter(|entry| !is_plain(entry)).collect();
        let mut opened = read_each(storage, &to_open, |entry| examine(source, entry, known.get(&entry.name)));
        let kinds: Vec<_> = wanted
            .iter()
            .map(|entry| if is_plain(entry) { Some(Ok(Some(Kind::Image))) } else { opened.next() })
            .collect();
        drop(opened);

        let mut news = Vec::new();
        for (entry, kind) in wanted.into_iter().zip(kinds.into_iter().flatten()) {
            let path = entry.path(&source.name, single);
            match kind {
                Ok(Some(kind)) => {
                    if let Kind::Skipped(kind) = kind {
                        kind.count(&path, &mut self.skipped);
                    }
                    news.push(NewFile { source, entry: entry.clone(), path, kind, known: known.remove(&entry.name) });
                }
                Err(cause) if self.problems.len() < PROBLEMS => self.problems.push(format!("{path}: {cause}")),
                _ => {}
            }
        }
        Ok(news)
    }
}

/// Its kind, unless it is what the run has.
fn examine(Source { storage, .. }: &Source, entry: &FileEntry, known: Option<&Listed>) -> io::Result<Option<Kind>> {
    if let Some(known) = known.filter(|known| known.skipped.is_none())
        && !has_changed(&**storage, entry, |content| is_same(content, known))?
    {
        return Ok(None);
    }
    storage.kind_by_name(&entry.name).map_or_else(|| storage.kind_by_content(entry), Ok).map(Some)
}

/// Only an uploaded file has a hash to hold it to. Any other is taken at its version's word, once it can be read.
fn is_same(content: &mut dyn Read, known: &Listed) -> io::Result<bool> {
    let Some(known) = &known.sha256 else { return content.read(&mut [0]).map(|_| false) };
    let mut content = Digesting::new(content);
    io::copy(&mut content, &mut io::sink())?;
    Ok(content.finish().to_string() == *known)
}
