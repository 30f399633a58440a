//! `ninefold redo`: a new run from the kept logits of an old one.

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use ninefold_pipeline::Solver;
use ninefold_reason::Mode;
use ninefold_record::{Perceived, RunFolder, RunWriter, Settings, State};
use ninefold_services::runs;
use rayon::prelude::*;

use crate::exit::{say, usage};
use crate::options::{JobsOption, JsonOption, ModelOption, one_of};
use crate::servers::{DatabaseOption, short_name, tokio, work_storage};
use crate::status;
use crate::stored::Stored;
use crate::submit::WaitOption;

/// Images that are solved in parallel before they are written in order.
const CHUNK: usize = 1024;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A run folder, or the name of a run on the services
    run: OsString,
    /// How the rules may change the network's reading [default: as in RUN]
    #[arg(long, env = "NINEFOLD_MODE", value_parser = one_of::<Mode>())]
    mode: Option<Mode>,
    #[command(flatten)]
    model: ModelOption,
    /// The new folder, where RUN is one [default: RUN-MODE]
    #[arg(long, short, env = "NINEFOLD_REDO_OUT", value_name = "DIR", conflicts_with = "name")]
    out: Option<PathBuf>,
    /// The new name, where RUN is on the services [default: RUN-MODE]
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
    let (old, label) = (Stored::open(&args.run, &args.database)?, args.run.display());
    if !old.is_finished() {
        return Err(usage(format!("{label} is unfinished, and only a finished run can be solved again")));
    }
    let mut settings = Settings { mode: args.mode.unwrap_or(old.settings().mode), ..old.settings().clone() };
    let mut suffix = format!("-{}", settings.mode);
    if args.model.model.is_some() {
        let bundle = args.model.load()?;
        if bundle.id.networks != settings.model.networks {
            return Err(usage(format!(
                "that bundle has other networks than those that made the logits of {label}; start a new run with it"
            )));
        }
        suffix.extend(bundle.id.calibration.map(|calibration| format!("-{calibration:.8}")));
        settings = Settings::new(settings.sources, settings.mode, &bundle);
    }
    match old {
        Stored::Folder(..) if args.name.is_some() => {
            Err(usage(format!("{label} is a folder, so name the new run with --out")))
        }
        Stored::Services(..) if args.out.is_some() => {
            Err(usage(format!("{label} is on the services, so name the new run with --name")))
        }
        Stored::Folder(path, folder) => {
            let mut beside = path.canonicalize()?.into_os_string();
            beside.push(suffix);
            let out = args.out.unwrap_or(beside.into());
            args.jobs.pool()?.install(|| into_folder(&folder, &out, settings))?;
            status::show_folder(&out, RunFolder::open(&out)?, args.format.json)
        }
        Stored::Services(store, run) => {
            let (name, s3) = (args.name.unwrap_or_else(|| format!("{}{suffix}", run.name)), work_storage());
            tokio().block_on(runs::redo(&store, &s3, &run, &name, settings))?;
            say(format_args!("Solving {:?} again as {name:?}.", run.name));
            args.wait.conclude(&store, &name, args.format.json)
        }
    }
}

/// Resumes, if `out` holds the start of the same images.
fn into_folder(old: &RunFolder, out: &Path, settings: Settings) -> anyhow::Result<()> {
    let solver = Solver::new(settings.mode, settings.calibration.as_ref());
    let note =
        |hasher: &mut DefaultHasher, seen: &Perceived| (&seen.image.source, seen.image.item, seen.sha256).hash(hasher);
    let (mut theirs, mut ours) = (DefaultHasher::new(), DefaultHasher::new());
    let mut writer = RunWriter::open(out, settings, |perceived| note(&mut theirs, perceived))?;
    let (mut to_skip, mut chunk) = (writer.tally().images, Vec::new());
    let mut flush = |chunk: Vec<Perceived>, ours: &DefaultHasher| {
        if ours.finish() != theirs.finish() {
            return Err(usage(format!(
                "{} holds a different run (of other images); choose another folder",
                out.display()
            )));
        }
        Ok(writer.append(&chunk.into_par_iter().map(|perceived| solver.with_records(perceived)).collect::<Vec<_>>())?)
    };
    old.read(|perceived, _| {
        match to_skip.checked_sub(1) {
            Some(left) => {
                note(&mut ours, &perceived);
                to_skip = left;
            }
            None => chunk.push(perceived),
        }
        if chunk.len() == CHUNK { flush(std::mem::take(&mut chunk), &ours) } else { Ok(()) }
    })?;
    flush(chunk, &ours)?;
    (writer.manifest.skipped, writer.manifest.archives) = (old.manifest.skipped.clone(), old.manifest.archives.clone());
    writer.close(State::Finished)?;
    Ok(())
}
