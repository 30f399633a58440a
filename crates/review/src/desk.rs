//! The work behind the page: handing out grids, and saving the decisions about them. Everything here may block.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};

use anyhow::Context;
use ninefold_export::{Photo, Photos, pictures};
use ninefold_model::Digest;
use ninefold_model::runtime::Runtime;
use ninefold_record::{
    Checked, Corners, Decision, Decisions, Entry, Finding, GridId, Reason, Revision, StoredRun, Verdict,
};
use ninefold_sudoku::Cell;
use ninefold_vision::Lattice;
use serde::Serialize;

use crate::asking::Answer;
use crate::item::{Item, OnPage};
use crate::placing::{Placing, clockwise};
use crate::queue::{Filter, Queues};
use crate::sample::{Drawn, Sample, is_a_check};
use crate::team::{Presence, Share, share};

const MAX_NAME: usize = 80;
/// In pixels, and in cells of the page around the grid.
const THUMBNAIL_SIDE: u32 = 288;
const THUMBNAIL_MARGIN: f32 = 0.25;

pub struct Desk {
    pub(crate) run: Box<dyn StoredRun>,
    reviewer: String,
    pub(crate) queues: Queues,
    sample: Option<Drawn>,
    decisions: Mutex<Decisions>,
    placing: Placing,
    photos: Photos,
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
    pub sample: Option<Finding>,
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
        let (queues, sample) = match sample.map(|sample| sample.draw(&*run)).transpose()? {
            Some((entries, drawn)) => (Queues::of_chosen(entries), Some(drawn)),
            None => (Queues::of(&*run)?, None),
        };
        let (decisions, placing) = (Decisions::of(&*run)?.into(), Placing::new(Box::new(load_runtime)));
        let desk = Self { run, reviewer, queues, sample, decisions, placing, photos: Photos::default() };
        desk.store_finding().map(|()| desk)
    }

    /// Queues just these grids, whatever their status.
    pub fn only(self, ids: &[GridId]) -> anyhow::Result<Self> {
        Ok(Self { queues: Queues::of_listed(&*self.run, ids)?, ..self })
    }

    /// Tells this run from any other that has had its name or its place, and stays the same as it grows.
    pub(crate) fn run_id(&self) -> String {
        let settings = self.run.settings();
        let traits = format!("{} {} {:?}", self.run.place(), settings.mode, settings.model);
        format!("{:.12}", Digest::of(traits.as_bytes()))
    }

    /// A run that was solved again has doubtful grids whose photos the first run did not keep.
    pub fn fetch_photos(&self) -> anyhow::Result<()> {
        let was_solved_again = self.run.effort()?.images == 0;
        if self.sample.is_some() || !was_solved_again {
            return Ok(());
        }
        let mut last = None;
        self.run.each_record(&mut |record| {
            let is_wanted = record.is_doubtful() && last.replace(record.sha256) != Some(record.sha256);
            if is_wanted { self.run.keep_photo(&record) } else { Ok(()) }
        })
    }

    /// Of the whole queue.
    pub fn progress(&self) -> anyhow::Result<Progress> {
        self.progress_in(&Filter::default())
    }

    pub(crate) fn progress_in(&self, filter: &Filter) -> anyhow::Result<Progress> {
        let (entries, decisions) = (self.queues.after(&*self.run, filter, None)?, self.decisions()?);
        let (mut total, mut decided, mut reasons) = (0, 0, BTreeMap::new());
        for entry in entries {
            (total, decided) = (total + 1, decided + usize::from(self.counted(&decisions, entry.id()).is_some()));
        }
        for entry in &self.queues.doubtful {
            let left = usize::from(decisions.on(entry.id()).is_none());
            entry.reason.into_iter().for_each(|reason| *reasons.entry(reason).or_default() += left);
        }
        let sample = self.sample.as_ref().map(|sample| sample.finding(&*self.run, &decisions));
        Ok(Progress { run: self.run.name(), reviewer: self.reviewer.clone(), total, decided, reasons, sample })
    }

    /// The grids of the queue that come next.
    pub(crate) fn items(&self, filter: &Filter, after: Option<GridId>, count: usize) -> anyhow::Result<Vec<Item>> {
        let (entries, decisions) = (self.queues.after(&*self.run, filter, after)?, self.decisions()?);
        let wanted: Vec<&Entry> =
            entries.filter(|entry| filter.wants(self.counted(&decisions, entry.id()))).take(count).collect();
        drop(decisions);
        let item = |entry: &Entry| self.page_of(entry)?.item(entry.id(), &*self.decisions()?, self.run.settings());
        wanted.into_iter().map(item).collect()
    }

    pub(crate) fn hold(&self, filter: &Filter, presence: &Presence) -> anyhow::Result<Share> {
        let (entries, decisions) = (self.queues.after(&*self.run, filter, presence.shown)?, self.decisions()?);
        let wanted = entries.map(|entry| entry.id()).filter(|&id| filter.wants(self.counted(&decisions, id)));
        let (reviewer, mut shared) = (self.name(presence.reviewer.as_deref()), None);
        let take = |holds: &mut _| share(holds, presence, &reviewer, wanted.clone(), !filter.is_browsing());
        // A run that cannot be written to can still be looked at. Its fault shows with the first decision.
        self.run.amend_notes(&mut |notes| shared = Some(take(&mut notes.holds))).ok();
        let mut share = shared.unwrap_or_else(|| take(&mut Vec::new()));
        drop(wanted);
        drop(decisions);
        share.item = share.shown.filter(|_| presence.onward).map(|id| self.item(id)).transpose()?;
        Ok(share)
    }

    pub(crate) fn item(&self, id: GridId) -> anyhow::Result<Item> {
        let page = self.page(id)?;
        page.item(id, &*self.decisions()?, self.run.settings())
    }

    /// With its ending. Browsers turn a JPEG upright themselves, and much sooner than it could be encoded again.
    pub(crate) fn photo(&self, id: GridId) -> anyhow::Result<(Vec<u8>, &'static str)> {
        let photo = self.photo_of(&self.page(id)?)?;
        if photo.file().starts_with(b"\xff\xd8") { Ok((photo.file().to_vec(), "jpg")) } else { photo.portable() }
    }

    fn photo_of(&self, page: &OnPage) -> anyhow::Result<Photo> {
        self.photos.of(&*self.run, &page.records[0])
    }

    /// A JPEG of the grid straightened, or of the page if it has none.
    pub(crate) fn thumbnail(&self, id: GridId) -> anyhow::Result<Vec<u8>> {
        let page = self.page(id)?;
        let photo = self.photo_of(&page)?;
        let outline = self.decisions().and_then(|decisions| Ok(decisions.outline(&page.record(id, &decisions)?)))?;
        match outline.map(|corners| Lattice::flat(&corners.0.into())) {
            Some(lattice) => pictures::straightened(&photo.picture()?, &lattice, THUMBNAIL_MARGIN, THUMBNAIL_SIDE),
            None => pictures::jpeg(&pictures::shrunk(photo.in_colour()?, THUMBNAIL_SIDE)),
        }
    }

    /// The grid at these corners, as it reads there. Unless they are `ordered`, it may be another one of the page.
    pub(crate) fn reread(&self, id: GridId, corners: Corners, ordered: bool) -> anyhow::Result<Item> {
        let page = self.page(id)?;
        let (seen, decisions) =
            (self.placing.read(&*self.run, &self.photo_of(&page)?, corners, ordered)?, self.decisions()?);
        let grid = if ordered { id.grid } else { decisions.grid_at(&page.records, corners_of(corners)?, id.grid) };
        let item = page.item(GridId { grid, ..id }, &decisions, self.run.settings())?;
        Ok(item.placed_at(&seen, self.run.settings()))
    }

    pub(crate) fn answered(&self, id: GridId, answers: Vec<Answer>) -> anyhow::Result<Item> {
        let (page, settings) = (self.page(id)?, self.run.settings());
        let item = page.item(id, &*self.decisions()?, settings)?;
        page.answered(item, answers, settings)
    }

    /// `revision` is that of the grid as the reviewer was shown it.
    pub(crate) fn decide(
        &self,
        id: GridId,
        revision: Revision,
        verdict: &Verdict,
        checked: Checked,
        reviewer: Option<&str>,
    ) -> anyhow::Result<Item> {
        let (page, reviewer, mut decided) = (self.page(id)?, self.name(reviewer), id);
        self.decisions()?.add(&*self.run, |decisions| {
            // Someone else may have added a grid under this number meanwhile.
            let placed = verdict.corners().map(|corners| decisions.grid_at(&page.records, corners, id.grid));
            decided.grid = placed.unwrap_or(id.grid);
            decisions.ensure_unchanged(decided, if decided == id { revision } else { 0 })?;
            let record = page.record(decided, decisions)?;
            check(verdict, record.reading.corners)?;
            Ok(vec![
                Decision::on(&record, verdict.clone(), checked, &reviewer)
                    .context(Unfit("the file could not be read"))?,
            ])
        })?;
        self.store_finding()?;
        page.item(decided, &*self.decisions()?, self.run.settings())
    }

    /// Puts back whatever stood before the decision that gave the grid this revision.
    pub(crate) fn take_back(&self, id: GridId, revision: Revision, reviewer: Option<&str>) -> anyhow::Result<Item> {
        let (page, reviewer) = (self.page(id)?, self.name(reviewer));
        self.decisions()?.add(&*self.run, |decisions| {
            decisions.ensure_unchanged(id, revision)?;
            Ok(vec![decisions.taking_back(id, &reviewer).context(Unfit("there is no decision to take back"))?])
        })?;
        self.store_finding()?;
        page.item(id, &*self.decisions()?, self.run.settings())
    }

    fn store_finding(&self) -> anyhow::Result<()> {
        self.sample.iter().try_for_each(|sample| sample.store(&*self.run, &*self.decisions()?))
    }

    /// The decision that takes a grid off the queue.
    fn counted<'a>(&self, decisions: &'a Decisions, id: GridId) -> Option<&'a Decision> {
        decisions.on(id).filter(|decision| self.sample.is_none() || is_a_check(decision))
    }

    pub(crate) fn name(&self, given: Option<&str>) -> String {
        let printable = |name: &str| name.chars().filter(|letter| !letter.is_control()).take(MAX_NAME).collect();
        given.map_or_else(|| self.reviewer.clone(), printable)
    }

    pub(crate) fn page(&self, id: GridId) -> anyhow::Result<OnPage> {
        self.page_of(self.queues.beside(&*self.run, id)?.context(Unfit("this review has no such grid"))?)
    }

    fn page_of(&self, entry: &Entry) -> anyhow::Result<OnPage> {
        OnPage::of(self.run.image(entry.address)?, entry.id()).context("the run has changed; start the review again")
    }

    /// With those that others have made meanwhile.
    pub(crate) fn decisions(&self) -> anyhow::Result<MutexGuard<'_, Decisions>> {
        let mut decisions = lock(&self.decisions);
        decisions.catch_up(&*self.run)?;
        Ok(decisions)
    }
}

/// In an order that outlines the grid.
fn corners_of(clicks: Corners) -> Result<Corners, Unfit> {
    Ok(Corners(clockwise(clicks)?.0.map(|corner| [corner.x.into(), corner.y.into()])))
}

/// Refuses what would be no label.
pub(crate) fn check(verdict: &Verdict, found_at: Option<Corners>) -> Result<(), Unfit> {
    let Verdict::Accepted { digits, givens, corners, pencil, handwritten } = verdict else { return Ok(()) };
    corners.map(clockwise).transpose()?;
    let is_a_flag_a_cell = |flags: &String| flags.len() == Cell::COUNT && flags.trim_matches(['0', '1']).is_empty();
    let faults = [
        (corners.or(found_at).is_none(), "place the grid's corners first"),
        (digits.filled().next().is_none(), "a grid without digits is no puzzle; reject it"),
        (
            givens.is_some_and(|givens| givens.filled().any(|(cell, digit)| digits[cell] != Some(digit))),
            "every clue must be among the digits",
        ),
        (!pencil.iter().chain(handwritten).all(is_a_flag_a_cell), "`pencil` and `handwritten` must be 81 times 0 or 1"),
    ];
    faults.into_iter().find(|&(applies, _)| applies).map_or(Ok(()), |(_, why)| Err(Unfit(why)))
}

/// A request that has panicked leaves nothing half done behind these locks.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
