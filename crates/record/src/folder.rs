//! Reads a run folder. `docs/run-folder.md` lists its files.

use std::collections::{HashSet, VecDeque};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::thread;

use ninefold_model::{Bundle, Digest};
use serde::Deserialize;

use crate::manifest::FORMAT;
use crate::{Entry, FrameError, ImageId, ImageRecords, Perceived, Record, RunManifest, State, Tally};

pub(crate) const MANIFEST: &str = "run.json";
pub(crate) const RESULTS: &str = "results.jsonl";
pub(crate) const LOGITS: &str = "logits.bin";
pub(crate) const INDEX: &str = "index.bin";
pub(crate) const LOCK: &str = "lock";
pub(crate) const MODEL: &str = "model";
const DECISIONS: &str = "decisions.jsonl";
const NOTES: &str = "review.json";
const KEPT: &str = "kept";
/// So many threads parse records ahead of their use, each so many bytes at a time.
const PARSERS: usize = 3;
const PARSED_TOGETHER: u64 = 1 << 19;

#[derive(Debug, thiserror::Error)]
pub enum FolderError {
    #[error("cannot use {}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{} is not a run folder: it has no {MANIFEST}", .0.display())]
    NotARun(PathBuf),
    #[error("{} holds results or a model that no run there accounts for; choose another folder", .0.display())]
    Foreign(PathBuf),
    #[error("{} is in use by another run; wait for that to end, or choose another folder", .0.display())]
    InUse(PathBuf),
    #[error("{} holds a different run ({difference}); choose another folder", path.display())]
    DifferentRun { path: PathBuf, difference: String },
    #[error("{} has format {format}, and this version of Ninefold reads up to format {FORMAT}; use a later version", path.display())]
    LaterFormat { path: PathBuf, format: u32 },
    #[error("the run in {} was damaged or edited: {problem}", path.display())]
    Damaged { path: PathBuf, problem: String },
}

pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> FolderError {
    move |cause| FolderError::Io { path: path.to_owned(), cause }
}

/// `None` for a line that a crash has torn.
fn parse(line: &[u8]) -> Option<Record> {
    serde_json::from_slice(line).ok().filter(|_| line.ends_with(b"\n"))
}

/// A run folder, open for reading. The run may still be going.
#[derive(Clone)]
pub struct RunFolder {
    pub path: PathBuf,
    pub manifest: RunManifest,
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
            Versioned { format: 1..=FORMAT } => {
                Ok(Self { path: path.to_owned(), manifest: serde_json::from_slice(&text).map_err(damaged)? })
            }
            Versioned { format } => Err(FolderError::LaterFormat { path: path.to_owned(), format }),
        }
    }

    /// Its manifest as a status: without the calibration's numbers, and with the counts of what it holds now.
    pub fn manifest_now(&self) -> Result<RunManifest, FolderError> {
        let mut manifest = self.manifest.clone();
        manifest.settings.calibration = None;
        if manifest.state == State::Unfinished {
            manifest.counts = Tally::default();
            self.records(|record| {
                manifest.counts.count(&record);
                Ok::<_, FolderError>(())
            })?;
        }
        Ok(manifest)
    }

    /// Whether `file` is one of some run folder's own.
    pub fn owns(file: &Path) -> bool {
        [MANIFEST, RESULTS, LOGITS, INDEX, LOCK, DECISIONS, NOTES].iter().any(|name| file.ends_with(name))
            && file.with_file_name(MANIFEST).exists()
    }

    /// The bundle that the run was read with.
    pub fn bundle(&self) -> Result<Bundle, FolderError> {
        match Bundle::open(&self.path.join(MODEL)) {
            Ok(bundle) if bundle.id == self.manifest.settings.model => Ok(bundle),
            Ok(_) => Err(self.damaged("its model is not the one that made the run".to_owned())),
            Err(error) => Err(self.damaged(error.to_string())),
        }
    }

    pub fn decisions_path(&self) -> PathBuf {
        self.path.join(DECISIONS)
    }

    pub fn notes_path(&self) -> PathBuf {
        self.path.join(NOTES)
    }

    /// Where the run in `folder` keeps a photo that was in an archive.
    pub fn kept_path(folder: &Path, sha256: Digest) -> PathBuf {
        folder.join(KEPT).join(format!("{sha256:.2}")).join(sha256.to_string())
    }

    /// Keeps a copy of a photo, which appears whole or not at all.
    pub fn keep(folder: &Path, sha256: Digest, photo: &[u8]) -> Result<(), FolderError> {
        let path = Self::kept_path(folder, sha256);
        let keep = || {
            fs::create_dir_all(path.with_file_name(""))?;
            let draft = tempfile::Builder::new().make_in(path.with_file_name(""), |path| fs::write(path, photo))?;
            Ok(draft.persist(&path)?)
        };
        keep().map_err(at(&path))
    }

    /// Streams the finished frames, each with its records and with where it starts in the results and in the logits.
    /// Returns the lengths that they take up.
    pub fn scan<E: From<FolderError>>(
        &self,
        mut each: impl FnMut(ImageRecords, [u64; 2]) -> Result<(), E>,
    ) -> Result<[u64; 2], E> {
        let (mut files, mut offsets, mut images) = (self.files([0, 0])?, [0, 0], 0);
        while let Some((image, lengths)) = self.next_image(&mut files)? {
            images += u64::from(image.0.first_page == 0);
            each(image, offsets)?;
            offsets = [offsets[0] + lengths[0], offsets[1] + lengths[1]];
        }
        self.check_count(images)?;
        Ok(offsets)
    }

    /// Streams the records alone, which are a seventh of the bytes.
    pub fn records<E: From<FolderError>>(&self, mut each: impl FnMut(Record) -> Result<(), E>) -> Result<(), E> {
        let (mut results, mut images) = (self.file(RESULTS, 0)?, 0);
        thread::scope(|scope| {
            let mut parsing = VecDeque::new();
            loop {
                let mut lines = Vec::new();
                let read = results.by_ref().take(PARSED_TOGETHER).read_to_end(&mut lines);
                read.and_then(|_| results.read_until(b'\n', &mut lines)).map_err(at(&self.path.join(RESULTS)))?;
                if !lines.is_empty() {
                    let parse = move || lines.split_inclusive(|&byte| byte == b'\n').map(parse).collect::<Vec<_>>();
                    parsing.push_back(scope.spawn(parse));
                    if parsing.len() <= PARSERS {
                        continue;
                    }
                }
                let Some(oldest) = parsing.pop_front() else { return Ok::<_, E>(()) };
                for record in oldest.join().expect("parsing does not panic") {
                    let Some(record) = record else { return Ok(()) };
                    images += u64::from(record.is_first_of_image());
                    each(record)?;
                }
            }
        })?;
        Ok(self.check_count(images)?)
    }

    /// Streams the image and the hash of each record, and where its line starts. That is several times sooner done than
    /// the records.
    pub fn names(&self, mut each: impl FnMut(ImageId, Option<Digest>, u64)) -> Result<(), FolderError> {
        #[derive(Deserialize)]
        struct Named {
            source: String,
            file: String,
            item: u64,
            sha256: Option<Digest>,
        }
        let mut offset = 0;
        for line in self.file(RESULTS, 0)?.split(b'\n') {
            let line = line.map_err(|cause| at(&self.path.join(RESULTS))(cause))?;
            if let Ok(Named { source, file, item, sha256 }) = serde_json::from_slice(&line) {
                each(ImageId { source, file, item }, sha256, offset);
            }
            offset += line.len() as u64 + 1;
        }
        Ok(())
    }

    pub fn image_at(&self, offsets: [u64; 2]) -> Result<ImageRecords, FolderError> {
        let image = self.next_image(&mut self.files(offsets)?)?.map(|(image, _)| image);
        image.ok_or_else(|| self.damaged(format!("{INDEX} points at no image; delete that file")))
    }

    /// Of the records that are not outdated. From the index; or if that is missing or short, from the records.
    pub fn entries(&self) -> Result<Vec<Entry>, FolderError> {
        let mut index = fs::read(self.path.join(INDEX)).unwrap_or_default();
        if self.manifest.state == State::Unfinished
            || index.len() as u64 != self.manifest.counts.records() * Entry::BYTES as u64
        {
            index.clear();
            self.scan(|(_, records), offsets| {
                records.iter().try_for_each(|record| Entry::write(record, offsets, &mut index)).map_err(at(&self.path))
            })?;
        }
        let (outdated, mut offsets) = (&self.manifest.outdated, HashSet::new());
        if !outdated.is_empty() {
            self.names(|image, _, offset| offsets.extend(outdated.contains(&image).then_some(offset)))?;
        }
        let entries = index.as_chunks().0.iter().map(Entry::from_bytes);
        Ok(entries.filter(|entry| !offsets.contains(&entry.address[0])).collect())
    }

    fn files(&self, [results, logits]: [u64; 2]) -> Result<[BufReader<File>; 2], FolderError> {
        Ok([self.file(RESULTS, results)?, self.file(LOGITS, logits)?])
    }

    fn file(&self, name: &str, offset: u64) -> Result<BufReader<File>, FolderError> {
        let path = self.path.join(name);
        let opened = File::open(&path).and_then(|mut file| file.seek(SeekFrom::Start(offset)).map(|_| file));
        Ok(BufReader::with_capacity(1 << 16, opened.map_err(at(&path))?))
    }

    /// With the bytes that it takes up in each file. `None` at the end, or where a crash has torn it.
    fn next_image(
        &self,
        [results, logits]: &mut [BufReader<File>; 2],
    ) -> Result<Option<(ImageRecords, [u64; 2])>, FolderError> {
        let (perceived, frame_length) = match Perceived::read_frame(logits) {
            Ok(Some(frame)) => frame,
            Ok(None) | Err(FrameError::Damaged) => return Ok(None),
            Err(FrameError::Io(cause)) => return Err(at(&self.path.join(LOGITS))(cause)),
        };
        let (mut records, mut length, mut line) = (Vec::new(), 0, Vec::new());
        for _ in 0..perceived.records() {
            match self.next_record(results, &mut line)? {
                Some(record) if record.image == perceived.image => records.push(record),
                _ => return Ok(None),
            }
            length += line.len() as u64;
        }
        Ok(Some(((perceived, records), [length, frame_length])))
    }

    fn next_record(&self, results: &mut impl BufRead, line: &mut Vec<u8>) -> Result<Option<Record>, FolderError> {
        line.clear();
        results.read_until(b'\n', line).map_err(|cause| at(&self.path.join(RESULTS))(cause))?;
        Ok(parse(line))
    }

    /// Only what came after the last orderly stop can have been torn by a crash.
    fn check_count(&self, images: u64) -> Result<(), FolderError> {
        match self.manifest.counts.images {
            expected if images < expected => Err(self
                .damaged(format!("{RESULTS} and {LOGITS} agree on the first {images} of its {expected} images only"))),
            _ => Ok(()),
        }
    }

    fn damaged(&self, problem: String) -> FolderError {
        FolderError::Damaged { path: self.path.clone(), problem }
    }
}
