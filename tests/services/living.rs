//! Sources whose objects arrive, change and vanish while their run lives.

use serde_json::{Value, json};

use crate::harness::{column, example, json_lines, mirrored, tar_of, wait_until};
use crate::system::{System, assert_same, photos};

fn exported(system: &System, run: &str) -> Vec<Value> {
    json_lines(&system.ok(&format!("export {run}")))
}

#[test]
fn a_changed_object_joins_again_as_in_run_and_its_old_version_is_not_offered() {
    let (system, one, other) = (System::new(), example("printed.jpg"), example("mistakes.jpg"));
    let (_worker, source) = (system.worker("all"), system.url("in"));
    let submit = format!("submit {source} --name job --append --wait");
    system.put("in/a.jpg", mirrored(&one));
    system.put("in/b.jpg", example("handwritten.jpg"));
    system.put("in/shard.tar", tar_of(&[("x.jpg", &mirrored(&other)), ("y.jpg", b"?")]));
    system.ok(&submit);
    system.ok(&format!("run {source} --out run"));
    system.put("in/a.jpg", &one[..]);
    let shard = tar_of(&[("x.txt", b""), ("x.jpg", &other)]);
    system.put("in/shard.tar", zstd::encode_all(shard.as_slice(), 1).unwrap());

    let said = system.run(&submit).stderr;

    assert!(said.contains("2 files changed") && said.contains("a.jpg in s3://"), "{said}");
    assert!(system.run(&submit).stderr.contains("Joined"));
    let status = system.status("job");
    assert_eq!((&status["state"], &status["changed"]), (&json!("finished"), &json!(2)));
    system.ok(&format!("run {source} --out run"));
    system.ok("redo job --name again --wait");
    for run in ["job", "again"] {
        assert_eq!(column(&exported(&system, run), "item"), ["1", "2", "1000000001"]);
        assert_eq!(exported(&system, run), exported(&system, "run"));
        assert_eq!(system.json(&format!("export {run} --format grids --out {run}-set"))["exported"], 3);
        assert_eq!(system.review(run).queue("status=all").len(), 3);
    }
    assert_eq!(system.count("SELECT images FROM run_quality WHERE run = 'job'"), 3);
}

#[test]
fn an_object_that_vanishes_is_one_error_until_it_is_back() {
    let (system, photo) = (System::new(), example("printed.jpg"));
    let (submit, shard) =
        (format!("submit {} --name job", system.url("in")), tar_of(&[("x.jpg", &photo), ("y.jpg", &photo)]));
    for name in ["a.jpg", "b.jpg", "c.jpg"] {
        system.put(&format!("in/{name}"), &photo[..]);
    }
    system.put("in/shards/0.tar", &shard[..]);
    system.put("in/shards/1.tar", &shard[..]);
    system.ok(&submit);
    system.remove("in/a.jpg");
    system.put("in/b.jpg", example("mistakes.jpg"));
    system.remove("in/shards/0.tar");

    let _worker = system.worker("all");

    let records = system.ends("job", "finished_with_errors");
    assert_eq!(column(&records, "file"), ["a.jpg", "b.jpg", "c.jpg", "shards/0.tar", "x.jpg", "y.jpg"]);
    assert_eq!(column(&records, "reason"), ["unreadable", "unreadable", "null", "unreadable", "null", "null"]);
    system.ok("redo job --name again --wait");

    system.put("in/a.jpg", &photo[..]);
    system.put("in/shards/0.tar", shard);
    assert_eq!(system.json(&format!("{submit} --append --wait"))["state"], "finished");
    assert_eq!(column(&exported(&system, "job"), "status"), ["solved"; 7]);
}

#[test]
fn an_archive_that_is_replaced_in_mid_run_is_never_mixed_with_its_old_version() {
    let system = System::new();
    let _workers = system.workers(&["coordinator", "ingest", "solver"]);
    let first = system.worker("perception");
    system.submit_photos("tar");
    system.wait_for_task("stage = 'ingest' AND state = 'done'");
    first.wait_for_log(r#""message":"done""#);
    drop(first);

    let url = system.put("photos.tar", tar_of(&[("new.jpg", &example("printed.jpg"))]));
    let _second = system.worker("perception");

    let records = system.ends("job", "finished_with_errors");
    let (read, lost) = records.split_at(records.partition_point(|record| record["status"] != "error"));
    assert!(read.len() >= 256 && records.len() == 600, "{}", read.len());
    assert_same(read, &photos("tar").1[..read.len()]);
    assert!(column(lost, "detail").iter().all(|detail| detail.contains("was replaced or deleted after it was listed")));
    system.ok(&format!("submit {url} --name job --append --wait"));
    assert_eq!(column(&exported(&system, "job"), "file"), ["new.jpg"]);
}

#[test]
fn a_damaged_archive_no_longer_fails_its_run_once_it_is_replaced() {
    let (system, shard) = (System::new(), tar_of(&[("a.jpg", &example("printed.jpg"))]));
    let _worker = system.worker("all");
    let submit = format!("submit {} --name job --append --wait", system.put("a.tar", &shard[..shard.len() - 1024]));
    system.run(&submit).assert_fails(3, "the archive is damaged");
    system.put("a.tar", shard);
    assert_eq!(system.json(&submit)["state"], "finished");
    assert_eq!(column(&exported(&system, "job"), "status"), ["solved"]);
}

#[test]
fn a_watch_outlives_its_coordinators_takes_nothing_twice_and_ends_when_it_is_cancelled() {
    let (system, photo) = (System::new(), example("printed.jpg"));
    let coordinators = || system.workers(&["coordinator --lease 5s"; 2]);
    let (_workers, first) = (system.workers(&["ingest", "perception", "solver"]), coordinators());
    let has = |records: i64| {
        wait_until("the watch has caught up", || {
            system.count("SELECT count(*) FROM records") >= records && system.has_ended("job")
        })
    };
    system.write("a.jpg", &photo);
    system.run("submit a.jpg --name job --watch").assert_fails(2, "is not in S3");
    system.ok(&format!("submit {} --name job --watch --watch-every 1s", system.url("in")));
    system.put("in/m.jpg", &photo[..]);
    system.put("in/notes", "neither an image nor an archive");
    has(1);

    drop(first);
    system.put("in/a.tar", tar_of(&[("x.jpg", &photo)]));
    system.put("in/m.jpg", example("mistakes.jpg"));
    let _second = coordinators();
    has(3);
    system.put("in/z.jpg", &photo[..]);
    has(4);

    assert_eq!(column(&exported(&system, "job"), "file"), ["m.jpg", "z.jpg", "x.jpg"]);
    let status = system.status("job");
    assert_eq!([&status["images"]["found"], &status["skipped"]["other"], &status["changed"]], [4, 1, 1]);
    assert!(
        system.ok("status job").starts_with("job: finished, watched") && system.logs().contains("a file has changed")
    );
    system.run("delete job").assert_fails(2, "still watched");

    assert!(system.run("cancel job").stderr.contains("no longer watched"));
    // Another run's watch shows that the coordinators have had their chance.
    system.ok(&format!("submit {} --name other --watch --watch-every 2s", system.url("in/late")));
    system.put("in/late/a.jpg", &photo[..]);
    has(5);
    assert_eq!(system.status("job")["images"]["found"], 4);
}

#[test]
fn a_submission_that_is_cut_short_does_not_finish_until_it_is_repeated() {
    let system = System::new();
    let _worker = system.worker("all");
    (0..20).for_each(|index| system.write(&format!("in/{index}.jpg"), "?"));
    std::os::unix::fs::symlink("../late.tar", system.path("in/z.tar")).unwrap();

    system.run("submit in --name job").assert_fails(3, "the same command adds the rest");

    wait_until("the run says what it lacks", || system.ok("status job").contains("have not been listed to their end"));
    assert_eq!(system.status("job")["state"], "running");
    system.write("late.tar", tar_of(&[("x.jpg", b"?")]));
    system.ok("submit in --name job");
    assert_eq!(system.ends("job", "finished_with_errors").len(), 21);
}

#[test]
fn a_photo_that_has_gone_since_it_was_read_is_left_out_of_an_export_on_request() {
    let system = System::new();
    let _worker = system.worker("all");
    for name in ["printed.jpg", "mistakes.jpg", "handwritten.jpg"] {
        system.put(&format!("in/{name}"), example(name));
    }
    system.ok(&format!("submit {} --name job --wait", system.url("in")));
    system.ok(&format!("run {} --out run", system.url("in")));
    system.remove("in/printed.jpg");
    system.put("in/mistakes.jpg", "something else");

    for run in ["job", "run"] {
        let export = format!("export {run} --format imagefolder --out {run}-set");
        assert!(system.run(&export).stderr.contains("--skip-missing") && !system.path(&format!("{run}-set")).exists());
        let totals = system.json(&format!("{export} --skip-missing"));
        assert_eq!((&totals["exported"], &totals["left_out"]), (&json!(1), &json!({"missing": 2})));
    }
}
