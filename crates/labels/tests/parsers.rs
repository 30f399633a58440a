use ninefold_labels::{Labels, parse_grid, puzzles};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..ProptestConfig::default() }
}

/// Pieces of all the formats, so that a jumble of them gets past the first check.
fn piece() -> impl Strategy<Value = String> {
    let words = "(file|digits|givens|source|sha256|page|grid|corners|stem|data|annotations|result|value)";
    prop_oneof![words, "[0-9.]{81}", "[,;\t\r\n\"'\\[\\]{}:=\\\\/ ]{1,3}", "-?[0-9]{1,6}(\\.[0-9]E\\+79)?", "\\PC{0,4}"]
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn no_text_makes_a_parser_panic(start in "(file,digits\n|source;file;digits;page\r\n|\\{\"digits\":|\\[\\{\"data\":\\{)?", pieces in prop::collection::vec(piece(), 0..30)) {
        let text = start + &pieces.concat();
        prop_assert!(parse_grid(&text).map_or(true, |grid| grid.to_string().len() == 81));
        prop_assert!(puzzles(text.as_bytes()).map(|found| found.unwrap().line).is_sorted());
        prop_assert!(Labels::read(text.as_bytes(), "jumble").map_or(true, |labels| !labels.all.is_empty()));
    }

    #[test]
    fn labels_that_are_written_read_back_the_same(rows in prop::collection::vec(("[a-zé ./\\\\]{0,8}", "[a-z数./\\\\]{0,8}x", "[0-9]{81}", "[a-c]?"), 1..6)) {
        let table: String = rows.iter().map(|(source, file, digits, tag)| format!("{source},{file},{digits},{tag}\n")).collect();
        let (labels, mut lines) = (Labels::read(format!("source,file,digits,tag\n{table}").as_bytes(), "table").unwrap(), Vec::new());
        labels.write(&mut lines).unwrap();
        let again = Labels::read(lines.as_slice(), "lines").unwrap();
        let tags = |labels: &Labels| labels.columns.first().map(|column| (0..rows.len()).map(|row| column.value(row).map(str::to_owned)).collect::<Vec<_>>());
        prop_assert_eq!((&labels.all, tags(&labels)), (&again.all, tags(&again)));
    }
}
