//! The main job on one machine: reads sources, as a stream or into a run folder that it can resume.

mod begun;
mod feed;
mod plan;
mod resume;

use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use ninefold_model::Bundle;
use ninefold_pipeline::{InputPage, Solver};
use ninefold_record::{ImageRecords, Replacement, RunFolder, RunWriter, Settings, SourceName, State, Tally};
use ninefold_sources::{SkipCounts, Source};
use serde::Serialize;

use self::begun::Rest;
use self::feed::{Findings, feed};
use self::plan::Plan;
use crate::redo::solving;
use crate::{Error, Opener, Reader};

/// Sources that have been listed, and are ready to be read.
///
/// ```
/// use std::sync::atomic::AtomicBool;
///
/// use ninefold::{Job, Opener, Reader};
///
/// # ninefold::install_runtime()?;
/// # let scratch = tempfile::tempdir().unwrap();
/// # let out = scratch.path();
/// let job = Job::new(&["../../examples"], Some(out), &Opener::default())?;
/// let outcome = job.run(&Reader::new()?, &AtomicBool::new(false), |_| {})?;
/// outcome.ensure_complete()?;
/// assert_eq!(outcome.counts.images, 3);
/// # Ok::<(), ninefold::Error>(())
/// ```
pub struct Job {
    sources: Vec<SourceName>,
    plan: Plan,
    out: Option<PathBuf>,
}

/// What a job tells while it runs.
pub enum Event<'a> {
    /// The folder's records are about to be replaced.
    SolvingAgain(NewRules<'a>),
    /// The next pages, in the order of the sources, each with its logits and its records.
    Read { images: &'a [ImageRecords], progress: Progress<'a> },
}

/// A run folder follows earlier rules for `solved`. It shows as two sentences that tell a user so.
pub struct NewRules<'a> {
    folder: &'a Path,
    earlier: u32,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Progress<'a> {
    /// With what the folder had before.
    pub counts: &'a Tally,
    /// The images that it had before.
    pub resumed: u64,
    pub bytes_read: u64,
    /// Of all sources. A compressed archive does not say how many images it holds.
    pub bytes: u64,
}

/// How a job has ended.
#[derive(Debug)]
pub struct Outcome {
    /// With what the folder had before.
    pub counts: Tally,
    /// The images that it had before.
    pub resumed: u64,
    /// Files that are not images, by kind.
    pub skipped: SkipCounts,
    /// What could not be read of the sources.
    pub problems: Vec<String>,
    pub interrupted: bool,
    /// The files that had changed since the folder got them, and have joined it again.
    pub changed: Vec<Replacement>,
}

impl Job {
    /// Lists images, folders and archives. With `out`, the job writes a run folder there, or resumes the one that is
    /// there.
    pub fn new(sources: &[impl AsRef<OsStr>], out: Option<&Path>, opener: &Opener) -> Result<Self, Error> {
        Self::leaving_out(out, sources, out, opener)
    }

    /// The same, without what lies in the folder `own`.
    pub(crate) fn leaving_out(
        own: Option<&Path>,
        sources: &[impl AsRef<OsStr>],
        out: Option<&Path>,
        opener: &Opener,
    ) -> Result<Self, Error> {
        let earlier = out.and_then(|out| RunFolder::open(out).ok());
        let known = earlier.map_or_else(Vec::new, |folder| folder.manifest.settings.sources);
        let sources = opener.sources(sources, &known, own)?;
        Ok(Self {
            sources: sources.iter().map(Source::named).collect(),
            plan: Plan::new(sources),
            out: out.map(Path::to_owned),
        })
    }

    /// The bundle of the run that it resumes, which its reader has to have.
    pub fn bundle(&self) -> Option<Bundle> {
        RunFolder::open(self.out.as_ref()?).and_then(|folder| folder.bundle()).ok()
    }

    /// Once `stop` is set, it finishes the pages in hand and returns. The same job then goes on from there.
    pub fn run(mut self, reader: &Reader, stop: &AtomicBool, mut observe: impl FnMut(Event)) -> Result<Outcome, Error> {
        let (mut writer, changed) = self.open_folder(reader, &mut observe)?.unzip();
        let begun = writer.as_mut().map_or(Ok(Vec::new()), |writer| self.rest_of_last_file(writer))?;
        let mut counts = writer.as_ref().map(|writer| writer.tally().clone()).unwrap_or_default();
        let (plan, resumed, bytes) = (&self.plan, counts.images, self.plan.bytes());
        let findings = reader.stream(
            usize::MAX,
            stop,
            |emit| feed(plan, begun, emit),
            |batch| {
                if let Some((writer, out)) = writer.as_mut().zip(self.out.as_deref()) {
                    let distant = batch.doubtful.iter().filter(|page| !plan.is_at_hand(&page.image().source));
                    for (sha256, file) in distant.filter_map(InputPage::file_to_keep) {
                        RunFolder::keep(out, sha256, &file)?;
                    }
                    writer.append(&batch.images)?;
                    writer.manifest.effort.images +=
                        batch.images.iter().filter(|(page, _)| page.first_page == 0).count() as u64;
                    writer.manifest.effort.seconds += batch.effort.as_secs_f64();
                }
                batch.images.iter().flat_map(|(_, records)| records).for_each(|record| counts.count(record));
                let progress = Progress { counts: &counts, resumed, bytes_read: batch.progress, bytes };
                observe(Event::Read { images: &batch.images, progress });
                Ok(())
            },
        );
        let Findings { complete, skipped, problems, archives } =
            findings.map_err(|cause| if writer.is_some() { Error::Unfinished(cause.into()) } else { cause })?;
        if let Some(mut writer) = writer {
            writer.manifest.archives.extend(archives);
            (writer.manifest.skipped, writer.manifest.problems) = (skipped.clone(), problems.clone());
            writer.close(if complete && problems.is_empty() { State::Finished } else { State::Unfinished })?;
        }
        Ok(Outcome { counts, resumed, skipped, problems, interrupted: !complete, changed: changed.unwrap_or_default() })
    }

    /// Takes what the folder has off the plan, but for the files that have changed.
    fn open_folder(
        &mut self,
        reader: &Reader,
        observe: &mut impl FnMut(Event),
    ) -> Result<Option<(RunWriter, Vec<Replacement>)>, Error> {
        let Self { sources, plan, out: Some(out) } = self else { return Ok(None) };
        let settings = Settings::new(sources.clone(), reader.mode, &reader.bundle);
        let mut writer = RunWriter::open(out, settings.clone(), &reader.bundle, |image, is_outdated| {
            resume::note(plan, image, is_outdated)
        })?;
        let changed = resume::verify(plan, &writer.manifest)?;
        if writer.manifest.settings.has_earlier_rules() {
            observe(Event::SolvingAgain(NewRules { folder: out, earlier: writer.manifest.settings.rules }));
            writer.follow_rules(solving(&settings, reader.threads)?)?;
        }
        writer.replace(&changed)?;
        Ok(Some((writer, changed)))
    }

    /// The pages that the folder lacks of the file that it ends in.
    fn rest_of_last_file(&mut self, writer: &mut RunWriter) -> Result<Vec<InputPage>, Error> {
        match self.plan.begun.take().map(|last| begun::rest(&self.plan, last)).transpose()? {
            Some(Rest::Pages(pages)) => return Ok(pages),
            Some(Rest::Lost(page)) => writer.append(&[Solver::new(Default::default(), None).with_records(page)])?,
            None => {}
        }
        Ok(Vec::new())
    }
}

impl Outcome {
    /// Fails unless every image of the sources has its records.
    pub fn ensure_complete(&self) -> Result<(), Error> {
        match self.problems.as_slice() {
            _ if self.interrupted => Err(Error::Interrupted),
            [] => Ok(()),
            problems => Err(Error::Incomplete(problems.to_vec())),
        }
    }
}

impl fmt::Display for NewRules<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} follows the rules of an earlier version, so its images are solved again from their logits. \
             Decisions stay, and the old records are kept in results.rules-{}.jsonl.",
            self.folder.display(),
            self.earlier
        )
    }
}
