//! What a command writes destroys nothing, and a reader that leaves early is no error.

use std::io::Write;
use std::process::Stdio;

use crate::harness::{Ran, Scratch, files_in, signal, wait_until};

fn labelled_run() -> Scratch {
    let scratch = Scratch::new();
    scratch.ok("generate -n 2 --size 400 --out photos");
    scratch.ok("run photos --out run");
    scratch.write("x.csv", scratch.read("photos/labels.csv"));
    scratch
}

#[test]
fn no_command_writes_over_what_it_reads() {
    let scratch = labelled_run();
    scratch.write("limits.toml", "");
    std::os::unix::fs::symlink("run/results.jsonl", scratch.path("soft")).unwrap();
    std::fs::hard_link(scratch.path("x.csv"), scratch.path("hard")).unwrap();
    let before = files_in(&scratch.path(""));

    for (line, message) in [
        ("eval run --labels x.csv --report ./x.csv", "one of this command's inputs"),
        ("eval run --labels x.csv --report hard", "one of this command's inputs"),
        ("eval run --labels photos --report photos/labels.csv", "one of this command's inputs"),
        ("eval run --labels x.csv --report soft", "part of a run"),
        ("eval run --labels x.csv --report run/model/manifest.json", "part of a model"),
        ("compare run run --labels x.csv --junit x.csv", "one of this command's inputs"),
        ("compare run run --labels x.csv --limits limits.toml --markdown limits.toml", "one of this command's inputs"),
        ("compare run run --labels x.csv --junit new --markdown new", "two outputs"),
        ("nightly photos --labels x.csv --candidate built-in --report x.csv", "one of this command's inputs"),
        ("export run --labels x.csv --out x.csv", "one of this command's inputs"),
        ("export run --out photos/000000.jpg", "a photo or an archive"),
    ] {
        scratch.run(line).assert_fails(2, message);
    }

    assert!(files_in(&scratch.path("")) == before);
    for _ in 0..2 {
        scratch.ok("eval run --labels photos --report photos/report.html");
    }
}

#[test]
fn a_closed_pipe_is_no_error_and_costs_no_report_or_verdict() {
    let scratch = labelled_run();
    scratch.write("limits.toml", "[speed]\nat_least = 1e9");
    scratch.write("puzzle", scratch.ok("generate"));
    for (line, code) in [
        ("run photos", 0),
        ("run photos --out other", 0),
        ("export run", 0),
        ("export run --format csv", 0),
        ("export run --format parquet", 0),
        ("status run", 0),
        ("generate -n 3", 0),
        ("solve puzzle", 0),
        ("model list", 0),
        ("eval run --labels x.csv --report r.html", 0),
        ("compare run run --labels x.csv --limits limits.toml --junit j.xml", 1),
    ] {
        let (reader, mut writer) = std::io::pipe().unwrap();
        drop(reader);
        wait_until("no child of another test holds the pipe", || writer.write(b".").is_err());
        let ran = Ran::from(scratch.command(line).stdout(writer).stderr(Stdio::piped()).output().unwrap());
        assert!(ran.code == Some(code) && !ran.stderr.contains("error:"), "{line}: {:?} {}", ran.code, ran.stderr);
    }
    assert!(scratch.text("r.html").contains("<html") && scratch.text("j.xml").contains("<failure"));
}

#[test]
fn an_interrupted_export_leaves_nothing_and_a_killed_one_is_cleared_away() {
    let scratch = Scratch::new();
    scratch.ok("generate -n 100 --size 300 --handwriting 0 --out photos");
    scratch.ok("run photos --out run");
    let left =
        || -> Vec<_> { std::fs::read_dir(scratch.path("out")).unwrap().map(|it| it.unwrap().file_name()).collect() };
    let stopped_by = |name| {
        let child = scratch.spawn("export run --format crops --out out/set --jobs 1");
        wait_until("the export has begun", || scratch.path("out/set.unfinished-export/draft").exists());
        signal(&child, name);
        Ran::from(child.wait_with_output().unwrap())
    };

    stopped_by("INT").assert_fails(3, "interrupted");
    assert!(left().is_empty());
    stopped_by("KILL");
    assert_eq!(left(), ["set.unfinished-export"]);
    scratch.ok("export run --format imagefolder --out out/set");
    assert_eq!(left(), ["set"]);
}
