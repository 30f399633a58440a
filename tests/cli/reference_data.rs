//! Accuracy on other people's public data, which is not in the repository. `cargo test -- --ignored` runs these tests, which
//! look for it in `NINEFOLD_TEST_DATA`, and then in `../shared/data`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::harness::{Ran, Scratch, column, json_lines, repository};
use crate::labels;
use crate::reason::assert_reaches_the_proved_optima;

pub(crate) fn data(name: &str) -> PathBuf {
    let folder =
        std::env::var_os("NINEFOLD_TEST_DATA").map_or_else(|| repository().join("../shared/data"), PathBuf::from);
    assert!(folder.join(name).exists(), "{} lacks {name}", folder.display());
    folder.join(name)
}

pub(crate) fn output(line: &str, path: &Path) -> Vec<Value> {
    let ran = Ran::from(Scratch::new().command(line).arg(path).output().unwrap());
    assert_eq!(ran.code, Some(0), "{}", ran.stderr);
    json_lines(&ran.stdout)
}

#[test]
#[ignore = "it takes the public data"]
fn newspaper_photos_are_read_and_none_is_wrongly_solved() {
    for (set, least) in [("eval/newspaper", 39), ("eval/newspaper-filled", 36)] {
        let folder = data(set);
        let score = labels::score(&output("run --json", &folder), &labels::read(&folder.join("labels.csv")));
        assert!(score.read >= least && score.wrong.is_empty(), "{set}: {score:?}");
    }
}

#[test]
#[ignore = "it takes the public data"]
fn the_grids_of_a_book_a_booklet_and_a_newspaper_are_solved_and_none_wrongly() {
    let (folder, fields) = (data("eval/pdf"), ["file", "page", "digits"]);
    let records = output("run --json", &folder);
    let solved = records.chunks(1).filter(|record| record[0]["status"] == "solved");
    let solved: HashSet<_> = solved.map(|record| fields.map(|field| column(record, field).remove(0))).collect();
    let labels = labels::read(&folder.join("labels.csv"));
    let labelled: HashSet<_> = labels.iter().map(|label| fields.map(|field| label[field].clone())).collect();
    assert_eq!(solved.difference(&labelled).next(), None);
    assert!(100 * solved.len() >= 99 * labelled.len(), "{} of {}", solved.len(), labelled.len());
}

#[test]
#[ignore = "it takes the public data"]
fn what_is_no_valid_sudoku_is_never_solved() {
    for folder in ["eval/rule-breaking", "eval/not-sudoku"].map(data) {
        let records = output("run --json", &folder);
        assert!(records.len() >= 10);
        assert_eq!(records.iter().find(|record| record["status"] == "solved"), None);
    }
}

#[test]
#[ignore = "it takes the public data"]
fn reason_reaches_every_proved_optimum() {
    for name in ["good", "weak", "faint", "mistakes"] {
        assert_reaches_the_proved_optima(&data(&format!("solver-cases/{name}.jsonl")));
    }
}
