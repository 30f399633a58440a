//! The review server, without a browser. `tests/integration` drives the page.

use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Review, Scratch, column, example, json_lines, mirrored, path_of, tar_of};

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
    let items = review.queue("");
    assert!(items.len() == 2 && items[0]["confidence"].as_f64() <= items[1]["confidence"].as_f64());
    assert!(review.photo(&items[0]).starts_with(b"\x89PNG"));
    assert_eq!(review.queue("reason=hidden_cell").len(), 0);

    assert_eq!(
        [review.decide(&items[0], accept(&items[0])), review.decide(&items[1], json!({"verdict": "rejected"}))],
        [200; 2]
    );

    assert_eq!(review.queue("").len(), 0);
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
    assert!(scratch.run("review run --import all.csv").stderr.contains("Saved 1 decision,"));
}

#[test]
fn a_reviewer_is_told_of_anothers_decision_and_a_torn_one_is_written_over() {
    let scratch = doubtful_run();
    scratch.write("run/decisions.jsonl", "{\"sha256\":\"ab");
    let [ada, bob] = ["ada", "bob"].map(|name| scratch.review(&format!("run --reviewer {name}")));
    let item = ada.queue("").remove(0);
    assert_eq!([ada.decide(&item, accept(&item)), bob.decide(&item, json!({"verdict": "rejected"}))], [200, 409]);
    let seen = bob.get(&path_of(&item, ""));
    assert_eq!(seen["decision"]["reviewer"], "ada");
    assert_eq!(bob.decide(&seen, json!({"verdict": "undecided"})), 200);
    assert_eq!(ada.get("progress")["decided"], 0);
}

#[test]
fn other_hosts_origins_and_files_are_refused_and_so_is_a_missing_token() {
    let scratch = doubtful_run();
    let review = scratch.review("run");
    let with = |header: &str| Some(format!("Host: {}\r\n{header}", review.address));
    let (item, at) = (review.queue("").remove(0), |path: &str| review.api(path));
    for (method, path, headers, status) in [
        ("GET", at("progress"), Some("Host: rebound.example".to_owned()), 403),
        ("POST", at(&path_of(&item, "/decision")), with("Origin: http://other.example"), 403),
        ("GET", at(&path_of(&item, "/photo")), with("Sec-Fetch-Site: cross-site"), 403),
        ("GET", at("items/0123456789abcdef-0-0/photo"), None, 400),
        ("GET", at("items/..%2Frun.json/photo"), None, 400),
        ("GET", "/../run.json".to_owned(), None, 404),
    ] {
        assert_eq!(review.request(&format!("{method} {path}"), headers.as_deref(), "").0, status, "{path}");
    }

    let guarded = scratch.review("run --token 0123456789abcdef");
    let bearing = |token: &str| format!("Host: {}\r\nAuthorization: Bearer {token}", guarded.address);
    let statuses =
        ["guess", "0123456789abcdef"].map(|token| guarded.request("GET /api/run", Some(&bearing(token)), "").0);
    assert_eq!(statuses, [401, 200]);
}

#[test]
fn a_sample_is_of_solved_grids_stays_the_same_and_bounds_their_errors() {
    let scratch = Scratch::new();
    scratch.ok("generate -n 12 --size 400 --handwriting 0 --out photos.tar.gz");
    scratch.ok("run photos.tar.gz --out run");
    let items = scratch.review("run --sample 5").queue("");
    let review = scratch.review("run --sample 5");
    assert_eq!(review.queue(""), items);
    assert_eq!(column(&items, "status"), ["solved"; 5]);
    for (index, item) in items.iter().enumerate() {
        assert!(review.photo(item).starts_with(b"\xff\xd8"));
        review.decide(item, if index == 0 { json!({"verdict": "rejected"}) } else { accept(item) });
    }
    let bound = &review.get("progress")["sample"];
    assert!(bound["wrong"] == 1 && (bound["at_most"].as_f64().unwrap() - 0.6574).abs() < 1e-3, "{bound}");

    // One that has only been started does not replace it.
    drop(scratch.review("run --sample 9"));
    assert_eq!(scratch.json("status run")["review"], json!({"accepted": 4, "rejected": 1, "sample": bound}));
    scratch.ok("export run --format webdataset --out set");
    let (status, card) = (scratch.ok("status run"), scratch.text("set/README.md"));
    assert!(status.contains("accepted 4 grids") && status.contains("at most 65.74%"), "{status}");
    for line in ["| train | A person, who saw the whole grid | 4 |", "| A person rejected it | 1 |", "at most 65.74%"] {
        assert!(card.contains(line), "{card}");
    }
}

#[test]
fn a_sample_counts_only_what_was_found_wrong_and_its_bound_allows_for_what_is_undecided() {
    let scratch = Scratch::new();
    scratch.ok("generate -n 12 --size 400 --handwriting 0 --out photos");
    scratch.ok("run photos --out run");
    let first = scratch.review("run --sample 6");
    let bound = |review: &Review| review.get("progress")["sample"].clone();
    // The last one is passed over.
    first.queue("")[..5].iter().for_each(|item| assert_eq!(first.decide(item, accept(item)), 200));
    assert_eq!(bound(&first)["wrong"], 0);
    assert!((bound(&first)["at_most"].as_f64().unwrap() - 0.5818).abs() < 1e-3, "{}", bound(&first));

    let other = scratch.review("run --sample 8 --seed 1");
    assert_ne!(other.get("progress")["decided"], 0);
    assert_eq!(bound(&other)["wrong"], 0);
}

#[test]
fn a_batch_takes_just_what_was_counted_and_is_no_check_for_a_sample() {
    let scratch = Scratch::new();
    scratch.ok("generate -n 230 --size 240 --handwriting 0 --blur 0 --out photos");
    scratch.ok("run photos --out run");
    let review = scratch.review("run");
    let solved = review.get("progress?status=solved")["total"].as_u64().unwrap();
    let accept_all = |count: u64| review.post("decisions?status=solved", &json!({"accept": true, "all": count}));
    review.decide(&review.queue("status=solved")[0], json!({"verdict": "rejected"}));

    assert_eq!(accept_all(solved).0, 400);
    let (_, saved) = accept_all(solved - 1);

    assert_eq!(scratch.ok("export run --status accepted").lines().count() as u64, solved - 1);
    assert_eq!(scratch.review("run --sample 230").get("progress")["decided"], 1);
    review.decide(&review.queue("status=accepted")[0], json!({"verdict": "rejected"}));
    assert_eq!(review.post("undo", &saved).1, solved - 2);
    assert_eq!(column(&json_lines(&scratch.ok("export run --status accepted,rejected")), "status"), ["rejected"; 2]);
}

#[test]
fn a_page_that_outlives_its_server_decides_about_its_own_grid_or_none() {
    let (scratch, rejected) = (Scratch::new(), json!({"verdict": "rejected", "revision": 0}).to_string());
    let photos = ["printed", "handwritten", "mistakes"].map(|name| mirrored(&example(&format!("{name}.jpg"))));
    scratch.write("photos/first.png", &photos[0]);
    scratch.ok("run photos --out run");
    let decision = {
        let review = scratch.review("run");
        format!("POST {}", review.api(&path_of(&review.queue("")[0], "/decision")))
    };
    scratch.write("photos/second.png", &photos[1]);
    scratch.write("photos/third.png", &photos[2]);
    scratch.ok("run photos --out run");
    scratch.ok("run photos --out other");

    assert_eq!(scratch.review("other").request(&decision, None, &rejected).0, 410);
    assert_eq!(scratch.review("./run").request(&decision, None, &rejected).0, 200);

    assert_eq!(scratch.ok("export other --status rejected"), "");
    assert_eq!(column(&json_lines(&scratch.ok("export run --status rejected")), "file"), ["first.png"]);
}

#[test]
fn taking_back_a_decision_restores_the_one_before_under_its_own_name() {
    let scratch = doubtful_run();
    let [ada, bob] = ["ada", "bob"].map(|name| scratch.review(&format!("run --reviewer {name}")));
    let item = ada.queue("").remove(0);
    let now = || bob.get(&path_of(&item, ""));
    let undo = |revision: &Value| bob.post(&path_of(&item, "/undo"), &json!({"revision": revision})).0;
    ada.decide(&item, accept(&item));
    let hers = now();
    bob.decide(&hers, json!({"verdict": "rejected"}));

    assert_eq!([undo(&hers["revision"]), undo(&now()["revision"])], [409, 200]);

    assert_eq!(column(&json_lines(&scratch.ok("export run --status accepted")), "reviewer"), ["ada"]);
    assert_eq!([undo(&hers["revision"]), undo(&hers["revision"])], [200, 400]);
    assert_eq!(now()["decision"], Value::Null);
}

#[test]
fn grids_that_two_people_add_to_one_page_are_both_kept_and_can_be_taken_to_another_run() {
    let scratch = doubtful_run();
    let review = scratch.review("run");
    let (item, mut digits) = (review.queue("").remove(0), ["1", "2"].map(|digit| format!("{digit:0<81}")).into_iter());
    assert_eq!(review.decide(&item, accept(&item)), 200);
    // Both have been offered the page's next number.
    let further = review.get(&path_of(&item, "").replace("-0-0", "-0-1"));
    for x in [0, 20] {
        let corners = json!([[x, 0], [x + 15, 0], [x + 15, 15], [x, 15]]);
        assert_eq!(
            review.decide(&further, json!({"verdict": "accepted", "digits": digits.next(), "corners": corners})),
            200
        );
    }

    let accepted = |run: &str| json_lines(&scratch.ok(&format!("export {run} --status accepted")));
    assert_eq!(column(&accepted("run"), "grid"), ["0", "1", "2"]);
    assert_eq!(accepted("run")[0]["digits"], item["digits"]);
    scratch.ok("redo run --out other");
    std::fs::remove_file(scratch.path("other/decisions.jsonl")).unwrap();
    scratch.ok("export run --status accepted --out labels.csv");
    scratch.ok("review other --import labels.csv");
    for field in ["grid", "digits", "corners"] {
        assert_eq!(column(&accepted("other"), field), column(&accepted("run"), field));
    }
}

#[test]
fn corners_outside_the_photo_and_a_grid_without_digits_are_refused() {
    let scratch = doubtful_run();
    let review = scratch.review("run");
    let item = review.queue("").remove(0);
    let clicks = json!({"corners": [[-300, 10], [-100, 10], [-100, 200], [-300, 200]], "ordered": false});
    assert_eq!(review.post(&path_of(&item, "/corners"), &clicks), (400, json!("a corner lies outside the photo")));
    assert_eq!(review.decide(&item, json!({"verdict": "accepted", "digits": "0".repeat(81)})), 400);
}

#[test]
fn the_cell_that_a_reason_names_is_among_the_doubts() {
    let scratch = Scratch::new();
    scratch.ok("generate -n 40 --size 360 --handwriting 1 --mistakes 1 --out photos");
    scratch.ok("run photos --out run");
    for is_stored_with_doubts in [true, false] {
        if !is_stored_with_doubts {
            let mut records = scratch.records("run");
            records.iter_mut().for_each(|record| record["doubts"] = Value::Null);
            scratch.write("run/results.jsonl", records.iter().map(|record| format!("{record}\n")).collect::<String>());
            std::fs::remove_file(scratch.path("run/index.bin")).unwrap();
        }
        let mut items = scratch.review("run").queue("");
        items.retain(|item| item["detail"].as_str().unwrap().contains(" at row "));
        assert!(!items.is_empty());
        for item in items {
            let is_named = |doubt: &Value| {
                item["detail"].as_str().unwrap().contains(&format!("row {}, column {}", doubt["row"], doubt["col"]))
            };
            assert!(item["doubts"].as_array().unwrap().iter().any(is_named), "{item}");
        }
    }
}

#[test]
fn true_answers_lead_to_true_labels_and_an_answer_is_never_overruled() {
    let scratch = Scratch::new();
    scratch.ok("generate -n 40 --size 360 --handwriting 1 --mistakes 1 --out photos");
    scratch.ok("run photos --out run");
    let (review, labels) = (scratch.review("run"), scratch.text("photos/labels.csv"));
    let mut settled = 0;
    for mut item in review.queue("") {
        let label = labels.lines().find(|line| line.starts_with(item["file"].as_str().unwrap())).unwrap();
        let [digits, givens] = [1, 2].map(|column| label.split(',').nth(column).unwrap().as_bytes());
        let (path, mut answers) = (path_of(&item, "/answers"), Vec::new());
        while let Some((row, col)) = item["next"]["row"].as_u64().zip(item["next"]["col"].as_u64()) {
            let cell = (9 * row + col - 10) as usize;
            let is_clue = (item["next"]["step"] == "ask_role").then_some(givens[cell] != b'0');
            answers.push(json!({"row": row, "col": col, "digit": digits[cell] - b'0', "is_clue": is_clue}));
            item = review.post(&path, &json!({"answers": answers})).1;
        }
        if item["next"]["step"] == "accept" {
            settled += 1;
            assert_eq!(item["digits"].as_str().unwrap().as_bytes(), digits);
        }
        // No puzzle has these two clues.
        let clashing = [1, 2].map(|col| json!({"row": 1, "col": col, "digit": 5, "is_clue": true}));
        assert_eq!(review.post(&path, &json!({"answers": clashing})).1["next"]["step"], "show_whole");
        assert_eq!(review.post(&path, &json!({"answers": [{"row": 0, "col": 1, "digit": 5}]})).0, 400);
    }
    assert!(settled > 0);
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
    assert!(import("all.csv").contains("Saved 1 decision,"));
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
    assert!(import(&records).contains("Saved 1 decision,"));
    // Without their `givens`, the other rows are still the machine's.
    records.iter_mut().for_each(|record| record["givens"] = Value::Null);
    assert!(import(&records).contains("Saved 1 decision,"));
}

#[test]
fn an_import_takes_the_labels_of_a_renamed_folder_but_not_those_of_another() {
    let scratch = Scratch::new();
    for (seed, folder) in [(1, "other"), (2, "photos")] {
        scratch.ok(&format!("generate -n 3 --seed {seed} --blur 0 --out {folder}"));
        let labels = scratch.text(&format!("{folder}/labels.csv"));
        scratch.write(&format!("{folder}.csv"), labels.trim_end().replace('\n', "\nold/"));
    }
    scratch.ok("run photos --out run");
    scratch.run("review run --import other.csv").assert_fails(2, "names another folder and another puzzle");
    assert_eq!(scratch.ok("export run --status accepted"), "");
    scratch.ok("review run --import photos.csv");
    assert_eq!(scratch.ok("export run --status accepted").lines().count(), 3);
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
