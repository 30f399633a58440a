//! Bad usage is refused before any work starts, with a message that names the cause.

use std::fs;

use crate::harness::{Ran, Scratch, column, example, json_lines};

#[test]
fn bad_usage_exits_with_2_and_writes_nothing() {
    let scratch = Scratch::new();
    scratch.write("a.jpg", example("printed.jpg"));
    scratch.write("empty/notes.txt", "no photos here");
    scratch.copy_default_bundle("broken");
    scratch.write("broken/quick.onnx", "not a network");
    for (arguments, message) in [
        ("missing.jpg", "cannot read missing.jpg"),
        ("empty", "empty is not an image or an archive, and holds none"),
        ("a.jpg ./a.jpg", "the same source"),
        (". a.jpg", "a.jpg lies in ., which is a source too"),
        ("a.jpg --mode best", "possible values: baseline, joint, unique, wildcard"),
        ("a.jpg --model nowhere", "nowhere/manifest.json"),
        ("a.jpg --model broken", "quick.onnx"),
        ("a.jpg --device cuda", "cuda is not available"),
        ("a.jpg --jobs 0", "--jobs"),
    ] {
        scratch.run(&format!("run {arguments} --out run")).assert_fails(2, message);
        assert!(!scratch.path("run").exists(), "{arguments}");
    }
}

#[test]
fn offline_prints_the_command_that_would_fetch_the_runtime() {
    let scratch = Scratch::new();
    scratch.write("a.jpg", example("printed.jpg"));
    let mut command = scratch.command("run a.jpg --offline");
    command.env_remove("ORT_DYLIB_PATH").env("HOME", scratch.path("home")).env("XDG_CACHE_HOME", scratch.path("cache"));
    Ran::from(command.output().unwrap()).assert_fails(2, "onnxruntime==");
    Ran::from(command.env("ORT_DYLIB_PATH", scratch.path("a.jpg")).output().unwrap())
        .assert_fails(2, "cannot load ONNX Runtime");
}

#[test]
fn an_uncalibrated_bundle_solves_nothing() {
    let scratch = Scratch::new();
    scratch.write("a.jpg", example("printed.jpg"));
    scratch.copy_default_bundle("model");
    fs::remove_file(scratch.path("model/calibration.json")).unwrap();
    assert_eq!(column(&json_lines(&scratch.ok("run a.jpg --model model --json")), "reason"), ["uncalibrated"]);
}

#[test]
fn every_mode_solves_a_clean_photo_and_is_recorded() {
    let mut scratch = Scratch::new();
    scratch.write("a.jpg", example("printed.jpg"));
    for mode in ["baseline", "joint", "unique", "wildcard"] {
        scratch.env = vec![("NINEFOLD_MODE".into(), mode.into())];
        scratch.ok(&format!("run a.jpg --out {mode}"));
        assert_eq!(column(&scratch.records(mode), "status"), ["solved"]);
        assert_eq!(column(&json_lines(&scratch.ok(&format!("status {mode} --json"))), "mode"), [mode]);
    }
}

#[test]
fn the_default_bundle_stays_under_five_megabytes() {
    assert!(ninefold_model::Bundle::built_in().files().values().map(|bytes| bytes.len()).sum::<usize>() < 5_000_000);
}

#[test]
fn a_shell_can_complete_commands_and_options() {
    let (scratch, complete) = (
        Scratch::new(),
        r#". ./script; COMP_WORDS=(ninefold solve --me); COMP_CWORD=2; _ninefold ninefold --me solve; echo "${COMPREPLY[@]}""#,
    );
    scratch.write("script", scratch.ok("completions bash"));
    let completed =
        std::process::Command::new("bash").args(["-c", complete]).current_dir(scratch.path("")).output().unwrap();
    assert_eq!(completed.stdout, b"--method\n");
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn a_runtime_that_cannot_be_loaded_says_why() {
    let mut scratch = Scratch::new();
    scratch.write("a.jpg", crate::harness::example("printed.jpg"));
    scratch.env.push(("ORT_DYLIB_PATH".to_owned(), scratch.path("a.jpg").display().to_string()));
    scratch.run("run a.jpg").assert_fails(2, "invalid ELF header");
}
