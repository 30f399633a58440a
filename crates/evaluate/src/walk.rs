//! Streams a run beside its labels, and scores each labelled grid. Everything else in this crate is a sum over it.

use ninefold_labels::{LabelError, Labels, Matcher};
use ninefold_model::Calibration;
use ninefold_record::{ImageRecords, Reading, Record, SeenGrid, Status, StoredRun};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Profile;
use crate::cells::GridCells;
use crate::profile::ProfileSums;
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

/// What `add` makes of every labelled grid. Fails if the run has finished, and no label fits any image.
///
/// Labels are matched as the images come. Only where a later image takes a label from an earlier one, or cannot be told
/// from it, is the run read a second time.
pub(crate) fn walk<S: Default>(
    run: &dyn StoredRun,
    labels: &Labels,
    add: impl Fn(&mut S, &Scored),
) -> anyhow::Result<(S, Walked)> {
    let (mut matcher, calibration) = (Matcher::new(labels), run.calibration());
    let add_chunk = |(sums, unlabelled): &mut (S, Examples), chunk: &[ImageRecords], matcher: &Matcher| {
        let scored: Vec<_> = chunk.par_iter().map(|image| score(image, labels, matcher, &calibration)).collect();
        for ((perceived, _), scored) in chunk.iter().zip(scored) {
            match scored?.as_slice() {
                [] => unlabelled.add(|| perceived.image.file.clone()),
                scored => scored.iter().for_each(|scored| add(sums, scored)),
            }
        }
        Ok::<_, LabelError>(())
    };
    let (mut so_far, mut profile, mut example) = (Some(<(S, Examples)>::default()), ProfileSums::default(), None);
    each_chunk(run, |chunk| {
        for record in chunk.iter().flat_map(|(_, records)| records) {
            example.get_or_insert_with(|| record.image.file.clone());
            profile.add(record);
            matcher.offer(record);
        }
        so_far.take_if(|so_far| matcher.has_reconsidered() || add_chunk(so_far, chunk, &matcher).is_err());
        Ok(())
    })?;
    let mut unmatched = Examples::default();
    matcher.unmatched().for_each(|label| unmatched.add(|| label.name()));
    if unmatched.count == labels.all.len() as u64 && run.is_finished() {
        let (name, label, image) = (run.name(), labels.all[0].name(), example.unwrap_or("none".to_owned()));
        let problem =
            format!("no label fits an image of {name}: the first label is of {label}, and the first image is {image}");
        return Err(LabelError::Mismatch(problem).into());
    }
    let (sums, unlabelled) = match so_far {
        Some(all) => all,
        None => {
            let mut again = Default::default();
            each_chunk(run, |chunk| add_chunk(&mut again, chunk, &matcher))?;
            again
        }
    };
    Ok((sums, Walked { profile: profile.report(), unlabelled, unmatched }))
}

/// Another thread reads ahead. `visit` stays on this one, so that its parallel work goes to the caller's pool.
fn each_chunk(
    run: &dyn StoredRun,
    mut visit: impl FnMut(&[ImageRecords]) -> Result<(), LabelError>,
) -> anyhow::Result<()> {
    let (chunks, waiting) = std::sync::mpsc::sync_channel::<Vec<ImageRecords>>(1);
    let read = move || {
        let mut chunk = Vec::new();
        run.each_image(&mut |image| {
            chunk.push(image);
            if chunk.len() == CHUNK { Ok(chunks.send(std::mem::take(&mut chunk))?) } else { Ok(()) }
        })?;
        anyhow::Ok(chunks.send(chunk)?)
    };
    std::thread::scope(|scope| {
        let reader = scope.spawn(read);
        // If this fails, the reader fails for having nobody to send to, which is not the error to report.
        waiting.into_iter().try_for_each(|chunk| visit(&chunk))?;
        reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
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
