//! What the reviewers of a run share besides their decisions. It is small, and is rewritten whole.

use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{Decisions, GridId, Verdict};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Notes {
    pub holds: Vec<Hold>,
    /// One for each size and seed.
    pub samples: Vec<Finding>,
}

/// The grids that one open review page keeps others away from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hold {
    /// A random name that the page has given itself.
    pub tab: String,
    pub reviewer: String,
    pub shown: GridId,
    /// Those whose photos it is fetching.
    pub ahead: Vec<GridId>,
    pub until: DateTime<Utc>,
}

/// What a random sample of the solved grids has shown so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub seed: u64,
    /// The solved grids that it was drawn from, and the rules that had called them so.
    pub solved: u64,
    pub rules: u32,
    pub drawn: u64,
    pub checked: u64,
    pub wrong: u64,
    /// The share of solved grids that are wrong, at most, with 95% confidence. It counts the unchecked as wrong.
    pub at_most: f64,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { solved, drawn, checked, wrong, at_most, .. } = self;
        write!(
            f,
            "{checked} of {solved} solved grids were drawn at random and checked, and {wrong} of those were wrong. "
        )?;
        if checked < drawn {
            write!(f, "{} more were drawn, and count as wrong until they are checked. ", drawn - checked)?;
        }
        write!(f, "With 95% confidence, at most {:.2}% of the solved grids are wrong.", 100.0 * at_most)
    }
}

/// What people have made of a run.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Reviewed {
    pub accepted: u64,
    pub rejected: u64,
    pub sample: Option<Finding>,
}

impl Reviewed {
    /// Of several samples under these `rules`, it takes a finished one before others, and then the largest. It never goes
    /// by what they found.
    pub fn of(decisions: &Decisions, notes: Notes, rules: u32) -> Self {
        let rejected = decisions.standing().filter(|decision| decision.verdict == Verdict::Rejected).count() as u64;
        let samples = notes.samples.into_iter().filter(|sample| sample.rules == rules && sample.checked > 0);
        let sample = samples.max_by_key(|sample| (sample.checked == sample.drawn, sample.checked));
        Self { accepted: decisions.standing().count() as u64 - rejected, rejected, sample }
    }

    pub fn is_empty(&self) -> bool {
        self.accepted + self.rejected == 0 && self.sample.is_none()
    }
}
