//! Finds the labels of a run's images. A hash settles it. A name is compared from its end, so that a label may give
//! more or less of the path than the run does; the image that shares most of it is the label's.

use std::cmp::Reverse;
use std::hash::{BuildHasher, RandomState};

use ninefold_record::{Record, Status};
use ninefold_sudoku::{Cell, Grid};

use crate::fields::normal_path;
use crate::{Label, LabelError, Labels};

/// How well a label fits an image. More is better, and 0 is not at all.
type Fit = u32;
const BY_HASH: Fit = Fit::MAX;
/// Added where one of the two paths ends in all of the other.
const FIRM: Fit = 1 << 24;

pub struct Matcher<'a> {
    labels: &'a [Label],
    hasher: RandomState,
    /// Each label under its hash and under every ending of its path, sorted.
    index: Vec<(u64, u32)>,
    /// The most parts that a label's path has, without and with its being a stem. A longer ending is not in the index.
    deepest: [usize; 2],
    best: Vec<Best>,
    has_firm_fit: bool,
    has_loose_fit: bool,
    has_reconsidered: bool,
}

/// The image that fits a label best so far.
#[derive(Clone, Copy, Default)]
struct Best {
    fit: Fit,
    image: u64,
    is_tied: bool,
    /// Its name's hash, if it could not be read. A file that is mended joins the run again, and takes over the label.
    unreadable: Option<u64>,
}

impl<'a> Matcher<'a> {
    pub fn new(labels: &'a Labels) -> Self {
        let (hasher, mut index, mut deepest) = (RandomState::new(), Vec::new(), [0; 2]);
        for (position, label) in (0..).zip(&labels.all) {
            let deepest = &mut deepest[usize::from(label.is_stem)];
            *deepest = endings(&label.path).count().max(*deepest);
            match label.sha256 {
                Some(digest) => index.push((digest.prefix(), position)),
                None => index
                    .extend(endings(&label.path).map(|ending| (hasher.hash_one((ending, label.is_stem)), position))),
            }
        }
        index.sort_unstable();
        Self {
            labels: &labels.all,
            hasher,
            index,
            deepest,
            best: vec![Best::default(); labels.all.len()],
            has_firm_fit: false,
            has_loose_fit: false,
            has_reconsidered: false,
        }
    }

    /// A record must be offered before it is [paired](Self::pair).
    pub fn offer(&mut self, record: &Record) {
        if !record.is_first_of_image() {
            return;
        }
        let (fit, labels) = self.candidates(record);
        let is_firm = (FIRM..BY_HASH).contains(&fit);
        self.has_reconsidered |= is_firm && !self.has_firm_fit && self.has_loose_fit;
        self.has_firm_fit |= is_firm;
        self.has_loose_fit |= (1..FIRM).contains(&fit);
        let name = self.hasher.hash_one((&record.image.source, &record.image.file));
        let (image, unreadable) = (identity(record), (record.status == Status::Error).then_some(name));
        for label in labels {
            let best = &mut self.best[label];
            if fit > best.fit || (fit == best.fit && best.unreadable == Some(name)) {
                self.has_reconsidered |= best.fit > 0;
                *best = Best { fit, image, is_tied: fit == best.fit && best.is_tied, unreadable };
            }
            best.is_tied |= fit == best.fit && image != best.image;
        }
    }

    /// Whether an image has taken a label from one that was offered before it, so that pairs made meanwhile may be wrong.
    pub fn has_reconsidered(&self) -> bool {
        self.has_reconsidered
    }

    /// The labels that no image fits.
    pub fn unmatched(&self) -> impl Iterator<Item = &'a Label> {
        self.labels.iter().zip(&self.best).filter(|(_, best)| !self.is_enough(best.fit)).map(|(label, _)| label)
    }

    /// The positions of the labels of a record's image. An error calls them `what`.
    pub(crate) fn own(&self, record: &Record, what: &str) -> Result<Vec<usize>, LabelError> {
        let (fit, mut own) = self.candidates(record);
        let is_own = |best: Best| best.fit == fit && (best.is_tied || best.image == identity(record));
        own.retain(|&label| is_own(self.best[label]) && self.is_enough(fit));
        match own.iter().find(|&&label| self.best[label].is_tied) {
            None => Ok(own),
            Some(&label) => Err(LabelError::Mismatch(format!(
                "the {what} of {} matches two images, one of them {} in {}; give it more of its path, or a `sha256`",
                self.labels[label].name(),
                record.image.file,
                record.image.source
            ))),
        }
    }

    /// The position of each label of this image, with the record that it is of; `None` if its grid was not found.
    pub fn pair<'r>(&self, records: &'r [Record]) -> Result<Vec<(usize, Option<&'r Record>)>, LabelError> {
        let Some(first) = records.first() else { return Ok(Vec::new()) };
        let (own, image) = (self.own(first, "label")?, || format!("{} in {}", first.image.file, first.image.source));
        let same = |a: &Label, b: &Label| (a.page, a.grid, a.digits, a.givens) == (b.page, b.grid, b.digits, b.givens);
        let is_repeat = |position: usize| {
            own.iter().any(|&other| other < position && same(&self.labels[other], &self.labels[position]))
        };
        let mut distinct: Vec<usize> = own.iter().copied().filter(|&position| !is_repeat(position)).collect();
        // Of two labels that would take one grid, the closer gets it.
        let closeness =
            |label: &Label| records.iter().filter_map(|record| Some(agreement(label, &record.reading.digits?))).max();
        distinct.sort_by_cached_key(|&position| Reverse(closeness(&self.labels[position])));
        let mut pairs: Vec<(usize, Option<&Record>)> = Vec::new();
        for &position in &distinct {
            let label = &self.labels[position];
            let record = place(label, distinct.len() > 1, records);
            let rival = pairs
                .iter()
                .find(|(_, other)| record.is_some_and(|record| record.reading.digits.is_some()) && *other == record);
            match rival.map(|&(rival, _)| &self.labels[rival]) {
                None => pairs.push((position, record)),
                // Two puzzles on one page, of which only one was found.
                Some(rival) if !is_alike(rival, &label.digits) && rival.path == label.path => {
                    pairs.push((position, None));
                }
                Some(_) => return Err(LabelError::Mismatch(format!("{} has two labels that disagree", image()))),
            }
        }
        Ok(pairs)
    }

    /// Whether nothing but the file's name says that a label is of the record that it was paired with.
    pub(crate) fn is_a_guess(&self, position: usize, record: &Record) -> bool {
        let is_unlike = |digits| !is_alike(&self.labels[position], &digits);
        self.best[position].fit < FIRM && record.reading.digits.is_some_and(is_unlike)
    }

    /// A label whose folder contradicts its image's is of another image, unless the folders differ for every label.
    fn is_enough(&self, fit: Fit) -> bool {
        fit > 0 && (fit >= FIRM || !self.has_firm_fit)
    }

    /// The labels that fit the image best, and how well.
    fn candidates(&self, record: &Record) -> (Fit, Vec<usize>) {
        let under = |key: u64| {
            let first = self.index.partition_point(|&(other, _)| other < key);
            self.index[first..].iter().take_while(move |&&(other, _)| other == key).map(|&(_, label)| label as usize)
        };
        let by_hash = record.sha256.iter().flat_map(|digest| under(digest.prefix()));
        let by_hash: Vec<usize> = by_hash.filter(|&label| self.labels[label].sha256 == record.sha256).collect();
        if !by_hash.is_empty() {
            return (BY_HASH, by_hash);
        }
        let (source, file) = (normal_path(&record.image.source), normal_path(&record.image.file));
        // A source that is one image has that image's name already.
        let is_single = record.image.item == 0 && source.rsplit('/').next() == Some(&file);
        let path = if is_single { source } else { normal_path(&format!("{source}/{file}")) };
        for (ending, depth) in endings(&path).zip((1..=endings(&path).count()).rev()) {
            let covers_file = ending.len() >= file.len();
            let fits = |(name, is_stem): (&str, bool)| {
                let is_enough = move |label: &Label| match label.source_length {
                    0 => covers_file || *label.path == *name,
                    length => name.len() > label.path.len() - usize::from(length),
                };
                let is_named =
                    move |label: &Label| label.sha256.is_none() && label.path.ends_with(name) && is_enough(label);
                under(self.hasher.hash_one((name, is_stem)))
                    .filter(move |&label| is_named(&self.labels[label]))
                    .collect::<Vec<_>>()
            };
            let stem = ending.rsplit_once('.').map_or(ending, |(stem, _)| stem);
            let may_be_indexed = |&(_, is_stem): &(&str, bool)| depth <= self.deepest[usize::from(is_stem)];
            let mut labels: Vec<usize> =
                [(ending, false), (stem, true)].into_iter().filter(may_be_indexed).flat_map(fits).collect();
            // A label that gives exactly this path leaves out those that only end in it.
            let is_whole = |&label: &usize| [ending, stem].contains(&&*self.labels[label].path);
            let has_whole = labels.iter().any(is_whole);
            labels.retain(|label| !has_whole || is_whole(label));
            let firmness = if has_whole || ending == path { FIRM } else { 0 };
            if !labels.is_empty() {
                return (firmness + 2 * depth as Fit + Fit::from(covers_file), labels);
            }
        }
        (0, Vec::new())
    }
}

/// Copies of a file share it.
fn identity(record: &Record) -> u64 {
    record.sha256.map_or(record.image.item, |digest| digest.prefix())
}

/// The path, and what is left of it as its folders are taken away.
fn endings(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |rest| Some(rest.split_once('/')?.1))
}

/// A page's only label is of its largest grid, unless it says otherwise. Any other is of the grid that lies where it
/// says, or else of the one that it resembles most.
fn place<'r>(label: &Label, has_siblings: bool, records: &'r [Record]) -> Option<&'r Record> {
    let mut on_page = records.iter().filter(|record| record.page == u32::from(label.page));
    match (label.corners(), label.grid) {
        (_, None) if !has_siblings => on_page.next(),
        (Some(own), _) => {
            let is_there =
                |record: &&Record| record.reading.corners.is_none_or(|corners| corners.contain(own.centre()));
            on_page.find(is_there)
        }
        (None, Some(grid)) => on_page.find(|record| record.grid == u32::from(grid)),
        (None, None) => on_page.max_by_key(|record| record.reading.digits.map(|digits| agreement(label, &digits))),
    }
}

fn agreement(label: &Label, digits: &Grid) -> usize {
    Cell::all().filter(|&cell| label.digits[cell] == digits[cell]).count()
}

/// Whether they are versions of one grid. Empty cells say nothing, since any two puzzles share many of them.
fn is_alike(label: &Label, digits: &Grid) -> bool {
    let filled = Cell::all().filter(|&cell| label.digits[cell].or(digits[cell]).is_some()).count();
    3 * (Cell::COUNT - agreement(label, digits)) <= filled
}
