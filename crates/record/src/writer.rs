//! Adds to a run folder.
//!
//! The results and the logits only grow, image by image and in the same order. So the run's progress is whatever both
//! hold in full, and a crash at any moment leaves at most a torn tail, which the next start cuts off.

use std::fs::{self, File, TryLockError};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use ninefold_bundle::Bundle;

use crate::folder::{INDEX, LOCK, LOGITS, MANIFEST, MODEL, RESULTS, at};
use crate::{Entry, FolderError, ImageRecords, Manifest, Perceived, RunFolder, Settings, State, Tally};

/// A run folder, locked for adding to.
pub struct RunWriter {
    path: PathBuf,
    /// Saved by [`close`](Self::close).
    pub manifest: Manifest,
    tally: Tally,
    results: File,
    logits: File,
    index: BufWriter<File>,
    /// Of the results and of the logits.
    lengths: [u64; 2],
    _lock: File,
}

impl RunWriter {
    /// Starts a run in `path`, or resumes the same one, showing `finished` each image that it already has.
    pub fn open(
        path: &Path,
        settings: Settings,
        bundle: &Bundle,
        mut finished: impl FnMut(&Perceived),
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
            Err(FolderError::NotARun(path)) => (RunFolder { path, manifest: Manifest::new(settings.clone()) }, true),
            existing => (existing?, false),
        };
        if let Some(difference) = folder.manifest.settings.difference(&settings) {
            return Err(FolderError::DifferentRun { path: path.to_owned(), difference });
        }
        let (results, logits, mut tally) = (append(RESULTS)?, append(LOGITS)?, Tally::default());
        let mut index = BufWriter::new(File::create(path.join(INDEX)).map_err(at(path))?);
        let lengths @ [results_length, logits_length] = folder.scan(|(perceived, records), offsets| {
            finished(&perceived);
            records.iter().for_each(|record| tally.count(record));
            records.iter().try_for_each(|record| Entry::write(record, offsets, &mut index)).map_err(at(path))
        })?;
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

    /// Adds images, each with its records.
    pub fn append(&mut self, images: &[ImageRecords]) -> Result<(), FolderError> {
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
    pub fn close(mut self, state: State) -> Result<Manifest, FolderError> {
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
