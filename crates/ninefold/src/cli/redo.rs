//! `ninefold redo`: a new run from the kept logits of an old one.

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use ninefold_bundle::Bundle;
use ninefold_pipeline::Solver;
use ninefold_reason::Mode;
use ninefold_record::{Perceived, RunFolder, RunWriter, Settings, State, StoredRun};
use ninefold_services::runs;
use rayon::prelude::*;

use crate::cli::exit::{say, usage};
use crate::cli::options::{JobsOption, JsonOption, ModelOption, one_of};
use crate::cli::registry::Registry;
use crate::cli::servers::{DatabaseOption, short_name, tokio, work_storage};
use crate::cli::sources::AccessOptions;
use crate::cli::status;
use crate::cli::stored::Stored;
use crate::cli::wait::WaitOption;

/// Images that are solved in parallel before they are written in order.
const CHUNK: usize = 1024;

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
    let label = args.run.display();
    let stored = Stored::open(&args.run, &args.database)?;
    let old = stored.clone().reader(&AccessOptions::default());
    if !old.is_finished() {
        return Err(usage(format!("{label} is unfinished, and only a finished run can be solved again")));
    }
    let bundle = match (&args.model.model, &stored) {
        (None, _) => old.bundle()?,
        (Some(_), Stored::Folder(_)) => args.model.load()?,
        (Some(model), Stored::Services(store, _)) => Registry::Services(store.clone()).load(model)?.1,
    };
    if bundle.id.networks != old.settings().model.networks {
        return Err(usage(format!(
            "that bundle has other networks than those that made the logits of {label}; start a new run with it"
        )));
    }
    let settings = Settings::new(old.settings().sources.clone(), args.mode.unwrap_or(old.settings().mode), &bundle);
    let calibration = bundle.id.calibration.filter(|_| args.model.model.is_some());
    let suffix = format!(
        "-{}{}",
        settings.mode,
        calibration.map(|calibration| format!("-{calibration:.8}")).unwrap_or_default()
    );
    match stored {
        Stored::Folder(..) if args.name.is_some() => {
            Err(usage(format!("{label} is a folder, so name the new run with --out")))
        }
        Stored::Services(..) if args.out.is_some() => {
            Err(usage(format!("{label} is on the services, so name the new run with --name")))
        }
        Stored::Folder(folder) => {
            let mut beside = folder.path.canonicalize()?.into_os_string();
            beside.push(suffix);
            let out = args.out.unwrap_or(beside.into());
            args.jobs.pool()?.install(|| into_folder(&folder, &out, settings, &bundle))?;
            let new = RunFolder::open(&out)?;
            take_along(&*old, &*Stored::Folder(new.clone()).reader(&AccessOptions::default()))?;
            status::show_folder(new, args.format.json)
        }
        Stored::Services(store, run) => {
            let (name, s3) = (args.name.unwrap_or_else(|| format!("{}{suffix}", run.name)), work_storage());
            tokio().block_on(runs::redo(&store, &s3, &run, &name, settings, &bundle))?;
            let new = Stored::Services(store.clone(), tokio().block_on(store.run(&name))?);
            take_along(&*old, &*new.reader(&AccessOptions::default()))?;
            say(format_args!("Solving {:?} again as {name:?}.", run.name));
            args.wait.conclude(&store, &name, args.format.json)
        }
    }
}

/// Adds the decisions that the new run lacks, unless it has some of its own.
fn take_along(old: &dyn StoredRun, new: &dyn StoredRun) -> anyhow::Result<()> {
    let (theirs, ours) = (old.decisions_after(0)?, new.decisions_after(0)?);
    let is_up_to_date = match theirs.strip_prefix(ours.as_slice()) {
        Some(later) => new.add_decisions(ours.len(), later)?,
        None => ours.starts_with(&theirs),
    };
    if !is_up_to_date {
        say(format_args!(
            "warning: {} has decisions of its own, so it did not get the later ones of {}",
            new.name(),
            old.name()
        ));
    }
    Ok(())
}

/// Resumes, if `out` holds the start of the same images.
fn into_folder(old: &RunFolder, out: &Path, settings: Settings, bundle: &Bundle) -> anyhow::Result<()> {
    let solver = Solver::new(settings.mode, settings.calibration.as_ref());
    let note =
        |hasher: &mut DefaultHasher, seen: &Perceived| (&seen.image.source, seen.image.item, seen.sha256).hash(hasher);
    let (mut theirs, mut ours) = (DefaultHasher::new(), DefaultHasher::new());
    let mut writer = RunWriter::open(out, settings, bundle, |perceived| note(&mut theirs, perceived))?;
    if out.canonicalize().ok() == old.path.canonicalize().ok() || writer.manifest.settings.has_earlier_rules() {
        return Err(usage(format!("{} holds an earlier run; choose another folder", out.display())));
    }
    let (mut to_skip, mut chunk) = (writer.tally().images, Vec::new());
    let mut flush = |chunk: Vec<Perceived>, ours: &DefaultHasher| {
        if ours.finish() != theirs.finish() {
            return Err(usage(format!(
                "{} holds a different run (of other images); choose another folder",
                out.display()
            )));
        }
        let solved: Vec<_> = chunk.into_par_iter().map(|perceived| solver.with_records(perceived)).collect();
        let doubtful = solved.iter().flat_map(|(_, records)| records).filter(|record| record.is_doubtful());
        for sha256 in doubtful.filter_map(|record| record.sha256) {
            std::fs::read(RunFolder::kept_path(&old.path, sha256))
                .map_or(Ok(()), |photo| RunFolder::keep(out, sha256, &photo))?;
        }
        Ok(writer.append(&solved)?)
    };
    old.scan(|(perceived, _), _| {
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
