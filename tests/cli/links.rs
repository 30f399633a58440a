//! Links in a source are followed, and none of them can stop a run or multiply its records.

use std::os::unix::fs::symlink;

use crate::harness::{Scratch, column, example};

#[test]
fn a_link_that_leads_nowhere_costs_only_itself() {
    let scratch = Scratch::new();
    scratch.write("photos/a.jpg", example("printed.jpg"));
    for (link, target) in [("b.jpg", "gone"), ("c.jpg", "c.jpg"), ("d.jpg", "a.jpg/inside"), ("loop", "loop")] {
        symlink(target, scratch.path(&format!("photos/{link}"))).unwrap();
    }
    for _ in 0..2 {
        assert_eq!(scratch.json("run photos --out run")["skipped"]["link"], 1);
        assert_eq!(column(&scratch.records("run"), "reason"), ["null", "unreadable", "unreadable", "unreadable"]);
    }
}

#[test]
fn folders_that_link_to_each_other_are_each_read_once() {
    let (scratch, folders) = (Scratch::new(), 0..8);
    scratch.write("elsewhere/b.jpg", example("printed.jpg"));
    for from in folders.clone() {
        std::fs::create_dir_all(scratch.path(&format!("photos/{from}"))).unwrap();
        let targets = folders.clone().map(|to| format!("../{to}")).chain(["../../elsewhere".into(), "..".into()]);
        for (index, target) in targets.enumerate() {
            symlink(target, scratch.path(&format!("photos/{from}/link{index}"))).unwrap();
        }
    }
    scratch.write("photos/7/a.jpg", example("printed.jpg"));

    scratch.ok("run photos --out run");

    assert_eq!(column(&scratch.records("run"), "file"), ["0/link8/b.jpg", "7/a.jpg"]);
}
