//! Runs the `ninefold` binary in a scratch folder, as a user would.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) struct Scratch {
    folder: TempDir,
    pub env: Vec<(String, String)>,
}

pub(crate) struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    pub(crate) fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), env: Vec::new() }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// `line` is split at spaces. The developer's own settings and credentials are kept out.
    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ninefold"));
        for (name, _) in std::env::vars().filter(|(name, _)| {
            ["NINEFOLD_", "AWS_", "AMQP_", "DATABASE_", "PG"].iter().any(|own| name.starts_with(own))
        }) {
            command.env_remove(name);
        }
        command.env("AWS_EC2_METADATA_DISABLED", "true").envs(self.env.iter().cloned());
        command.args(line.split_whitespace()).current_dir(&self.folder).stdin(Stdio::null());
        command
    }

    pub(crate) fn run(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }

    /// Runs a command that must succeed, and returns what it printed.
    #[track_caller]
    pub(crate) fn ok(&self, line: &str) -> String {
        let ran = self.run(line);
        assert_eq!(ran.code, Some(0), "`ninefold {line}` failed:\n{}{}", ran.stdout, ran.stderr);
        ran.stdout
    }

    pub(crate) fn spawn(&self, line: &str) -> Child {
        self.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    /// The records of a run folder.
    pub(crate) fn records(&self, run: &str) -> Vec<Value> {
        json_lines(&String::from_utf8(self.read(&format!("{run}/results.jsonl"))).unwrap())
    }

    /// Copies the default bundle, to be altered.
    pub(crate) fn copy_default_bundle(&self, to: &str) {
        for file in fs::read_dir(repository().join("models/default")).unwrap().map(Result::unwrap) {
            self.write(&format!("{to}/{}", file.file_name().display()), fs::read(file.path()).unwrap());
        }
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self { code: output.status.code(), stdout, stderr }
    }
}

impl Ran {
    #[track_caller]
    pub(crate) fn assert_fails(&self, code: i32, message: &str) {
        assert!(
            self.code == Some(code) && self.stderr.contains(message),
            "exit {:?}, wanted {code} and {message:?}:\n{}",
            self.code,
            self.stderr
        );
    }
}

pub(crate) fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub(crate) fn example(name: &str) -> Vec<u8> {
    fs::read(repository().join("examples").join(name)).unwrap()
}

pub(crate) fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// One field of each record, as text.
pub(crate) fn column(records: &[Value], field: &str) -> Vec<String> {
    records
        .iter()
        .map(|record| record[field].as_str().map_or_else(|| record[field].to_string(), str::to_owned))
        .collect()
}

/// A plain tar of these names and contents.
pub(crate) fn tar_of(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        tar.append_data(&mut header, name, *bytes).unwrap();
    }
    tar.into_inner().unwrap()
}

/// `name` is as `kill` takes it.
pub(crate) fn signal(child: &Child, name: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success());
}

/// The limit only keeps a broken test from hanging.
#[track_caller]
pub(crate) fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let (started, mut pause) = (Instant::now(), Duration::from_millis(2));
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(240), "gave up waiting until {what}");
        std::thread::sleep(pause);
        pause = (pause + pause / 4).min(Duration::from_millis(100));
    }
}
