//! `ninefold redo`: a new run from the kept logits of an old one.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use ninefold_reason::Mode;

use crate::cli::exit::{say, usage};
use crate::cli::options::{JobsOption, JsonOption, ModelOption, one_of};
use crate::cli::servers::{DatabaseOption, short_name};
use crate::cli::status;
use crate::cli::wait::WaitOption;
use crate::{AnyRun, Redo, Redone, Registry};

#[derive(clap::Args)]
#[command(mut_arg("model", |model| model.help("A bundle with RUN's networks, by folder or name [default: as in RUN]")))]
pub(crate) struct Args {
    /// A run folder, or the name of a run on the services
    run: OsString,
    /// How the rules may change the network's reading [default: as in RUN]
    #[arg(long, env = "NINEFOLD_MODE", value_parser = one_of::<Mode>())]
    mode: Option<Mode>,
    #[command(flatten)]
    model: ModelOption,
    /// The new folder, where RUN is one [default: RUN-MODE, and with --model its calibration's hash]
    #[arg(long, short, env = "NINEFOLD_REDO_OUT", value_name = "DIR", conflicts_with = "name")]
    out: Option<PathBuf>,
    /// The new name, where RUN is on the services [default: RUN-MODE, and with --model its calibration's hash]
    #[arg(long, env = "NINEFOLD_REDO_NAME", value_parser = short_name)]
    name: Option<String>,
    #[command(flatten)]
    wait: WaitOption,
    #[command(flatten)]
    jobs: JobsOption,
    #[command(flatten)]
    format: JsonOption,
    #[command(flatten)]
    database: DatabaseOption,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let (label, old) = (args.run.display(), args.database.run(&args.run)?);
    let (registry, new) = match &old {
        AnyRun::Folder(..) if args.name.is_some() => {
            return Err(usage(format!("{label} is a folder, so name the new run with --out")));
        }
        AnyRun::Services(..) if args.out.is_some() => {
            return Err(usage(format!("{label} is on the services, so name the new run with --name")));
        }
        AnyRun::Folder(_) => (args.model.registry.open(), args.out.as_deref().map(OsStr::new)),
        AnyRun::Services(store, _) => {
            (Registry::Services { store: store.clone(), work: None }, args.name.as_deref().map(OsStr::new))
        }
    };
    let bundle = args.model.model.map(|model| registry.load(&model)).transpose()?.map(|(_, bundle)| bundle);
    let Redone { run, has_all_decisions } =
        Redo { mode: args.mode, bundle, threads: args.jobs.given() }.of(&old, new)?;
    if !has_all_decisions {
        say(format_args!("warning: the new run has decisions of its own, so it did not get the later ones of {label}"));
    }
    match run {
        AnyRun::Folder(folder) => status::show_folder(&folder, &Default::default(), args.format.json),
        AnyRun::Services(store, run) => {
            say(format_args!("Solving {:?} again as {:?}.", args.run, run.name));
            args.wait.conclude(&store, &run.name, args.format.json)
        }
    }
}
