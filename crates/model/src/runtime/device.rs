//! The names of the devices that networks run on.

use std::fmt;
use std::str::FromStr;

/// Where the networks run. A machine's GPUs are counted from 0, and `cuda:1` names the second.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    #[default]
    Auto,
    Cpu,
    Cuda(u8),
    WebGpu(u8),
}

#[derive(Debug, thiserror::Error)]
#[error("expected auto, cpu, cuda or webgpu; or one of several GPUs, as in cuda:1")]
pub struct ParseDeviceError;

impl FromStr for Device {
    type Err = ParseDeviceError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (kind, number) = text.split_once(':').unwrap_or((text, "0"));
        match (kind, number.parse().map_err(|_| ParseDeviceError)?) {
            ("auto", 0) => Ok(Self::Auto),
            ("cpu", 0) => Ok(Self::Cpu),
            ("cuda", number) => Ok(Self::Cuda(number)),
            ("webgpu", number) => Ok(Self::WebGpu(number)),
            _ => Err(ParseDeviceError),
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, number) = match *self {
            Self::Auto => ("auto", 0),
            Self::Cpu => ("cpu", 0),
            Self::Cuda(number) => ("cuda", number),
            Self::WebGpu(number) => ("webgpu", number),
        };
        if number == 0 { f.write_str(kind) } else { write!(f, "{kind}:{number}") }
    }
}
