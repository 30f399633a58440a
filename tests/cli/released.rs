//! The run folders and bundles that releases have written still open, whole.

use serde_json::Value;

use crate::harness::{Scratch, assert_keeps, column, example, files_in, releases, tar_of};

#[test]
fn every_released_run_folder_opens_and_goes_on() {
    for release in releases() {
        let scratch = Scratch::new();
        files_in(&release).iter().for_each(|(name, bytes)| scratch.write(name, bytes));

        assert_keeps(&scratch.ok("export run --identify"), &scratch.text("run.jsonl"));
        assert_eq!(scratch.json("status run")["state"], "finished");
        assert_eq!(scratch.json("eval run --labels labels.csv")["read"], 2);
        scratch.ok("export run --format crops --out crops");
        // The index, and the photo that was kept.
        std::fs::remove_file(scratch.path("photos.tar.gz")).unwrap();
        let review = scratch.review("run");
        assert!(!review.photo(&review.queue("")[0]).is_empty());
        // The logits and the decisions.
        scratch.ok("redo run --out again");
        assert_eq!(column(&scratch.records("again"), "digits"), column(&scratch.records("run"), "digits"));
        assert_eq!(scratch.ok("export again --status accepted").lines().count(), 1);
        // The bundle.
        scratch.write("new.jpg", example("printed.jpg"));
        assert_eq!(scratch.json("run new.jpg --model run/model")["status"], "solved");
    }
}

#[test]
fn a_released_run_grows_with_its_own_model_and_under_one_version_of_the_rules() {
    for release in releases() {
        let scratch = Scratch::new();
        files_in(&release).iter().for_each(|(name, bytes)| scratch.write(name, bytes));
        let mut manifest: Value = serde_json::from_slice(&scratch.read("run/run.json")).unwrap();
        let rules = manifest["rules"].as_u64().unwrap_or(1);
        manifest["sources"][0]["location"] = scratch.path("photos.tar.gz").canonicalize().unwrap().to_str().into();
        // A word that no rules give marks the records that have not been solved again.
        let old = scratch.text("run/results.jsonl").replace("The file is empty.", "Outdated.");
        scratch.write("run/results.jsonl", &old);
        let mut archive = flate2::write::GzEncoder::new(scratch.read("photos.tar.gz"), Default::default());
        std::io::Write::write_all(&mut archive, &tar_of(&[("new.jpg", &example("printed.jpg"))])).unwrap();
        scratch.write("photos.tar.gz", archive.finish().unwrap());
        scratch.damaged_bundle("other");
        scratch.ok("model add other other");
        scratch.ok("model promote other");
        let is_outdated = rules < ninefold_reason::RULES.into();

        // The second time, it is as if the first had crashed before its manifest named the new rules.
        for _ in 0..2 {
            scratch.write("run/run.json", manifest.to_string());
            let ran = scratch.run("run photos.tar.gz --out run");
            assert_eq!((ran.code, ran.stderr.contains("solved again")), (Some(0), is_outdated), "{}", ran.stderr);

            scratch.ok("redo run --out expected");
            assert_eq!(scratch.json("status run")["rules"], ninefold_reason::RULES);
            assert_eq!(scratch.records("run").len(), 5);
            assert_eq!(scratch.ok("export run --status accepted").lines().count(), 1);
            assert!(
                scratch.read("run/logits.bin").starts_with(&std::fs::read(release.join("run/logits.bin")).unwrap())
            );
            if is_outdated {
                assert_eq!(scratch.records("run"), scratch.records("expected"));
                assert_eq!(scratch.text(&format!("run/results.rules-{rules}.jsonl")), old);
            }
            // Every start writes the index anew.
            let index = scratch.read("run/index.bin");
            scratch.ok("run photos.tar.gz --out run");
            assert!(scratch.read("run/index.bin") == index);
            manifest["state"] = "unfinished".into();
        }
    }
}
