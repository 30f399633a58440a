//! Queues and staged copies stay bounded, and runs share the workers.

use std::time::Duration;

use crate::harness::{column, example, json_lines, tar_of, wait_until};
use crate::system::System;

/// Many batches that cost next to nothing: their images are not images.
fn many_batches(system: &System, batches: usize) -> String {
    let names: Vec<String> = (0..batches * 256).map(|index| format!("{index}.jpg")).collect();
    system.put("many.tar", tar_of(&names.iter().map(|name| (name.as_str(), &b"?"[..])).collect::<Vec<_>>()))
}

#[test]
fn the_queue_does_not_grow_while_nobody_consumes_it() {
    let system = System::new();
    // With this lease, what stays unclaimed falls due again at least once a second.
    let _workers = system.workers(&["coordinator --lease 1s", "coordinator --lease 1s", "ingest"]);
    system.ok(&format!("submit {} --name job", many_batches(&system, 12)));
    system.wait_for_task("stage = 'ingest' AND state = 'done'");
    wait_until("the window is full", || system.queue_length("perception") >= 2);
    for _ in 0..16 {
        std::thread::sleep(Duration::from_millis(500));
        assert!(system.queue_length("perception") <= 4);
    }
    let _consumers = system.workers(&["perception", "solver"]);
    assert_eq!(system.ends("job", "finished_with_errors").len(), 12 * 256);
}

#[test]
fn a_small_run_is_not_stuck_behind_a_large_one() {
    let system = System::new();
    let _workers = system.workers(&["coordinator", "ingest", "solver"]);
    system.ok(&format!("submit {} --name large", many_batches(&system, 40)));
    system.wait_for_task("stage = 'ingest' AND state = 'done'");
    system.write("a.jpg", example("printed.jpg"));
    system.ok("submit a.jpg --name small");
    system.wait_for_task("run_id = 2 AND state = 'queued'");
    let perception = system.worker("perception");
    system.ends("large", "finished_with_errors");
    let log = perception.log();
    let place = log.lines().filter(|line| line.contains("claimed")).position(|line| line.contains(r#""run":"small""#));
    assert!(place.is_some_and(|place| place < 8), "{place:?}");
}

#[test]
fn an_urgent_run_gets_the_next_free_slot() {
    let system = System::new();
    let _workers = system.workers(&["coordinator", "ingest", "solver"]);
    system.ok(&format!("submit {} --name large", many_batches(&system, 6)));
    system.wait_for_task("stage = 'ingest' AND state = 'done'");
    system.write("a.jpg", example("printed.jpg"));
    for (name, options) in [("usual", ""), ("urgent", "--priority 1")] {
        system.ok(&format!("submit a.jpg --name {name} {options}"));
    }
    wait_until("every run has its messages", || system.queue_length("perception") >= 4);

    let perception = system.worker("perception");

    system.ends("large", "finished_with_errors");
    system.ends("usual", "finished");
    assert!(perception.log().lines().find(|line| line.contains("claimed")).unwrap().contains(r#""run":"urgent""#));
}

#[test]
fn small_archives_share_a_batch_and_give_the_records_of_run() {
    let (system, photo) = (System::new(), example("printed.jpg"));
    let _worker = system.worker("all");
    for index in 0..40 {
        system.write(&format!("in/{index:02}.tar"), tar_of(&[("a.txt", b"label"), ("a.jpg", b"?")]));
    }
    let pair = tar_of(&[("a.jpg", &photo), ("b.jpg", &example("mistakes.jpg"))]);
    system.write("in/pair.tar.zst", zstd::encode_all(pair.as_slice(), 1).unwrap());
    system.write("in/single.tar", tar_of(&[("a.jpg", &example("handwritten.jpg"))]));
    // It is small, but holds too many to share.
    system.write("in/many.tar", tar_of(&[("a.jpg", &b"?"[..]); 257]));

    system.ok("submit in --name job --wait");

    assert_eq!(system.ends("job", "finished_with_errors"), json_lines(&system.ok("run in --json")));
    assert_eq!(system.status("job")["skipped"]["text"], 40);
    assert_eq!(system.count("SELECT count(*) FROM tasks"), 1 + (1 + 2));
    system.ok("redo job --name again --wait");
    for run in ["job", "again"] {
        let review = system.review(run);
        assert_eq!(column(&review.queue("status=solved&name=b.jpg"), "file"), ["b.jpg"]);
        assert_eq!(system.json(&format!("export {run} --format grids --out {run}-set"))["exported"], 3);
        system.ok(&format!("delete {run}"));
    }
}

#[test]
fn staged_copies_are_bounded_and_a_blocked_ingest_keeps_no_other_run_out() {
    let system = System::new();
    let _workers = system.workers(&["coordinator", "ingest --staging-limit 1 --lease 10s"]);
    system.submit_photos("tar.gz");
    system.wait_for_task("stage = 'perception'");
    system.write("small.tar", tar_of(&[("a.jpg", &example("printed.jpg"))]));
    system.ok("submit small.tar --name small");
    system.wait_for_task("run_id = 2 AND stage = 'ingest' AND state = 'done'");
    // Waiting for room must not lose the lease.
    system.wait_for_renewal("ingest");
    assert_eq!((system.stored("/staged/"), system.count("SELECT max(token)::bigint FROM tasks")), (1, 1));

    system.ok("cancel job");
    system.ends("job", "cancelled");
    assert_eq!(system.stored("/staged/"), 0);
}

#[test]
fn one_archive_spreads_over_the_workers_and_is_read_in_place() {
    let system = System::new();
    let (_others, perception) =
        (system.workers(&["coordinator", "ingest"]), system.workers(&["perception", "perception"]));
    perception.iter().for_each(|worker| worker.wait_for_log("waiting for work"));
    // Without its runtime, anything that needed one would fail.
    let _solver = system.worker_with("solver", &[("ORT_DYLIB_PATH", "/nowhere")]);
    system.submit_photos("zip");
    system.finishes_as_run_does();
    assert!(perception.iter().all(|worker| worker.log().contains("claimed")));
    assert_eq!(system.count("SELECT count(staged) FROM tasks"), 0);
}
