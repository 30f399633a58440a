//! A nightly folder's `history.jsonl`, which has a line for each night.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;
use chrono::{DateTime, SecondsFormat, Utc};
use ninefold_evaluate::{Contest, GateVerdict, Side};
use serde::{Deserialize, Serialize};

const HISTORY: &str = "history.jsonl";
pub(super) const VERDICT: &str = "verdict.json";
pub(super) const REPORT: &str = "report.html";

#[derive(Serialize, Deserialize)]
pub(super) struct Line {
    pub at: DateTime<Utc>,
    pub verdict: GateVerdict,
    /// All three are `None` if the night failed before they were chosen.
    pub candidate: Option<Model>,
    pub promoted: Option<Model>,
    pub anchor: Option<Model>,
    pub folder: PathBuf,
    /// Why it could not be run.
    pub error: Option<String>,
    /// Kept here, so that the trend outlasts the night's folder.
    pub figures: Option<Both>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Both {
    candidate: Figures,
    promoted: Figures,
}

#[derive(Serialize, Deserialize)]
struct Figures {
    labelled: u64,
    read: u64,
    solved: u64,
    wrong: u64,
    calibration: Option<f64>,
    speed: Option<f64>,
}

impl Both {
    pub(super) fn of(contest: &Contest) -> Option<Self> {
        let figures = |Side { evaluation, .. }: &Side| {
            let (counts, calibration) = (&evaluation.overall.counts, evaluation.overall.confidence.ece);
            let (labelled, read, solved, wrong) = (counts.labelled, counts.read, counts.solved, counts.wrong);
            Figures { labelled, read, solved, wrong, calibration, speed: evaluation.speed }
        };
        contest
            .against
            .first()
            .map(|first| Self { candidate: figures(&first.candidate), promoted: figures(&first.base) })
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Model {
    pub name: String,
    pub id: Option<String>,
}

impl Line {
    /// Of a night that has no verdict yet, in the nightly folder `home`.
    pub(super) fn new(home: &Path, at: DateTime<Utc>) -> Self {
        let folder = home.join(at.to_rfc3339_opts(SecondsFormat::Millis, true).replace([':', '-'], ""));
        Self {
            at,
            verdict: GateVerdict::Incomplete,
            candidate: None,
            promoted: None,
            anchor: None,
            folder,
            error: None,
            figures: None,
        }
    }

    /// Passes over a line that a crash has torn. One without figures takes them from its night's verdict.
    pub(super) fn all(home: &Path) -> anyhow::Result<Vec<Self>> {
        let path = home.join(HISTORY);
        let text = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let read = |text: &[u8]| {
            let mut line: Self = serde_json::from_slice(text).ok()?;
            let verdict = home.join(line.night()).join(VERDICT);
            line.figures = line.figures.or_else(|| Both::of(&serde_json::from_slice(&fs::read(verdict).ok()?).ok()?));
            Some(line)
        };
        Ok(text.split(|&byte| byte == b'\n').filter_map(read).collect())
    }

    /// The name of its folder, which holds however the nightly folder has been moved.
    pub(super) fn night(&self) -> String {
        self.folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub(super) fn append_to(&self, home: &Path) -> anyhow::Result<()> {
        let (path, text) = (home.join(HISTORY), serde_json::to_string(self)? + "\n");
        let file = fs::create_dir_all(home).and_then(|()| File::options().create(true).append(true).open(&path));
        file.and_then(|mut file| file.write_all(text.as_bytes()))
            .with_context(|| format!("cannot write {}", path.display()))
    }
}
