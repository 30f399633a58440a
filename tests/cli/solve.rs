//! Text puzzles, as people save them.

use crate::harness::Scratch;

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
