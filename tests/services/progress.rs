//! What the commands and the views say about a run that is held up, or is getting worse.

use std::io::{BufRead, BufReader};

use serde_json::json;

use crate::harness::{Ran, column, example, wait_until};
use crate::system::System;

#[test]
fn status_and_doctor_name_the_stage_whose_only_worker_is_frozen_and_it_keeps_its_batch() {
    let mut system = System::new();
    system.set("NINEFOLD_LEASE", "1h");
    let _others = system.workers(&["coordinator", "ingest", "solver"]);
    let frozen = system.worker_with("perception", &[("NINEFOLD_FAULT", "hang:a.jpg")]);
    system.write("a.jpg", example("printed.jpg"));
    system.ok("submit a.jpg --name job");
    frozen.wait_for_log("claimed");
    wait_until("every stage is served", || {
        column(system.json("doctor")["checks"].as_array().unwrap(), "result")[3] == "ok"
    });

    frozen.signal("STOP");

    wait_until("status has noticed", || system.status("job")["unserved"]["perception"].as_u64() >= Some(10));
    let status = system.status("job");
    assert!(
        status["problems"][0].as_str().unwrap().starts_with("no perception worker has been at work for 00:"),
        "{status}"
    );
    assert!(status.get("calibration").is_none());
    assert!(system.ok("status").contains("job: no perception worker"));
    let said = system.ok("doctor");
    assert!(
        said.contains("warning workers") && said.contains("no perception for") && said.contains("1 task waiting"),
        "{said}"
    );
    assert_eq!(system.count("SELECT count(*) FROM tasks WHERE state = 'working' AND token = 1"), 1);
}

#[test]
fn a_wait_ends_when_its_database_is_dropped() {
    let system = System::new();
    system.ok("generate -n 2 --size 300 --out in");
    system.copy_default_bundle("bundle");
    system.ok("model add first bundle");
    let waits = ["submit in --name job --wait", "nightly in --labels in/labels.csv"].map(|command| {
        let mut wait = system.spawn(command);
        let lines = BufReader::new(wait.stderr.as_mut().unwrap()).lines();
        assert!(lines.map(Result::unwrap).any(|line| line.contains("warning: no perception worker")));
        wait
    });

    system.on_server(&format!("DROP DATABASE {} WITH (FORCE)", system.id));

    for wait in waits {
        Ran::from(wait.wait_with_output().unwrap()).assert_fails(3, "does not exist");
    }
}

#[test]
fn drift_within_a_growing_run_shows_by_arrival() {
    let system = System::new();
    let _worker = system.worker("all");
    (0..40).for_each(|index| system.write(&format!("in/good/{index}.jpg"), example("printed.jpg")));
    system.ok("submit in --name job --wait");
    (0..40).for_each(|index| system.write(&format!("in/bad/{index}.jpg"), "?"));
    system.ok("submit in --name job --append --wait");

    let arrivals = ["solved_share = 1 AND mean_confidence > 0", "solved_share = 0 AND mean_confidence IS NULL"];
    for quality in arrivals {
        assert_eq!(system.count(&format!("SELECT count(*) FROM arrival_quality WHERE images = 40 AND {quality}")), 1);
    }
    assert_eq!(system.count("SELECT recent_records FROM run_drift WHERE run = 'job' AND drift = -1"), 40);
    assert_eq!(system.count("SELECT done FROM run_progress WHERE expected = 80 AND problems = '{}'"), 80);
    assert_eq!(system.status("job")["unserved"], json!({}));
}

#[test]
fn a_database_that_lacks_any_migration_is_refused() {
    let system = System::new();
    system.count("DELETE FROM _sqlx_migrations WHERE version = 4 RETURNING version");
    system.run("status").assert_fails(3, "run `ninefold migrate`");
}
