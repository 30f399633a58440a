//! The strongest rival of a reading whose clues have another solution. It is what a misread clue would look like if the
//! rules could not catch it.

use std::ops::ControlFlow;

use ninefold_sudoku::{Cell, Digit, Grid, Mark, PerCell, Sheet};
use smallvec::SmallVec;

use crate::costs::{BARRED, Cost, Table, from_nats, to_nats};
use crate::optimise::cheapest_in_mode;
use crate::page::{Page, Play, is_mistake};
use crate::rivals::{Rival, SEARCHED};
use crate::search::{Budget, OutOfBudget, Search};
use crate::{Doubt, Mode, nearby};

/// A rival's changes to the clues may cost this many nats more for each mistake that it might explain away. With no such
/// limit, the search would spend its budget on pages whose clues are all clear.
const FOR_A_MISTAKE: f32 = 1.5;
/// Pumpkin's steps. Real grids take far fewer.
const STEPS: u64 = 1_500;

struct Rivalry<'a> {
    page: &'a Page,
    sheet: &'a Sheet,
    solution: &'a Grid,
    /// In nats: what a mistake costs, and the most that changes to the clues may.
    mistake: f32,
    allowance: f32,
    /// The entry that each cell looks most like.
    entries: Sheet,
}

pub(crate) fn strongest(page: &Page, sheet: &Sheet, solution: &Grid) -> Option<Rival> {
    let rivalry = Rivalry::new(page, sheet, solution);
    rivalry.nearest().continue_value().unwrap_or_else(|| rivalry.search())
}

impl<'a> Rivalry<'a> {
    fn new(page: &'a Page, sheet: &'a Sheet, solution: &'a Grid) -> Self {
        let play = Play::of(sheet, solution);
        let likeliest_entry = |cell| {
            let entries = Digit::all().map(Mark::Entry);
            entries.max_by(|&a, &b| page.seen(cell, a).total_cmp(&page.seen(cell, b))).unwrap_or_default()
        };
        Self {
            page,
            sheet,
            solution,
            mistake: page.price_of_a_mistake(play).max(0.0),
            allowance: SEARCHED + FOR_A_MISTAKE * play.mistakes as f32,
            entries: PerCell::from_fn(likeliest_entry),
        }
    }

    /// Breaks if there are too many likely changes to try them all.
    fn nearest(&self) -> ControlFlow<(), Option<Rival>> {
        let mut nearest = None::<Rival>;
        nearby::each_puzzle(
            self.sheet,
            |cell, mark| self.page.weight(cell, mark),
            self.allowance,
            |givens, other| {
                let rival = (other != self.solution).then(|| self.rival(givens, other));
                let bar = nearest.as_ref().map_or(SEARCHED, |nearest| nearest.lead);
                nearest = rival.filter(|rival| rival.lead < bar).or(nearest.take());
                ControlFlow::Continue(())
            },
        )?;
        ControlFlow::Continue(nearest)
    }

    fn cost(&self, cell: Cell, mark: Mark, right: Option<Digit>) -> Cost {
        // No weight is as high as 3, so no cost is negative.
        from_nats(3.0 - self.page.weight(cell, mark) + if is_mistake(mark, right) { self.mistake } else { 0.0 })
    }

    fn total(&self, sheet: &Sheet, solution: &Grid) -> Cost {
        sheet.iter().map(|(cell, &mark)| self.cost(cell, mark, solution[cell])).sum()
    }

    /// A cell that is no clue holds nothing, the solution's digit, or the entry that it looks most like.
    fn no_clue(&self, cell: Cell, right: Option<Digit>) -> Mark {
        let marks = [Mark::Blank, self.entries[cell]].into_iter().chain(right.map(Mark::Entry));
        marks.min_by_key(|&mark| self.cost(cell, mark, right)).unwrap_or_default()
    }

    fn rival(&self, givens: &Grid, solution: &Grid) -> Rival {
        let other = Sheet::from_fn(|cell| givens[cell].map_or_else(|| self.no_clue(cell, solution[cell]), Mark::Clue));
        let marks = other.iter().map(|(cell, &mark)| (cell, mark)).filter(|&(cell, mark)| mark != self.sheet[cell]);
        let lead = to_nats(self.total(&other, solution) - self.total(self.sheet, self.solution)) as f32;
        Rival { lead, doubt: Doubt::RivalSolution, marks: marks.collect() }
    }

    fn search(&self) -> Option<Rival> {
        let (mut costs, mut surcharges) = (Table::default(), Table::default());
        for cell in Cell::all() {
            for digit in Digit::all() {
                let marks = [Mark::Clue(digit), self.no_clue(cell, Some(digit))];
                let [clue, other] = marks.map(|mark| self.cost(cell, mark, Some(digit)));
                (costs[cell][digit.index()], surcharges[cell][digit.index()]) =
                    (clue.min(other), (clue - other).max(0));
            }
            if let Mark::Clue(digit) = self.sheet[cell] {
                let most = costs[cell][digit.index()] + from_nats(self.allowance);
                costs[cell].iter_mut().filter(|cost| **cost > most).for_each(|cost| *cost = BARRED);
            }
        }
        let (own, mut search) = (self.total(self.sheet, self.solution), Search::new(costs, surcharges));
        search.exclude(*self.solution);
        match cheapest_in_mode(&mut search, Mode::Unique, own + from_nats(SEARCHED), &mut Budget::new(STEPS)) {
            Ok(found) => found.and_then(|(found, solutions)| Some(self.rival(&found.reading, &solutions.unique()?))),
            Err(OutOfBudget) => Some(Rival {
                lead: to_nats(search.searched() - own) as f32,
                doubt: Doubt::OutOfBudget,
                marks: SmallVec::new(),
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use ninefold_model::Calibration;

    use super::*;
    use crate::Probabilities;
    use crate::optimise::solve;

    const PUZZLE: &str = "530070000600195000098000060800060003400803001700020006060000280000419005000080079";

    #[test]
    fn trying_the_likely_changes_finds_the_rival_that_the_search_finds() {
        let givens: Grid = PUZZLE.parse().unwrap();
        let (sheet, solution) = (Sheet::from_grids(&givens, &givens), solve(&givens).unwrap().unique().unwrap());
        let mut with_a_rival = 0;
        for seed in 0..60 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut row = |cell: Cell| {
                let mut row = vec![1e-9; Mark::CLASSES];
                let doubt = if givens[cell].is_some() { (-3.0 - 8.0 * rng.f32()).exp() } else { 1e-9 };
                (row[rng.usize(..10)], row[sheet[cell].class()]) = (doubt, 1.0 - doubt);
                row
            };
            let probabilities = Probabilities::from_rows(&Cell::all().map(&mut row).collect::<Vec<_>>()).unwrap();
            let page = Page::new(&probabilities, &Calibration::default());
            let rivalry = Rivalry::new(&page, &sheet, &solution);

            let ControlFlow::Continue(tried) = rivalry.nearest() else { panic!("seed {seed} has too many changes") };

            let [tried, searched] = [tried, rivalry.search()].map(|rival| rival.map(|rival| rival.marks));
            assert_eq!(tried, searched, "seed {seed}");
            with_a_rival += usize::from(tried.is_some());
        }
        assert!((5..55).contains(&with_a_rival), "{with_a_rival}");
    }
}
