//! Accuracy on other people's public data, which is not in the repository. These tests look for it in
//! `NINEFOLD_TEST_DATA`, and then in `../shared/data`.

use std::io::Write;
use std::path::PathBuf;

use serde_json::Value;

use crate::harness::{Ran, Scratch, json_lines, repository};
use crate::labels;

pub(crate) fn data(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("NINEFOLD_TEST_DATA")
        .map_or_else(|| repository().join("../shared/data"), PathBuf::from)
        .join(name);
    if !path.exists() {
        #[allow(clippy::explicit_write, reason = "the test runner would swallow `eprintln!`")]
        writeln!(std::io::stderr(), "SKIPPED: {} is absent", path.display()).unwrap();
    }
    path.exists().then_some(path)
}

fn output(line: &str, path: &PathBuf) -> Vec<Value> {
    let ran = Ran::from(Scratch::new().command(line).arg(path).output().unwrap());
    assert_eq!(ran.code, Some(0), "{}", ran.stderr);
    json_lines(&ran.stdout)
}

#[test]
fn newspaper_photos_are_read_and_none_is_wrongly_solved() {
    for (set, least) in [("eval/newspaper", 39), ("eval/newspaper-filled", 36)] {
        let Some(folder) = data(set) else { continue };
        let score = labels::score(&output("run --json", &folder), &labels::read(&folder.join("labels.csv")));
        assert!(score.read >= least && score.wrong.is_empty(), "{set}: {score:?}");
    }
}

#[test]
fn what_is_no_valid_sudoku_is_never_solved() {
    for folder in ["eval/rule-breaking", "eval/not-sudoku"].into_iter().filter_map(data) {
        let records = output("run --json", &folder);
        assert!(records.len() >= 10);
        assert_eq!(records.iter().find(|record| record["status"] == "solved"), None);
    }
}

#[test]
fn reason_reaches_every_proved_optimum() {
    for file in
        ["good", "weak", "faint", "mistakes"].into_iter().filter_map(|name| data(&format!("solver-cases/{name}.jsonl")))
    {
        let cases = json_lines(&std::fs::read_to_string(&file).unwrap());
        for mode in ["joint", "unique", "wildcard"] {
            let answers = output(&format!("reason --mode {mode}"), &file);
            assert_eq!(answers.len(), cases.len());
            for (case, answer) in cases.iter().zip(answers) {
                let gap = answer["cost"].as_f64().unwrap() - case["optimum"][mode].as_f64().unwrap();
                assert!(gap.abs() < 0.01, "{mode}: {answer}");
            }
        }
    }
}
