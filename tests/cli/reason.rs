//! `ninefold reason`.

use std::path::Path;

use fastrand::Rng;
use ninefold_sudoku::{Cell, Puzzle};
use serde_json::json;

use crate::harness::{Scratch, column, json_lines, repository};
use crate::reference_data::output;

/// Rows of ten, in which the first empty cell looks like a digit that its row already has.
fn misread(puzzle: &Puzzle) -> String {
    let cell = Cell::all().find(|&cell| puzzle.givens[cell].is_none()).unwrap();
    let (_, clash) = puzzle.givens.filled().find(|(other, _)| other.row() == cell.row()).unwrap();
    let mut rows = vec![[0.0; 10]; 81];
    Cell::all().for_each(|cell| rows[cell.index()][usize::from(puzzle.givens.number(cell))] = 1.0);
    (rows[cell.index()][0], rows[cell.index()][usize::from(clash.get())]) = (0.25, 0.75);
    json!({"id": 7, "probs": rows}).to_string()
}

/// The cases name the optima that another solver has proved, with the paper's γ. Returns how many took a search.
pub(crate) fn assert_reaches_the_proved_optima(file: &Path) -> usize {
    let (cases, mut searched) = (json_lines(&std::fs::read_to_string(file).unwrap()), 0);
    for mode in ["joint", "unique", "wildcard"] {
        let answers = output(&format!("reason --mode {mode} --gamma 0.793"), file);
        assert_eq!(answers.len(), cases.len());
        for (case, answer) in cases.iter().zip(answers) {
            let gap = answer["cost"].as_f64().unwrap() - case["optimum"][mode].as_f64().unwrap();
            assert!(gap.abs() < 0.01, "{mode}: {answer}");
            searched += usize::from(answer["path"] == "pumpkin");
        }
    }
    searched
}

/// `benchmarks/prove_cases.py` makes the file.
#[test]
fn the_search_reaches_the_optima_that_cp_sat_has_proved() {
    assert!(assert_reaches_the_proved_optima(&repository().join("tests/proved-optima.jsonl")) >= 25);
}

#[test]
fn the_rules_mend_what_the_baseline_cannot_solve() {
    let (scratch, puzzle) = (Scratch::new(), Puzzle::generate(&mut Rng::with_seed(1), 36));
    scratch.write("cases.jsonl", misread(&puzzle));
    assert_eq!(column(&json_lines(&scratch.ok("reason cases.jsonl --mode baseline")), "outcome"), ["no_solution"]);
    for mode in ["joint", "unique", "wildcard"] {
        let answer = json_lines(&scratch.ok(&format!("reason cases.jsonl --mode {mode}"))).remove(0);
        assert_eq!((&answer["id"], &answer["solution"]), (&json!(7), &json!(puzzle.solution)));
        assert!((answer["cost"].as_f64().unwrap() - 4_f64.ln()).abs() < 1e-3);
    }
}

#[test]
fn files_as_windows_saves_them_give_the_same_answers() {
    let (scratch, line) = (Scratch::new(), misread(&Puzzle::generate(&mut Rng::with_seed(2), 36)));
    let windows = format!("\u{feff}{line}\r\n\r\n{line}\r\n");
    scratch.write("clean", format!("{line}\n{line}\n"));
    scratch.write("utf8", &windows);
    scratch.write("utf16", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    for name in ["utf8", "utf16"] {
        assert_eq!(scratch.ok(&format!("reason {name}")), scratch.ok("reason clean"));
    }
}

#[test]
fn a_bad_line_is_named_and_the_rest_go_on() {
    let (scratch, good) = (Scratch::new(), misread(&Puzzle::generate(&mut Rng::with_seed(3), 36)));
    let (short, scores) = (json!({"id": "short", "probs": [[1.0]]}), json!({"probs": vec![[-2.5; 19]; 81]}));
    scratch.write("cases.jsonl", format!("{{oops\n{short}\n{scores}\n{good}\n"));
    let ran = scratch.run("reason cases.jsonl");
    for message in [
        "line 1: expected one JSON object",
        "line 2: expected 81 rows",
        "line 3: the cell at row 1, column 1 has the value -2.5",
    ] {
        ran.assert_fails(2, message);
    }
    assert_eq!(column(&json_lines(&ran.stdout), "outcome"), ["invalid", "invalid", "invalid", "optimal"]);
}

#[test]
fn pruning_bars_the_repair_and_the_style_aware_cost_reweighs_it() {
    let scratch = Scratch::new();
    scratch.write("cases.jsonl", misread(&Puzzle::generate(&mut Rng::with_seed(1), 36)));
    let answer =
        |options: &str| json_lines(&scratch.ok(&format!("reason cases.jsonl --mode unique {options}"))).remove(0);
    for (barring, allowing) in [("--top-k 1", "--top-k 2"), ("--threshold 0.3", "--threshold 0.2")] {
        assert_eq!(answer(barring)["outcome"], "no_solution");
        assert_eq!(answer(allowing), answer(""));
    }
    scratch.run("reason cases.jsonl --alpha 0.614").assert_fails(2, "takes rows of 19");
    scratch.write(
        "cases.jsonl",
        scratch.text("cases.jsonl").replace("0]", "0,0,0,0,0,0,0,0,0,0]").replace("5]", "5,0,0,0,0,0,0,0,0,0]"),
    );
    // Each given pays for not being handwritten, and the repair is weighed as a blank.
    let expected = 36.0 * 0.386 * -1e-7_f64.ln() + 0.614 * 4_f64.ln();
    assert!((answer("--alpha 0.614")["cost"].as_f64().unwrap() - expected).abs() < 0.01);
}
