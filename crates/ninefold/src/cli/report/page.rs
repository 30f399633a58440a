//! The page of an evaluation or a comparison: its figures, and each list of grids with pictures of the first.

use std::collections::HashSet;
use std::path::Path;

use chrono::{DateTime, Utc};
use ninefold_evaluate::{Case, Change, Comparison, Contest, Evaluation, Side, UnlabelledSide};
use ninefold_export::Photos;
use ninefold_record::{Record, StoredRun};
use serde::Serialize;
use serde_json::json;

use super::pictures::{find, picture};

/// Pictures for each list. Each adds some 50 kB to the page.
const PICTURES: usize = 12;

pub(crate) struct Page<'a> {
    /// The candidate's run, and then its opponents'. One that has been deleted is `None`.
    pub runs: Vec<Option<&'a dyn StoredRun>>,
    pub at: DateTime<Utc>,
}

/// A side of a comparison, with labels or without.
pub(crate) trait Contender: Serialize {
    fn evaluation(&self) -> Option<&Evaluation>;
}

impl Contender for Side {
    fn evaluation(&self) -> Option<&Evaluation> {
        Some(&self.evaluation)
    }
}

impl Contender for UnlabelledSide {
    fn evaluation(&self) -> Option<&Evaluation> {
        None
    }
}

#[derive(Serialize)]
struct Gallery<'a> {
    /// As `review --list` knows it.
    list: &'static str,
    /// The position of its comparison.
    against: Option<usize>,
    count: u64,
    cards: Vec<Card<'a>>,
}

#[derive(Serialize)]
struct Card<'a> {
    case: &'a Case,
    change: Option<&'a Change>,
    /// Only for the first of a list.
    shown: Option<Box<Shown>>,
}

#[derive(Serialize)]
struct Shown {
    picture: Option<String>,
    /// Of the image, if the grid was not found.
    record: Record,
    base: Option<Record>,
}

impl<'a> Gallery<'a> {
    fn of_cases(list: &'static str, count: u64, cases: &'a [Case]) -> Self {
        let cards = cases.iter().map(|case| Card { case, change: None, shown: None }).collect();
        Self { list, against: None, count, cards }
    }

    fn of_changes(list: &'static str, against: usize, count: u64, changes: &'a [Change]) -> Self {
        let cards =
            changes.iter().map(|change| Card { case: &change.case, change: Some(change), shown: None }).collect();
        Self { list, against: Some(against), count, cards }
    }

    fn of_wrong(evaluation: &'a Evaluation) -> Self {
        Self::of_cases("wrong", evaluation.overall.counts.wrong, &evaluation.cases.wrongly_solved)
    }
}

impl Page<'_> {
    pub(crate) fn save_evaluation(&self, path: &Path, own: &Evaluation) -> anyhow::Result<()> {
        let missed = Gallery::of_cases("missed", own.cases.missed_count, &own.cases.missed);
        let galleries = self.illustrated(vec![Gallery::of_wrong(own), missed]);
        let model_name = self.run(0).and_then(|run| run.bundle().ok()).map(|bundle| bundle.manifest.name);
        super::save(
            path,
            "report.html",
            &json!({"own": own, "model_name": model_name, "galleries": galleries, "contest": null, "at": self.at}),
        )
    }

    pub(crate) fn save_contest<'a, S: Contender>(&self, path: &Path, contest: &'a Contest<S>) -> anyhow::Result<()> {
        let own = contest.against.first().map(|comparison| &comparison.candidate);
        let mut galleries: Vec<_> = own.and_then(S::evaluation).map(Gallery::of_wrong).into_iter().collect();
        for (against, Comparison { changes, drift, .. }) in contest.against.iter().enumerate() {
            let disagreed = drift.as_ref().map(|drift| ("disagreed", drift.disagreed_count, &drift.disagreed));
            let lists =
                [("broke", changes.broke_count, &changes.broke), ("mended", changes.mended_count, &changes.mended)];
            let gallery =
                |(list, count, changes): (_, _, &'a Vec<Change>)| Gallery::of_changes(list, against, count, changes);
            galleries.extend(disagreed.into_iter().chain(lists).map(gallery));
        }
        let galleries = self.illustrated(galleries);
        super::save(
            path,
            "report.html",
            &json!({"own": own, "contest": contest, "galleries": galleries, "at": self.at}),
        )
    }

    fn run(&self, position: usize) -> Option<&dyn StoredRun> {
        self.runs.get(position).copied().flatten()
    }

    fn illustrated<'a>(&self, mut galleries: Vec<Gallery<'a>>) -> Vec<Gallery<'a>> {
        let Some(run) = self.run(0) else { return galleries };
        let mut cards: Vec<_> = galleries
            .iter_mut()
            .flat_map(|gallery| std::iter::repeat(gallery.against).zip(gallery.cards.iter_mut().take(PICTURES)))
            .collect();
        let own = find(Some(run), &cards.iter().filter_map(|(_, card)| card.case.id).collect());
        let base_ids: HashSet<_> = cards.iter().filter_map(|(_, card)| card.change?.base_id).collect();
        let bases: Vec<_> = (1..self.runs.len()).map(|position| find(self.run(position), &base_ids)).collect();
        // Fetching in the order of the sources reads each archive once.
        cards.sort_by_key(|(_, card)| {
            card.case.id.and_then(|id| own.get(&id)).map(|(record, _)| (&record.image.source, record.image.item))
        });
        let photos = Photos::default();
        for (against, card) in cards {
            let Some((record, lattice)) = card.case.id.and_then(|id| own.get(&id)) else { continue };
            let base = against.zip(card.change).and_then(|(against, change)| bases.get(against)?.get(&change.base_id?));
            let lattice = if card.case.grid.is_some() { *lattice } else { None };
            let (picture, base) = (picture(run, &photos, record, lattice), base.map(|(record, _)| record.clone()));
            card.shown = Some(Box::new(Shown { picture, record: record.clone(), base }));
        }
        galleries
    }
}
