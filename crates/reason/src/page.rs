//! One model of a page, by which any two readings of it are compared. The puzzle has one solution, and its clues agree
//! with that. The player is either careful, or careless and makes a few mistakes, anywhere among their entries.

use std::sync::LazyLock;

use ninefold_model::Calibration;
use ninefold_sudoku::{Cell, Digit, Grid, Mark, PerCell, Sheet};

use crate::Probabilities;
use crate::costs::FLOOR;

/// The chance that a player who has made a mistake has made another.
const ANOTHER_MISTAKE: f32 = 0.6;
/// The network spreads the chance of a digit over all nine, where the solution leaves one: ln 9.
const FITS: f32 = 2.197;

/// Weights are logarithms, and only their differences mean anything.
pub(crate) struct Page {
    logs: PerCell<[f32; Mark::CLASSES]>,
    careless: f32,
}

/// How many entries a sheet has, and how many of them are mistakes.
#[derive(Clone, Copy)]
pub(crate) struct Play {
    entries: usize,
    pub mistakes: usize,
}

impl Play {
    pub(crate) fn of(sheet: &Sheet, solution: &Grid) -> Self {
        let none = Self { entries: 0, mistakes: 0 };
        sheet.iter().fold(none, |play, (cell, &mark)| play.changing(Mark::Blank, mark, solution[cell]))
    }

    fn changing(self, old: Mark, new: Mark, right: Option<Digit>) -> Self {
        let [entry, mistake] = [|mark: Mark, _| mark.is_entry(), is_mistake];
        let count = |counts: fn(Mark, Option<Digit>) -> bool, before: usize| {
            before + usize::from(counts(new, right)) - usize::from(counts(old, right))
        };
        Self { entries: count(entry, self.entries), mistakes: count(mistake, self.mistakes) }
    }
}

pub(crate) fn is_mistake(mark: Mark, right: Option<Digit>) -> bool {
    mark.is_entry() && mark.digit() != right
}

impl Page {
    pub(crate) fn new(probabilities: &Probabilities, calibration: &Calibration) -> Self {
        let logs =
            PerCell::from_fn(|cell| probabilities.row(cell).map(|probability| probability.max(FLOOR * FLOOR).ln()));
        Self { logs, careless: calibration.careless }
    }

    /// What the network alone makes of the mark.
    pub(crate) fn seen(&self, cell: Cell, mark: Mark) -> f32 {
        self.logs[cell][mark.class()]
    }

    /// The same on a page that has a solution, leaving aside the chance of a mistake.
    pub(crate) fn weight(&self, cell: Cell, mark: Mark) -> f32 {
        self.seen(cell, mark) + if mark == Mark::Blank { 0.0 } else { FITS }
    }

    /// That a player makes just these mistakes, with just these digits, against making none. So a page's first entry
    /// gains weight by the mistakes that it might be. Dividing that out would let more faint, wrong entries pass as blank.
    pub(crate) fn weight_of(&self, Play { entries, mistakes }: Play) -> f32 {
        static LOG_FACTORIALS: LazyLock<[f32; Cell::COUNT + 2]> =
            LazyLock::new(|| std::array::from_fn(|count| (2..=count).map(|factor| (factor as f32).ln()).sum()));
        if mistakes == 0 {
            return 0.0;
        }
        let so_many = self.careless / (1.0 - self.careless) * (1.0 - ANOTHER_MISTAKE) / ANOTHER_MISTAKE;
        let places = LOG_FACTORIALS[entries] - LOG_FACTORIALS[mistakes] - LOG_FACTORIALS[entries - mistakes];
        so_many.ln() + mistakes as f32 * (ANOTHER_MISTAKE / 8.0).ln() - places
    }

    /// What one more entry would lose by being a mistake.
    pub(crate) fn price_of_a_mistake(&self, play: Play) -> f32 {
        let entries = play.entries + 1;
        self.weight_of(Play { entries, ..play }) - self.weight_of(Play { entries, mistakes: play.mistakes + 1 })
    }

    /// How much less likely `sheet`, whose entries come to `play`, would be with another mark in one cell.
    pub(crate) fn lead(&self, sheet: &Sheet, play: Play, cell: Cell, right: Option<Digit>, other: Mark) -> f32 {
        let players = self.weight_of(play) - self.weight_of(play.changing(sheet[cell], other, right));
        self.weight(cell, sheet[cell]) - self.weight(cell, other) + players
    }

    /// The likeliest sheet that has this solution, and a digit wherever `read` has one.
    pub(crate) fn likeliest(&self, solution: &Grid, read: &Grid) -> Sheet {
        let marks = |cell: Cell| {
            let is_possible = move |mark: &Mark| match *mark {
                Mark::Blank => read[cell].is_none(),
                Mark::Clue(digit) => solution[cell] == Some(digit),
                Mark::Entry(_) => true,
            };
            Mark::all().filter(is_possible)
        };
        // It starts from what the network sees, so that mistakes which are likely only together are all kept.
        let mut sheet = Sheet::from_fn(|cell| {
            marks(cell).max_by(|&a, &b| self.weight(cell, a).total_cmp(&self.weight(cell, b))).unwrap_or_default()
        });
        loop {
            let play = Play::of(&sheet, solution);
            let changes = Cell::all().flat_map(|cell| marks(cell).map(move |mark| (cell, mark)));
            let leads = changes.map(|(cell, mark)| (self.lead(&sheet, play, cell, solution[cell], mark), cell, mark));
            match leads.min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((..-0.001, cell, mark)) => sheet[cell] = mark,
                _ => return sheet,
            }
        }
    }
}
