//! Cancelling, retrying, deleting and redoing runs, and what `status` and `doctor` say.

use std::fs;

use serde_json::Value;

use crate::harness::{column, example, json_lines};
use crate::servers::Servers;
use crate::system::{IMAGES, System};

#[test]
fn a_cancelled_run_keeps_its_records_can_be_resumed_and_is_deleted_whole() {
    let system = System::new();
    let (_workers, perception) = (system.workers(&["coordinator", "ingest", "solver"]), system.worker("perception"));
    system.submit_photos("tar.gz");
    perception.wait_for_log(r#""message":"done""#);
    drop(perception);
    system.wait_for_task("stage = 'solver' AND state = 'done'");
    let status = system.status("job");
    assert!(
        status["rate"].as_f64() > Some(0.0)
            && status["seconds_left"].is_number()
            && status["images"]["expected"] == IMAGES,
        "{status}"
    );
    system.run("delete job").assert_fails(2, "cancel it first");
    system.run("redo job").assert_fails(2, "unfinished");

    system.ok("cancel job");
    let kept = system.ends("job", "cancelled").len();
    assert!((256..600).contains(&kept) && system.run("export job").stderr.contains("unfinished"));

    let perception = system.worker("perception");
    system.ok("retry job");
    system.finishes_as_run_does();
    assert!(perception.log().matches("claimed").count() < 3);
    assert!(system.run("retry job").stderr.contains("nothing"));

    system.ok("delete job");
    let rows = system.count("SELECT (SELECT count(*) FROM runs) + (SELECT count(*) FROM tasks) + (SELECT count(*) FROM records) + (SELECT count(*) FROM objects)");
    assert_eq!((rows, system.stored("/runs/")), (0, 0));
    system.run("status job").assert_fails(2, "no run named");
}

#[test]
fn a_run_with_decisions_is_deleted_only_when_told_plainly() {
    let system = System::new();
    let _worker = system.worker("all");
    system.ok("generate -n 2 --handwriting 0 --out in");
    system.ok("submit in --name job --wait");
    for _ in 0..2 {
        system.ok("review job --import in/labels.csv");
    }

    let refusal = system.run("delete job");

    refusal.assert_fails(2, "decided about 2 grids");
    system.ok(&refusal.stderr.split('`').nth(1).unwrap().replace("ninefold", "").replace('"', ""));
    assert_eq!(column(&json_lines(&system.text("decisions.jsonl")), "status"), ["accepted"; 2]);
    assert_eq!(system.status("job")["state"], "finished");
    system.ok("delete job --with-decisions");
    assert_eq!(system.count("SELECT count(*) FROM decisions"), 0);
}

#[test]
fn redo_solves_the_kept_logits_again_without_the_images_or_perception() {
    let system = System::new();
    let (_workers, perception) = (system.workers(&["coordinator", "solver"]), system.worker("perception"));
    let url = system.put("a.jpg", example("mistakes.jpg"));
    system.copy_default_bundle("warmer");
    let mut calibration: Value = serde_json::from_slice(&system.read("warmer/calibration.json")).unwrap();
    calibration["temperature"] = 2.into();
    system.write("warmer/calibration.json", calibration.to_string());
    let [joint, warmer] = ["--mode joint", "--model warmer"]
        .map(|options| json_lines(&system.ok(&format!("run {url} --json {options}"))));
    system.ok(&format!("submit {url} --name job --wait"));
    let original = system.ends("job", "finished");
    assert!(original != joint && original != warmer);
    drop(perception);
    system.remove("a.jpg");

    system.ok("redo job --mode joint --wait");
    system.ok("redo job --mode joint --wait");
    system.ok("delete job");
    system.ok("redo job-joint --mode wildcard --model warmer --name warm --wait");

    assert_eq!([system.ends("job-joint", "finished"), system.ends("warm", "finished")], [joint, warmer]);
    assert_eq!(column(system.status("")["runs"].as_array().unwrap(), "name"), ["warm", "job-joint"]);
}

#[test]
fn runs_of_different_models_share_one_fleet() {
    let system = System::new();
    let _worker = system.worker("all");
    system.write("a.jpg", example("handwritten.jpg"));
    system.copy_default_bundle("other");
    // The middle of the file is in the weights of its largest layer.
    let mut network = system.read("other/quick.onnx");
    let middle = network.len() / 8 * 4;
    network[middle..][..20_000].fill(0);
    system.write("other/quick.onnx", network);
    let expected = ["", "--model other"].map(|model| json_lines(&system.ok(&format!("run a.jpg --json {model}"))));
    assert_ne!(expected[0], expected[1]);

    system.ok("submit a.jpg --name usual");
    system.ok("submit a.jpg --name other --model other --wait");
    system.run("redo other --mode joint --model nowhere").assert_fails(2, "manifest.json");
    system.ends("usual", "finished");
    system.run("redo usual --model other").assert_fails(2, "other networks");
    fs::remove_dir_all(system.path("other")).unwrap();

    assert_eq!(["usual", "other"].map(|run| system.ends(run, "finished")), expected);
}

#[test]
fn doctor_names_what_is_wrong_and_how_to_mend_it() {
    let mut system = System::unprepared(Servers::shared());
    let url = system.put("a.jpg", example("printed.jpg"));
    system.set("DATABASE_URL", system.servers.database_url("postgres"));
    let ran = system.run(&format!("doctor {url}"));
    ran.assert_fails(3, "these checks failed: database\n");
    assert!(ran.stdout.contains("run `ninefold migrate`"), "{}", ran.stdout);

    system.set("DATABASE_URL", system.servers.database_url(&system.id));
    system.prepare();
    let report: Value = serde_json::from_str(&system.ok(&format!("doctor {url} --json"))).unwrap();
    assert_eq!(column(report["checks"].as_array().unwrap(), "result"), ["ok", "ok", "ok", "warning", "ok", "ok"]);
}
