//! `eval`, `calibrate`, `compare` and `audit`.

use serde_json::{Value, json};

use crate::harness::{Scratch, column, example, json_lines};
use crate::labels;

const LABELS: &str = "--labels photos/labels.csv";

fn labelled_run(options: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.ok(&format!("generate --size 400 --out photos {options}"));
    scratch.ok("run photos --out run");
    scratch
}

fn verdict(scratch: &Scratch, runs: &str) -> (Option<i32>, Value) {
    let ran = scratch.run(&format!("compare {runs} {LABELS} --json"));
    (ran.code, serde_json::from_str(&ran.stdout).expect(&ran.stderr))
}

#[test]
fn eval_counts_what_an_independent_scorer_does_and_what_is_left_over() {
    let scratch = labelled_run("-n 24 --mistakes 1");
    let score = labels::score(&scratch.records("run")[1..], &labels::read(&scratch.path("photos/labels.csv"))[1..]);
    let table = scratch.text("photos/labels.csv").replace("000000.jpg", "gone.jpg");
    let tagged = table.lines().zip(["light"].into_iter().chain(["dim", "bright"].into_iter().cycle()));
    scratch.write("tagged.csv", tagged.map(|(line, tag)| format!("{line},{tag}\n")).collect::<String>());

    let figures = scratch.json("eval run --labels tagged.csv --report page.html");

    assert_eq!([&figures["labelled"], &figures["read"], &figures["solved"]], [23, score.read, score.solved]);
    assert_eq!(figures["mistakes"]["actual"], 23);
    assert_eq!(figures["unlabelled"], json!({"count": 1, "examples": ["000000.jpg"]}));
    assert_eq!(figures["unmatched"], json!({"count": 1, "examples": ["gone.jpg"]}));
    let slices = figures["slices"].as_array().unwrap();
    assert_eq!(
        (column(slices, "value").join(" "), column(slices, "labelled").join(" ")),
        ("bright dim photos".into(), "12 11 23".into())
    );
    assert!(
        scratch.text("page.html").contains("light=dim")
            && scratch.ok("eval run --labels tagged.csv").contains("light=dim")
    );
}

#[test]
fn the_gate_passes_the_same_model_and_fails_a_damaged_one() {
    let scratch = labelled_run("-n 40");
    scratch.damaged_bundle("damaged");
    scratch.ok("run photos --out same");
    scratch.ok("run photos --out worse --model damaged");
    assert_eq!(verdict(&scratch, "run same").0, Some(0));

    let (code, report) = verdict(&scratch, "run worse --junit gate.xml --markdown gate.md --report gate.html");
    assert_eq!((code, &report["verdict"]), (Some(1), &json!("regression")));
    assert!(report["against"][0]["broke_count"].as_u64() > Some(20) && report["against"][0]["mended_count"] == 0);
    assert!(
        scratch.text("gate.xml").contains("<failure type=\"regression\"")
            && scratch.text("gate.md").contains("**regression**")
    );
    assert!(scratch.text("gate.html").contains("data:image/jpeg;base64,"));
    assert_eq!(report["against"][0]["broke_count"], report["against"][0]["broke"].as_array().unwrap().len());
    verdict(&scratch, "worse run --report mended.html");
    let page = scratch.text("mended.html");
    let mended = page.split_once("Mended, against the base").unwrap().1;
    assert_eq!(["data:image/jpeg", "aria-label=\"base: "].map(|part| mended.matches(part).count()), [12, 12]);

    scratch.write("limits.toml", "[speed]\nat_least = 1e6");
    assert_eq!(verdict(&scratch, "run same --limits limits.toml").1["verdict"], "regression");
    scratch.write("limits.toml", "[accuracy]\nat_least = 95");
    scratch.run(&format!("compare run same {LABELS} --limits limits.toml")).assert_fails(2, "95% is 0.95");
}

#[test]
fn a_candidate_that_lacks_an_image_or_read_another_does_not_pass() {
    let scratch = labelled_run("-n 4");
    scratch.write("photos/000001.jpg", scratch.read("photos/000002.jpg"));
    scratch.ok("run photos --out other");
    std::fs::remove_file(scratch.path("photos/000001.jpg")).unwrap();
    scratch.ok("run photos --out fewer");
    for candidate in ["other", "fewer"] {
        let (code, report) = verdict(&scratch, &format!("run {candidate} --report page.html"));
        assert!(!scratch.text("page.html").contains("series base"));
        let unlabelled = scratch.run(&format!("compare run {candidate}")).stdout;
        assert!(unlabelled.contains("Verdict: incomplete") && unlabelled.contains("000001.jpg"), "{unlabelled}");
        assert_eq!((code, &report["verdict"]), (Some(1), &json!("incomplete")));
        assert!(report["against"][0]["problems"][0].as_str().unwrap().contains("000001.jpg"));
    }
}

#[test]
fn calibrating_mends_a_damaged_bundle_and_compare_points_out_its_puzzles() {
    let scratch = labelled_run("-n 30");
    scratch.damaged_bundle("damaged");
    scratch.ok("redo run --model damaged --out worse");

    let fitted = scratch.json(&format!("calibrate worse {LABELS} --out mended"));

    assert!(fitted["calibration"]["temperature"].as_f64() < Some(2.0), "{fitted}");
    assert!(
        scratch.ok(&format!("calibrate worse {LABELS} --out told")).contains(fitted["why"]["margin"].as_str().unwrap())
    );
    scratch.ok("redo worse --model mended --out better");
    let report = verdict(&scratch, "worse better").1;
    let candidate = &report["against"][0]["candidate"];
    assert!(
        candidate["solved"].as_u64() >= Some(25)
            && candidate["wrong"] == 0
            && candidate["calibrated_on"]["count"] == 30
    );
    scratch.run(&format!("calibrate worse {LABELS} --out mended")).assert_fails(2, "mended exists");
}

#[test]
fn audit_names_planted_cells_and_their_likely_digits() {
    let scratch = labelled_run("-n 12 --handwriting 0");
    let (mut table, mut planted) = ("file,digits\n".to_owned(), Vec::new());
    for (index, label) in labels::read(&scratch.path("photos/labels.csv")).iter().enumerate() {
        let mut digits = label["digits"].clone().into_bytes();
        if index % 4 == 0 {
            let (cell, likely) = (7 * index, digits[7 * index] - b'0');
            digits[cell] = b'0' + (likely + 1) % 10;
            planted.push(json!([label["file"], [{"row": cell / 9 + 1, "col": cell % 9 + 1, "labelled": (likely + 1) % 10, "likely": likely}]]));
        }
        table += &format!("{},{}\n", label["file"], String::from_utf8(digits).unwrap());
    }
    scratch.write("planted.csv", table);
    let audit = scratch.json("audit run --labels planted.csv");
    let mut found: Vec<Value> = audit["suspects"]
        .as_array()
        .unwrap()
        .iter()
        .map(|suspect| json!([suspect["file"], suspect["cells"]]))
        .collect();
    found.sort_by_key(Value::to_string);
    assert_eq!(found, planted);
}

#[test]
fn a_page_with_mistakes_is_not_wrong_for_a_label_that_lacks_the_clues() {
    let scratch = Scratch::new();
    scratch.write("a.jpg", example("mistakes.jpg"));
    scratch.ok("run a.jpg --out run");
    let mut record = scratch.records("run").remove(0);
    assert!(record["mistakes"][0].is_object());
    (record["status"], record["reason"]) = ("solved".into(), Value::Null);
    scratch.write("run/results.jsonl", format!("{record}\n"));
    let counts = |label: Value| {
        scratch.write("labels.jsonl", label.to_string());
        let figures = scratch.json("eval run --labels labels.jsonl");
        ["solved", "wrong", "unjudged"].map(|count| figures[count].as_u64().unwrap())
    };

    assert_eq!(counts(json!({"file": "a.jpg", "digits": record["digits"]})), [1, 0, 1]);
    assert!(scratch.ok("eval run --labels labels.jsonl").contains("cannot be judged: 1"));
    assert_eq!(counts(json!({"file": "a.jpg", "digits": record["digits"], "givens": record["givens"]})), [1, 0, 0]);
    assert_eq!(counts(json!({"file": "a.jpg", "digits": record["digits"], "givens": record["digits"]})), [1, 1, 0]);
}

#[test]
fn applying_a_threshold_as_the_page_shows_it_gives_its_figures() {
    let scratch = labelled_run("-n 24 --mistakes 1");
    let figures = scratch.json(&format!("eval run {LABELS} --report page.html"));
    let (records, points) = (scratch.records("run"), figures["acceptance"].as_array().unwrap());
    assert!(points.len() > 1);
    for point in points {
        let least = &point["min_confidence"];
        let is_accepted = |record: &&Value| record["grid"] == 0 && record["confidence"].as_f64() >= least.as_f64();
        let row = format!("<td>{least}</td><td>{}</td>", records.iter().filter(is_accepted).count());
        assert!(least.to_string().len() <= 7 && scratch.text("page.html").contains(&row), "{row}");
    }
}

/// A run of 17 photos that are all solved, whichever of the generated ones those are.
fn solved_run() -> Scratch {
    let scratch = Scratch::new();
    scratch.ok("generate -n 26 --size 400 --handwriting 0 --out all");
    let records = json_lines(&scratch.ok("run all --json"));
    let files = records.chunk_by(|a, b| a["file"] == b["file"]);
    for records in files.filter(|records| column(records, "status") == ["solved"]).take(17) {
        let file = records[0]["file"].as_str().unwrap();
        scratch.write(&format!("photos/{file}"), scratch.read(&format!("all/{file}")));
    }
    scratch.ok("run photos --out run");
    scratch
}

/// With `wrong.csv`, in which a digit of each of the first 15 is missing.
fn run_with_fifteen_wrong() -> Scratch {
    let (scratch, mut table) = (solved_run(), "file,digits\n".to_owned());
    for (index, record) in scratch.records("run").iter().enumerate() {
        let digits = record["digits"].as_str().unwrap().replacen(|digit| digit != '0', "0", usize::from(index < 15));
        table += &format!("{},{digits}\n", record["file"].as_str().unwrap());
    }
    scratch.write("wrong.csv", table);
    scratch
}

#[test]
fn every_wrong_grid_is_named_and_the_page_says_how_many_have_pictures() {
    let scratch = run_with_fifteen_wrong();

    let figures = scratch.json("eval run --labels wrong.csv --report page.html");

    let (mut files, page) = (column(figures["wrongly_solved"].as_array().unwrap(), "file"), scratch.text("page.html"));
    files.sort();
    assert_eq!(files, column(&scratch.records("run")[..15], "file"));
    assert!(files.iter().all(|file| page.contains(&format!("<li>{file} in photos</li>"))));
    assert!(page.contains("the first 12 of the 15") && page.matches("data:image/jpeg").count() == 12);
    assert!(!page.contains("None") && !page.contains(">none<"));
}

#[test]
fn review_opens_on_exactly_the_grids_that_a_report_lists() {
    let scratch = run_with_fifteen_wrong();
    scratch.damaged_bundle("damaged");
    scratch.ok("redo run --model damaged --out worse");
    let figures = scratch.json("eval run --labels wrong.csv");
    scratch.write("eval.json", figures.to_string());
    scratch.write("gate.json", scratch.run("compare run worse --labels wrong.csv --json").stdout);
    let queued = |arguments: &str| column(scratch.review(arguments).get("items?count=20").as_array().unwrap(), "id");

    assert_eq!(queued("run --from eval.json"), column(figures["wrongly_solved"].as_array().unwrap(), "id"));
    assert_eq!(["broke", "mended"].map(|list| queued(&format!("worse --from gate.json --list {list}")).len()), [2, 15]);
    scratch.run("review run --from eval.json --list broke").assert_fails(2, "lists no such grid");
    scratch.run("review run --from wrong.csv").assert_fails(2, "cannot read wrong.csv as the JSON");
}

#[test]
fn without_labels_compare_counts_what_changed_and_stops_at_solved_grids_that_disagree() {
    let scratch = solved_run();
    scratch.damaged_bundle("damaged");
    scratch.ok("redo run --model damaged --out worse");
    scratch.ok("redo run --out other");
    let compared = |runs: &str| {
        let ran = scratch.run(&format!("compare {runs} --json"));
        (ran.code, serde_json::from_str::<Value>(&ran.stdout).expect(&ran.stderr)["against"][0].take())
    };
    assert_eq!(compared("run other").0, Some(0));

    let (code, worse) = compared("run worse --junit gate.xml --markdown gate.md");
    assert_eq!((code, &worse["verdict"], &worse["broke_count"]), (Some(1), &json!("regression"), &json!(17)));
    assert!(worse["drift"]["mean_confidence"][1].as_f64() < worse["drift"]["mean_confidence"][0].as_f64());
    assert!(scratch.text("gate.md").contains("The mean confidence went from"));

    let [file, digits] = ["file", "digits"].map(|field| column(&scratch.records("other"), field).remove(3));
    let misread = digits.replacen(|digit| digit != '0', "0", 1);
    scratch.write("other/results.jsonl", scratch.text("other/results.jsonl").replace(&digits, &misread));
    let (code, other) = compared("run other --report page.html");
    assert_eq!((code, &other["verdict"]), (Some(1), &json!("inconclusive")));
    assert_eq!(["grids", "changed", "both_solved"].map(|count| other["drift"][count].clone()), [17, 1, 17]);
    assert_eq!(column(other["drift"]["disagreed"].as_array().unwrap(), "file"), [file.as_str()]);
    assert!([digits, misread].iter().all(|reading| scratch.text("page.html").contains(reading)));
    assert!(scratch.run("compare run other").stdout.contains(&format!("{file} in photos: solved otherwise")));

    scratch.write("limits.toml", "[disagreement]\nat_most = 0.1");
    assert_eq!(compared("run other --limits limits.toml").0, Some(0));
    scratch.write("limits.toml", "[accuracy]\nat_least = 0.9");
    scratch.run("compare run other --limits limits.toml").assert_fails(2, "the limit on accuracy takes --labels");
}
