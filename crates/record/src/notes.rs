//! What the reviewers of a run share besides their decisions. It is small, and is rewritten whole.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::GridId;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Notes {
    pub holds: Vec<Hold>,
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
