//! `ninefold submit`: hands a job to the services, and waits for it if asked.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::BoolishValueParser;
use ninefold_record::Settings;
use ninefold_services::bundles;
use ninefold_services::postgres::Run;
use ninefold_services::submit::{Request, Submitted, Taken, submit};
use ninefold_sources::Source;

use crate::Registry;
use crate::cli::exit::say;
use crate::cli::model::ensure_fits;
use crate::cli::options::{JsonOption, ModeOption, OfflineOption};
use crate::cli::registry::choose_aloud;
use crate::cli::servers::{DatabaseOption, WorkOption, short_name, tokio, work_storage};
use crate::cli::sources::SourceArgs;
use crate::cli::steer::tell_of_new_rules;
use crate::cli::summary::tell_of_changes;
use crate::cli::wait::WaitOption;
use crate::cli::worker::duration;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The run's name; submitting the same thing under it again joins that run
    #[arg(long, env = "NINEFOLD_NAME", value_parser = short_name)]
    name: String,
    /// Add to the run the files that have arrived or changed since it was submitted
    #[arg(long, env = "NINEFOLD_APPEND", value_parser = BoolishValueParser::new())]
    append: bool,
    /// Have the coordinators keep adding what arrives in S3, until the run is cancelled
    #[arg(long, env = "NINEFOLD_WATCH", value_parser = BoolishValueParser::new())]
    watch: bool,
    /// For --watch: the least pause between two listings
    #[arg(long, env = "NINEFOLD_WATCH_EVERY", value_name = "TIME", default_value = "10s", value_parser = duration)]
    watch_every: Duration,
    /// Free workers take the run with the highest number first [default: a joined run's own, or 0]
    #[arg(long, env = "NINEFOLD_PRIORITY", value_name = "N", allow_negative_numbers = true)]
    priority: Option<i32>,
    /// Score the run against these labels when it has finished, and store the figures
    #[arg(long, env = "NINEFOLD_LABELS", value_name = "FILE")]
    labels: Option<PathBuf>,
    #[command(flatten)]
    wait: WaitOption,
    #[command(flatten)]
    mode: ModeOption,
    /// A bundle's folder, or a name in the services' registry [default: a joined run's own, the promoted one, or the built-in one]
    #[arg(long, env = "NINEFOLD_MODEL", value_name = "DIR")]
    model: Option<PathBuf>,
    #[command(flatten)]
    offline: OfflineOption,
    #[command(flatten)]
    format: JsonOption,
    #[command(flatten)]
    database: DatabaseOption,
    #[command(flatten)]
    work: WorkOption,
    #[command(flatten)]
    sources: SourceArgs,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let (work, name, store) = (args.work.url()?, &args.name, args.database.connect()?);
    let earlier = tokio().block_on(store.find(name))?;
    let own = match earlier.as_ref().filter(|_| args.model.is_none()) {
        Some(Run { spec, .. }) => {
            tokio().block_on(bundles::find(&work_storage(), &spec.bundle, spec.settings.model.networks))?
        }
        None => None,
    };
    let registry = Registry::Services { store: store.clone(), work: None };
    let bundle = own.map_or_else(|| choose_aloud(&registry, args.model.as_deref()), Ok)?;
    ensure_fits(&bundle, &args.offline)?;
    let labels = args.labels.as_ref().map(|path| args.sources.access.labels(path)).transpose()?;
    let known = earlier.as_ref().map_or(&[][..], |run| &run.spec.settings.sources);
    let sources =
        if args.watch { args.sources.to_watch(known, &work)? } else { args.sources.for_the_services(known, &work)? };
    let settings = Settings::new(sources.iter().map(Source::named).collect(), args.mode.mode, &bundle);
    let request = Request {
        name,
        sources: &sources,
        listings: &[],
        settings,
        access: args.sources.access.get()?,
        bundle: &bundle,
        work: &work,
        labels: labels.as_ref(),
        append: args.append,
        watch: args.watch.then_some(args.watch_every),
        priority: args.priority,
    };
    match submit(&store, &work_storage(), tokio().handle(), &request)? {
        Submitted::Created => say(format_args!("Submitted {name:?}.")),
        Submitted::Appended(Taken { new, changed, first_changed }) => {
            say(format_args!("Added {new} new files to {name:?}."));
            tell_of_changes(&first_changed, changed);
            earlier.iter().for_each(tell_of_new_rules);
        }
        Submitted::Joined(Taken { new: 0, changed: 0, .. }) => say(format_args!("Joined {name:?}.")),
        Submitted::Joined(Taken { new, changed, .. }) => {
            say(format_args!("Joined {name:?}. It lacks {} newer files, which --append would add.", new + changed))
        }
    }
    if args.watch {
        say("The coordinators will add what arrives, until `ninefold cancel` stops them.");
    }
    args.wait.conclude(&store, name, args.format.json)
}
