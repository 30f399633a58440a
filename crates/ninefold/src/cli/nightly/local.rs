//! A night on this machine. Whether it can be run or not, it leaves a line in its folder's history.

use std::fs;
use std::path::Path;

use anyhow::bail;
use chrono::Utc;
use ninefold_evaluate::Contest;
use ninefold_model::ModelId;
use ninefold_record::{RunFolder, StoredRun};

use super::history::{Both, Line, Model, REPORT, VERDICT};
use super::{Args, Models, trend};
use crate::cli::exit::say;
use crate::cli::report::Page;
use crate::cli::run::with_progress;
use crate::{AnyRun, Job, Reader, Registry};

type Runs = Vec<Box<dyn StoredRun>>;

impl Args {
    pub(super) fn here(&self, registry: &Path) -> anyhow::Result<()> {
        let home = Path::new(&self.name);
        let (mut line, mut candidate) = (Line::new(home, Utc::now()), None);
        let judged = self.models(&Registry::Folder(registry.to_owned())).and_then(|models| {
            candidate = Some(models[0].1.id);
            [line.candidate, line.promoted, line.anchor] = models
                .each_ref()
                .map(|(name, bundle)| Some(Model { name: name.clone(), id: Some(bundle.id.to_string()) }));
            self.judge(&models, &line.folder)
        });
        let saved = match &judged {
            Ok((contest, runs)) => {
                (line.verdict, line.figures) = (contest.verdict, Both::of(contest));
                page(runs, &line).save_contest(&line.folder.join(REPORT), contest)
            }
            Err(error) => {
                line.error = Some(format!("{error:#}"));
                Ok(())
            }
        };
        let noted = note(&line, home, registry, candidate);
        let (contest, runs) = judged?;
        saved.and(noted).and(self.gate.conclude(&contest, &page(&runs, &line)))
    }

    /// Every night reads the photos afresh with every model, so that all see the same files on the same machine.
    fn judge(&self, models: &Models, night: &Path) -> anyhow::Result<(Contest, Runs)> {
        let (limits, labels) = (self.gate.limits()?, self.sources.access.labels(&self.labels.labels)?);
        let (runtime, opener, mut runs) = (self.runtime.load_aloud()?, self.sources.access.opener(), Vec::new());
        for (_, bundle) in models {
            let first = models.iter().position(|(_, other)| other.id == bundle.id).unwrap_or_default();
            let folder = night.join(Contest::ROLES[first]);
            if !folder.exists() {
                say(format_args!("Running the {} model, {}.", Contest::ROLES[first], models[first].0));
                let job = Job::leaving_out(Some(Path::new(&self.name)), &self.sources.sources, Some(&folder), &opener)?;
                let reader = Reader::with(runtime.clone(), bundle.clone(), self.mode.mode)?;
                if with_progress(job, &reader.with_threads(self.jobs.given()))?.interrupted {
                    bail!(crate::Error::Interrupted);
                }
            }
            runs.push(AnyRun::Folder(RunFolder::open(&folder)?).reader(&opener));
        }
        let (sides, names) = ([0, 1, 2].map(|role| &*runs[role]), models.each_ref().map(|(name, _)| name.as_str()));
        let contest = self.jobs.pool()?.install(|| Contest::of_night(sides, names, &labels, &limits))?;
        fs::write(night.join(VERDICT), serde_json::to_string_pretty(&contest)?)?;
        Ok((contest, runs))
    }
}

fn page<'a>(runs: &'a Runs, line: &Line) -> Page<'a> {
    Page { runs: runs.iter().map(|run| Some(&**run)).collect(), at: line.at }
}

/// A registry that cannot be written to, as on a CI machine, does not cost the night its verdict.
fn note(line: &Line, home: &Path, registry: &Path, candidate: Option<ModelId>) -> anyhow::Result<()> {
    if let Some(Err(error)) = candidate.map(|model| Registry::keep_verdict(registry, model, &line.verdict.to_string()))
    {
        say(format_args!("warning: `model promote` will not know of this verdict: {error}"));
    }
    line.append_to(home)?;
    trend::save(home, &home.display().to_string(), &Line::all(home)?)
}
