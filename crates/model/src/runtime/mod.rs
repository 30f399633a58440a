//! Loads ONNX Runtime, and settles which device the networks run on.

mod device;
mod wheels;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ort::environment::Environment;
use ort::ep::cuda::ConvAlgorithmSearch;
use ort::ep::{ArenaExtendStrategy, CUDA};
use ort::logging::LogLevel;
use ort::session::Session;
use ort::session::builder::{AutoDevicePolicy, SessionBuilder};
use ort::value::Tensor;

pub use self::device::{Device, ParseDeviceError};
use self::wheels::Wheel;
use crate::Bundle;

/// Signs of NVIDIA's driver: on Linux, under WSL2 and in its containers, and on Windows.
const NVIDIA_DRIVER: [&str; 3] = ["/dev/nvidiactl", "/dev/dxg", r"C:\Windows\System32\nvcuda.dll"];
/// Threads that wait for a GPU while the cores are busy with others. More fill its batches better, but each holds photos.
const WAITING_THREADS: usize = 24;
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

/// A loaded ONNX Runtime. Clones share it.
#[derive(Clone)]
pub struct Runtime {
    environment: Environment,
    device: Device,
    is_on_gpu: bool,
    relay: Arc<Relay>,
}

/// One call of a network.
pub struct Call<'a> {
    /// Its file's name.
    pub network: &'a str,
    pub shape: &'a [usize],
    /// Along the first axis. The rest is padding.
    pub items: usize,
    pub input: &'a [u8],
    pub on_gpu: bool,
}

/// Makes a call, and returns its items' rows.
pub type Make<'a> = &'a dyn Fn() -> Result<Vec<f32>, String>;
type Relay = dyn Fn(&Call, Make) -> Result<Vec<f32>, String> + Send + Sync;

impl Runtime {
    /// Loads the library that `ORT_DYLIB_PATH` names, or else the one in the user's cache folder. What is missing there
    /// is fetched unless `offline`, and `announce` is told.
    ///
    /// A device that is asked for and does not start is an error. `Auto` takes CUDA if that is installed and starts.
    /// The process should have `ORT_DISABLE_TELEMETRY=1` in its environment.
    pub fn load(device: Device, offline: bool, announce: impl Fn(&str)) -> Result<Self, RuntimeError> {
        let named = std::env::var_os("ORT_DYLIB_PATH").filter(|path| !path.is_empty()).map(PathBuf::from);
        let is_cuda_at_hand = has_nvidia_driver() && (named.is_some() || Wheel::Cuda.is_cached());
        let candidate = match device {
            Device::Auto if is_cuda_at_hand => Device::Cuda(0),
            Device::Auto => Device::Cpu,
            asked => asked,
        };
        let wheel = if matches!(candidate, Device::Cuda(_)) && has_nvidia_driver() { Wheel::Cuda } else { Wheel::Cpu };
        let path = named.map_or_else(|| wheel.library(offline, &announce), Ok)?;
        let failed = |cause: String| RuntimeError::Load { path: path.clone(), cause };
        let builder = ort::init_from(&path).map_err(|error| match &error {
            // The system's own words are only in the source.
            ort::LoadDynamicError::Dlopen { error, .. } => failed(error.source().unwrap_or(error).to_string()),
            other => failed(other.to_string()),
        })?;
        let environment = builder.with_telemetry(false).build().map_err(|error| failed(error.to_string()))?;
        environment.set_log_level(LogLevel::Fatal);

        let on_the_cpu = Self { environment, device: Device::Cpu, is_on_gpu: false, relay: Arc::new(|_, make| make()) };
        match on_the_cpu.on(candidate, offline, &announce) {
            Err(RuntimeError::Device(_, cause)) if device == Device::Auto => {
                announce(&format!("CUDA does not start: {cause}."));
                Ok(on_the_cpu)
            }
            started => started,
        }
    }

    /// Starts another device. CUDA starts only if it was a candidate when the library was loaded.
    pub fn on(&self, device: Device, offline: bool, announce: impl Fn(&str)) -> Result<Self, RuntimeError> {
        let runtime = Self { device, is_on_gpu: true, ..self.clone() };
        let started = match device {
            Device::Auto | Device::Cpu => return Ok(self.on_the_cpu()),
            Device::Cuda(_) if !has_nvidia_driver() => Err("there is no NVIDIA driver".to_owned()),
            Device::Cuda(_) => {
                runtime.try_a_network().map_err(|error| format!("{error}; it takes CUDA 13 and cuDNN 9"))
            }
            Device::WebGpu(number) => runtime.plug_in_webgpu(&Wheel::WebGpu.library(offline, &announce)?, number),
        };
        started.map(|()| runtime).map_err(|cause| RuntimeError::Device(device, cause))
    }

    /// The one in use, which is never `Auto`.
    pub fn device(&self) -> Device {
        self.device
    }

    pub fn is_on_gpu(&self) -> bool {
        self.is_on_gpu
    }

    /// The threads that it takes to keep so many cores and the device busy.
    pub fn threads_for(&self, cores: usize) -> usize {
        cores + if self.is_on_gpu { WAITING_THREADS } else { 0 }
    }

    pub fn on_the_cpu(&self) -> Self {
        Self { device: Device::Cpu, is_on_gpu: false, ..self.clone() }
    }

    /// Has every call of a network go through `relay`, which may count it, or answer in the device's place.
    pub fn through(self, relay: impl Fn(&Call, Make) -> Result<Vec<f32>, String> + Send + Sync + 'static) -> Self {
        Self { relay: Arc::new(relay), ..self }
    }

    /// The same device, fed as a GPU is. That lets the feeding be measured on any machine.
    pub fn fed_as_a_gpu(self) -> Self {
        Self { is_on_gpu: true, ..self }
    }

    pub fn make(&self, call: &Call, make: Make) -> Result<Vec<f32>, String> {
        (self.relay)(call, make)
    }

    /// The cores are busy with other photos, so a session has no threads of its own.
    pub fn session(&self) -> ort::Result<SessionBuilder> {
        // Weights that a network names and is not handed would otherwise be taken from the working directory.
        let builder = Session::builder(&self.environment)?
            .with_intra_threads(1)?
            .with_config_entry("session.model_external_initializers_file_folder_path", "/not-in-the-bundle")?;
        // A GPU computes integer layers in floats, so their weights are converted once, and not in each call.
        let is_float = if matches!(self.device, Device::Auto | Device::Cpu) { "0" } else { "1" };
        let builder = builder.with_config_entry("session.disable_quant_qdq", is_float)?;
        Ok(match self.device {
            // A search by timing could choose differently each time, and TF32 would change the readings.
            Device::Cuda(number) => {
                let provider = CUDA::default()
                    .with_device_id(number.into())
                    .with_conv_algorithm_search(ConvAlgorithmSearch::Heuristic)
                    .with_tf32(false);
                let provider = provider.with_arena_extend_strategy(ArenaExtendStrategy::SameAsRequested);
                builder.with_execution_providers([provider.build().error_on_failure()])?
            }
            Device::WebGpu(number) => builder.with_devices(self.webgpu_devices().nth(number.into()), None)?,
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

    fn plug_in_webgpu(&self, library: &Path, number: u8) -> Result<(), String> {
        if self.webgpu_devices().next().is_none() {
            self.environment.register_ep_library("webgpu", library).map_err(|error| error.to_string())?;
        }
        match self.webgpu_devices().count() {
            0 => Err("it finds no GPU; on Linux it takes libvulkan1 and a Vulkan driver".to_owned()),
            count if count <= number.into() => Err(format!("the last GPU that it finds is number {}", count - 1)),
            _ => Ok(()),
        }
    }

    fn webgpu_devices(&self) -> impl Iterator<Item = ort::device::Device<'_>> {
        self.environment.devices().filter(|device| device.ep().is_ok_and(|provider| provider == WEBGPU_PROVIDER))
    }
}

fn has_nvidia_driver() -> bool {
    NVIDIA_DRIVER.iter().any(|path| Path::new(path).exists())
}
