//! What can be submitted, and what happens when it changes under a run.

use ninefold_model::Digest;
use serde_json::json;

use crate::harness::{column, example, json_lines, tar_of};
use crate::servers::PASSWORD;
use crate::system::{System, assert_same, photos};

#[test]
fn a_prefix_of_archives_and_over_a_thousand_loose_files_gives_the_records_of_run() {
    let (system, photo) = (System::new(), example("handwritten.jpg"));
    let _worker = system.worker("all");
    for index in 0..1050 {
        system.put(&format!("in/{index:04}.jpg"), if index % 350 == 0 { &photo[..] } else { b"?" });
    }
    system.put("in/ü + 100%.jpg", &photo[..]);
    system.put("in/unnamed", &photo[..]);
    system.put("in/empty.jpg", "");
    system.put("in/labels.csv", "file,digits");
    system.put("in/shards/0.tar", tar_of(&[("x.jpg", &photo), ("x.txt", b"label"), ("x.jpg", b"")]));
    system.put("input-of-someone-else/a.jpg", &photo[..]);

    system.ok(&format!("submit {} --name job --wait", system.url("in")));

    let records = system.ends("job", "finished_with_errors");
    assert_eq!(records, json_lines(&system.ok(&format!("run {} --json", system.url("in")))));
    assert_eq!(records.len(), 1055);
    let status = system.status("job");
    assert_eq!((&status["counts"]["solved"], &status["skipped"]), (&json!(6), &json!({"text": 2})));
    assert_eq!(status["counts"]["reasons"], json!({"empty_file": 2, "unsupported_format": 1047}));
}

#[test]
fn local_files_are_uploaded_and_give_the_very_lines_of_run() {
    let system = System::new();
    let _worker = system.worker("all");
    system.write("photos/a.jpg", example("mistakes.jpg"));
    // Large enough to be uploaded in parts.
    system.write("photos/large.tar", tar_of(&[("padding", &vec![7; 20 << 20]), ("b.jpg", &example("printed.jpg"))]));
    system.ok("submit photos --name job --wait");
    system.ok("run photos --out run");
    system.ok("export job --format jsonl --out exported.jsonl");
    assert!(system.read("exported.jsonl") == system.read("run/results.jsonl"));

    // A fresh copy has other dates and the same content.
    system.write("photos/a.jpg", example("mistakes.jpg"));
    assert!(system.run("submit ./photos/ --name job").stderr.contains("Joined"));
    assert_eq!(system.stored("/uploads/"), 2);
}

#[test]
fn a_file_that_cannot_be_opened_is_one_error_and_joins_again_once_it_can() {
    let system = System::new();
    let _worker = system.worker("all");
    system.write("in/b.jpg", example("printed.jpg"));
    for (link, target) in [("in/a.jpg", "../late.jpg"), ("in/c.jpg", "c.jpg")] {
        std::os::unix::fs::symlink(target, system.path(link)).unwrap();
    }
    let reasons = || {
        system.ok("submit in --name job --append --wait");
        system.ok("run in --out run");
        let records = json_lines(&system.ok("export job"));
        assert_eq!(records, json_lines(&system.ok("export run")));
        column(&records, "reason")
    };
    assert_eq!(reasons(), ["unreadable", "null", "unreadable"]);

    system.write("late.jpg", example("printed.jpg"));
    assert_eq!(reasons(), ["null", "unreadable", "null"]);
    std::fs::remove_file(system.path("late.jpg")).unwrap();
    system.write("in/d.jpg", example("printed.jpg"));
    assert_eq!(reasons(), ["null", "unreadable", "null", "null"]);
}

#[test]
fn run_reads_an_archive_in_s3_and_resumes() {
    let system = System::new();
    let url = system.put("photos.zip", photos("zip").0);
    system.ok(&format!("run {url} --out run --jobs 2"));
    assert_same(&system.records("run"), photos("zip").1);
    assert!(system.ok(&format!("run {url} --out run")).starts_with("Read 0 images"));
    system.run(&format!("run {}", system.url("missing"))).assert_fails(2, "does not exist");
}

#[test]
fn a_name_joins_the_same_run_refuses_another_and_appends_on_request() {
    let (system, photo) = (System::new(), example("printed.jpg"));
    let submit = format!("submit {} --name job", system.url("in"));
    system.put("in/m.jpg", &photo[..]);
    let racers = [system.spawn(&submit), system.spawn(&submit)];
    assert!(racers.into_iter().all(|mut racer| racer.wait().unwrap().success()));
    system.put("in/a.jpg", &photo[..]);
    system.put("in/z.tar", tar_of(&[("x.jpg", &photo)]));
    let _worker = system.worker("all");

    assert!(system.run(&format!("{submit} --wait")).stderr.contains("It lacks 2 newer files"));
    assert_eq!(column(&system.ends("job", "finished"), "file"), ["m.jpg"]);
    for _ in 0..2 {
        system.ok(&format!("{submit} --append --wait"));
        let records = system.ends("job", "finished");
        assert_eq!(
            (column(&records, "file"), column(&records, "item")),
            (vec!["m.jpg".into(), "a.jpg".into(), "x.jpg".into()], vec!["0".into(), "1".into(), "0".into()])
        );
    }

    system.run(&format!("{submit} --mode joint")).assert_fails(2, "its mode is wildcard");
    system.run(&format!("submit {} --name job", system.url("in/z.tar"))).assert_fails(2, "belongs to a different run");
    system.put("in/m.jpg", example("mistakes.jpg"));
    assert!(system.run(&submit).stderr.contains("It lacks 1 newer files"));
}

#[test]
fn a_damaged_archive_keeps_the_records_that_run_keeps() {
    let system = System::new();
    let _worker = system.worker("all");
    for format in ["tar", "tar.gz", "zip"] {
        let url = system.put(&format!("cut.{format}"), &photos(format).0[..300_000]);
        system.run(&format!("submit {url} --name {format} --wait")).assert_fails(3, "the archive is damaged");
        let (kept, local) = (system.ends(format, "failed"), system.run(&format!("run {url} --json")));
        assert!(kept.len() > 10 && kept == json_lines(&local.stdout), "{format}");
    }
}

#[test]
fn retrying_does_not_lose_sight_of_a_damaged_member() {
    let (system, photo) = (System::new(), example("printed.jpg"));
    let mut zip = crate::harness::deflated_zip_of(&[("a.jpg", &photo), ("b.jpg", &photo), ("c.jpg", &photo)]);
    let middle = zip.len() / 2;
    zip[middle] ^= 0x55;
    let (_worker, url) = (system.worker("all"), system.put("a.zip", zip));
    system.run(&format!("submit {url} --name job --wait")).assert_fails(3, "damaged at \"b.jpg\"");

    system.ok("retry job");

    assert_eq!(column(&system.ends("job", "failed"), "file"), ["a.jpg", "c.jpg"]);
}

#[test]
fn a_source_has_its_own_profile_and_endpoint_and_needs_only_to_be_read() {
    let system = System::new();
    let profiles = format!(
        "[reader]\naws_access_key_id=reader\naws_secret_access_key={PASSWORD}\n[stranger]\naws_access_key_id=x\naws_secret_access_key=y\n"
    );
    system.write("aws/credentials", profiles);
    let url = system.put("in/a.tar", tar_of(&[("a.jpg", &example("printed.jpg"))]));
    let options = format!("--source-region eu-west-1 --source-endpoint {} --source-profile", system.servers.s3_url());
    system.run(&format!("submit {url} --name job {options} stranger")).assert_fails(2, "was denied");

    // A worker that lacks the profile does not fall back on its own keys.
    let _others = system.workers(&["coordinator", "perception", "solver"]);
    let lacking = system.worker_with("ingest", &[("AWS_SHARED_CREDENTIALS_FILE", "/nowhere")]);
    system.ok(&format!("submit {url} --name job {options} reader"));
    lacking.wait_for_log("handed back");
    drop(lacking);
    let _ingest = system.worker("ingest");
    assert_eq!(column(&system.ends("job", "finished"), "status"), ["solved"]);
}

#[test]
fn a_profile_that_aws_login_has_made_gives_its_cached_keys() {
    let mut system = System::new();
    let (url, session) = (system.put("a.jpg", example("printed.jpg")), "arn:aws:iam::000000000000:user/reader");
    let keys = json!({
        "accessKeyId": "reader", "secretAccessKey": PASSWORD, "sessionToken": "", "accountId": "000000000000",
        "expiresAt": "2999-01-01T00:00:00Z",
    });
    let cached = json!({"accessToken": keys, "refreshToken": "unused", "clientId": "unused", "dpopKey": "unused"});
    system.write(&format!("aws/login/{}.json", Digest::of(session.as_bytes())), cached.to_string());
    system.write("aws/config", format!("[profile person]\nlogin_session = {session}\n"));
    system.set("AWS_LOGIN_CACHE_DIRECTORY", system.path("aws/login").display());
    system.set("AWS_SECRET_ACCESS_KEY", "not these");

    assert_eq!(system.json(&format!("run {url} --source-profile person"))["status"], "solved");
}
