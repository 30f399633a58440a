//! `ninefold worker`: one process of the services.

use std::io::IsTerminal;
use std::net::SocketAddr;
use std::time::Duration;

use anyhow::Context;
use ninefold_services::{Role, Tuning, Worker};
use tokio::net::TcpListener;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::Layer;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;

use crate::cli::exit::{self, usage};
use crate::cli::options::{JobsOption, RuntimeOptions, address, one_of};
use crate::cli::servers::{BrokerOptions, DatabaseOption, tokio};
use crate::cli::signals::stop_signal;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Which service this process is; start more of a kind to scale it
    #[arg(value_parser = one_of::<Role>())]
    role: Role,
    /// Serve /metrics, /healthz and /readyz here; a port alone means loopback
    #[arg(long, env = "NINEFOLD_LISTEN", value_name = "ADDR", value_parser = address)]
    listen: Option<SocketAddr>,
    #[command(flatten)]
    jobs: JobsOption,
    #[command(flatten)]
    runtime: RuntimeOptions,
    /// How long a task may go without progress before another worker gets it
    #[arg(long, env = "NINEFOLD_LEASE", value_name = "TIME", default_value = "60s", value_parser = duration)]
    lease: Duration,
    /// How long a task may keep failing before its run does
    #[arg(long, env = "NINEFOLD_PATIENCE", value_name = "TIME", default_value = "30m", value_parser = duration)]
    patience: Duration,
    /// Staged copies, for each run, at which ingest waits for the later stages
    #[arg(long, env = "NINEFOLD_STAGING_LIMIT", value_name = "MIB", default_value_t = 2048, value_parser = clap::value_parser!(u32).range(1..))]
    staging_limit: u32,
    /// Connections to PostgreSQL, at most [default: 1, or 4 with a coordinator]
    #[arg(long, env = "NINEFOLD_CONNECTIONS", value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    connections: Option<u32>,
    /// The least level that is logged: error, warn, info or debug
    #[arg(long, env = "NINEFOLD_LOG_LEVEL", value_name = "LEVEL", default_value_t = LevelFilter::INFO)]
    log_level: LevelFilter,
    /// [default: text on a terminal, and otherwise json]
    #[arg(long, env = "NINEFOLD_LOG_FORMAT", value_enum)]
    log_format: Option<LogFormat>,
    #[command(flatten)]
    database: DatabaseOption,
    #[command(flatten)]
    broker: BrokerOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

pub(crate) fn duration(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(text));
    duration
        .ok()
        .filter(|duration| (1..=30 * 86_400).contains(&duration.as_secs()))
        .ok_or("expected a time from 1s to 30d, such as 90s or 10m")
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let (store, broker) =
        (args.database.store(args.connections.unwrap_or(args.role.connections()))?, args.broker.broker()?);
    let stop = stop_signal().context("cannot listen for signals")?;
    let runtime = args.role.includes(Role::Perception).then(|| args.runtime.load()).transpose()?;
    let bind = |address| {
        tokio()
            .block_on(TcpListener::bind(address))
            .map_err(|cause| usage(format!("cannot listen on {address}: {cause}")))
    };
    let listener = args.listen.map(bind).transpose()?;
    start_logging(args.log_level, args.log_format)?;
    let tuning = Tuning {
        jobs: args.jobs.count(),
        lease: args.lease,
        patience: args.patience,
        staging_limit: u64::from(args.staging_limit) << 20,
    };
    let outcome = tokio().block_on(Worker { role: args.role, store, broker, tuning, runtime, listener }.run(stop));
    // A thread may still be inside ONNX Runtime, whose exit handlers would pull the floor from under it.
    signal_hook::low_level::exit(exit::report(outcome).into())
}

/// Only Ninefold's own events are logged, because the libraries' can hold credentials.
fn start_logging(level: LevelFilter, format: Option<LogFormat>) -> anyhow::Result<()> {
    let layer = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
    let layer = match format.unwrap_or(if std::io::stderr().is_terminal() { LogFormat::Text } else { LogFormat::Json })
    {
        LogFormat::Text => layer.boxed(),
        LogFormat::Json => layer.json().flatten_event(true).with_span_list(false).boxed(),
    };
    let own = Targets::new().with_target("ninefold", level);
    Ok(tracing::subscriber::set_global_default(tracing_subscriber::registry().with(layer.with_filter(own)))?)
}
