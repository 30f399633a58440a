//! A nightly folder's `history.jsonl`, which has a line for each night.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;
use chrono::{DateTime, SecondsFormat, Utc};
use ninefold_evaluate::GateVerdict;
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
        }
    }

    pub(super) fn append_to(&self, home: &Path) -> anyhow::Result<()> {
        let (path, text) = (home.join(HISTORY), serde_json::to_string(self)? + "\n");
        let file = fs::create_dir_all(home).and_then(|()| File::options().create(true).append(true).open(&path));
        file.and_then(|mut file| file.write_all(text.as_bytes()))
            .with_context(|| format!("cannot write {}", path.display()))
    }
}
