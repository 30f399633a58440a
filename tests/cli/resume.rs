//! A run folder survives interruptions, and is never mixed with another run.

use std::fs;
use std::process::Child;

use serde_json::Value;

use crate::harness::{Ran, Scratch, column, example, json_lines, mirrored, signal, tar_of, wait_until};

fn lines(scratch: &Scratch) -> usize {
    fs::read(scratch.path("run/results.jsonl")).map_or(0, |bytes| bytes.iter().filter(|&&byte| byte == b'\n').count())
}

/// Starts the run, and freezes it once it has added some records.
fn frozen_in_mid_run(scratch: &Scratch, command: &str) -> Child {
    let (before, child) = (lines(scratch), scratch.spawn(command));
    wait_until("the run has added records", || lines(scratch) > before);
    signal(&child, "STOP");
    child
}

fn contents(scratch: &Scratch) -> [Vec<u8>; 3] {
    ["results.jsonl", "logits.bin", "index.bin"].map(|name| scratch.read(&format!("run/{name}")))
}

#[test]
fn an_interrupted_run_ends_with_the_same_records_each_once() {
    for source in ["photos", "photos.tar.gz"] {
        let (scratch, command) = (Scratch::new(), format!("run {source} --out run --jobs 2"));
        scratch.ok(&format!("generate -n 400 --size 360 --out {source}"));
        scratch.ok(&format!("run {source} --out expected --jobs 3"));
        for (name, code) in [("KILL", None), ("INT", Some(3)), ("KILL", None), ("TERM", Some(3))] {
            let child = frozen_in_mid_run(&scratch, &command);
            signal(&child, name);
            signal(&child, "CONT");
            assert_eq!(Ran::from(child.wait_with_output().unwrap()).code, code);
            let status: Value = serde_json::from_str(&scratch.ok("status run --json")).unwrap();
            assert_eq!(status["state"], "unfinished");
        }
        scratch.ok(&command);
        assert!(scratch.read("run/results.jsonl") == scratch.read("expected/results.jsonl"));
        assert!(scratch.read("run/logits.bin") == scratch.read("expected/logits.bin"));
        assert!(scratch.ok("status run").contains(": finished"));
    }
}

#[test]
fn a_torn_tail_in_either_file_is_done_again() {
    let scratch = Scratch::new();
    scratch.ok("generate -n 6 --out photos.tar");
    scratch.ok("run photos.tar --out run");
    let whole = contents(&scratch);
    let mut unfinished: Value = serde_json::from_slice(&scratch.read("run/run.json")).unwrap();
    (unfinished["state"], unfinished["counts"]["images"]) = ("unfinished".into(), 0.into());
    unfinished["archives"] = serde_json::json!({});
    for (index, name) in ["run/results.jsonl", "run/logits.bin"].into_iter().enumerate() {
        for kept in [0, whole[index].len() / 2 + 3, whole[index].len() - 1] {
            scratch.write("run/run.json", unfinished.to_string());
            scratch.write(name, [&whole[index][..kept], &[0; 9]].concat());
            scratch.ok("run photos.tar --out run");
            assert!(contents(&scratch) == whole, "{name} cut at {kept}");
        }
    }
}

#[test]
fn a_folder_that_has_grown_adds_only_its_new_images() {
    let scratch = Scratch::new();
    scratch.write("photos/m.jpg", example("printed.jpg"));
    scratch.ok("run photos --out run");
    // Garbage of the same size and age shows that a finished image is not so much as opened.
    let modified = fs::metadata(scratch.path("photos/m.jpg")).unwrap().modified().unwrap();
    scratch.write("photos/m.jpg", vec![0; example("printed.jpg").len()]);
    fs::File::options().write(true).open(scratch.path("photos/m.jpg")).unwrap().set_modified(modified).unwrap();
    scratch.write("photos/a.jpg", example("handwritten.jpg"));
    scratch.write("photos/z.tar", tar_of(&[("x.jpg", &example("printed.jpg"))]));

    assert!(scratch.ok("run ./photos/ --out run").starts_with("Read 2 images"));
    assert!(scratch.ok("run photos --out run").starts_with("Read 0 images"));

    let records = scratch.records("run");
    assert_eq!(column(&records, "file"), ["m.jpg", "a.jpg", "x.jpg"]);
    assert_eq!(column(&records, "item"), ["0", "1", "0"]);
    assert_eq!(column(&records, "source"), ["photos", "photos", "photos/z.tar"]);
    assert_eq!(column(&records, "status"), ["solved"; 3]);
}

#[test]
fn a_photo_that_was_caught_half_copied_joins_again() {
    let (scratch, photo) = (Scratch::new(), example("printed.jpg"));
    for bytes in [&photo[..9000], &photo, &photo] {
        scratch.write("photos/a.jpg", bytes);
        scratch.ok("run photos --out run");
    }
    assert_eq!(column(&scratch.records("run"), "status"), ["error", "solved"]);
    assert_eq!(scratch.json("export run")["status"], "solved");
}

#[test]
fn a_file_that_has_changed_joins_again_and_its_old_version_is_not_offered() {
    let (scratch, one, other) = (Scratch::new(), example("printed.jpg"), example("mistakes.jpg"));
    scratch.write("photos/a.jpg", mirrored(&one));
    scratch.write("photos/b.jpg", example("handwritten.jpg"));
    scratch.write("photos/shard.tar", tar_of(&[("x.jpg", &mirrored(&other)), ("y.jpg", b"?")]));
    scratch.ok("run photos --out run");
    let before = scratch.read("run/results.jsonl");
    scratch.write("photos/a.jpg", &one);
    scratch.write("photos/shard.tar", tar_of(&[("x.txt", b""), ("x.jpg", &other)]));
    scratch.run("export run --format grids --status review --out set").assert_fails(3, "has changed since");

    let said = scratch.run("run photos --out run").stderr;

    assert!(said.contains("2 files changed") && said.contains("a.jpg in photos\n  photos/shard.tar"), "{said}");
    assert!(scratch.read("run/results.jsonl").starts_with(&before));
    assert!(scratch.ok("run photos --out run").starts_with("Read 0 images"));
    scratch.ok("redo run --out again");
    for run in ["run", "again"] {
        assert_eq!(column(&json_lines(&scratch.ok(&format!("export {run}"))), "item"), ["1", "2", "1000000001"]);
        assert_eq!(scratch.json(&format!("export {run} --format grids --out {run}-set"))["exported"], 3);
        assert_eq!(scratch.review(run).queue("status=all").len(), 3);
    }
}

#[test]
fn a_file_that_vanishes_in_mid_run_is_one_error_until_it_is_back() {
    let (scratch, photo) = (Scratch::new(), example("printed.jpg"));
    let shard = tar_of(&[("x.jpg", &photo), ("y.jpg", &photo)]);
    scratch.write("photos/a.jpg", &photo);
    scratch.write("photos/shard.tar", &shard);
    let job = ninefold::Job::new(&[scratch.path("photos")], Some(&scratch.path("run")), &Default::default()).unwrap();
    fs::remove_dir_all(scratch.path("photos")).unwrap();

    job.run(&ninefold::Reader::new().unwrap(), &false.into(), |_| {}).unwrap().ensure_complete().unwrap();

    assert_eq!(column(&scratch.records("run"), "reason"), ["unreadable"; 2]);
    scratch.write("photos/a.jpg", &photo);
    scratch.write("photos/shard.tar", &shard);
    scratch.ok("run photos --out run");
    assert_eq!(column(&json_lines(&scratch.ok("export run")), "status"), ["solved"; 3]);
}

#[test]
fn a_different_run_is_refused_and_the_folder_left_alone() {
    let (scratch, one) = (Scratch::new(), example("printed.jpg"));
    scratch.write("photos/b.jpg", &one);
    scratch.write("shard.tar", tar_of(&[("x.jpg", &one)]));
    scratch.copy_default_bundle("model");
    fs::remove_file(scratch.path("model/calibration.json")).unwrap();
    scratch.ok("run photos shard.tar --out run");
    let before = contents(&scratch);

    for different in ["photos", "photos shard.tar --mode joint", "photos shard.tar --model model"] {
        scratch.run(&format!("run {different} --out run")).assert_fails(2, "holds a different run");
    }
    assert!(contents(&scratch) == before);
}

#[test]
fn results_that_were_edited_or_are_someone_elses_are_not_overwritten() {
    let scratch = Scratch::new();
    scratch.write("a.jpg", example("printed.jpg"));
    scratch.ok("run a.jpg --out run");
    for (folder, message) in [("run", "damaged or edited"), ("other", "no run there accounts for")] {
        scratch.write(&format!("{folder}/results.jsonl"), "precious\n");
        scratch.run(&format!("run a.jpg --out {folder}")).assert_fails(2, message);
        assert_eq!(scratch.read(&format!("{folder}/results.jsonl")), b"precious\n");
    }
}

#[test]
fn a_folder_in_use_is_refused() {
    let scratch = Scratch::new();
    scratch.ok("generate -n 200 --size 360 --out photos.tar");
    let first = frozen_in_mid_run(&scratch, "run photos.tar --out run --jobs 1");
    let second = scratch.run("run photos.tar --out run");
    signal(&first, "CONT");
    assert!(first.wait_with_output().unwrap().status.success());
    second.assert_fails(2, "in use by another run");
    assert_eq!(scratch.records("run").iter().filter(|record| record["grid"] == 0).count(), 200);
}

#[test]
fn a_run_of_later_rules_can_be_read_but_not_added_to() {
    let scratch = Scratch::new();
    scratch.write("a.jpg", example("printed.jpg"));
    let mut manifest = scratch.json("run a.jpg --out run");
    manifest["rules"] = (ninefold_reason::RULES + 1).into();
    scratch.write("run/run.json", manifest.to_string());
    scratch.run("run a.jpg --out run").assert_fails(2, "rules of a later version");
    assert_eq!(scratch.ok("export run").lines().count(), 1);
}

#[test]
fn a_source_that_has_moved_is_pointed_to_again_and_another_is_refused() {
    let scratch = Scratch::new();
    scratch.ok("generate -n 2 --size 400 --handwriting 0 --out photos");
    scratch.ok("generate -n 2 --size 400 --handwriting 0 --seed 1 --out more.tar.gz");
    scratch.ok("generate -n 2 --size 400 --handwriting 0 --seed 2 --out others");
    scratch.ok("run photos more.tar.gz --out run");
    std::fs::rename(scratch.path("photos"), scratch.path("moved")).unwrap();
    std::fs::rename(scratch.path("more.tar.gz"), scratch.path("renamed.tgz")).unwrap();
    let export = "export run --format grids --status solved,review --out set";
    scratch.run(export).assert_fails(2, "ninefold relocate");
    scratch.run("run moved renamed.tgz --out run").assert_fails(2, "ninefold relocate");

    scratch.run("relocate run moved").assert_fails(2, "--source: photos, more.tar.gz");
    scratch.run("relocate run others --source photos").assert_fails(2, "another 000000.jpg");
    scratch.run("relocate run run/model --source photos").assert_fails(2, "none of the first images");
    scratch.ok("relocate run moved --source photos/");
    scratch.ok("relocate run renamed.tgz --source more.tar.gz");

    assert_eq!(scratch.json(export)["exported"], 4);
    scratch.write("moved/new.jpg", example("printed.jpg"));
    scratch.ok("run moved renamed.tgz --out run");
    assert_eq!(column(&scratch.records("run"), "source"), ["photos", "photos", "more.tar.gz", "more.tar.gz", "photos"]);
}
