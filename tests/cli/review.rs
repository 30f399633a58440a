//! The review server, without a browser. `tests/integration` drives the page.

use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Scratch, column, example, json_lines, mirrored, tar_of};

/// Two grids for review, of a compressed archive that is gone.
fn doubtful_run() -> Scratch {
    let (scratch, photo) = (Scratch::new(), example("printed.jpg"));
    let tar =
        tar_of(&[("a.jpg", &photo), ("b.png", &mirrored(&photo)), ("c.png", &mirrored(&example("handwritten.jpg")))]);
    scratch.write("in.tar.zst", zstd::encode_all(tar.as_slice(), 1).unwrap());
    scratch.ok("run in.tar.zst --out run");
    std::fs::remove_file(scratch.path("in.tar.zst")).unwrap();
    scratch
}

fn accept(item: &Value) -> Value {
    json!({"verdict": "accepted", "digits": item["digits"], "givens": item["givens"]})
}

#[test]
fn the_most_doubtful_come_first_with_their_photos_and_decisions_outlive_solving_again() {
    let scratch = doubtful_run();
    let (review, results) = (scratch.review("run --reviewer ada"), scratch.read("run/results.jsonl"));
    let items = review.get("items?from=0&count=8");
    assert!(items.as_array().unwrap().len() == 2 && items[0]["confidence"].as_f64() <= items[1]["confidence"].as_f64());
    assert!(review.photo(&items[0]).starts_with(b"\x89PNG"));
    assert_eq!(review.get("items?from=0&count=8&reason=hidden_cell"), json!([]));

    assert_eq!(
        [review.decide(&items[0], accept(&items[0])), review.decide(&items[1], json!({"verdict": "rejected"}))],
        [200; 2]
    );

    assert_eq!(review.get("items?from=0&count=8"), json!([]));
    assert!(scratch.read("run/results.jsonl") == results);
    scratch.ok("redo run --mode unique");
    let mut rows = json_lines(&scratch.ok("export run-unique"));
    rows.sort_by_key(|row| row["status"].to_string());
    assert_eq!(column(&rows, "status"), ["accepted", "rejected", "solved"]);
    assert_eq!(column(&rows, "labelled_by"), ["person", "person", "machine"]);
    assert_eq!((&rows[0]["reviewer"], &rows[1]["digits"]), (&json!("ada"), &Value::Null));
    scratch.ok("export run --status accepted --out decided.csv");
    assert_eq!(scratch.json("eval run-unique --labels decided.csv")["labelled"], 1);
    // What the machine read does not become a person's word by going through a spreadsheet.
    scratch.ok("export run --out all.csv");
    assert!(scratch.run("review run --import all.csv").stderr.contains("Saved 1 decisions"));
}

#[test]
fn a_reviewer_is_told_of_anothers_decision_and_a_torn_one_is_entry_over() {
    let scratch = doubtful_run();
    scratch.write("run/decisions.jsonl", "{\"sha256\":\"ab");
    let [ada, bob] = ["ada", "bob"].map(|name| scratch.review(&format!("run --reviewer {name}")));
    let item = ada.get("items/d0");
    assert_eq!([ada.decide(&item, accept(&item)), bob.decide(&item, json!({"verdict": "rejected"}))], [200, 409]);
    let seen = bob.get("items/d0");
    assert_eq!(seen["decision"]["reviewer"], "ada");
    assert_eq!(bob.decide(&seen, json!({"verdict": "undecided"})), 200);
    assert_eq!(ada.get("progress")["decided"], 0);
}

#[test]
fn other_hosts_origins_and_files_are_refused_and_so_is_a_missing_token() {
    let scratch = doubtful_run();
    let review = scratch.review("run");
    let with = |header: &str| Some(format!("Host: {}\r\n{header}", review.address));
    for (line, headers, status) in [
        ("GET /api/progress", Some("Host: rebound.example".to_owned()), 403),
        ("POST /api/items/d0/decision", with("Origin: http://other.example"), 403),
        ("GET /api/items/d0/photo", with("Sec-Fetch-Site: cross-site"), 403),
        ("GET /api/items/d9/photo", None, 400),
        ("GET /api/items/..%2Frun.json/photo", None, 400),
        ("GET /../run.json", None, 404),
    ] {
        assert_eq!(review.request(line, headers.as_deref(), "").0, status, "{line}");
    }

    let guarded = scratch.review("run --token 0123456789abcdef");
    let bearing = |token: &str| format!("Host: {}\r\nAuthorization: Bearer {token}", guarded.address);
    let statuses =
        ["guess", "0123456789abcdef"].map(|token| guarded.request("GET /api/progress", Some(&bearing(token)), "").0);
    assert_eq!(statuses, [401, 200]);
}

#[test]
fn a_sample_is_of_solved_grids_stays_the_same_and_bounds_their_errors() {
    let scratch = Scratch::new();
    scratch.ok("generate -n 12 --size 400 --handwriting 0 --out photos.tar.gz");
    scratch.ok("run photos.tar.gz --out run");
    let items = scratch.review("run --sample 5").get("items?from=0&count=8");
    let review = scratch.review("run --sample 5");
    assert_eq!(review.get("items?from=0&count=8"), items);
    assert_eq!(column(items.as_array().unwrap(), "status"), ["solved"; 5]);
    for (index, item) in items.as_array().unwrap().iter().enumerate() {
        assert!(review.photo(item).starts_with(b"\xff\xd8"));
        review.decide(item, if index == 0 { json!({"verdict": "rejected"}) } else { accept(item) });
    }
    let bound = &review.get("progress")["sample"];
    assert!(bound["wrong"] == 1 && (bound["at_most"].as_f64().unwrap() - 0.6574).abs() < 1e-3, "{bound}");
}

#[test]
fn a_machines_reading_is_no_decision_in_another_run_unless_a_person_has_changed_it() {
    let scratch = doubtful_run();
    scratch.ok("export run --out all.csv");
    let digits = scratch.records("run")[0]["digits"].as_str().unwrap().to_owned();
    // The other run reads the same photos differently.
    scratch
        .write("run/results.jsonl", scratch.text("run/results.jsonl").replace(&digits, &digits.replacen('0', "5", 1)));
    let import = |file: &str| scratch.run(&format!("review run --import {file}")).stderr;
    import("run/results.jsonl");
    import("all.csv");
    assert_eq!(scratch.ok("export run --status accepted"), "");
    scratch.write("all.csv", scratch.text("all.csv").replacen(&digits, &digits.replacen('0', "6", 1), 1));
    assert!(import("all.csv").contains("Saved 1 decisions"));
}

#[test]
fn changed_records_are_decisions_in_their_own_run_and_ambiguous_in_another() {
    let scratch = doubtful_run();
    let mut records = scratch.records("run");
    records[0]["digits"] = records[0]["digits"].as_str().unwrap().replacen('0', "5", 1).into();
    let import = |records: &[Value]| {
        scratch.write("changed.jsonl", records.iter().map(|record| format!("{record}\n")).collect::<String>());
        scratch.run("review run --import changed.jsonl").stderr
    };
    let own = std::mem::replace(&mut records[1]["confidence"], json!(0.123));
    assert!(import(&records).contains("records of another run"));
    assert_eq!(scratch.ok("export run --status accepted"), "");
    records[1]["confidence"] = own;
    assert!(import(&records).contains("Saved 1 decisions"));
    // Without their `givens`, the other rows are still the machine's.
    records.iter_mut().for_each(|record| record["givens"] = Value::Null);
    assert!(import(&records).contains("Saved 1 decisions"));
}

#[test]
fn an_import_that_runs_out_of_room_leaves_no_decision_in_force() {
    let scratch = Scratch::new();
    scratch.ok("generate -n 8 --size 300 --out photos");
    scratch.ok("run photos --out run");
    let import = "review run --import photos/labels.csv";
    // At the limit a process is killed; or if it ignores that signal, its write fails as on a full disk.
    for (prelude, code) in [("", None), ("trap '' XFSZ;", Some(3))] {
        let script = format!("{prelude} ulimit -c 0; ulimit -f 2; exec {} {import}", env!("CARGO_BIN_EXE_ninefold"));
        let ran = Command::new("sh").args(["-c", &script]).current_dir(scratch.path("")).output().unwrap();
        assert_eq!(ran.status.code(), code);
        assert_eq!(scratch.ok("export run --status accepted"), "");
    }
    scratch.ok(import);
    assert_eq!(scratch.text("run/decisions.jsonl").lines().count(), 8);
    assert_eq!(scratch.ok("export run --status accepted").lines().count(), 8);
}
