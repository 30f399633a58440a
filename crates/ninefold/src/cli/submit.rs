//! `ninefold submit`: hands a job to the services, and waits for it if asked.

use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use ninefold_record::Settings;
use ninefold_services::bundles;
use ninefold_services::postgres::Run;
use ninefold_services::submit::{Request, Submitted, submit};
use ninefold_sources::Source;

use crate::Registry;
use crate::cli::exit::say;
use crate::cli::model::ensure_fits;
use crate::cli::options::{JsonOption, ModeOption, OfflineOption};
use crate::cli::registry::choose_aloud;
use crate::cli::servers::{DatabaseOption, WorkOption, short_name, tokio, work_storage};
use crate::cli::sources::SourceArgs;
use crate::cli::steer::tell_of_new_rules;
use crate::cli::wait::WaitOption;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The run's name; submitting the same thing under it again joins that run
    #[arg(long, env = "NINEFOLD_NAME", value_parser = short_name)]
    name: String,
    /// Add to the run the files that have arrived since it was submitted
    #[arg(long, env = "NINEFOLD_APPEND", value_parser = BoolishValueParser::new())]
    append: bool,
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
    let sources = args.sources.for_the_services(known, &work)?;
    let settings = Settings::new(sources.iter().map(Source::named).collect(), args.mode.mode, &bundle);
    let request = Request {
        name,
        sources: &sources,
        settings,
        access: args.sources.access.get()?,
        bundle: &bundle,
        work: &work,
        labels: labels.as_ref(),
        append: args.append,
    };
    match tokio().block_on(submit(&store, &work_storage(), &request))? {
        Submitted::Created => say(format_args!("Submitted {name:?}.")),
        Submitted::Appended { files } => {
            say(format_args!("Added {files} new files to {name:?}."));
            earlier.iter().for_each(tell_of_new_rules);
        }
        Submitted::Joined { left_out: 0 } => say(format_args!("Joined {name:?}.")),
        Submitted::Joined { left_out } => {
            say(format_args!("Joined {name:?}. It lacks {left_out} newer files, which --append would add."))
        }
    }
    args.wait.conclude(&store, name, args.format.json)
}
