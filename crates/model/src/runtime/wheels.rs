//! Microsoft's wheels, which hold ONNX Runtime and its providers for every platform and need no Python once they are
//! unpacked. Each is fetched into the user's cache folder the first time that it is needed.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, OS};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::RuntimeError;

const RUNTIME_VERSION: &str = "1.32.0";
/// A paragraph for each wheel.
const PINS: &str = include_str!("wheels.txt");

#[derive(Clone, Copy)]
pub(super) enum Wheel {
    Cpu,
    /// The same runtime, with the CUDA provider beside it.
    Cuda,
    /// A provider that plugs into either.
    WebGpu,
}

impl Wheel {
    fn requirement(self) -> (&'static str, &'static str) {
        match self {
            Self::Cpu => ("onnxruntime", RUNTIME_VERSION),
            Self::Cuda => ("onnxruntime-gpu", RUNTIME_VERSION),
            Self::WebGpu => ("onnxruntime-ep-webgpu", "0.6.0"),
        }
    }

    /// Its folder in the cache, and its library there.
    fn paths(self) -> Result<(PathBuf, PathBuf), RuntimeError> {
        let (name, version) = self.requirement();
        let folder = dirs::cache_dir().ok_or(RuntimeError::NoCache)?.join(format!("ninefold/{name}-{version}"));
        let library = folder.join(match (self, OS) {
            (Self::WebGpu, _) => format!("onnxruntime_ep_webgpu/{DLL_PREFIX}onnxruntime_providers_webgpu{DLL_SUFFIX}"),
            (_, "windows") => "onnxruntime/capi/onnxruntime.dll".to_owned(),
            (_, "macos") => format!("onnxruntime/capi/libonnxruntime.{version}.dylib"),
            _ => format!("onnxruntime/capi/libonnxruntime.so.{version}"),
        });
        Ok((folder, library))
    }

    pub(super) fn is_cached(self) -> bool {
        self.paths().is_ok_and(|(_, library)| library.exists())
    }

    /// If it is missing and `offline` is false, tells `announce` and fetches it.
    pub(super) fn library(self, offline: bool, announce: &impl Fn(&str)) -> Result<PathBuf, RuntimeError> {
        let ((folder, library), (name, version)) = (self.paths()?, self.requirement());
        if library.exists() {
            return Ok(library);
        }
        let command = format!("{:?}", pip_install(&folder).arg(format!("{name}=={version}")));
        if offline {
            return Err(RuntimeError::Offline { command });
        }
        announce(&format!("Fetching {name} {version} into {} (once).", folder.display()));
        self.fetch(&folder, &library).map_err(|cause| RuntimeError::Fetch { command, cause: cause.to_string() })?;
        Ok(library)
    }

    /// Installs beside `folder` and renames, so that no process ever sees half a library.
    fn fetch(self, folder: &Path, library: &Path) -> std::io::Result<()> {
        let cache = folder.with_file_name("");
        std::fs::create_dir_all(&cache)?;
        let lock = std::fs::File::create(cache.join("lock"))?;
        lock.lock()?;
        if library.exists() {
            return Ok(());
        }
        let staging = tempfile::tempdir_in(cache)?;
        let installed = staging.path().join("installed");
        let (pins, (name, version)) = (staging.path().join("requirements.txt"), self.requirement());
        let pinned = PINS.split("\n\n").find(|pins| pins.starts_with(&format!("{name}=={version} ")));
        std::fs::write(&pins, pinned.expect("each wheel is pinned"))?;
        let output = pip_install(&installed).args(["--require-hashes", "--requirement"]).arg(pins).output()?;
        if !output.status.success() {
            let complaints = String::from_utf8_lossy(&output.stderr);
            return Err(std::io::Error::other(complaints.trim().lines().last().unwrap_or("pip failed").to_owned()));
        }
        if folder.exists() {
            std::fs::remove_dir_all(folder)?;
        }
        std::fs::rename(installed, folder)
    }
}

fn pip_install(target: &Path) -> Command {
    let mut command = Command::new("python3");
    // `-I` keeps a `pip.py` in the current folder, which may be anyone's data, from being run.
    command.args(["-I", "-m", "pip", "install", "--no-deps", "--no-compile", "--only-binary=:all:"]);
    command.args(["--python-version", "3.12", "--target"]).arg(target);
    command
}
