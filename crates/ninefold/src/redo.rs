//! A new run from the kept logits of an old one, in a folder or on the services.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use ninefold_model::Bundle;
use ninefold_pipeline::Solver;
use ninefold_reason::Mode;
use ninefold_record::{ImageRecords, Perceived, RunFolder, RunWriter, Settings, State, StoredRun};
use rayon::prelude::*;

use crate::{AnyRun, Error, Opener};

/// Pages that are solved in parallel before they are written in order.
const CHUNK: usize = 1024;

/// How a finished run is solved again, under today's rules and without its images. What is `None` stays as it was.
#[derive(Default)]
pub struct Redo {
    pub mode: Option<Mode>,
    /// It must have the run's networks. Its calibration may differ.
    pub bundle: Option<Bundle>,
    /// For a folder; by default one for each core.
    pub threads: Option<NonZeroUsize>,
}

pub struct Redone {
    /// A folder is finished by now. A run on the services is left to their workers.
    pub run: AnyRun,
    /// False if the new run had decisions of its own, and so did not get the old one's later ones.
    pub has_all_decisions: bool,
}

impl Redo {
    /// `new` is a folder, or a name if `old` is on the services. By default it is that of `old`, followed by the mode, and
    /// by the calibration's hash if a bundle is given. Doing the same again resumes or joins the new run.
    pub fn of(self, old: &AnyRun, new: Option<&OsStr>) -> Result<Redone, Error> {
        let reader = |run: &AnyRun| run.clone().reader(&Opener::default());
        let (stored, calibration) = (reader(old), self.bundle.as_ref().and_then(|bundle| bundle.id.calibration));
        let (name, before) = (stored.name(), stored.settings());
        if !stored.is_finished() {
            return Err(Error::Refused(format!("{name} is unfinished, and only a finished run can be solved again")));
        }
        let bundle = self.bundle.map_or_else(|| stored.bundle(), Ok)?;
        if bundle.id.networks != before.model.networks {
            return Err(Error::Refused(format!(
                "that bundle has other networks than those that made the logits of {name}; start a new run with it"
            )));
        }
        let settings = Settings::new(before.sources.clone(), self.mode.unwrap_or(before.mode), &bundle);
        let suffix = format!("-{}{}", settings.mode, calibration.map(|hash| format!("-{hash:.8}")).unwrap_or_default());
        let run = match old {
            AnyRun::Folder(folder) => {
                let mut beside = folder.path.canonicalize().map_err(Error::io(format!("read {name}")))?;
                beside.as_mut_os_string().push(suffix);
                let out = new.map_or(beside, PathBuf::from);
                let threads = self.threads.map_or_else(crate::reader::cores, usize::from);
                into_folder(folder, &out, settings, &bundle, threads)?;
                AnyRun::Folder(RunFolder::open(&out)?)
            }
            #[cfg(feature = "services")]
            AnyRun::Services(store, run) => {
                use crate::servers::{tokio, work_storage};
                let name = new.map_or_else(|| name + &suffix, |name| name.to_string_lossy().into_owned());
                tokio().block_on(ninefold_services::runs::redo(
                    store,
                    &work_storage(),
                    run,
                    &name,
                    settings,
                    &bundle,
                ))?;
                AnyRun::Services(store.clone(), tokio().block_on(store.run(&name))?)
            }
        };
        Ok(Redone { has_all_decisions: take_along(&*stored, &*reader(&run))?, run })
    }
}

/// Makes the records of images from their logits, on threads of its own.
pub(crate) fn solving(
    settings: &Settings,
    threads: usize,
) -> Result<impl Fn(Vec<Perceived>) -> Vec<ImageRecords> + use<>, Error> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = pool.map_err(std::io::Error::other).map_err(Error::io("start threads"))?;
    let solver = Solver::new(settings.mode, settings.calibration.as_ref());
    Ok(move |images: Vec<Perceived>| {
        pool.install(|| images.into_par_iter().map(|image| solver.with_records(image)).collect())
    })
}

/// Adds the decisions that the new run lacks, unless it has some of its own. Returns whether it has them all.
fn take_along(old: &dyn StoredRun, new: &dyn StoredRun) -> Result<bool, Error> {
    let (theirs, ours) = (old.decisions_after(0)?, new.decisions_after(0)?);
    Ok(match theirs.strip_prefix(ours.as_slice()) {
        Some(later) => new.add_decisions(ours.len(), later)?,
        None => ours.starts_with(&theirs),
    })
}

/// Resumes, if `out` holds the start of the same images.
fn into_folder(old: &RunFolder, out: &Path, settings: Settings, bundle: &Bundle, threads: usize) -> Result<(), Error> {
    let solve = solving(&settings, threads)?;
    let refused = |what| Error::Refused(format!("{} holds {what}; choose another folder", out.display()));
    let note =
        |hasher: &mut DefaultHasher, seen: &Perceived| (&seen.image.source, seen.image.item, seen.sha256).hash(hasher);
    let (mut theirs, mut ours) = (DefaultHasher::new(), DefaultHasher::new());
    let (mut to_skip, mut chunk) = (0_u64, Vec::new());
    let mut writer = RunWriter::open(out, settings, bundle, |perceived, _| {
        note(&mut theirs, perceived);
        to_skip += 1;
    })?;
    if out.canonicalize().ok() == old.path.canonicalize().ok() || writer.manifest.settings.has_earlier_rules() {
        return Err(refused("an earlier run"));
    }
    let mut flush = |chunk: Vec<Perceived>, ours: &DefaultHasher| {
        if ours.finish() != theirs.finish() {
            return Err(refused("a different run (of other images)"));
        }
        let solved = solve(chunk);
        let doubtful = solved.iter().flat_map(|(_, records)| records).filter(|record| record.is_doubtful());
        for sha256 in doubtful.filter_map(|record| record.sha256).collect::<HashSet<_>>() {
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
    writer.manifest.outdated = old.manifest.outdated.clone();
    writer.close(State::Finished)?;
    Ok(())
}
