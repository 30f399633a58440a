//! Finds ONNX Runtime, fetches it the first time, and loads it.

use std::path::{Path, PathBuf};
use std::process::Command;

use ort::environment::Environment;
use ort::logging::LogLevel;

const VERSION: &str = "1.30.0";

#[derive(Debug, thiserror::Error)]
pub enum RuntimeError {
    #[error(
        "there is no cache folder for ONNX Runtime: set HOME or XDG_CACHE_HOME, or name the library in ORT_DYLIB_PATH"
    )]
    NoCache,
    #[error("ONNX Runtime is not installed. Set ORT_DYLIB_PATH, or install it with:\n  {command}")]
    Offline { command: String },
    #[error(
        "could not fetch ONNX Runtime ({cause}). It takes Python 3 with pip, or a library named in ORT_DYLIB_PATH. The command was:\n  {command}"
    )]
    Fetch { command: String, cause: String },
    #[error("cannot load ONNX Runtime from {}: {cause}", path.display())]
    Load { path: PathBuf, cause: String },
    #[error("the device {0} is not available: this version runs its networks on the CPU")]
    Device(Device),
}

/// Where the networks run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Device {
    #[default]
    Auto,
    Cpu,
    Cuda,
    WebGpu,
}

/// A loaded ONNX Runtime. Clones share it.
#[derive(Clone)]
pub struct Runtime(pub(crate) Environment);

impl Runtime {
    /// Loads the library that `ORT_DYLIB_PATH` names, or else the one in the user's cache folder. If that is
    /// missing and `offline` is false, tells `announce` and fetches it.
    ///
    /// The process should have `ORT_DISABLE_TELEMETRY=1` in its environment.
    pub fn load(device: Device, offline: bool, announce: impl FnOnce(&str)) -> Result<Self, RuntimeError> {
        if !matches!(device, Device::Auto | Device::Cpu) {
            return Err(RuntimeError::Device(device));
        }
        let path = match std::env::var_os("ORT_DYLIB_PATH").filter(|path| !path.is_empty()) {
            Some(path) => path.into(),
            None => cached_library(offline, announce)?,
        };
        let failed = |cause: String| RuntimeError::Load { path: path.clone(), cause };
        let builder = ort::init_from(&path).map_err(|error| failed(error.to_string()))?;
        let environment = builder.with_telemetry(false).build().map_err(|error| failed(error.to_string()))?;
        environment.set_log_level(LogLevel::Fatal);
        Ok(Self(environment))
    }
}

fn cached_library(offline: bool, announce: impl FnOnce(&str)) -> Result<PathBuf, RuntimeError> {
    let cache = dirs::cache_dir().ok_or(RuntimeError::NoCache)?.join("ninefold");
    let folder = cache.join(format!("onnxruntime-{VERSION}"));
    let library = folder.join("onnxruntime/capi").join(match std::env::consts::OS {
        "windows" => "onnxruntime.dll".to_owned(),
        "macos" => format!("libonnxruntime.{VERSION}.dylib"),
        _ => format!("libonnxruntime.so.{VERSION}"),
    });
    if library.exists() {
        return Ok(library);
    }
    let command = format!("{:?}", pip_install(&folder));
    if offline {
        return Err(RuntimeError::Offline { command });
    }
    announce(&format!("Fetching ONNX Runtime {VERSION} into {} (once).", folder.display()));
    fetch(&cache, &folder, &library).map_err(|cause| RuntimeError::Fetch { command, cause: cause.to_string() })?;
    Ok(library)
}

/// Installs beside `folder` and renames, so that no process ever sees half a library.
fn fetch(cache: &Path, folder: &Path, library: &Path) -> std::io::Result<()> {
    std::fs::create_dir_all(cache)?;
    let lock = std::fs::File::create(cache.join("lock"))?;
    lock.lock()?;
    if library.exists() {
        return Ok(());
    }
    let staging = tempfile::tempdir_in(cache)?;
    let installed = staging.path().join("installed");
    let output = pip_install(&installed).output()?;
    if !output.status.success() {
        let complaints = String::from_utf8_lossy(&output.stderr);
        return Err(std::io::Error::other(complaints.trim().lines().last().unwrap_or("pip failed").to_owned()));
    }
    if folder.exists() {
        std::fs::remove_dir_all(folder)?;
    }
    std::fs::rename(installed, folder)
}

/// Microsoft's wheel holds the library for every platform, and needs no Python once it is unpacked.
fn pip_install(target: &Path) -> Command {
    let mut command = Command::new("python3");
    // `-I` keeps a `pip.py` in the current folder, which may be anyone's data, from being run.
    command.args(["-I", "-m", "pip", "install", "--no-deps", "--no-compile", "--only-binary=:all:"]);
    command.args(["--python-version", "3.12", "--target"]).arg(target).arg(format!("onnxruntime=={VERSION}"));
    command
}
