//! A run folder's `decisions.jsonl`. Decisions that were made together count together or not at all, whatever stops
//! the writing.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, SeekFrom, Write};
use std::path::PathBuf;

use anyhow::Context;
use ninefold_record::Decision;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Line<D> {
    #[serde(flatten)]
    decision: D,
    /// It counts only together with the next line.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    more: bool,
}

pub(crate) struct Log {
    path: PathBuf,
    /// Those that have been read, and the bytes that they take up.
    decisions: Vec<Decision>,
    length: u64,
}

impl Log {
    pub(crate) fn new(path: PathBuf) -> Self {
        Self { path, decisions: Vec::new(), length: 0 }
    }

    pub(crate) fn after(&mut self, known: usize) -> anyhow::Result<Vec<Decision>> {
        match File::open(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            file => self.read_on(&file.and_then(|file| file.lock_shared().map(|()| file))?)?,
        }
        Ok(self.decisions.get(known..).unwrap_or_default().to_vec())
    }

    /// Adds none unless there are just `known` so far. Returns whether it did.
    pub(crate) fn add(&mut self, known: usize, decisions: &[Decision]) -> anyhow::Result<bool> {
        let mut add = || {
            let file = File::options().create(true).read(true).append(true).open(&self.path)?;
            file.lock()?;
            self.read_on(&file)?;
            if self.decisions.len() != known {
                return Ok(false);
            }
            file.set_len(self.length)?;
            append(&file, decisions).inspect_err(|_| drop(file.set_len(self.length)))?;
            anyhow::Ok(true)
        };
        add().with_context(|| format!("cannot save to {}", self.path.display()))
    }

    /// Stops before what a crash has torn, which the next decision is written over.
    fn read_on(&mut self, file: &File) -> anyhow::Result<()> {
        let (mut reader, mut text, mut together) = (BufReader::new(file), Vec::new(), Vec::new());
        let mut end = reader.seek(SeekFrom::Start(self.length))?;
        while reader.read_until(b'\n', &mut text)? > 0 && text.ends_with(b"\n") {
            let number = self.decisions.len() + together.len() + 1;
            let line: Line<Decision> = serde_json::from_slice(&text)
                .with_context(|| format!("line {number} of {} is damaged", self.path.display()))?;
            together.push(line.decision);
            end += std::mem::take(&mut text).len() as u64;
            if !line.more {
                self.decisions.append(&mut together);
                self.length = end;
            }
        }
        Ok(())
    }
}

fn append(file: &File, decisions: &[Decision]) -> io::Result<()> {
    let mut out = BufWriter::new(file);
    for (index, decision) in decisions.iter().enumerate() {
        serde_json::to_writer(&mut out, &Line { decision, more: index + 1 < decisions.len() })?;
        out.write_all(b"\n")?;
    }
    out.flush()?;
    file.sync_all()
}
