//! Runs the `ninefold` binary in a scratch folder, as a user would.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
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
        command
            .env("AWS_EC2_METADATA_DISABLED", "true")
            .env("NINEFOLD_REGISTRY", self.path("registry"))
            .envs(self.env.iter().cloned());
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

    #[track_caller]
    pub(crate) fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --json"))).unwrap()
    }

    pub(crate) fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// Serves the review page on a free port of loopback.
    pub(crate) fn review(&self, arguments: &str) -> Review {
        let (mut child, mut url) = (self.spawn(&format!("review {arguments} --listen 0")), String::new());
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut url).unwrap();
        Review { address: url.split('/').nth(2).expect("the page's address").to_owned(), child }
    }

    /// A copy of the default bundle that takes every photo for far less clear than it is.
    pub(crate) fn damaged_bundle(&self, to: &str) {
        self.copy_default_bundle(to);
        let mut calibration: Value = serde_json::from_slice(&self.read(&format!("{to}/calibration.json"))).unwrap();
        (calibration["temperature"], calibration["scaling"]) = (7.0.into(), Value::Null);
        self.write(&format!("{to}/calibration.json"), calibration.to_string());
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

/// It is killed when dropped.
pub(crate) struct Review {
    child: Child,
    pub address: String,
}

impl Review {
    /// The status and the body. `headers` are whole lines, and stand in for the usual `Host`.
    pub(crate) fn request(&self, line: &str, headers: Option<&str>, body: &str) -> (u16, Vec<u8>) {
        let (mut stream, mut reply) = (TcpStream::connect(&self.address).unwrap(), Vec::new());
        let headers = headers.map_or(format!("Host: {}", self.address), str::to_owned);
        let fixed = format!("Connection: close\r\nContent-Type: application/json\r\nContent-Length: {}", body.len());
        stream.write_all(format!("{line} HTTP/1.1\r\n{headers}\r\n{fixed}\r\n\r\n{body}").as_bytes()).unwrap();
        stream.read_to_end(&mut reply).unwrap();
        let end = reply.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap();
        (String::from_utf8_lossy(&reply[9..12]).parse().unwrap(), reply.split_off(end + 4))
    }

    /// The address of something of the run that is being served.
    pub(crate) fn api(&self, path: &str) -> String {
        let run: String = serde_json::from_slice(&self.request("GET /api/run", None, "").1).unwrap();
        format!("/api/{run}/{path}")
    }

    /// The status, and the reply or its text.
    pub(crate) fn post(&self, path: &str, body: &Value) -> (u16, Value) {
        let (status, reply) = self.request(&format!("POST {}", self.api(path)), None, &body.to_string());
        (status, serde_json::from_slice(&reply).unwrap_or_else(|_| String::from_utf8_lossy(&reply).into()))
    }

    /// The first grids of the queue that `filter` gives, as in `status=solved`.
    pub(crate) fn queue(&self, filter: &str) -> Vec<Value> {
        serde_json::from_value(self.get(&format!("items?count=8&{filter}"))).unwrap()
    }

    #[track_caller]
    pub(crate) fn get(&self, path: &str) -> Value {
        let (status, body) = self.request(&format!("GET {}", self.api(path)), None, "");
        assert_eq!(status, 200, "{}", String::from_utf8_lossy(&body));
        serde_json::from_slice(&body).unwrap()
    }

    /// Decides about an item as it was when it was fetched, and returns the status.
    pub(crate) fn decide(&self, item: &Value, mut verdict: Value) -> u16 {
        verdict["revision"] = item["revision"].clone();
        self.post(&path_of(item, "/decision"), &verdict).0
    }

    pub(crate) fn photo(&self, item: &Value) -> Vec<u8> {
        self.request(&format!("GET {}", self.api(&path_of(item, "/photo"))), None, "").1
    }
}

/// Of an item on the review page, or of something of it.
pub(crate) fn path_of(item: &Value, rest: &str) -> String {
    format!("items/{}{rest}", item["id"].as_str().unwrap())
}

impl Drop for Review {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// A photo that is read correctly, and left for review.
pub(crate) fn mirrored(photo: &[u8]) -> Vec<u8> {
    let mut png = std::io::Cursor::new(Vec::new());
    image::load_from_memory(photo).unwrap().fliph().write_to(&mut png, image::ImageFormat::Png).unwrap();
    png.into_inner()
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

/// One small puzzle, as another program has written it. 7-Zip made the archives, of `a/puzzle.bmp` and `notes.txt`.
pub(crate) fn form(name: &str) -> Vec<u8> {
    fs::read(repository().join("tests/forms").join(name)).unwrap()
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

pub(crate) fn deflated_zip_of(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = rawzip::ZipArchiveWriter::new(Vec::new());
    for (name, bytes) in members {
        let (mut entry, config) =
            zip.new_file(name).compression_method(rawzip::CompressionMethod::DEFLATE).start().unwrap();
        let mut writer = config.wrap(flate2::write::DeflateEncoder::new(&mut entry, flate2::Compression::fast()));
        writer.write_all(bytes).unwrap();
        let (encoder, descriptor) = writer.finish().unwrap();
        encoder.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    zip.finish().unwrap()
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

/// A TIFF whose pages are these photos, in grey.
pub(crate) fn tiff_of(pages: &[&image::GrayImage]) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    let mut tiff = tiff::encoder::TiffEncoder::new(&mut file).unwrap();
    for page in pages {
        tiff.write_image::<tiff::encoder::colortype::Gray8>(page.width(), page.height(), page).unwrap();
    }
    file.into_inner()
}

pub(crate) fn grey(photo: &[u8]) -> image::GrayImage {
    image::load_from_memory(photo).unwrap().into_luma8()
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

/// What each release has stored, as `tests/released/make` wrote it.
pub(crate) fn releases() -> Vec<PathBuf> {
    let entries = fs::read_dir(repository().join("tests/released")).unwrap().map(|entry| entry.unwrap().path());
    let releases: Vec<PathBuf> = entries.filter(|path| path.is_dir()).collect();
    assert!(!releases.is_empty());
    releases
}

/// Every file below a folder, by its path from there.
pub(crate) fn files_in(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let files = walkdir::WalkDir::new(folder)
        .follow_links(true)
        .into_iter()
        .map(Result::unwrap)
        .filter(|entry| entry.file_type().is_file());
    let read = |path: &Path| (path.strip_prefix(folder).unwrap().display().to_string(), fs::read(path).unwrap());
    files.map(|file| read(file.path())).collect()
}

/// A later release may add fields, but none may be lost or changed.
#[track_caller]
pub(crate) fn assert_keeps(now: &str, then: &str) {
    assert_has(&json_lines(now).into(), &json_lines(then).into(), "records");
}

#[track_caller]
fn assert_has(now: &Value, then: &Value, field: &str) {
    match (now, then) {
        (Value::Object(_), Value::Object(then)) => {
            then.iter().for_each(|(field, then)| assert_has(&now[field], then, field))
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).for_each(|(now, then)| assert_has(now, then, field))
        }
        _ => assert_eq!(now, then, "{field}"),
    }
}
