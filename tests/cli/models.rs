//! The registry, packing other people's classifiers, and the nightly job without services.

use serde_json::Value;

use crate::harness::{Scratch, column, example, json_lines};
use crate::reference_data::data;

#[test]
fn run_follows_promotion_and_rollback() {
    let scratch = Scratch::new();
    scratch.write("a.jpg", example("printed.jpg"));
    scratch.damaged_bundle("damaged");
    scratch.copy_default_bundle("sound");
    let status = |options: &str| scratch.json(&format!("run a.jpg {options}"))["status"].clone();

    scratch.ok("model add timid damaged");
    scratch.run("model add timid sound").assert_fails(2, "belongs to a different model");
    scratch.run("model add ../up sound").assert_fails(2, "a model's name");
    std::fs::remove_dir_all(scratch.path("damaged")).unwrap();
    assert_eq!([status(""), status("--model timid")], ["solved", "review"]);
    scratch.ok("model promote timid");
    scratch.copy_default_bundle("timid");
    assert_eq!([status(""), status("--model built-in")], ["review", "solved"]);
    assert_eq!(column(scratch.json("model list")["models"].as_array().unwrap(), "promoted"), ["false", "true"]);
    scratch.ok("model rollback");
    assert_eq!(status(""), "solved");
    scratch.run("model rollback").assert_fails(2, "nothing to roll back");
}

#[test]
fn nightly_needs_only_bundles_and_holds_a_candidate_to_its_anchor() {
    let scratch = Scratch::new();
    scratch.ok("generate -n 30 --size 400 --out photos");
    scratch.damaged_bundle("damaged");
    let nightly = |models: &str| scratch.run(&format!("nightly photos --labels photos/labels.csv {models}")).code;

    assert_eq!(nightly("--candidate damaged --baseline damaged"), Some(0));
    assert_eq!(nightly("--candidate damaged --baseline damaged --anchor built-in"), Some(1));

    let history = json_lines(&scratch.text("nightly/history.jsonl"));
    assert_eq!(column(&history, "verdict"), ["pass", "regression"]);
    let verdict: Value =
        serde_json::from_str(&scratch.text(&format!("{}/verdict.json", history[1]["folder"].as_str().unwrap())))
            .unwrap();
    assert_eq!(column(verdict["against"].as_array().unwrap(), "verdict"), ["pass", "regression"]);
    let page = scratch.text(&format!("{}/report.html", history[1]["folder"].as_str().unwrap()));
    assert!(page.contains("Against the anchor model, built-in (") && page.contains("Model damaged ("));
    assert!(page.split_once("Broke, against the anchor").unwrap().1.contains("data:image/jpeg"));
}

#[test]
#[ignore = "it takes the public data"]
fn foreign_classifiers_are_packed_and_read_print_unless_they_misfit() {
    let folder = data("foreign-models");
    let scratch = Scratch::new();
    scratch.ok("generate -n 4 --handwriting 0 --out photos");
    let pack = |file: &str, manifest: &str| -> crate::harness::Ran {
        scratch.write("manifest.json", manifest);
        scratch
            .command(&format!("model pack --manifest manifest.json --out {file}"))
            .arg(folder.join(format!("{file}.onnx")))
            .output()
            .unwrap()
            .into()
    };
    let mnist =
        r#"{"side": 28, "classes": 10, "class_zero": "zero", "crop": "digit", "invert": true, "stretch": true}"#;
    pack("mnist_model", &mnist.replace("28", "32"))
        .assert_fails(2, "expected an input of shape [batch, 1, 32, 32], got [batch, 1, 28, 28]");
    pack("opt-mnist", &mnist.replace("10", "19").replace("\"zero\"", "\"blank\""))
        .assert_fails(2, "shape [1, 19], got [1, 10]");
    let cells = r#"{"side": 48, "classes": 10, "class_zero": "blank", "stretch": true}"#;
    for (file, manifest) in [("opt-mnist", mnist), ("mnist_model", mnist), ("sudoku_digit_cnn_v3.2", cells)] {
        assert_eq!(pack(file, manifest).code, Some(0));
        scratch.ok(&format!("run photos --model {file} --out {file}-run"));
        let figures = scratch.json(&format!("eval {file}-run --labels photos/labels.csv"));
        assert!(figures["cell_accuracy"]["before"].as_f64() > Some(0.9) && figures["solved"] == 0, "{file}: {figures}");
    }
}

#[test]
fn copies_of_a_photo_do_not_make_a_night_incomplete() {
    let scratch = Scratch::new();
    ["in/a.jpg", "in/copy.jpg"].iter().for_each(|name| scratch.write(name, example("printed.jpg")));
    scratch.ok("run in --out run");
    scratch.ok("export run --out labels.csv");
    scratch.ok("nightly in --labels labels.csv --candidate built-in");
}

#[test]
fn the_registry_keeps_apart_bundles_that_differ_only_in_the_puzzles_that_they_know() {
    let scratch = Scratch::new();
    scratch.write("a.jpg", example("printed.jpg"));
    scratch.copy_default_bundle("bundle");
    scratch.ok("model add knowing bundle");
    std::fs::remove_file(scratch.path("bundle/puzzles.json")).unwrap();
    scratch.ok("model add innocent bundle");
    scratch.ok("run a.jpg --model innocent --out run");
    assert!(!scratch.path("run/model/puzzles.json").exists());
}

#[test]
fn a_model_whose_latest_night_failed_is_promoted_only_by_force_and_is_no_anchor() {
    let scratch = Scratch::new();
    scratch.ok("generate -n 30 --size 400 --out photos");
    scratch.damaged_bundle("damaged");
    let nightly = "nightly photos --labels photos/labels.csv --candidate damaged";
    assert_eq!(scratch.run(nightly).code, Some(1));
    scratch.ok("model add timid damaged");
    let listed = |field| column(scratch.json("model list")["models"].as_array().unwrap(), field);

    scratch.run("model promote timid").assert_fails(2, "the latest verdict on timid is `regression`");
    assert_eq!([listed("verdict"), listed("promoted")], [["null", "regression"], ["true", "false"]]);
    scratch.ok("model promote timid --force");
    assert_eq!([listed("promoted"), listed("anchor")], [["false", "true"], ["true", "false"]]);

    scratch.ok("model rollback");
    scratch.ok(&format!("{nightly} --baseline timid --anchor timid"));
    scratch.ok("model promote timid");
}

#[test]
fn a_network_that_is_too_new_is_refused_with_the_way_to_mend_it() {
    let scratch = Scratch::new();
    scratch.copy_default_bundle("bundle");
    // In a protocol buffer the last value of a field counts, and the first field is the IR version.
    scratch.write("new.onnx", [scratch.read("bundle/quick.onnx"), vec![8, 99]].concat());
    scratch.write("manifest.json", r#"{"side": 28, "classes": 10, "class_zero": "zero"}"#);
    let ran = scratch.run("model pack new.onnx --manifest manifest.json --out packed");
    ran.assert_fails(2, "new.onnx has ONNX IR version 99");
    assert!(ran.stderr.contains("model.ir_version = ") && !ran.stderr.contains("onnxruntime::"), "{}", ran.stderr);
}

#[test]
fn every_night_leaves_a_line_and_its_report_for_the_trend() {
    let scratch = Scratch::new();
    scratch.write("in/printed.jpg", example("printed.jpg"));
    scratch.ok("run in --out run");
    scratch.ok("export run --out labels.csv");

    scratch.ok("nightly in --labels labels.csv --candidate built-in --report elsewhere.html");
    scratch.run("nightly in --labels labels.csv --candidate <b>").assert_fails(2, "cannot load the --candidate");
    scratch.run("nightly gone --labels labels.csv --candidate built-in").assert_fails(2, "gone");

    let history = json_lines(&scratch.text("nightly/history.jsonl"));
    assert_eq!(column(&history, "verdict"), ["pass", "incomplete", "incomplete"]);
    assert!(history[2]["error"].as_str().unwrap().contains("gone") && history[2]["candidate"]["name"] == "built-in");
    let kept = format!("{}/report.html", history[0]["folder"].as_str().unwrap());
    assert_eq!(scratch.text(&kept), scratch.text("elsewhere.html"));

    let index = scratch.text("nightly/index.html").replace("&#x2f;", "/");
    assert!(
        index.contains(&format!("href=\"{}\"", kept.replacen("nightly", ".", 1)))
            && index.contains("1 of 3 have passed")
    );
    assert!(index.contains("cannot read &lt;b&gt;") && index.matches("100.00% (1)").count() == 2, "{index}");

    // A line as 0.1.0 wrote it has its figures in the night's folder. A newer one needs no folder.
    let mut old = history[0].clone();
    old.as_object_mut().unwrap().retain(|field, _| !["figures", "error"].contains(&field.as_str()));
    let mut deleted = history[0].clone();
    deleted["folder"] = "nightly/deleted".into();
    scratch.write("nightly/history.jsonl", format!("{old}\n{{\"at\n{deleted}\n"));
    scratch.ok("nightly in --labels labels.csv --candidate built-in");
    let index = scratch.text("nightly/index.html");
    assert_eq!(["100.00% (1)", "<a href"].map(|part| index.matches(part).count()), [6, 2]);
}
