//! The work behind the page: the queues of grids, and the decisions about them. Everything here may block.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, OnceLock};

use anyhow::Context;
use ninefold_bundle::Digest;
use ninefold_evaluate::most_wrong;
use ninefold_export::pictures;
use ninefold_pipeline::{Perceiver, Solver};
use ninefold_record::{Corners, Decision, Decisions, Entry, Reason, Record, SeenGrid, Status, StoredRun, Verdict};
use ninefold_vision::runtime::Runtime;
use ninefold_vision::{Point, Quad, decode};
use serde::{Deserialize, Serialize};

use crate::item::{Item, Reread, Sight};

/// The ids of solved grids start with this.
const SOLVED: char = 's';

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub size: usize,
    pub seed: u64,
}

pub struct Desk {
    run: Box<dyn StoredRun>,
    reviewer: String,
    load_runtime: Box<dyn Fn() -> anyhow::Result<Runtime> + Send + Sync>,
    /// Grids with the least confidence first, and then images without one.
    doubtful: Vec<Entry>,
    /// In the same order, unless they are a sample. There are many, so they are loaded only if asked for.
    solved: OnceLock<Vec<Entry>>,
    /// The machine's records of the sample.
    sample: Option<Vec<Record>>,
    decisions: Mutex<Decisions>,
    perceiver: Mutex<Option<Perceiver>>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub(crate) struct Filter {
    /// `None` for all that are doubtful.
    status: Option<Status>,
    reason: Option<Reason>,
    /// Also those that have been decided.
    #[serde(default)]
    decided: bool,
}

#[derive(Debug, Serialize)]
pub struct Progress {
    run: String,
    reviewer: String,
    /// Grids in the queue, and how many of them have been decided.
    pub total: usize,
    pub decided: usize,
    /// The undecided ones of all that are doubtful.
    reasons: BTreeMap<Reason, usize>,
    pub sample: Option<Bound>,
}

#[derive(Debug, Serialize)]
pub struct Bound {
    pub wrong: u64,
    /// The share of solved records that are wrong, at most, with 95% confidence.
    pub at_most: f64,
}

/// The request cannot be met as it stands.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Unfit(pub &'static str);

impl Desk {
    /// ONNX Runtime is loaded only when a grid has to be read again.
    pub fn new(
        run: Box<dyn StoredRun>,
        reviewer: String,
        sample: Option<Sample>,
        load_runtime: impl Fn() -> anyhow::Result<Runtime> + Send + Sync + 'static,
    ) -> anyhow::Result<Self> {
        let (decisions, load_runtime) = (Decisions::of(&*run)?.into(), Box::new(load_runtime));
        let doubtful = if sample.is_some() { Vec::new() } else { by_doubt(run.entries(false)?) };
        let mut desk = Self {
            run,
            reviewer,
            load_runtime,
            doubtful,
            solved: OnceLock::new(),
            sample: None,
            decisions,
            perceiver: None.into(),
        };
        sample.map_or(Ok(()), |sample| desk.draw(sample))?;
        Ok(desk)
    }

    /// The same seed draws the same grids, so that a review can be taken up again. Their photos are fetched at once,
    /// in the order that reads each archive only once.
    fn draw(&mut self, Sample { size, seed }: Sample) -> anyhow::Result<()> {
        let mut entries = self.run.entries(true)?;
        let lot = |entry: &Entry| {
            Digest::of([seed, entry.image, entry.page.into(), entry.grid.into()].map(u64::to_le_bytes).as_flattened())
                .prefix()
        };
        entries.sort_by_cached_key(lot);
        entries.dedup_by_key(|entry| lot(entry));
        entries.truncate(size);
        let records = entries.iter().map(|entry| Ok(self.load(entry)?.0)).collect::<anyhow::Result<Vec<_>>>()?;
        let mut in_order: Vec<&Record> = records.iter().collect();
        in_order.sort_by_key(|record| (&record.image.source, record.image.item));
        in_order.into_iter().try_for_each(|record| self.run.keep_photo(record))?;
        (self.solved, self.sample) = (entries.into(), Some(records));
        Ok(())
    }

    /// A run that was solved again has doubtful grids whose photos the first run did not keep.
    pub fn fetch_photos(&self) -> anyhow::Result<()> {
        let was_solved_again = self.run.effort()?.images == 0;
        if self.sample.is_some() || !was_solved_again {
            return Ok(());
        }
        self.run.each_record(&mut |record| if record.is_doubtful() { self.run.keep_photo(&record) } else { Ok(()) })
    }

    /// Of the whole queue.
    pub fn progress(&self) -> anyhow::Result<Progress> {
        self.progress_in(Filter::default())
    }

    pub(crate) fn progress_in(&self, filter: Filter) -> anyhow::Result<Progress> {
        let ((_, entries), decisions) = (self.queue(filter)?, self.decisions()?);
        let (mut total, mut decided, mut reasons) = (0, 0, BTreeMap::new());
        for entry in entries.iter().filter(|entry| filter.admits(entry)) {
            (total, decided) = (total + 1, decided + usize::from(decisions.is_decided(entry)));
        }
        for entry in &self.doubtful {
            entry
                .reason
                .into_iter()
                .for_each(|reason| *reasons.entry(reason).or_default() += usize::from(!decisions.is_decided(entry)));
        }
        let bound = |records: &Vec<Record>| {
            // A grid that was passed over may be one that looked suspicious, so it counts as wrong until it is decided.
            let seen = records.iter().rposition(|record| decisions.about(record).is_some()).map_or(0, |last| last + 1);
            let is_wrong = |record: &&Record| match decisions.about(record).map(|decision| &decision.verdict) {
                Some(&Verdict::Accepted { digits, givens, .. }) => {
                    let solution =
                        ninefold_labels::solutions(&givens.or(record.reading.givens).unwrap_or(digits)).unique();
                    (Some(digits), solution) != (record.reading.digits, record.reading.solution)
                }
                _ => true,
            };
            let wrong = records[..seen].iter().filter(is_wrong).count() as u64;
            Bound { wrong, at_most: most_wrong(wrong, seen as u64) }
        };
        Ok(Progress {
            run: self.run.name(),
            reviewer: self.reviewer.clone(),
            total,
            decided,
            reasons,
            sample: self.sample.as_ref().map(bound),
        })
    }

    /// The next grids of the queue, from a position on.
    pub(crate) fn items(&self, filter: Filter, from: usize, count: usize) -> anyhow::Result<Vec<Item>> {
        let ((prefix, entries), decisions) = (self.queue(filter)?, self.decisions()?);
        let is_wanted =
            |(_, entry): &(usize, &Entry)| filter.admits(entry) && (filter.decided || !decisions.is_decided(entry));
        let positions: Vec<usize> =
            entries.iter().enumerate().skip(from).filter(is_wanted).map(|(position, _)| position).take(count).collect();
        drop(decisions);
        positions.into_iter().map(|position| self.item(&format!("{prefix}{position}"))).collect()
    }

    pub(crate) fn item(&self, id: &str) -> anyhow::Result<Item> {
        let (position, entry) = self.entry(id)?;
        let ((record, grid), decisions) = (self.load(entry)?, self.decisions()?);
        let sight = grid.map(|grid| Sight::of(&grid, &record.reading, &self.run.calibration()));
        Ok(Item {
            id: id.to_owned(),
            position,
            sight,
            decision: decisions.about(&record).cloned(),
            revision: decisions.revision(&record),
            record,
        })
    }

    /// With its ending. Browsers turn a JPEG upright themselves, and much sooner than it could be encoded again.
    pub(crate) fn photo(&self, id: &str) -> anyhow::Result<(Vec<u8>, &'static str)> {
        let (record, _) = self.load(self.entry(id)?.1)?;
        let photo = self.run.photo(&record)?;
        if photo.starts_with(b"\xff\xd8") { Ok((photo, "jpg")) } else { pictures::portable(photo, record.page) }
    }

    pub(crate) fn decide(
        &self,
        id: &str,
        revision: usize,
        verdict: Verdict,
        reviewer: Option<&str>,
    ) -> anyhow::Result<Item> {
        let (record, _) = self.load(self.entry(id)?.1)?;
        if let Verdict::Accepted { digits, givens, corners } = &verdict {
            let is_sound = givens.is_none_or(|givens| givens.filled().all(|(cell, digit)| digits[cell] == Some(digit)));
            anyhow::ensure!(is_sound, Unfit("every printed digit must be among the digits"));
            anyhow::ensure!(corners.or(record.reading.corners).is_some(), Unfit("place the grid's corners first"));
        }
        let reviewer = reviewer.map_or(self.reviewer.clone(), |name| {
            name.chars().filter(|letter| !letter.is_control()).take(80).collect()
        });
        let decision = Decision::on(&record, verdict, &reviewer).context(Unfit("the file could not be read"))?;
        self.decisions()?.decide(&*self.run, &record, revision, &decision)?;
        self.item(id)
    }

    /// Unless they are `ordered`, from the top left on, the corners may come in any order.
    pub(crate) fn reread(&self, id: &str, corners: Corners, ordered: bool) -> anyhow::Result<Reread> {
        let (record, _) = self.load(self.entry(id)?.1)?;
        let mut quad = Quad::from(corners.0);
        let centre = quad.centre();
        let angle = |corner: &Point| (corner.y - centre.y).atan2(corner.x - centre.x);
        let given = quad;
        quad.0.sort_by(|a, b| angle(a).total_cmp(&angle(b)));
        anyhow::ensure!(
            quad.is_convex() && (9.0..1e5).contains(&quad.size()),
            Unfit("those are not the four corners of a grid")
        );
        let picture = decode(&pictures::page(&self.run.photo(&record)?, record.page)?)?;
        let mut slot = lock(&self.perceiver);
        let mut perceiver = slot
            .take()
            .map_or_else(|| anyhow::Ok(Perceiver::new(&(self.load_runtime)()?, &self.run.bundle()?)?), Ok)?;
        let grid = perceiver.perceive_at(&picture, if ordered { given } else { quad.upright() }, ordered)?;
        *slot = Some(perceiver);
        let settings = self.run.settings();
        let reading = Solver::new(settings.mode, settings.calibration.as_ref()).read(&grid).reading;
        Ok(Reread { sight: Sight::of(&grid, &reading, &self.run.calibration()), reading })
    }

    /// What its ids start with, and its entries.
    fn queue(&self, filter: Filter) -> anyhow::Result<(char, &[Entry])> {
        if self.sample.is_none() && filter.status != Some(Status::Solved) {
            return Ok(('d', &self.doubtful));
        }
        match self.solved.get() {
            Some(solved) => Ok((SOLVED, solved)),
            None => {
                self.run.entries(true).map(|entries| (SOLVED, self.solved.get_or_init(|| by_doubt(entries)).as_slice()))
            }
        }
    }

    /// An id is a position in a queue, so nothing but this run's images can be asked for.
    fn entry(&self, id: &str) -> anyhow::Result<(usize, &Entry)> {
        let (_, entries) =
            self.queue(Filter { status: id.starts_with(SOLVED).then_some(Status::Solved), ..Filter::default() })?;
        let position = id.get(1..).and_then(|position| position.parse().ok());
        position
            .and_then(|position| Some((position, entries.get::<usize>(position)?)))
            .context(Unfit("there is no such grid"))
    }

    fn load(&self, entry: &Entry) -> anyhow::Result<(Record, Option<SeenGrid>)> {
        let (perceived, records) = self.run.image(entry.address)?;
        let record = records
            .into_iter()
            .find(|record| entry.is_of(record))
            .context("the run has changed; start the review again")?;
        let grid = perceived.grid_of(&record).cloned();
        Ok((record, grid))
    }

    /// With those that others have made meanwhile.
    fn decisions(&self) -> anyhow::Result<MutexGuard<'_, Decisions>> {
        let mut decisions = lock(&self.decisions);
        decisions.catch_up(&*self.run)?;
        Ok(decisions)
    }
}

impl Filter {
    fn admits(&self, entry: &Entry) -> bool {
        self.status.is_none_or(|status| entry.status() == status)
            && self.reason.is_none_or(|reason| entry.reason == Some(reason))
    }
}

/// Leaves out errors, which have nothing to look at, and copies of one file, which share their decisions.
fn by_doubt(mut entries: Vec<Entry>) -> Vec<Entry> {
    entries.retain(|entry| entry.status() != Status::Error);
    let order = |entry: &Entry| {
        (entry.status() == Status::NoGrid, entry.confidence.to_bits(), entry.image, entry.page, entry.grid)
    };
    entries.sort_unstable_by_key(order);
    entries.dedup_by_key(|entry| order(entry));
    entries
}

/// A request that has panicked leaves nothing half done behind these locks.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
