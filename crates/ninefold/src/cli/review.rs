//! `ninefold review`: serves the review page, or takes in decisions that were made elsewhere.

use std::ffi::OsString;
use std::io::{Write, stdout};
use std::net::{Ipv4Addr, SocketAddr};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use ninefold_record::Decisions;
use ninefold_review::{Desk, Guard, Sample, serve};
use tokio::net::TcpListener;

use crate::cli::exit::{say, usage};
use crate::cli::options::{JsonOption, RuntimeOptions, address};
use crate::cli::report::{self, List};
use crate::cli::servers::tokio;
use crate::cli::signals::stop_signal;
use crate::cli::stdout::counted;
use crate::cli::stored::Places;

const USUAL_PORT: u16 = 9981;
const MIN_TOKEN: usize = 16;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A run folder, or the name of a run on the services
    run: OsString,
    /// Show this many solved records, drawn at random, and bound the share of all that are wrong
    #[arg(long, env = "NINEFOLD_SAMPLE", value_name = "N")]
    sample: Option<NonZeroUsize>,
    /// Show just the grids that this names: a night's verdict.json, or the --json of `eval` or `compare`
    #[arg(long, env = "NINEFOLD_FROM", value_name = "FILE.json", conflicts_with_all = ["sample", "import"])]
    from: Option<PathBuf>,
    /// Which of its lists to show [default: all]
    #[arg(long, env = "NINEFOLD_LIST", value_delimiter = ',', requires = "from")]
    list: Vec<List>,
    /// The same seed draws the same sample
    #[arg(long, env = "NINEFOLD_SEED", default_value_t = 0)]
    seed: u64,
    /// The name that is saved with decisions, unless the page gives one [default: the user's]
    #[arg(long, env = "NINEFOLD_REVIEWER", value_name = "NAME")]
    reviewer: Option<String>,
    /// Save these labels, such as a Label Studio export, as decisions, instead of serving the page
    #[arg(long, env = "NINEFOLD_IMPORT", value_name = "FILE", conflicts_with = "sample")]
    import: Option<PathBuf>,
    /// Serve the page here; any address but loopback takes a token [default: 127.0.0.1:9981, or a free port]
    #[arg(long, env = "NINEFOLD_REVIEW_LISTEN", value_name = "ADDR", value_parser = address)]
    listen: Option<SocketAddr>,
    /// A host name under which the page may be reached
    #[arg(long, env = "NINEFOLD_ALLOW_HOST", value_name = "NAME", value_delimiter = ',')]
    allow_host: Vec<String>,
    /// At least 16 letters and digits [default: a random one, where one is needed]
    #[arg(long, env = "NINEFOLD_TOKEN", hide_env_values = true)]
    token: Option<String>,
    #[command(flatten)]
    runtime: RuntimeOptions,
    #[command(flatten)]
    format: JsonOption,
    #[command(flatten)]
    places: Places,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let is_weak = |token: &String| {
        token.len() < MIN_TOKEN || !token.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter))
    };
    if args.token.as_ref().is_some_and(is_weak) {
        return Err(usage(format!("a token has at least {MIN_TOKEN} letters, digits, dashes or underscores")));
    }
    let run = args.places.run(&args.run)?;
    let reviewer = args
        .reviewer
        .or_else(|| ["USER", "USERNAME"].iter().find_map(|name| std::env::var(name).ok()))
        .unwrap_or("reviewer".to_owned());
    if let Some(path) = &args.import {
        let (decisions, unused) = args.places.access.labels(path)?.as_decisions(&*run, &reviewer)?;
        anyhow::ensure!(
            !decisions.is_empty(),
            usage(format!("no label in {} fits an image of the run and is a person's", path.display()))
        );
        Decisions::default().add(&*run, |_| Ok(decisions.clone()))?;
        say(format_args!(
            "Saved {}, and passed over {} (for no grid of the run, or the machine's own).",
            counted(decisions.len(), "decision"),
            counted(unused, "label")
        ));
        return Ok(());
    }
    if !run.is_finished() {
        say(format_args!("warning: {} is unfinished, so the page has only its records so far", run.name()));
    }
    let sample = args.sample.map(|size| Sample { size: size.get(), seed: args.seed });
    sample.inspect(|_| say("Drawing the sample, and fetching its photos."));
    let (runtime, on_loopback) = (args.runtime, |port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
    let mut desk = Desk::new(run, reviewer, sample, move || runtime.load())?;
    if let Some(path) = &args.from {
        desk = desk.only(&report::listed(path, &args.list)?)?;
        anyhow::ensure!(
            desk.progress()?.total > 0,
            usage(format!("{} lists no such grid of this run", path.display()))
        );
    }
    let desk = Arc::new(desk);
    std::thread::spawn({
        let desk = Arc::clone(&desk);
        // Whatever goes wrong here shows on the page, when that photo is asked for.
        move || desk.fetch_photos().ok()
    });
    let addresses = args.listen.map_or_else(|| vec![on_loopback(USUAL_PORT), on_loopback(0)], |address| vec![address]);
    let listener = tokio()
        .block_on(TcpListener::bind(addresses.as_slice()))
        .map_err(|cause| usage(format!("cannot listen on {}: {cause}", addresses[0])))?;
    let (guard, stop) = (Guard::new(listener.local_addr()?, args.allow_host, args.token)?, stop_signal()?);
    say("Open this address. Each decision is saved at once; Ctrl-C ends the review.");
    writeln!(stdout(), "{}", guard.url())?;
    tokio().block_on(async {
        tokio::select! {
            served = serve(listener, Arc::clone(&desk), guard) => served,
            () = stop => Ok(()),
        }
    })?;
    report::print("review.txt", &desk.progress()?, args.format.json)
}
