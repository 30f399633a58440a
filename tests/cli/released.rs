//! The run folders and bundles that releases have written still open, whole.

use crate::harness::{Scratch, assert_keeps, column, example, files_in, releases};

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
        assert!(!review.photo(&review.get("items?from=0&count=8")[0]).is_empty());
        // The logits and the decisions.
        scratch.ok("redo run --out again");
        assert_eq!(column(&scratch.records("again"), "digits"), column(&scratch.records("run"), "digits"));
        assert_eq!(scratch.ok("export again --status accepted").lines().count(), 1);
        // The bundle.
        scratch.write("new.jpg", example("printed.jpg"));
        assert_eq!(scratch.json("run new.jpg --model run/model")["status"], "solved");
    }
}
