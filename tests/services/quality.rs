//! Evaluations, the registry, the nightly job, and reviewing and exporting runs that are on the services.

use serde_json::{Value, json};

use crate::harness::{column, example, files_in, json_lines, mirrored, tar_of, wait_until};
use crate::system::System;

#[test]
fn a_run_is_evaluated_when_it_ends_as_its_folder_would_be() {
    let system = System::new();
    let _worker = system.worker("all");
    system.ok("generate -n 20 --size 400 --out photos");
    system.ok("run photos --out folder");

    system.ok("submit photos --name job --wait");
    assert_eq!(
        system.count("SELECT count(*) FROM run_quality WHERE images = 20 AND solved_share > 0.5 AND labelled IS NULL"),
        1
    );
    assert_eq!(system.count("SELECT sum(grids)::bigint FROM confidence_histogram WHERE run = 'job'"), 20);

    assert!(system.ok("submit photos --name job --labels photos/labels.csv --wait").contains("20 labelled grids"));
    let [mut stored, folder] =
        ["job", "folder"].map(|run| system.json(&format!("eval {run} --labels photos/labels.csv")));
    (stored["run"], stored["speed"]) = (folder["run"].clone(), folder["speed"].clone());
    assert_eq!(stored, folder);
    assert_eq!(system.count("SELECT round(grid_accuracy * labelled)::bigint FROM run_quality"), folder["read"]);
    assert_eq!(system.count("SELECT sum(count)::bigint FROM reliability_bins WHERE subject = 'cells'"), 20 * 81);
    system.ok("compare folder job --labels photos/labels.csv");
    system.ok("calibrate job --labels photos/labels.csv --out bundle");

    system.write("other.csv", format!("file,digits\nz.jpg,{}", "0".repeat(81)));
    system.run("submit photos --name job --labels other.csv --wait").assert_fails(3, "no label fits an image");
}

#[test]
fn a_schedule_that_was_missed_runs_once_under_two_coordinators() {
    let system = System::new();
    system.ok("generate -n 30 --size 400 --out photos.tar");
    system.damaged_bundle("damaged");
    system.ok("model add timid damaged");
    let mut nightly = system.command(&format!(
        "nightly {} --labels photos.labels.csv",
        system.put("photos.tar", system.read("photos.tar"))
    ));
    assert!(nightly.args(["--schedule", "0 2 1 1 *"]).output().unwrap().status.success());
    system.count("UPDATE schedules SET next_at = now() - interval '3 years' RETURNING 1::bigint");

    // On a busy machine, solving what the damaged model saw outlasts the tests' usual lease.
    let _workers = system.workers(&["all --lease 3m", "coordinator"]);

    wait_until("the night is judged", || system.count("SELECT count(verdict) FROM nightly_history") > 0);
    assert_eq!(
        system.count("SELECT count(*) FROM nightly_history WHERE candidate = 'timid' AND verdict = 'regression'"),
        1
    );
    assert_eq!(
        ["nights", "runs", "schedules WHERE next_at > now()"]
            .map(|rows| system.count(&format!("SELECT count(*) FROM {rows}"))),
        [1, 2, 1]
    );

    assert_eq!(system.count("SELECT count(*) FROM run_quality WHERE labelled = 30"), 2);
    system.run("model promote timid").assert_fails(2, "the latest verdict on timid is `regression`");
    // Once it is promoted it is its own baseline, and what `submit` uses.
    system.ok("model promote timid --force");
    system.ok("model pin timid");
    assert_eq!(system.json("nightly photos.tar --labels photos.labels.csv --name now")["verdict"], "pass");
    assert_eq!(system.json("submit photos.tar --name job --wait")["counts"]["solved"], 0);
    system.ok("trend --out pages");
    let pages = files_in(&system.path("pages"));
    let has = |part: &str| pages.iter().filter(|(_, page)| String::from_utf8_lossy(page).contains(part)).count();
    assert_eq!((pages.len(), ["0 of 1 have passed", "Model timid (", "data:image/jpeg"].map(has)), (2, [1; 3]));
    system.run("trend --name other --out pages").assert_fails(2, "no night named");
    assert_eq!(system.json("schedules --remove nightly"), json!({"schedules": []}));
}

#[test]
fn photos_and_decisions_are_at_hand_wherever_the_run_read_them() {
    let (system, photo) = (System::new(), example("printed.jpg"));
    let (_worker, doubtful) = (system.worker("all"), mirrored(&photo));
    system.write("in/loose.jpg", example("mistakes.jpg"));
    system.write("in/plain.tar", tar_of(&[("a.jpg", &example("handwritten.jpg"))]));
    // Too large to share a batch.
    let noise: Vec<u8> = std::iter::repeat_with(|| fastrand::u8(..)).take(3 << 20).collect();
    let staged = tar_of(&[("b.png", &doubtful), ("c.jpg", &photo), ("noise.txt", &[&[0; 512], &noise[..]].concat())]);
    system.write("in/staged.tar.zst", zstd::encode_all(staged.as_slice(), 1).unwrap());
    system.ok("submit in --name job --wait");
    assert_eq!(system.stored("/kept/"), 1);

    let [review, other] = ["job"; 2].map(|run| system.review(run));
    let item = review.queue("").remove(0);
    assert!(review.photo(&item) == doubtful);
    assert_eq!(
        review.decide(&item, json!({"verdict": "accepted", "digits": item["digits"], "givens": Value::Null})),
        200
    );
    assert_eq!(other.decide(&item, json!({"verdict": "rejected"})), 409);

    system.ok("retry job");
    system.ok("redo job --name again --wait");
    system.ok("delete job --with-decisions");
    system.ok("redo again --name third --wait");
    system.ok("delete again --with-decisions");
    system.ok("export third --format imagefolder --out set");
    let inputs = json_lines(&system.text("set/inputs.jsonl"));
    assert_eq!(column(&inputs, "status"), ["solved", "solved", "accepted", "solved"]);
    assert!(system.read(&format!("set/{}", inputs[3]["path"].as_str().unwrap())) == photo);
    assert_eq!(system.stored("/kept/"), 1);
    system.ok("delete third --with-decisions");
    assert_eq!(system.stored("/runs/"), 0);
}

#[test]
fn review_fetches_the_logits_of_a_batch_once() {
    let (system, photo) = (System::new(), mirrored(&example("printed.jpg")));
    let _worker = system.worker("all");
    system.write("a.png", &photo);
    system.ok("submit a.png --name job --wait");
    let review = system.review("job");
    let item = review.queue("").remove(0);

    system.keys("/logits/").iter().for_each(|key| system.remove(key));

    assert!(review.photo(&item) == photo && system.stored("/logits/") == 0);
    assert_eq!(review.decide(&item, json!({"verdict": "rejected"})), 200);
}

#[test]
fn an_export_that_ends_early_gives_its_own_cause() {
    let system = System::new();
    let _worker = system.worker("all");
    system.write("a.jpg", example("printed.jpg"));
    system.ok("submit a.jpg --name job --wait");
    // More records than arrive at once, so that the export ends between two parts of them.
    system.count(
        "INSERT INTO records SELECT (jsonb_populate_record(records, jsonb_build_object('item', number))).*
         FROM records, generate_series(1, 5000) AS number RETURNING 1::bigint",
    );

    assert_eq!(system.ok("export job").lines().count(), 5001);
    system.run("export job --out /dev/full").assert_fails(3, "No space left on device");
}
