//! The images that a later version of their file has replaced. Their records stay stored, and no reader offers them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::ImageId;

/// For each `source` and `file` that has changed, the first `item` that is of its present version.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outdated(BTreeMap<String, BTreeMap<String, u64>>);

/// A file has changed, so its images before `item` are outdated.
#[derive(Clone, Debug, Serialize)]
pub struct Replacement {
    pub source: String,
    /// Empty where the source is an archive, all of whose files are meant.
    pub file: String,
    pub item: u64,
}

impl ImageId {
    /// Each version of an archive has this many items to itself, so that none has to know how many the last one held.
    pub const ITEMS_OF_ARCHIVE: u64 = 1_000_000_000;

    /// Among the files of its archive.
    pub fn position(&self) -> u64 {
        self.item % Self::ITEMS_OF_ARCHIVE
    }
}

impl Outdated {
    pub fn contains(&self, ImageId { source, file, item }: &ImageId) -> bool {
        *item < self.first_item(source, file).max(self.first_item(source, ""))
    }

    pub fn first_item(&self, source: &str, file: &str) -> u64 {
        self.0.get(source).and_then(|files| files.get(file)).copied().unwrap_or_default()
    }

    pub fn add(&mut self, Replacement { source, file, item }: Replacement) {
        self.0.entry(source).or_default().insert(file, item);
    }

    /// How many files have changed.
    pub fn files(&self) -> u64 {
        self.0.values().map(|files| files.len() as u64).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// The file, as a user knows it.
impl std::fmt::Display for Replacement {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.file.is_empty() { f.write_str(&self.source) } else { write!(f, "{} in {}", self.file, self.source) }
    }
}
