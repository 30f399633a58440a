//! Writes a run as a table or as a data set. People's decisions take the place of the machine's readings.
//! `docs/export.md` describes the formats.

mod card;
mod copies;
mod dataset;
mod draft;
mod fetch;
mod label_studio;
mod overlay;
mod own_columns;
mod parquet_file;
mod photos;
pub mod pictures;
mod render;
mod row;
mod split;
mod tables;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::num::{NonZeroU32, NonZeroU64};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use ninefold_record::{Decisions, StoredRun};
use serde::Serialize;

use crate::draft::Draft;

pub use own_columns::OwnColumns;
pub use photos::{Photo, Photos};
pub use row::Standing;
pub use split::Split;

/// What was asked cannot be done, however often it is tried.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refused(String);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, strum::EnumString, strum::VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Format {
    Jsonl,
    Csv,
    Parquet,
    Imagefolder,
    Webdataset,
    LabelStudio,
    Crops,
    Grids,
    Overlay,
}

#[derive(Debug, Serialize)]
pub struct Options {
    pub format: Format,
    /// Empty for the format's default.
    pub statuses: Vec<Standing>,
    pub min_confidence: Option<f64>,
    pub max_confidence: Option<f64>,
    pub max_per_puzzle: Option<NonZeroU64>,
    pub split: Option<Split>,
    /// Adds the puzzle and the duplicate to JSON lines, which the other formats always have.
    pub identify: bool,
    pub probabilities: bool,
    /// Samples in a WebDataset shard.
    pub shard_size: usize,
    /// What Label Studio finds the exported folder under.
    pub url_prefix: Option<String>,
    /// In pixels, of any picture.
    pub max_side: Option<NonZeroU32>,
    #[serde(skip)]
    pub own_columns: OwnColumns,
    /// The run's files that are not images, by kind.
    pub skipped: BTreeMap<String, u64>,
    /// Tells by its error whether a photo that cannot be had is left out. Otherwise it fails the export.
    #[serde(skip)]
    pub skips: Option<fn(&anyhow::Error) -> bool>,
    /// Once it is set, the export fails and leaves nothing.
    #[serde(skip)]
    pub stop: Arc<AtomicBool>,
}

/// What became of the run's records.
#[derive(Debug, Default, Serialize)]
pub struct Totals {
    pub records: u64,
    pub exported: u64,
    /// Of those that were exported.
    pub by_people: u64,
    pub splits: BTreeMap<String, u64>,
    /// For each split, by what a person has checked, or else by the machine's status.
    pub labels: BTreeMap<String, BTreeMap<&'static str, u64>>,
    /// Of those that were exported, the ones that the user's metadata has no row about.
    pub without_metadata: u64,
    /// Pages whose grids went to different splits.
    pub divided_pages: u64,
    pub left_out: BTreeMap<String, u64>,
}

/// All records as JSON lines.
impl Default for Options {
    fn default() -> Self {
        Self {
            format: Format::Jsonl,
            statuses: Vec::new(),
            min_confidence: None,
            max_confidence: None,
            max_per_puzzle: None,
            split: None,
            identify: false,
            probabilities: false,
            shard_size: usize::MAX,
            url_prefix: None,
            max_side: None,
            own_columns: OwnColumns::default(),
            skipped: BTreeMap::new(),
            skips: None,
            stop: Arc::default(),
        }
    }
}

impl Format {
    pub fn is_table(self) -> bool {
        matches!(self, Self::Jsonl | Self::Csv | Self::Parquet)
    }
}

pub enum Target<'a> {
    /// For a table only.
    Stream(&'a mut (dyn Write + Send)),
    /// The export appears there whole, or not at all.
    Path(&'a Path),
}

pub fn export(run: &dyn StoredRun, decisions: &Decisions, options: &Options, target: Target) -> anyhow::Result<Totals> {
    if options.probabilities && options.format != Format::Parquet {
        return Err(refused("only parquet can hold the probabilities"));
    }
    let is_imagefolder = matches!(options.format, Format::Imagefolder | Format::Crops | Format::Grids);
    if is_imagefolder && options.split.as_ref().is_some_and(|split| !split.survives_hugging_face()) {
        return Err(refused("Hugging Face would drop or merge these splits; name them train, validation and test"));
    }
    let table = |out: &mut (dyn Write + Send)| tables::write(run, decisions, options, out);
    let out = match target {
        Target::Path(path) => path,
        Target::Stream(stream) if options.format.is_table() => return table(stream),
        Target::Stream(_) => return Err(refused("this format is a folder; name it with --out")),
    };
    // A link is written through, and a device or a pipe is written to; neither is replaced.
    let out = std::path::absolute(out.canonicalize().as_deref().unwrap_or(out))?;
    let unwritable = |error: io::Error| refused(error);
    if options.format.is_table() && out.exists() && !out.is_file() {
        return table(&mut File::options().write(true).open(out).map_err(unwritable)?);
    }
    let is_taken = || out.exists() && fs::read_dir(&out).map_or(true, |mut entries| entries.next().is_some());
    if !options.format.is_table() && is_taken() {
        return Err(refused("it exists, and a data set is never mixed with other files; choose a new folder"));
    }
    let draft = Draft::beside(&out).map_err(unwritable)?;
    let totals = if options.format.is_table() {
        let mut file = File::create_new(draft.path())?;
        let totals = table(&mut file)?;
        file.sync_data().map(|()| totals)?
    } else {
        dataset::write(run, decisions, options, &draft.path())?
    };
    draft.publish()?;
    Ok(totals)
}

fn refused(why: impl ToString) -> anyhow::Error {
    Refused(why.to_string()).into()
}
