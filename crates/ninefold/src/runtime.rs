//! ONNX Runtime, which a process can load only once.

use std::sync::{Mutex, PoisonError};

use ninefold_model::runtime::{Device, Runtime};

use crate::Error;

/// Fetches ONNX Runtime into the user's cache folder with `python3 -m pip`, unless it is there or `ORT_DYLIB_PATH` names
/// it. It also loads it, for the best device.
pub fn install_runtime() -> Result<(), Error> {
    load(Device::Auto, false, |_| {}).map(drop)
}

/// Loads ONNX Runtime, which must be [installed](install_runtime). The first call settles the device for the whole
/// process.
pub fn runtime(device: Device) -> Result<Runtime, Error> {
    load(device, true, |_| {})
}

pub(crate) fn load(device: Device, offline: bool, announce: impl Fn(&str)) -> Result<Runtime, Error> {
    static LOADED: Mutex<Option<Runtime>> = Mutex::new(None);
    let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
    match &*loaded {
        None => Ok(loaded.insert(Runtime::load(device, offline, announce)?).clone()),
        Some(runtime) if [Device::Auto, runtime.device()].contains(&device) => Ok(runtime.clone()),
        Some(runtime) => Err(Error::Refused(format!(
            "this process runs its networks on the device {}, and cannot use {device} too",
            runtime.device()
        ))),
    }
}
