//! The proper puzzles that lie a few likely changes away from a page's clues. On a clear page there are so few such changes
//! that all can be tried, which spares it a search.

use std::ops::ControlFlow;

use ninefold_sudoku::{Cell, Digit, Grid, Mark, Sheet, Solutions, check};

use crate::optimise::solve;

/// Sets of changes that are tried, after which it is left to the search.
const TRIES: usize = 1_000;

#[derive(Clone, Copy)]
struct Change {
    cell: Cell,
    clue: Option<Digit>,
    /// In nats.
    cost: f32,
}

/// Shows `visit` the clues and the solution of the puzzles that lose at most `allowance` nats of `weight` against `sheet`.
/// It leaves out only those that have the solution of a nearer one. Breaks if `visit` does, or if there are too many.
pub(crate) fn each_puzzle(
    sheet: &Sheet,
    weight: impl Fn(Cell, Mark) -> f32,
    allowance: f32,
    visit: impl FnMut(&Grid, &Grid) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let (givens, mut changes) = (sheet.givens(), Vec::new());
    for cell in Cell::all() {
        let loss = |mark: Mark| (weight(cell, sheet[cell]) - weight(cell, mark)).max(0.0);
        let no_clue = Digit::all().map(Mark::Entry).map(loss).fold(loss(Mark::Blank), f32::min);
        let choices = Digit::all().map(|digit| (Some(digit), loss(Mark::Clue(digit)))).chain([(None, no_clue)]);
        let allowed = choices.filter(|&(clue, cost)| clue != givens[cell] && cost <= allowance);
        changes.extend(allowed.map(|(clue, cost)| Change { cell, clue, cost }));
    }
    changes.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    Walk { visit, tries_left: TRIES }.from(givens, changes, allowance)
}

struct Walk<V> {
    visit: V,
    tries_left: usize,
}

impl<V: FnMut(&Grid, &Grid) -> ControlFlow<()>> Walk<V> {
    /// Branches on a set of changes of which any further puzzle must have one.
    fn from(&mut self, givens: Grid, mut changes: Vec<Change>, allowance: f32) -> ControlFlow<()> {
        let Some(tries_left) = self.tries_left.checked_sub(1) else { return ControlFlow::Break(()) };
        self.tries_left = tries_left;
        let rules_out =
            |change: &Change, solution: &Grid| change.clue.is_some() && change.clue != solution[change.cell];
        let helps: &dyn Fn(&Change) -> bool = match check::clashes(&givens).next() {
            Some((a, b)) => &move |change| [a, b].contains(&change.cell),
            None => match solve(&givens) {
                Ok(Solutions::None) => &|change| givens[change.cell].is_some(),
                Ok(Solutions::Several(a, b)) => &move |change| rules_out(change, &a) || rules_out(change, &b),
                Ok(Solutions::One(solution)) => {
                    (self.visit)(&givens, &solution)?;
                    &move |change| rules_out(change, &solution)
                }
                Err(_) => return ControlFlow::Break(()),
            },
        };
        while let Some(first) = changes.iter().position(helps) {
            let (Change { cell, clue, cost }, mut changed) = (changes.remove(first), givens);
            changed[cell] = clue;
            let affordable = changes.iter().take_while(|other| cost + other.cost <= allowance);
            self.from(changed, affordable.filter(|other| other.cell != cell).copied().collect(), allowance - cost)?;
        }
        ControlFlow::Continue(())
    }
}
