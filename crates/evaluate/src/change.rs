//! The grids that two runs differ on.

use ninefold_record::GridId;
use serde::{Deserialize, Serialize};

use crate::Case;
use crate::truth::Outcome;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    /// As the candidate has it.
    #[serde(flatten)]
    pub case: Case,
    pub base: Grade,
    pub candidate: Grade,
    /// Its record in the base, which may number a page's grids otherwise. `None` if the base did not find it.
    pub base_id: Option<GridId>,
}

/// From worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grade {
    WronglySolved,
    NotFound,
    Misread,
    Read,
    /// Without a label: found, and not solved.
    Review,
    Solved,
}

impl From<Outcome> for Grade {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome { wrong: true, .. } => Self::WronglySolved,
            Outcome { solved: true, .. } => Self::Solved,
            Outcome { read: true, .. } => Self::Read,
            Outcome { confidence: None, .. } => Self::NotFound,
            _ => Self::Misread,
        }
    }
}

/// Each list has the gravest first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Changes {
    pub broke_count: u64,
    pub broke: Vec<Change>,
    pub mended_count: u64,
    pub mended: Vec<Change>,
}

impl From<Vec<Change>> for Changes {
    fn from(mut changes: Vec<Change>) -> Self {
        let worse = |change: &Change| change.base.min(change.candidate);
        changes.sort_by(|a, b| (worse(a), &a.case.file).cmp(&(worse(b), &b.case.file)));
        let (broke, mended): (Vec<_>, Vec<_>) = changes.into_iter().partition(|change| change.candidate < change.base);
        Self { broke_count: broke.len() as u64, broke, mended_count: mended.len() as u64, mended }
    }
}
