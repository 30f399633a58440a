//! Text puzzles, as people save them.

use crate::harness::{Scratch, json_lines};

#[test]
fn every_form_of_a_puzzle_gives_the_same_solution() {
    let scratch = Scratch::new();
    let puzzle = scratch.ok("generate").trim().to_owned();
    let solution = scratch.ok(&format!("solve {puzzle}"));
    assert!(
        solution.len() == 82
            && puzzle.chars().zip(solution.chars()).all(|(given, digit)| given == '0' || given == digit)
    );
    let rows = |separator: &str| {
        (0..9)
            .map(|row| puzzle[9 * row..][..9].chars().map(String::from).collect::<Vec<_>>().join(separator) + "\r\n")
            .collect::<String>()
    };
    for form in [
        format!("\u{feff}# easy\r\n\r\n{}\r\n", puzzle.replace('0', ".")),
        format!("first {puzzle}  # rated 3"),
        format!("Grid 01\n{}", rows("")),
        rows(";"),
        format!("+---+\n{}+---+", rows(" | ")),
        format!("Puzzles, March\n\nId;Solution;PUZZLE\n;;\n\"a;b\";{};'{puzzle}\n", solution.trim()),
        format!("quizzes\r{puzzle}\r"),
        scratch.ok(&format!("solve {puzzle} --grid")),
    ] {
        scratch.write("puzzles.txt", &form);
        assert_eq!(scratch.ok("solve puzzles.txt"), solution, "{form}");
    }
}

#[test]
fn a_bad_line_is_named_and_the_rest_go_on_in_order() {
    let scratch = Scratch::new();
    scratch.write(
        "puzzles.txt",
        format!("{}\n4.2E+79\n11{}\noops\n{}\n123456789\n", "0".repeat(81), "0".repeat(79), "1".repeat(50)),
    );
    let ran = scratch.run("solve puzzles.txt");
    assert_eq!(ran.stdout, "several\ninvalid\nnone\ninvalid\ninvalid\ninvalid\n");
    for message in [
        "line 2: a spreadsheet has turned",
        "line 4: it is no puzzle",
        "line 5: a grid has 81",
        "line 6: a grid has 9 rows, not 1",
    ] {
        ran.assert_fails(2, message);
    }
}

const SEARCHES: [&str; 5] = ["exact", "backtracking", "ac3", "pumpkin", "guided"];

#[test]
fn every_search_gives_the_same_answers() {
    let scratch = Scratch::new();
    let puzzles = scratch.ok("generate -n 6 --clues 17");
    // Its first row has no place for a 9, though no two givens clash.
    let hopeless = format!("12345678000000000900{}", "0".repeat(61));
    scratch.write("puzzles.txt", format!("{puzzles}{}\n{hopeless}\n", "0".repeat(81)));
    let expected = scratch.ok("solve puzzles.txt");
    assert!(expected.ends_with("several\nnone\n") && expected.lines().take(6).all(|line| line.len() == 81));
    for method in SEARCHES {
        assert_eq!(scratch.ok(&format!("solve puzzles.txt --method {method}")), expected, "{method}");
    }
}

#[test]
fn every_search_reports_its_guesses_and_keeps_to_its_budget() {
    let scratch = Scratch::new();
    scratch.write("puzzles.txt", scratch.ok("generate -n 40 --clues 17"));
    for method in SEARCHES {
        let reports =
            json_lines(&scratch.ok(&format!("solve puzzles.txt --json --method {method} --rounds 1 --guesses 1")));
        assert!(reports.iter().all(|report| report["guesses"].as_u64() <= Some(1) && report["seconds"].is_f64()));
        let stopped = reports.iter().find(|report| report["outcome"] == "out_of_budget").expect(method);
        assert!(stopped["guesses"] == 1 && stopped["solution"].is_null());
    }
}

#[test]
fn a_network_solves_most_puzzles_and_what_breaks_the_rules_is_no_solution() {
    let scratch = Scratch::new();
    let puzzles = scratch.ok("generate -n 20 --clues 26");
    scratch.write("puzzles.txt", format!("11{}\n{puzzles}", &scratch.ok("generate --clues 70")[2..81]));
    let truths = json_lines(&scratch.ok("solve puzzles.txt --json"));
    for method in ["one-pass", "iterative"] {
        let reports = json_lines(&scratch.ok(&format!("solve puzzles.txt --json --method {method}")));
        assert!(
            reports[0]["outcome"] == "failed" && reports[0]["solution"].is_null() && reports[0]["attempt"].is_string()
        );
        let solved: Vec<_> = reports.iter().zip(&truths).filter(|(report, _)| report["outcome"] == "one").collect();
        assert!(solved.len() >= 16 && solved.iter().all(|(report, truth)| report["solution"] == truth["solution"]));
    }
}

#[test]
fn a_file_that_is_no_solver_network_is_refused() {
    let scratch = Scratch::new();
    scratch.copy_default_bundle("bundle");
    let solve = |options: &str| scratch.run(&format!("solve {} {options}", "0".repeat(81)));
    solve("--method one-pass --network bundle/quick.onnx").assert_fails(2, "it has to take `givens`");
    solve("--method guided --network bundle/manifest.json").assert_fails(2, "cannot use the network");
    solve("--network bundle/quick.onnx").assert_fails(2, "takes a --method");
}
