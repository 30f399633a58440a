//! Adds to a run folder.
//!
//! The results and the logits only grow, page by page and in the same order. So the run's progress is whatever both
//! hold in full, and a crash at any moment leaves at most a torn tail, which the next start cuts off.
//! Only new rules replace the results, and then all at once.

use std::fs::{self, File, TryLockError};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use ninefold_model::Bundle;
use ninefold_reason::RULES;

use crate::folder::{INDEX, LOCK, LOGITS, MANIFEST, MODEL, RESULTS, at};
use crate::manifest::FORMAT;
use crate::{
    Entry, FolderError, ImageRecords, Perceived, Replacement, RunFolder, RunManifest, Settings, SourceName, State,
    Tally,
};

/// Images that are solved again at a time.
const CHUNK: usize = 1024;

/// A run folder, locked for adding to.
pub struct RunWriter {
    path: PathBuf,
    /// Saved by [`close`](Self::close).
    pub manifest: RunManifest,
    tally: Tally,
    results: File,
    logits: File,
    index: BufWriter<File>,
    /// Of the results and of the logits.
    lengths: [u64; 2],
    _lock: File,
}

impl RunWriter {
    /// Starts a run in `path`, or resumes the same one, showing `finished` each frame that it already has, and whether
    /// that is outdated.
    pub fn open(
        path: &Path,
        settings: Settings,
        bundle: &Bundle,
        finished: impl FnMut(&Perceived, bool),
    ) -> Result<Self, FolderError> {
        let has_content = |name| fs::metadata(path.join(name)).is_ok_and(|file| file.len() > 0);
        if (has_content(RESULTS) || has_content(LOGITS) || has_content(INDEX) || path.join(MODEL).exists())
            && !path.join(MANIFEST).exists()
        {
            return Err(FolderError::Foreign(path.to_owned()));
        }
        fs::create_dir_all(path).map_err(at(path))?;
        let append =
            |name| File::options().create(true).append(true).open(path.join(name)).map_err(at(&path.join(name)));
        let lock = append(LOCK)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => FolderError::InUse(path.to_owned()),
            TryLockError::Error(cause) => at(&path.join(LOCK))(cause),
        })?;
        let (folder, is_new) = match RunFolder::open(path) {
            Err(FolderError::NotARun(path)) => (RunFolder { path, manifest: RunManifest::new(settings.clone()) }, true),
            existing => (existing?, false),
        };
        if let Some(mut difference) = folder.manifest.settings.difference(&settings) {
            if folder.manifest.settings.sources.iter().any(SourceName::is_gone) {
                difference += SourceName::IF_MOVED;
            }
            return Err(FolderError::DifferentRun { path: path.to_owned(), difference });
        }
        let (results, logits) = (append(RESULTS)?, append(LOGITS)?);
        let (index, tally, lengths @ [results_length, logits_length]) = take_stock(&folder, finished)?;
        let has_tail = results.metadata().map_err(at(path))?.len() > results_length;
        if has_tail && folder.manifest.state == State::Finished {
            return Err(FolderError::Damaged {
                path: path.to_owned(),
                problem: format!("{RESULTS} has lines that the run did not write"),
            });
        }
        results.set_len(results_length).and_then(|()| logits.set_len(logits_length)).map_err(at(path))?;
        let writer =
            Self { path: folder.path, manifest: folder.manifest, tally, results, logits, index, lengths, _lock: lock };
        if is_new {
            writer.save_manifest()?;
        }
        if Bundle::open(&path.join(MODEL)).is_err() {
            fs::remove_dir_all(path.join(MODEL)).ok();
            bundle.save(&path.join(MODEL)).map_err(std::io::Error::other).map_err(at(path))?;
        }
        Ok(writer)
    }

    pub fn tally(&self) -> &Tally {
        &self.tally
    }

    /// Replaces records of earlier rules by those that `solve` makes of the same logits, and keeps the old ones in a file
    /// of their own. Does nothing to a run that follows today's rules.
    ///
    /// A crash leaves all the old records or all the new. The manifest names the new rules last, so the next start does
    /// this again.
    pub fn follow_rules(&mut self, solve: impl Fn(Vec<Perceived>) -> Vec<ImageRecords>) -> Result<(), FolderError> {
        if !self.manifest.settings.has_earlier_rules() {
            return Ok(());
        }
        let folder = RunFolder { path: self.path.clone(), manifest: self.manifest.clone() };
        let (results, draft) = (self.path.join(RESULTS), self.path.join(RESULTS).with_added_extension("part"));
        let earlier = self.path.join(format!("results.rules-{}.jsonl", self.manifest.settings.rules));
        if !earlier.exists() {
            let keep = || {
                fs::copy(&results, &draft)?;
                File::options().append(true).open(&draft)?.sync_data()?;
                fs::rename(&draft, &earlier)
            };
            keep().map_err(at(&earlier))?;
        }

        let (mut out, mut chunk) = (File::create(&draft).map_err(at(&draft))?, Vec::new());
        let mut flush = |chunk: Vec<Perceived>| {
            let mut lines = Vec::new();
            solve(chunk).iter().flat_map(|(_, records)| records).for_each(|record| record.write_line(&mut lines));
            out.write_all(&lines).map_err(at(&draft))
        };
        folder.scan(|(perceived, _), _| {
            chunk.push(perceived);
            if chunk.len() == CHUNK { flush(std::mem::take(&mut chunk)) } else { Ok(()) }
        })?;
        flush(chunk)?;
        out.sync_data().map_err(at(&draft))?;

        // Readers believe neither the index nor the counts of an unfinished run.
        (self.manifest.state, self.manifest.format) = (State::Unfinished, FORMAT);
        self.save_manifest()?;
        fs::rename(&draft, &results).map_err(at(&results))?;
        // Not every system can sync a folder.
        File::open(&self.path).and_then(|folder| folder.sync_all()).ok();
        self.manifest.settings.rules = RULES;
        self.save_manifest()?;

        self.index.flush().map_err(at(&self.path))?;
        (self.index, self.tally, self.lengths) = take_stock(&folder, |_, _| {})?;
        self.results = out;
        Ok(())
    }

    /// To be called before the files' new versions are added, so that not even a crash leaves two versions on offer.
    pub fn replace(&mut self, replacements: &[Replacement]) -> Result<(), FolderError> {
        if replacements.is_empty() {
            return Ok(());
        }
        for replacement in replacements {
            self.manifest.archives.remove(&replacement.source);
            self.manifest.outdated.add(replacement.clone());
        }
        // Were the old versions lost to a power cut, the new ones would get their items, and count as outdated.
        self.logits.sync_data().and_then(|()| self.results.sync_data()).map_err(at(&self.path))?;
        self.manifest.state = State::Unfinished;
        self.save_manifest()
    }

    /// Adds frames, each with its records. Panics unless the run [follows today's rules](Self::follow_rules).
    pub fn append(&mut self, images: &[ImageRecords]) -> Result<(), FolderError> {
        assert_eq!(self.manifest.settings.rules, RULES, "records of two versions of the rules never mix");
        if self.manifest.state == State::Finished {
            self.manifest.state = State::Unfinished;
            self.save_manifest()?;
        }
        let (mut frames, mut lines, mut entries) = (Vec::new(), Vec::new(), Vec::new());
        for (perceived, records) in images {
            let offsets = [self.lengths[0] + lines.len() as u64, self.lengths[1] + frames.len() as u64];
            records
                .iter()
                .try_for_each(|record| Entry::write(record, offsets, &mut entries))
                .expect("memory is writable");
            perceived.write_frame(&mut frames);
            records.iter().for_each(|record| record.write_line(&mut lines));
        }
        self.logits.write_all(&frames).map_err(at(&self.path.join(LOGITS)))?;
        self.results.write_all(&lines).map_err(at(&self.path.join(RESULTS)))?;
        self.index.write_all(&entries).map_err(at(&self.path.join(INDEX)))?;
        self.lengths = [self.lengths[0] + lines.len() as u64, self.lengths[1] + frames.len() as u64];
        images.iter().flat_map(|(_, records)| records).for_each(|record| self.tally.count(record));
        Ok(())
    }

    /// Makes everything durable, and only then says so in the manifest.
    pub fn close(mut self, state: State) -> Result<RunManifest, FolderError> {
        self.index.flush().map_err(at(&self.path))?;
        self.logits.sync_data().and_then(|()| self.results.sync_data()).map_err(at(&self.path))?;
        (self.manifest.state, self.manifest.counts) = (state, std::mem::take(&mut self.tally));
        self.save_manifest()?;
        Ok(self.manifest)
    }

    fn save_manifest(&self) -> Result<(), FolderError> {
        let (draft, file) = (self.path.join("run.json.part"), self.path.join(MANIFEST));
        let save = || {
            let mut out = File::create(&draft)?;
            out.write_all((serde_json::to_string_pretty(&self.manifest)? + "\n").as_bytes())?;
            out.sync_data()?;
            fs::rename(&draft, &file)
        };
        save().map_err(at(&file))
    }
}

/// Writes the index anew, and returns it with the counts of the finished images and the lengths that they take up.
fn take_stock(
    folder: &RunFolder,
    mut finished: impl FnMut(&Perceived, bool),
) -> Result<(BufWriter<File>, Tally, [u64; 2]), FolderError> {
    let path = folder.path.join(INDEX);
    let (mut index, mut tally) = (BufWriter::new(File::create(&path).map_err(at(&path))?), Tally::default());
    let lengths = folder.scan(|(perceived, records), offsets| {
        finished(&perceived, folder.manifest.outdated.contains(&perceived.image));
        records.iter().for_each(|record| tally.count(record));
        records.iter().try_for_each(|record| Entry::write(record, offsets, &mut index)).map_err(at(&path))
    })?;
    Ok((index, tally, lengths))
}
