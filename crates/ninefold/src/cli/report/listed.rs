//! Reads the lists of grids back from what `eval --json` or `compare --json` has printed.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use ninefold_evaluate::Case;
use ninefold_labels::text::decoded;
use ninefold_record::GridId;
use serde::Deserialize;

use crate::cli::exit::usage;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum List {
    Wrong,
    Broke,
    Mended,
    Disagreed,
}

/// An evaluation, a contest, or a part of one.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Report {
    wrongly_solved: Vec<Case>,
    broke: Vec<Case>,
    mended: Vec<Case>,
    disagreed: Vec<Case>,
    drift: Option<Box<Self>>,
    against: Vec<Self>,
    candidate: Option<Box<Self>>,
}

impl Report {
    fn collect(&self, wanted: &[List], ids: &mut Vec<GridId>) {
        for (list, cases) in [
            (List::Wrong, &self.wrongly_solved),
            (List::Broke, &self.broke),
            (List::Mended, &self.mended),
            (List::Disagreed, &self.disagreed),
        ] {
            if wanted.is_empty() || wanted.contains(&list) {
                ids.extend(cases.iter().filter_map(|case| case.id));
            }
        }
        let parts = [&self.candidate, &self.drift].into_iter().filter_map(Option::as_deref);
        parts.chain(&self.against).for_each(|part| part.collect(wanted, ids));
    }
}

/// The grids of the `wanted` lists, or of all. One may come twice.
pub(crate) fn listed(path: &Path, wanted: &[List]) -> anyhow::Result<Vec<GridId>> {
    let read = || anyhow::Ok(serde_json::from_reader::<_, Report>(BufReader::new(decoded(File::open(path)?)))?);
    let unusable = |cause| usage(format!("cannot read {} as the JSON of `eval` or `compare`: {cause}", path.display()));
    let mut ids = Vec::new();
    read().map_err(unusable)?.collect(wanted, &mut ids);
    Ok(ids)
}
