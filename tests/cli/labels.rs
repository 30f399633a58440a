//! Scores records against a labels file.

use std::collections::HashMap;
use std::path::Path;

use ninefold_sudoku::Grid;
use serde_json::Value;

pub(crate) type Label = HashMap<String, String>;

pub(crate) fn read(path: &Path) -> Vec<Label> {
    csv::Reader::from_path(path).unwrap().deserialize().map(Result::unwrap).collect()
}

#[derive(Debug, Default)]
pub(crate) struct Score {
    pub read: usize,
    pub solved: usize,
    /// Files that are `solved` with other digits or another solution than the label's.
    pub wrong: Vec<String>,
}

pub(crate) fn score(records: &[Value], labels: &[Label]) -> Score {
    let mut score = Score::default();
    for label in labels {
        let record = records.iter().find(|record| record["file"] == label["file"]).unwrap();
        let is_read = record["digits"] == label["digits"];
        score.read += usize::from(is_read);
        if record["status"] == "solved" {
            score.solved += 1;
            let truth = label.get("givens").unwrap_or(&label["digits"]).parse::<Grid>().unwrap().solve().unique();
            if !is_read || truth.is_none_or(|truth| record["solution"] != truth.to_string()) {
                score.wrong.push(label["file"].clone());
            }
        }
    }
    score
}
