//! Options that several commands share.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::num::{NonZeroU16, NonZeroUsize};
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use ninefold_model::Bundle;
use ninefold_model::runtime::{Device, Runtime};
use ninefold_reason::Mode;
use strum::VariantNames;

use crate::cli::exit::say;
use crate::cli::registry::{FolderOption, choose_aloud};

/// Parses an enum of a library's, and lists its values in the help.
pub(crate) fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse::<T>())
}

#[derive(clap::Args)]
pub(crate) struct ModeOption {
    /// How the rules may change the network's reading
    #[arg(long, env = "NINEFOLD_MODE", default_value_t, value_parser = one_of::<Mode>())]
    pub mode: Mode,
}

#[derive(clap::Args)]
pub(crate) struct ModelOption {
    /// A bundle's folder, or a name in the registry [default: a resumed run's own, the promoted one, or the built-in one]
    #[arg(long, env = "NINEFOLD_MODEL", value_name = "DIR")]
    pub model: Option<PathBuf>,
    #[command(flatten)]
    pub registry: FolderOption,
}

impl ModelOption {
    /// For a run on this machine.
    pub(crate) fn load(&self) -> anyhow::Result<Bundle> {
        choose_aloud(&self.registry.open(), self.model.as_deref())
    }
}

#[derive(clap::Args)]
pub(crate) struct RuntimeOptions {
    /// Where the networks run: cpu, cuda or webgpu, or cuda:1 for the second GPU; auto takes CUDA once that has been
    /// fetched, and otherwise the CPU
    #[arg(long, env = "NINEFOLD_DEVICE", default_value_t)]
    pub device: Device,
    #[command(flatten)]
    pub offline: OfflineOption,
}

#[derive(clap::Args)]
pub(crate) struct OfflineOption {
    /// If ONNX Runtime is missing, print the command that installs it instead of running it
    #[arg(long, env = "NINEFOLD_OFFLINE", value_parser = BoolishValueParser::new())]
    offline: bool,
}

impl OfflineOption {
    pub(crate) fn load(&self, device: Device) -> anyhow::Result<Runtime> {
        Ok(crate::runtime::load(device, self.offline, |news| say(news))?)
    }
}

impl RuntimeOptions {
    pub(crate) fn load(&self) -> anyhow::Result<Runtime> {
        self.offline.load(self.device)
    }

    /// The same, saying what `auto` has chosen.
    pub(crate) fn load_aloud(&self) -> anyhow::Result<Runtime> {
        let runtime = self.load()?;
        if self.device == Device::Auto {
            say(format_args!("Running the networks on the device {}.", runtime.device()));
        }
        Ok(runtime)
    }
}

#[derive(clap::Args)]
pub(crate) struct JobsOption {
    /// Threads that do the work [default: one for each core]
    #[arg(long, short, env = "NINEFOLD_JOBS", value_name = "N")]
    jobs: Option<NonZeroU16>,
}

impl JobsOption {
    pub(crate) fn count(&self) -> usize {
        self.given().map_or_else(crate::reader::cores, usize::from)
    }

    pub(crate) fn given(&self) -> Option<NonZeroUsize> {
        self.jobs.map(NonZeroUsize::from)
    }

    pub(crate) fn pool(&self) -> anyhow::Result<rayon::ThreadPool> {
        Ok(rayon::ThreadPoolBuilder::new().num_threads(self.count()).build()?)
    }
}

#[derive(clap::Args)]
pub(crate) struct JsonOption {
    /// Report as JSON
    #[arg(long, env = "NINEFOLD_JSON", value_parser = BoolishValueParser::new())]
    pub json: bool,
}

/// A port alone is on loopback.
pub(crate) fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let on_loopback = text.trim_start_matches(':').parse().ok().map(|port: u16| (Ipv4Addr::LOCALHOST, port).into());
    on_loopback.or_else(|| text.to_socket_addrs().ok()?.next()).ok_or("expected a port, or host:port")
}

pub(crate) fn share<T: FromStr + Copy + Into<f64>>(text: &str) -> Result<T, &'static str> {
    text.parse().ok().filter(|&share: &T| (0.0..=1.0).contains(&share.into())).ok_or("expected a number from 0 to 1")
}
