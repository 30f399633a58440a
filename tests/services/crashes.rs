//! Workers die, freeze, hang and fail in mid-run, and the records still equal those of `run`.

use std::time::Duration;

use serde_json::Value;

use crate::harness::{column, example, tar_of, wait_until};
use crate::system::{System, assert_same, photos};

#[test]
fn killing_each_kind_of_worker_loses_nothing_and_no_lease_is_waited_out() {
    let mut system = System::new();
    system.submit_photos("tar");
    system.set("NINEFOLD_LEASE", "1h");
    let coordinator = system.worker("coordinator --lease 40s");
    let mut survivors = Vec::new();
    for stage in ["ingest", "perception", "solver"] {
        let victim = system.worker(stage);
        victim.wait_for_log("claimed");
        drop(victim);
        survivors.push(system.worker(stage));
    }
    drop(coordinator);
    survivors.extend(system.workers(&["coordinator --lease 40s"; 2]));
    system.finishes_as_run_does();
    assert!(system.logs().contains("a lease has lapsed"));
}

#[test]
fn a_worker_that_wakes_after_its_lease_changes_nothing() {
    let system = System::new();
    let (_others, sleeper) =
        (system.workers(&["coordinator", "ingest", "solver"]), system.worker("perception --lease 4s"));
    system.submit_photos("tar.gz");
    sleeper.wait_for_log("claimed");
    sleeper.signal("STOP");
    let successor = system.worker("perception");
    successor.wait_for_log(r#""attempt":2"#);
    sleeper.signal("CONT");
    sleeper.wait_for_log("not done");
    system.finishes_as_run_does();
}

#[test]
fn a_stale_ticket_cannot_commit() {
    use ninefold_services::postgres::{Stage, Store, TaskId, WorkerId};
    let system = System::new();
    system.write("a.jpg", example("printed.jpg"));
    system.ok("submit a.jpg --name job");
    let _workers = system.workers(&["coordinator", "perception"]);
    system.wait_for_task("stage = 'solver' AND state = 'queued'");
    let record = serde_json::from_str(&system.ok("run a.jpg --json")).unwrap();
    let store = crate::servers::block_on(async { Store::new(&system.servers.database_url(&system.id), 1).unwrap() });
    let claim = |lease| {
        crate::servers::block_on(store.claim(TaskId(1), Stage::Solver, WorkerId::random(), lease))
            .unwrap()
            .unwrap()
            .ticket
    };

    let stale = claim(Duration::ZERO);
    system.wait_for_task("state = 'queued'");
    let fresh = claim(Duration::from_secs(600));

    let commits = [stale, fresh, fresh].map(|ticket| {
        crate::servers::block_on(store.solved(ticket, std::slice::from_ref(&record), Duration::ZERO)).unwrap()
    });
    assert_eq!(commits, [false, true, false]);
    assert_eq!(system.ends("job", "finished").len(), 1);
}

#[test]
fn ingest_killed_halfway_through_a_compressed_tar_resumes() {
    let system = System::new();
    let (_coordinator, ingest) = (system.worker("coordinator"), system.worker("ingest --staging-limit 1"));
    system.submit_photos("tar.gz");
    system.wait_for_task("stage = 'perception'");
    drop(ingest);
    assert_eq!(system.count("SELECT count(*) FROM tasks WHERE stage = 'ingest' AND state = 'done'"), 0);
    let _workers = system.workers(&["ingest", "perception", "solver"]);
    system.finishes_as_run_does();
}

#[test]
fn random_kills_and_a_broken_worker_condemn_no_image() {
    let (system, mut rng) = (System::new(), fastrand::Rng::with_seed(1));
    let broken = system.worker_with("perception", &[("NINEFOLD_FAULT", "fail")]);
    let roles = ["coordinator --lease 8s", "ingest", "solver", "perception", "perception"];
    let mut workers = system.workers(&roles[..3]);
    system.submit_photos("tar.gz");
    broken.wait_for_log("this worker is broken");
    workers.extend(system.workers(&roles[3..]));
    for _ in 0..40 {
        std::thread::sleep(Duration::from_millis(rng.u64(50..450)));
        let victim = rng.usize(..roles.len());
        workers[victim] = system.worker(roles[victim]);
    }
    system.finishes_as_run_does();
}

#[test]
fn a_worker_whose_inference_hangs_loses_its_batch_and_exits() {
    let system = System::new();
    let _others = system.workers(&["coordinator", "ingest", "solver"]);
    let mut stuck = system.worker_with("perception --lease 4s", &[("NINEFOLD_FAULT", "hang:000100.jpg")]);
    system.submit_photos("zip");
    wait_until("the stuck worker gives up", || stuck.has_exited());
    assert_eq!(stuck.child.wait().unwrap().code(), Some(3));
    let _successor = system.worker("perception");
    system.finishes_as_run_does();
}

#[test]
fn an_image_that_kills_its_worker_is_the_only_error_until_it_is_retried() {
    let system = System::new();
    let _others = system.workers(&["coordinator", "ingest", "solver"]);
    let start = || system.worker_with("perception --jobs 2", &[("NINEFOLD_FAULT", "abort:000300.jpg")]);
    let mut worker = start();
    system.submit_photos("tar.gz");
    wait_until("the run has ended", || {
        if worker.has_exited() {
            worker = start();
        }
        system.has_ended("job")
    });

    let (errors, rest): (Vec<Value>, Vec<Value>) =
        system.ends("job", "finished_with_errors").into_iter().partition(|record| record["status"] == "error");
    let (deadly, expected): (Vec<Value>, Vec<Value>) =
        photos("tar").1.iter().cloned().partition(|record| record["item"] == 300);
    assert_same(&rest, &expected);
    assert_eq!(
        (errors.len(), &errors[0]["reason"], &errors[0]["sha256"]),
        (1, &"crashed".into(), &deadly[0]["sha256"])
    );

    drop(worker);
    let mended = system.worker("perception");
    system.ok("retry job");
    system.finishes_as_run_does();
    assert_eq!(mended.log().matches("claimed").count(), 1);
}

#[test]
fn with_only_broken_workers_a_run_fails_and_retry_resumes_it() {
    let system = System::new();
    let _others = system.workers(&["coordinator --patience 1s", "ingest", "solver"]);
    let broken = system.worker_with("perception", &[("NINEFOLD_FAULT", "fail")]);
    system.write("a.tar", tar_of(&[("a.jpg", &example("printed.jpg"))]));
    system.run("submit a.tar --name job --wait").assert_fails(3, "this worker is broken");
    assert_eq!(system.ends("job", "failed").len(), 0);
    drop(broken);
    let _sound = system.worker("perception");
    system.ok("retry job --wait");
    assert_eq!(system.ends("job", "finished")[0]["status"], "solved");
}

#[test]
fn sigterm_hands_work_back_without_waiting_for_the_lease() {
    let mut system = System::new();
    system.set("NINEFOLD_LEASE", "1h");
    let mut worker = system.worker("all --staging-limit 1");
    system.submit_photos("tar.gz");
    system.wait_for_task("stage = 'perception' AND state = 'working'");
    worker.signal("TERM");
    assert_eq!(worker.child.wait().unwrap().code(), Some(0));
    assert!(worker.log().contains("handed back"));
    assert_eq!(system.count("SELECT count(*) FROM tasks WHERE state = 'working' OR attempts > 0"), 0);
    let _successor = system.worker("all");
    system.finishes_as_run_does();
}

#[test]
fn a_slow_worker_keeps_its_lease_for_as_long_as_it_makes_progress() {
    let system = System::new();
    let _workers = system.workers(&["coordinator", "ingest"]);
    // A batch takes it eight seconds, and it renews after five.
    let _slow = system.worker_with("perception --lease 20s", &[("NINEFOLD_FAULT", "slow")]);
    system.submit_photos("tar");
    system.wait_for_renewal("perception");
}

#[test]
fn small_archives_whose_shared_batch_kills_workers_get_tasks_of_their_own() {
    let system = System::new();
    let _others = system.workers(&["coordinator", "ingest", "solver"]);
    let start = || system.worker_with("perception", &[("NINEFOLD_FAULT", "abort:deadly.jpg")]);
    system.write("in/0.tar", tar_of(&[("a.jpg", &example("printed.jpg"))]));
    system.write("in/1.tar", tar_of(&[("deadly.jpg", b"?")]));
    system.ok("submit in --name job");
    for _ in 0..2 {
        let mut worker = start();
        wait_until("the worker has died", || worker.has_exited());
    }
    system.wait_for_task("stage = 'ingest'");
    let _sound = system.worker("perception");
    assert_eq!(column(&system.ends("job", "finished_with_errors"), "reason"), ["null", "unsupported_format"]);
}
