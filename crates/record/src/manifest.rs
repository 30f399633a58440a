//! A run folder's `run.json`: what the run is, and how far it has come.

use std::collections::BTreeMap;

use ninefold_model::{Bundle, Calibration, ModelId};
use ninefold_reason::{Mode, RULES};
use serde::{Deserialize, Serialize};

use crate::{ImageId, Outdated, Tally};

/// Format 2 adds `rules` and `outdated`, which a version that reads only format 1 would overlook.
pub(crate) const FORMAT: u32 = 2;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunManifest {
    pub format: u32,
    /// The version of Ninefold that started the run.
    pub ninefold: String,
    pub state: State,
    #[serde(flatten)]
    pub settings: Settings,
    /// As of the last orderly stop. That much is known to be on disk.
    pub counts: Tally,
    /// Files that are not images, by kind.
    pub skipped: BTreeMap<String, u64>,
    /// What could not be read of the sources.
    pub problems: Vec<String>,
    /// Archives that were read to their end, by source, so that a folder that has grown need not open them again.
    pub archives: BTreeMap<String, ArchiveRead>,
    #[serde(default)]
    pub effort: Effort,
    #[serde(default, skip_serializing_if = "Outdated::is_empty")]
    pub outdated: Outdated,
}

/// The time that threads have spent on perceiving and solving, and on how many images.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Effort {
    pub images: u64,
    pub seconds: f64,
}

impl Effort {
    /// Images a second, for one thread.
    pub fn speed(self) -> Option<f64> {
        (self.seconds > 0.0).then(|| self.images as f64 / self.seconds)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum State {
    Unfinished,
    Finished,
}

/// Everything that the records depend on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    pub sources: Vec<SourceName>,
    pub mode: Mode,
    /// The version of the verdict's rules. Runs that do not name it follow the first.
    #[serde(default = "first_rules")]
    pub rules: u32,
    pub model: ModelId,
    /// What `model.calibration` is the hash of, so that solving needs no bundle.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calibration: Option<Calibration>,
}

fn first_rules() -> u32 {
    1
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SourceName {
    /// As the user gave it.
    pub name: String,
    /// Absolute, so that another spelling of the same place is the same source.
    pub location: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ArchiveRead {
    pub version: String,
    pub skipped: BTreeMap<String, u64>,
}

impl RunManifest {
    pub(crate) fn new(settings: Settings) -> Self {
        Self {
            format: FORMAT,
            ninefold: env!("CARGO_PKG_VERSION").to_owned(),
            state: State::Unfinished,
            settings,
            counts: Tally::default(),
            skipped: BTreeMap::new(),
            problems: Vec::new(),
            archives: BTreeMap::new(),
            effort: Effort::default(),
            outdated: Outdated::default(),
        }
    }
}

impl SourceName {
    /// To be added to a message about a source that is gone.
    pub const IF_MOVED: &str = "; if the source has moved, use `ninefold relocate`";

    /// Whether it was on this machine, and is no longer where it was.
    pub fn is_gone(&self) -> bool {
        let path = std::path::Path::new(&self.location);
        path.is_absolute() && !path.exists()
    }
}

impl Settings {
    /// The source that an image came from, and the path from there to its archive, if it has one.
    pub fn source_of<'a>(&'a self, image: &'a ImageId) -> Option<(&'a SourceName, &'a str)> {
        let within = |name: &str| {
            let rest = image.source.strip_prefix(name.trim_end_matches('/'))?;
            (rest.is_empty() || rest.starts_with('/')).then(|| rest.trim_end_matches('/'))
        };
        let sources = self.sources.iter().filter_map(|source| Some((source, within(&source.name)?)));
        sources.min_by_key(|(_, rest)| rest.len())
    }

    pub fn new(sources: Vec<SourceName>, mode: Mode, bundle: &Bundle) -> Self {
        Self { sources, mode, rules: RULES, model: bundle.id, calibration: bundle.calibration.clone() }
    }

    pub fn has_earlier_rules(&self) -> bool {
        self.rules < RULES
    }

    /// How this run differs from the `wanted` one, if it does. The order of the sources is no difference, and neither
    /// are earlier rules, since such a run is solved again before it goes on.
    pub fn difference(&self, wanted: &Self) -> Option<String> {
        let [ours, theirs] = [self, wanted].map(|settings| {
            let mut locations: Vec<&str> = settings.sources.iter().map(|source| source.location.as_str()).collect();
            locations.sort_unstable();
            locations
        });
        if ours != theirs {
            Some(format!("it reads {}", ours.join(", ")))
        } else if self.mode != wanted.mode {
            Some(format!("its mode is {}", self.mode))
        } else if self.rules > wanted.rules {
            Some("it follows the rules of a later version of Ninefold".to_owned())
        } else if self.model.networks != wanted.model.networks {
            Some(format!("its model is {:.12}", self.model.networks))
        } else {
            (self.model != wanted.model).then(|| "its model has another calibration".to_owned())
        }
    }
}
