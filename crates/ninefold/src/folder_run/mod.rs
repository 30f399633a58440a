//! A run folder, with the photos that it was made from and the decisions that people have added to it.

use std::collections::HashSet;
mod log;
mod notes;

use std::fs;
use std::sync::Mutex;

use anyhow::{Context, bail};
use ninefold_model::Bundle;
use ninefold_record::{
    Address, Decision, Effort, Entry, ImageId, ImageRecords, Notes, Record, RunFolder, Settings, SourceName, State,
    StoredRun, Visit,
};
use ninefold_sources::{Archives, Kind, Storage, read_limited};

use self::log::Log;

/// Opens a path or an `s3://` address.
pub(crate) type OpenStorage = Box<dyn Fn(&str) -> anyhow::Result<Box<dyn Storage>> + Send + Sync>;

pub(crate) struct FolderRun {
    folder: RunFolder,
    open: OpenStorage,
    archives: Archives,
    /// The source that was last found to be an archive.
    archive: Mutex<Option<String>>,
    log: Mutex<Log>,
}

impl FolderRun {
    pub(crate) fn new(folder: RunFolder, open: OpenStorage) -> Self {
        let log = Log::new(folder.decisions_path()).into();
        Self { folder, open, archives: Archives::default(), archive: Mutex::default(), log }
    }

    /// The file at `below` in a record's source. It is looked for where the run found it, and then under the name
    /// that the run was given, in case both have moved.
    fn file(
        &self,
        image: &ImageId,
        below: Option<&str>,
    ) -> anyhow::Result<(Box<dyn Storage>, ninefold_sources::FileEntry)> {
        let (source, rest) = self.settings().source_of(image).context("the run has no such source")?;
        let inside = below.map_or(rest.to_owned(), |file| format!("{rest}/{file}"));
        let open = |root: &str| {
            // A name that is not UTF-8 can only be found in a listing of its folder.
            let is_odd = inside.contains("\\x");
            let storage = (self.open)(&format!("{root}{}", if is_odd { "" } else { &inside }))?;
            let listing = storage.list()?;
            let entry = listing.entries.into_iter().find(|entry| listing.single || is_odd && entry.name == inside[1..]);
            anyhow::Ok((storage, entry.context("it is not a file")?))
        };
        open(&source.location).or_else(|error| open(source.name.trim_end_matches('/')).map_err(|_| error))
    }

    /// `None` for a member of an archive.
    fn loose_photo(&self, image: &ImageId) -> anyhow::Result<Option<Vec<u8>>> {
        if lock(&self.archive).as_ref() == Some(&image.source) {
            return Ok(None);
        }
        let (storage, entry) =
            self.file(image, Some(&image.file)).or_else(|error| self.file(image, None).map_err(|_| error))?;
        if matches!(storage.kind_by_content(&entry)?, Kind::Archive(_)) {
            *lock(&self.archive) = Some(image.source.clone());
            return Ok(None);
        }
        Ok(Some(read_limited(storage.open(&entry)?, entry.size)?.context("it is too large")?))
    }

    /// From its source, or else what has been `kept` of it. It is not checked.
    pub(crate) fn fetch(&self, record: &Record, kept: impl FnOnce() -> Option<Vec<u8>>) -> anyhow::Result<Vec<u8>> {
        let image = &record.image;
        let open = || {
            let (storage, entry) = self.file(image, None)?;
            let Kind::Archive(format) = storage.kind_by_content(&entry)? else { bail!("it is no longer an archive") };
            Ok((storage.open(&entry)?, format))
        };
        match self.loose_photo(image) {
            Ok(Some(photo)) => Ok(photo),
            Ok(None) => self.archives.member((&image.source, image.position()), kept, open),
            Err(error) => kept().ok_or(error),
        }
    }

    fn is_outdated(&self, image: &ImageId) -> bool {
        self.folder.manifest.outdated.contains(image)
    }

    fn kept(&self, record: &Record) -> Option<Vec<u8>> {
        record.verified(fs::read(RunFolder::kept_path(&self.folder.path, record.sha256?)).ok()?).ok()
    }
}

impl StoredRun for FolderRun {
    fn name(&self) -> String {
        self.folder.path.display().to_string()
    }

    fn place(&self) -> String {
        self.folder.path.canonicalize().map_or_else(|_| self.name(), |path| path.display().to_string())
    }

    fn settings(&self) -> &Settings {
        &self.folder.manifest.settings
    }

    fn is_finished(&self) -> bool {
        self.folder.manifest.state == State::Finished
    }

    fn effort(&self) -> anyhow::Result<Effort> {
        Ok(self.folder.manifest.effort)
    }

    fn bundle(&self) -> anyhow::Result<Bundle> {
        Ok(self.folder.bundle()?)
    }

    fn each_record(&self, visit: Visit<Record>) -> anyhow::Result<()> {
        self.folder.records(|record| if self.is_outdated(&record.image) { Ok(()) } else { visit(record) })
    }

    fn each_image(&self, visit: Visit<ImageRecords>) -> anyhow::Result<()> {
        let mut file: Option<ImageRecords> = None;
        self.folder.scan(|(mut later, records), _| {
            if self.is_outdated(&later.image) {
                return Ok(());
            }
            if let Some((earlier, own)) = &mut file
                && earlier.join(&mut later)
            {
                own.extend(records);
                return Ok(());
            }
            file.replace((later, records)).map_or(Ok(()), &mut *visit)
        })?;
        file.map_or(Ok(()), visit)
    }

    fn entries(&self, solved: bool) -> anyhow::Result<Vec<Entry>> {
        let mut entries = self.folder.entries()?;
        entries.retain(|entry| entry.reason.is_none() == solved);
        entries.shrink_to_fit();
        Ok(entries)
    }

    fn images_named(&self, part: &str) -> anyhow::Result<HashSet<u64>> {
        let (part, mut images) = (part.to_lowercase(), HashSet::new());
        self.folder.names(|image, sha256, _| {
            let is_named = image.file.to_lowercase().contains(&part) && !self.is_outdated(&image);
            images.extend(sha256.filter(|_| is_named).map(|sha256| sha256.prefix()));
        })?;
        Ok(images)
    }

    fn image(&self, address: Address) -> anyhow::Result<ImageRecords> {
        Ok(self.folder.image_at(address)?)
    }

    fn photo(&self, record: &Record) -> anyhow::Result<Vec<u8>> {
        let ImageId { file, source, .. } = &record.image;
        let photo = self.fetch(record, || self.kept(record)).with_context(|| {
            let is_gone = self.settings().source_of(&record.image).is_some_and(|(source, _)| source.is_gone());
            format!("cannot read {file} in {source}{}", if is_gone { SourceName::IF_MOVED } else { "" })
        });
        record.verified(photo?)
    }

    fn is_remote(&self, Record { image, .. }: &Record) -> bool {
        let is_in_bucket = self.settings().source_of(image).is_some_and(|(source, _)| source.location.contains("://"));
        is_in_bucket && !self.folder.manifest.archives.contains_key(&image.source) && self.is_finished()
    }

    fn keep_photo(&self, record: &Record) -> anyhow::Result<()> {
        match record.sha256 {
            Some(sha256) if self.kept(record).is_none() && self.loose_photo(&record.image)?.is_none() => {
                Ok(RunFolder::keep(&self.folder.path, sha256, &self.photo(record)?)?)
            }
            _ => Ok(()),
        }
    }

    fn decisions_after(&self, known: usize) -> anyhow::Result<Vec<Decision>> {
        lock(&self.log).after(known)
    }

    fn add_decisions(&self, known: usize, decisions: &[Decision]) -> anyhow::Result<bool> {
        if decisions.is_empty() { Ok(true) } else { lock(&self.log).add(known, decisions) }
    }

    fn notes(&self) -> anyhow::Result<Notes> {
        notes::read(&self.folder)
    }

    fn amend_notes(&self, change: &mut dyn FnMut(&mut Notes)) -> anyhow::Result<()> {
        notes::amend(&self.folder, change)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics while it holds the lock")
}
