//! What `doctor` says of the networks: that they read, and how fast on each device.

use std::time::{Duration, Instant};

use anyhow::ensure;
use ninefold_model::Bundle;
use ninefold_model::runtime::{Device, Runtime};
use ninefold_pipeline::Input;

use crate::{Mode, Reader};

/// The job is doubled until it takes this long.
const LONG_ENOUGH: Duration = Duration::from_millis(400);

/// Only the device in use has to work. The others are measured if they are installed, and start.
pub(crate) fn try_devices(in_use: &Runtime, bundle: &Bundle) -> anyhow::Result<String> {
    let (device, speed) = (in_use.device(), images_a_second(in_use.clone(), bundle)?);
    let measured = |other: Device| {
        let speed = images_a_second(in_use.on(other, true, |_| {}).ok()?, bundle).ok()?;
        Some(format!("; on {other}, {speed:.0}"))
    };
    let others = [Device::Cpu, Device::Cuda(0), Device::WebGpu(0)].into_iter().filter(|&other| other != device);
    Ok(format!(
        "the model {:.12} reads the built-in sample on the device {device}, at {speed:.0} images a second{}",
        bundle.id.networks,
        others.filter_map(measured).collect::<String>()
    ))
}

fn images_a_second(runtime: Runtime, bundle: &Bundle) -> anyhow::Result<f64> {
    let (reader, sample) = (Reader::with(runtime, bundle.clone(), Mode::default())?, Input::SAMPLE);
    let record = reader.read(sample)?.remove(0);
    let detail = record.detail.unwrap_or_default();
    ensure!(record.reading.solution.is_some(), "the model does not read the built-in sample: {detail}");
    let mut count = 16;
    loop {
        let started = Instant::now();
        reader.read_many(std::iter::repeat_n(sample, count))?;
        if started.elapsed() >= LONG_ENOUGH {
            return Ok(count as f64 / started.elapsed().as_secs_f64());
        }
        count *= 2;
    }
}
