//! A run folder: `run.json`, `results.jsonl` and `logits.bin`.
//!
//! The last two only grow, image by image and in the same order. So the run's progress is whatever both hold in
//! full, and a crash at any moment leaves at most a torn tail, which the next start cuts off.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::manifest::FORMAT;
use crate::{FrameError, Manifest, Perceived, Record, Settings, State, Tally};

const MANIFEST: &str = "run.json";
const RESULTS: &str = "results.jsonl";
const LOGITS: &str = "logits.bin";
const LOCK: &str = "lock";

#[derive(Debug, thiserror::Error)]
pub enum FolderError {
    #[error("cannot use {}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{} is not a run folder: it has no {MANIFEST}", .0.display())]
    NotARun(PathBuf),
    #[error("{} holds results that no run there accounts for; choose another folder", .0.display())]
    Foreign(PathBuf),
    #[error("{} is in use by another run; wait for that to end, or choose another folder", .0.display())]
    InUse(PathBuf),
    #[error("{} holds a different run ({difference}); choose another folder", path.display())]
    DifferentRun { path: PathBuf, difference: String },
    #[error("{} has format {format}, and this version of Ninefold reads format {FORMAT}; use a later version", path.display())]
    LaterFormat { path: PathBuf, format: u32 },
    #[error("the run in {} was damaged or edited: {problem}", path.display())]
    Damaged { path: PathBuf, problem: String },
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> FolderError {
    move |cause| FolderError::Io { path: path.to_owned(), cause }
}

/// A run folder, open for reading. The run may still be going.
pub struct RunFolder {
    path: PathBuf,
    pub manifest: Manifest,
}

impl RunFolder {
    pub fn open(path: &Path) -> Result<Self, FolderError> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let file = path.join(MANIFEST);
        if !file.exists() {
            return Err(FolderError::NotARun(path.to_owned()));
        }
        let text = fs::read(&file).map_err(at(&file))?;
        let damaged = |error| FolderError::Damaged { path: path.to_owned(), problem: format!("{MANIFEST}: {error}") };
        match serde_json::from_slice(&text).map_err(damaged)? {
            Versioned { format: FORMAT } => {
                Ok(Self { path: path.to_owned(), manifest: serde_json::from_slice(&text).map_err(damaged)? })
            }
            Versioned { format } => Err(FolderError::LaterFormat { path: path.to_owned(), format }),
        }
    }

    /// Whether `file` is one of some run folder's own.
    pub fn owns(file: &Path) -> bool {
        [MANIFEST, RESULTS, LOGITS, LOCK].iter().any(|name| file.ends_with(name))
            && file.with_file_name(MANIFEST).exists()
    }

    /// Streams the finished images, each with its records. Returns the lengths of the two files that they take up.
    pub fn read<E: From<FolderError>>(
        &self,
        mut each: impl FnMut(Perceived, Vec<Record>) -> Result<(), E>,
    ) -> Result<[u64; 2], E> {
        let [results_path, logits_path] = [RESULTS, LOGITS].map(|name| self.path.join(name));
        let open = |path: &Path| File::open(path).map(|file| BufReader::with_capacity(1 << 16, file)).map_err(at(path));
        let (mut results, mut logits) = (open(&results_path)?, open(&logits_path)?);
        let (mut lengths, mut images, mut line) = ([0, 0], 0, Vec::new());
        'images: loop {
            let (perceived, frame_length) = match Perceived::read_frame(&mut logits) {
                Ok(Some(frame)) => frame,
                Ok(None) | Err(FrameError::Damaged) => break,
                Err(FrameError::Io(cause)) => return Err(at(&logits_path)(cause).into()),
            };
            let (mut records, mut length) = (Vec::new(), 0);
            for _ in 0..perceived.records() {
                line.clear();
                length += results.read_until(b'\n', &mut line).map_err(at(&results_path))? as u64;
                match serde_json::from_slice::<Record>(&line) {
                    Ok(record) if line.ends_with(b"\n") && record.image == perceived.image => records.push(record),
                    _ => break 'images,
                }
            }
            each(perceived, records)?;
            (lengths, images) = ([lengths[0] + length, lengths[1] + frame_length], images + 1);
        }
        // Only what came after the last orderly stop can have been torn by a crash.
        let expected = self.manifest.counts.images;
        if images < expected {
            let problem = format!("{RESULTS} and {LOGITS} agree on the first {images} of its {expected} images only");
            return Err(FolderError::Damaged { path: self.path.clone(), problem }.into());
        }
        Ok(lengths)
    }
}

/// A run folder, locked for adding to.
pub struct RunWriter {
    path: PathBuf,
    /// Saved by [`close`](Self::close).
    pub manifest: Manifest,
    tally: Tally,
    results: File,
    logits: File,
    _lock: File,
}

impl RunWriter {
    /// Starts a run in `path`, or resumes the same one, showing `finished` each image that it already has.
    pub fn open(path: &Path, settings: Settings, mut finished: impl FnMut(&Perceived)) -> Result<Self, FolderError> {
        let has_content = |name| fs::metadata(path.join(name)).is_ok_and(|file| file.len() > 0);
        if (has_content(RESULTS) || has_content(LOGITS)) && !path.join(MANIFEST).exists() {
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
        let [results_length, logits_length] = folder.read(|perceived, records| {
            records.iter().for_each(|record| tally.count(record));
            finished(&perceived);
            Ok::<_, FolderError>(())
        })?;
        let has_tail = results.metadata().map_err(at(path))?.len() > results_length;
        if has_tail && folder.manifest.state == State::Finished {
            return Err(FolderError::Damaged {
                path: path.to_owned(),
                problem: format!("{RESULTS} has lines that the run did not write"),
            });
        }
        results.set_len(results_length).and_then(|()| logits.set_len(logits_length)).map_err(at(path))?;
        let writer = Self { path: folder.path, manifest: folder.manifest, tally, results, logits, _lock: lock };
        if is_new {
            writer.save_manifest()?;
        }
        Ok(writer)
    }

    pub fn tally(&self) -> &Tally {
        &self.tally
    }

    /// Adds images, each with its records.
    pub fn append(&mut self, images: &[(Perceived, Vec<Record>)]) -> Result<(), FolderError> {
        if self.manifest.state == State::Finished {
            self.manifest.state = State::Unfinished;
            self.save_manifest()?;
        }
        let (mut frames, mut lines) = (Vec::new(), Vec::new());
        for (perceived, records) in images {
            perceived.write_frame(&mut frames);
            records.iter().for_each(|record| record.write_line(&mut lines));
        }
        self.logits.write_all(&frames).map_err(at(&self.path.join(LOGITS)))?;
        self.results.write_all(&lines).map_err(at(&self.path.join(RESULTS)))?;
        images.iter().flat_map(|(_, records)| records).for_each(|record| self.tally.count(record));
        Ok(())
    }

    /// Makes everything durable, and only then says so in the manifest.
    pub fn close(mut self, state: State) -> Result<Manifest, FolderError> {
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
