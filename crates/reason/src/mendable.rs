//! The bound that spares most pages which are no proper puzzle their search. A repair counts only if its changes to the
//! clues are likely enough, and on a clear page there are so few such changes that all of them can be tried.

use ninefold_sudoku::{Cell, Digit, Grid, Mark, Sheet, Solutions, check};

use crate::optimise::solve;
use crate::page::Page;

/// Sets of changes that are tried, after which it is left to the search.
const TRIES: usize = 300;

#[derive(Clone, Copy)]
struct Change {
    cell: Cell,
    clue: Option<Digit>,
    /// In nats.
    cost: f32,
}

/// False only if no changes to the clues of `seen`, of at most `allowance` nats in all, leave them one solution.
pub(crate) fn may_be_mended(page: &Page, seen: &Sheet, allowance: f32) -> bool {
    let givens = seen.givens();
    let change = |(cell, clue): (Cell, Option<Digit>)| {
        let marks = Mark::all().filter(|&mark| mark.digit().filter(|_| !mark.is_entry()) == clue);
        let likeliest = marks.map(|mark| page.seen(cell, mark)).fold(f32::MIN, f32::max);
        Change { cell, clue, cost: page.seen(cell, seen[cell]) - likeliest }
    };
    let choices = Cell::all().flat_map(|cell| Digit::all().map(Some).chain([None]).map(move |clue| (cell, clue)));
    let mut changes: Vec<Change> = choices.filter(|&(cell, clue)| clue != givens[cell]).map(change).collect();
    changes.retain(|change| change.cost <= allowance);
    changes.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    try_changes(givens, changes, allowance, &mut (0..TRIES))
}

fn try_changes(givens: Grid, mut changes: Vec<Change>, allowance: f32, tries: &mut impl Iterator) -> bool {
    let clash = check::clashes(&givens).next();
    if tries.next().is_none() || clash.is_none() && matches!(solve(&givens), Ok(Solutions::One(_)) | Err(_)) {
        return true;
    }
    let helps = |change: &Change| clash.is_none_or(|(a, b)| [a, b].contains(&change.cell));
    while let Some(first) = changes.iter().position(helps) {
        let (Change { cell, clue, cost }, mut changed) = (changes.remove(first), givens);
        changed[cell] = clue;
        let rest = changes.iter().filter(|other| other.cell != cell && cost + other.cost <= allowance);
        if try_changes(changed, rest.copied().collect(), allowance - cost, tries) {
            return true;
        }
    }
    false
}
