//! Options that several commands share.

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use ninefold_bundle::Bundle;
use ninefold_reason::Mode;
use ninefold_vision::runtime::{Device, Runtime};
use strum::VariantNames;

use crate::exit::say;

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
    /// A model bundle, in place of the built-in one
    #[arg(long, env = "NINEFOLD_MODEL", value_name = "DIR")]
    pub model: Option<PathBuf>,
}

impl ModelOption {
    pub(crate) fn load(&self) -> anyhow::Result<Bundle> {
        Ok(self.model.as_deref().map_or_else(|| Ok(Bundle::built_in()), Bundle::open)?)
    }
}

#[derive(clap::Args)]
pub(crate) struct RuntimeOptions {
    /// Where the networks run
    #[arg(long, env = "NINEFOLD_DEVICE", default_value_t, value_parser = one_of::<Device>())]
    pub device: Device,
    /// If ONNX Runtime is missing, print the command that installs it instead of running it
    #[arg(long, env = "NINEFOLD_OFFLINE", value_parser = BoolishValueParser::new())]
    pub offline: bool,
}

impl RuntimeOptions {
    pub(crate) fn load(&self) -> anyhow::Result<Runtime> {
        Ok(Runtime::load(self.device, self.offline, |news| say(news))?)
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
        self.jobs.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), |jobs| jobs.get().into())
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
