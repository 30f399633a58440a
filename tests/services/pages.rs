//! Files of many pages.

use crate::harness::{column, example, grey, json_lines, tiff_of, wait_until};
use crate::system::{System, assert_same};

#[test]
fn a_file_that_takes_longer_than_a_lease_is_read_at_the_first_attempt() {
    let system = System::new();
    let _others = system.workers(&["coordinator", "solver"]);
    // It takes 30 ms a page, and so at least 12 s in all.
    let worker = system.worker_with("perception --jobs 2 --lease 10s", &[("NINEFOLD_FAULT", "slow")]);
    let (photo, blank) = (grey(&example("printed.jpg")), image::GrayImage::new(16, 16));
    system.write("book.tif", tiff_of(&[vec![&blank; 798], vec![&photo; 2]].concat()));

    system.ok("submit book.tif --name job --wait");

    assert_same(&system.ends("job", "finished"), &json_lines(&system.ok("run book.tif --json")));
    assert_eq!(worker.log().matches("claimed").count(), 1);
    system.ok("export job --format grids --out grids");
    assert_eq!(column(&json_lines(&system.ok("run grids --json")), "status"), ["solved"; 2]);
}

#[test]
fn a_page_that_kills_its_worker_is_the_only_error_until_it_is_retried() {
    let system = System::new();
    let _others = system.workers(&["coordinator", "solver"]);
    let start = || system.worker_with("perception", &[("NINEFOLD_FAULT", "abort:book.tif#2")]);
    let mut worker = start();
    system.write("book.tif", tiff_of(&[&grey(&example("printed.jpg")); 4]));
    system.ok("submit book.tif --name job");
    wait_until("the run has ended", || {
        if worker.has_exited() {
            worker = start();
        }
        system.has_ended("job")
    });
    assert_eq!(column(&system.ends("job", "finished_with_errors"), "reason"), ["null", "null", "crashed", "null"]);

    drop(worker);
    let _mended = system.worker("perception");
    system.ok("retry job --wait");
    assert_eq!(column(&system.ends("job", "finished"), "status"), ["solved"; 4]);
}
