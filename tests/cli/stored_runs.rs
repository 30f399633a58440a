//! The commands that read a run folder.

use crate::harness::{Scratch, example, tar_of};

fn finished_run() -> Scratch {
    let scratch = Scratch::new();
    scratch.write(
        "in.tar",
        tar_of(&[("a.jpg", &example("mistakes.jpg")), ("b.jpg", b""), ("c.jpg", &example("printed.jpg"))]),
    );
    scratch.ok("run in.tar --out run");
    scratch
}

#[test]
fn redo_gives_the_records_of_a_fresh_run_without_the_images() {
    let scratch = finished_run();
    scratch.ok("run in.tar --out expected --mode joint");
    std::fs::remove_file(scratch.path("in.tar")).unwrap();
    for _ in 0..2 {
        scratch.ok("redo run --mode joint");
        assert_eq!(scratch.records("run-joint"), scratch.records("expected"));
    }
    assert_ne!(scratch.records("run"), scratch.records("expected"));
    scratch.run("redo run --mode joint --out run").assert_fails(2, "holds a different run");
}

#[test]
fn export_writes_the_records_but_never_over_a_run() {
    let scratch = finished_run();
    scratch.ok("export run --format jsonl --out copy.jsonl");
    assert!(scratch.read("copy.jsonl") == scratch.read("run/results.jsonl"));
    scratch.run("export run --out run/logits.bin").assert_fails(2, "part of a run");
    scratch.run("export elsewhere").assert_fails(2, "is not a run folder");
}

#[test]
fn an_unfinished_run_is_called_that() {
    let scratch = Scratch::new();
    let tar = tar_of(&[("a.jpg", &example("printed.jpg")), ("b.jpg", &[0; 9000])]);
    scratch.write("cut.tar", &tar[..tar.len() - 5000]);
    assert_eq!(scratch.run("run cut.tar --out run").code, Some(3));
    let exported = scratch.run("export run");
    assert!(exported.stdout.lines().count() == 1 && exported.stderr.contains("unfinished"));
    scratch.run("redo run").assert_fails(2, "unfinished");
}

#[test]
fn a_long_run_is_exported_whole_and_in_order() {
    let scratch = Scratch::new();
    (0..12_000).for_each(|number| scratch.write(&format!("in/{number}.jpg"), ""));
    scratch.ok("run in --out run");
    let results = scratch.read("run/results.jsonl");
    assert!(results.len() > 3_000_000, "it must take several rounds of parsing");
    assert!(scratch.ok("export run").into_bytes() == results);
}
