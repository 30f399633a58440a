//! Streams a run beside its labels, and scores each labelled grid. Everything else in this crate is a sum over it.

use ninefold_labels::{LabelError, Labels, Matcher};
use ninefold_model::Calibration;
use ninefold_record::{ImageRecords, Reading, Record, SeenGrid, Status, StoredRun};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Profile;
use crate::cells::GridCells;
use crate::truth::{Outcome, Truth};

/// Images that are scored in parallel, while the next are read.
const CHUNK: usize = 512;
const EXAMPLES: usize = 10;

/// How many there are, and the first few.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Examples {
    pub count: u64,
    pub examples: Vec<String>,
}

impl Examples {
    pub(crate) fn add(&mut self, name: impl FnOnce() -> String) {
        self.count += 1;
        if self.examples.len() < EXAMPLES {
            self.examples.push(name());
        }
    }
}

/// A label, and what the run made of its grid.
pub(crate) struct Scored<'a> {
    /// Its position among the labels.
    pub label: usize,
    pub truth: Truth,
    /// Of its grid; or of its image, if the grid was not found.
    pub record: &'a Record,
    pub reading: &'a Reading,
    pub grid: Option<&'a SeenGrid>,
    pub outcome: Outcome,
    pub cells: Option<GridCells>,
}

/// What is left over on either side.
pub(crate) struct Walked {
    pub profile: Profile,
    pub unlabelled: Examples,
    pub unmatched: Examples,
}

/// Fails if the run has finished, and no label fits any image.
pub(crate) fn walk(
    run: &dyn StoredRun,
    labels: &Labels,
    mut visit: impl FnMut(&Scored) + Send,
) -> anyhow::Result<Walked> {
    let (mut matcher, mut example) = (Matcher::new(labels), None);
    let profile = Profile::of(run, |record| {
        example.get_or_insert_with(|| record.image.file.clone());
        matcher.offer(record);
    })?;
    let mut unmatched = Examples::default();
    matcher.unmatched().for_each(|label| unmatched.add(|| label.name()));
    if unmatched.count == labels.all.len() as u64 && run.is_finished() {
        let (name, label, image) = (run.name(), labels.all[0].name(), example.unwrap_or("none".to_owned()));
        let problem =
            format!("no label fits an image of {name}: the first label is of {label}, and the first image is {image}");
        return Err(LabelError::Mismatch(problem).into());
    }

    let (calibration, (chunks, waiting)) = (run.calibration(), std::sync::mpsc::sync_channel::<Vec<ImageRecords>>(1));
    let score_all = || {
        let mut unlabelled = Examples::default();
        for chunk in waiting {
            let scored: Vec<_> = chunk.par_iter().map(|image| score(image, labels, &matcher, &calibration)).collect();
            for ((perceived, _), scored) in chunk.iter().zip(scored) {
                match scored?.as_slice() {
                    [] => unlabelled.add(|| perceived.image.file.clone()),
                    scored => scored.iter().for_each(&mut visit),
                }
            }
        }
        Ok::<_, LabelError>(unlabelled)
    };
    std::thread::scope(|scope| {
        let (scorer, mut chunk) = (scope.spawn(score_all), Vec::new());
        let read = run.each_image(&mut |image| {
            chunk.push(image);
            if chunk.len() == CHUNK { Ok(chunks.send(std::mem::take(&mut chunk))?) } else { Ok(()) }
        });
        // Nobody listens only if scoring has failed, and that is the error to report.
        chunks.send(chunk).ok();
        drop(chunks);
        let unlabelled = scorer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        read.map(|()| Walked { profile, unlabelled, unmatched })
    })
}

fn score<'a>(
    (perceived, records): &'a ImageRecords,
    labels: &Labels,
    matcher: &Matcher,
    calibration: &Calibration,
) -> Result<Vec<Scored<'a>>, LabelError> {
    static NOTHING: std::sync::LazyLock<Reading> = std::sync::LazyLock::new(Reading::default);
    let score = |(label, record): (usize, Option<&'a Record>)| {
        let (truth, reading) = (Truth::of(&labels.all[label]), record.map_or(&*NOTHING, |record| &record.reading));
        let grid = record.filter(|_| reading.digits.is_some()).and_then(|record| perceived.grid_of(record));
        Scored {
            label,
            record: record.unwrap_or(&records[0]),
            reading,
            grid,
            outcome: truth.judge(reading, record.is_some_and(|record| record.status == Status::Solved)),
            cells: grid.map(|grid| GridCells::of(&grid.probabilities(calibration), &truth.digits)),
            truth,
        }
    };
    Ok(matcher.pair(records)?.into_iter().map(score).collect())
}
