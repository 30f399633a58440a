//! Loads ONNX Runtime, and settles which device the networks run on.

mod wheels;

use std::error::Error;
use std::path::{Path, PathBuf};

use ort::environment::Environment;
use ort::ep::cuda::ConvAlgorithmSearch;
use ort::ep::{ArenaExtendStrategy, CUDA};
use ort::logging::LogLevel;
use ort::session::Session;
use ort::session::builder::{AutoDevicePolicy, SessionBuilder};
use ort::value::Tensor;

use self::wheels::Wheel;
use crate::Bundle;

/// Signs of NVIDIA's driver: on Linux, under WSL, and on Windows.
const NVIDIA_DRIVER: [&str; 3] = ["/dev/nvidiactl", "/usr/lib/wsl/lib/libcuda.so.1", r"C:\Windows\System32\nvcuda.dll"];
const WEBGPU_PROVIDER: &str = "WebGpuExecutionProvider";

#[derive(Debug, thiserror::Error)]
pub enum RuntimeError {
    #[error(
        "there is no cache folder for ONNX Runtime: set HOME or XDG_CACHE_HOME, or name the library in ORT_DYLIB_PATH"
    )]
    NoCache,
    #[error(
        "ONNX Runtime, or its provider for that device, is not installed. Set ORT_DYLIB_PATH, or install it with:\n  {command}"
    )]
    Offline { command: String },
    #[error(
        "could not fetch ONNX Runtime ({cause}). It takes Python 3 with pip, or a library named in ORT_DYLIB_PATH. The command was:\n  {command}"
    )]
    Fetch { command: String, cause: String },
    #[error("cannot load ONNX Runtime from {}: {cause}", path.display())]
    Load { path: PathBuf, cause: String },
    #[error("the device {0} is not available: {1}")]
    Device(Device, String),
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
pub struct Runtime {
    environment: Environment,
    device: Device,
    /// Is told the number of items in each call of a network.
    pub observe: fn(usize),
}

impl Runtime {
    /// Loads the library that `ORT_DYLIB_PATH` names, or else the one in the user's cache folder. What is missing there
    /// is fetched unless `offline`, and `announce` is told.
    ///
    /// A device that is asked for and does not start is an error. `Auto` takes CUDA if that is installed and starts.
    /// The process should have `ORT_DISABLE_TELEMETRY=1` in its environment.
    pub fn load(device: Device, offline: bool, announce: impl Fn(&str)) -> Result<Self, RuntimeError> {
        let named = std::env::var_os("ORT_DYLIB_PATH").filter(|path| !path.is_empty()).map(PathBuf::from);
        let has_driver = NVIDIA_DRIVER.iter().any(|path| Path::new(path).exists());
        let candidate = match device {
            Device::Cuda if !has_driver => {
                return Err(RuntimeError::Device(device, "there is no NVIDIA driver".to_owned()));
            }
            Device::Auto if has_driver && (named.is_some() || Wheel::Cuda.is_cached()) => Device::Cuda,
            Device::Auto => Device::Cpu,
            asked => asked,
        };
        let wheel = if candidate == Device::Cuda { Wheel::Cuda } else { Wheel::Cpu };
        let path = named.map_or_else(|| wheel.library(offline, &announce), Ok)?;
        let failed = |cause: String| RuntimeError::Load { path: path.clone(), cause };
        let builder = ort::init_from(&path).map_err(|error| match &error {
            // The system's own words are only in the source.
            ort::LoadDynamicError::Dlopen { error, .. } => failed(error.source().unwrap_or(error).to_string()),
            other => failed(other.to_string()),
        })?;
        let environment = builder.with_telemetry(false).build().map_err(|error| failed(error.to_string()))?;
        environment.set_log_level(LogLevel::Fatal);

        let runtime = Self { environment, device: candidate, observe: |_| {} };
        let started = match candidate {
            Device::WebGpu => runtime.plug_in_webgpu(&Wheel::WebGpu.library(offline, &announce)?),
            Device::Cuda => runtime.try_a_network().map_err(|error| format!("{error}; it takes CUDA 13 and cuDNN 9")),
            _ => Ok(()),
        };
        match started {
            Ok(()) => Ok(runtime),
            Err(cause) if device == Device::Auto => {
                announce(&format!("CUDA does not start: {cause}."));
                Ok(runtime.on_the_cpu())
            }
            Err(cause) => Err(RuntimeError::Device(device, cause)),
        }
    }

    /// The one in use, which is never `Auto`.
    pub fn device(&self) -> Device {
        self.device
    }

    /// A GPU earns its keep only on large batches.
    pub fn is_on_gpu(&self) -> bool {
        self.device != Device::Cpu
    }

    pub fn observed(self, observe: fn(usize)) -> Self {
        Self { observe, ..self }
    }

    pub fn on_the_cpu(&self) -> Self {
        Self { device: Device::Cpu, ..self.clone() }
    }

    /// Each thread has its own sessions, so a session needs no threads of its own.
    pub fn session(&self) -> ort::Result<SessionBuilder> {
        // Weights that a network names and is not handed would otherwise be taken from the working directory.
        let builder = Session::builder(&self.environment)?
            .with_intra_threads(1)?
            .with_config_entry("session.model_external_initializers_file_folder_path", "/not-in-the-bundle")?;
        Ok(match self.device {
            // Batches vary in size, so a search for each shape would never pay. TF32 would change the readings.
            Device::Cuda => {
                let provider = CUDA::default()
                    .with_device_id(0)
                    .with_conv_algorithm_search(ConvAlgorithmSearch::Heuristic)
                    .with_tf32(false);
                let provider = provider.with_arena_extend_strategy(ArenaExtendStrategy::SameAsRequested);
                builder.with_execution_providers([provider.build().error_on_failure()])?
            }
            Device::WebGpu => builder.with_devices(self.webgpu_devices().take(1), None)?,
            Device::Auto | Device::Cpu => builder.with_auto_device(AutoDevicePolicy::PreferCPU)?,
        })
    }

    /// CUDA's provider loads cuDNN only at the first convolution, so making a session proves nothing.
    fn try_a_network(&self) -> ort::Result<()> {
        let bundle = Bundle::built_in();
        let spec = &bundle.manifest.quick;
        let shape = [1, spec.planes.len(), spec.side, spec.side];
        let input = Tensor::from_array((shape, vec![0_u8; shape.iter().product()]))?;
        self.session()?.commit_from_memory(bundle.file(&spec.file))?.run(ort::inputs![input]).map(drop)
    }

    fn plug_in_webgpu(&self, library: &Path) -> Result<(), String> {
        self.environment.register_ep_library("webgpu", library).map_err(|error| error.to_string())?;
        self.webgpu_devices()
            .next()
            .map(drop)
            .ok_or_else(|| "it finds no GPU; on Linux it takes libvulkan1 and a Vulkan driver".to_owned())
    }

    fn webgpu_devices(&self) -> impl Iterator<Item = ort::device::Device<'_>> {
        self.environment.devices().filter(|device| device.ep().is_ok_and(|provider| provider == WEBGPU_PROVIDER))
    }
}
