//! The other things that may be true of a page, each with how far the chosen reading leads it.

use ninefold_model::Calibration;
use ninefold_sudoku::{Cell, Grid, Mark, PerCell, Sheet, Solutions, check};
use smallvec::SmallVec;

use crate::optimise::solve;
use crate::page::{Page, Play, is_mistake};
use crate::search::OutOfBudget;
use crate::{Doubt, Sight};

/// A rival that is this many nats behind is not worth listing.
const LISTED: f32 = 16.0;
/// One that is this many behind is not worth solving another puzzle for.
pub(crate) const SEARCHED: f32 = 9.0;
/// A puzzle lacks a clue, or is a variant with more rules, more often than it has one particular misprint. The odds
/// against that are this share of the repair limit.
const TOO_FEW_CLUES: f32 = 0.65;

#[derive(Clone, Debug)]
pub(crate) struct Rival {
    /// How much less likely it is than the reading, in nats.
    pub lead: f32,
    pub doubt: Doubt,
    /// What it reads otherwise.
    pub marks: SmallVec<(Cell, Mark), 4>,
}

/// The odds, in nats, against a page whose clues have these solutions.
pub(crate) fn improbability(solutions: Result<Solutions, OutOfBudget>, calibration: &Calibration) -> f32 {
    match solutions {
        Ok(Solutions::One(_)) => 0.0,
        Ok(Solutions::Several(..)) => TOO_FEW_CLUES * calibration.repair_limit,
        Ok(Solutions::None) | Err(OutOfBudget) => calibration.repair_limit,
    }
}

/// That the grid lies elsewhere or another way up, or that a cell cannot be seen.
pub(crate) fn of_sight(sight: &Sight, page: &Page, sheet: &Sheet, calibration: &Calibration) -> Vec<Rival> {
    let weights = calibration.sight;
    let whole = |lead, doubt| Rival { lead, doubt, marks: SmallVec::new() };
    let hidden = |(cell, &logit): (Cell, &f32)| {
        let lead = Some(-weights.hidden * logit).filter(|&lead| lead < LISTED)?;
        let others = Mark::all().filter(|mark| mark.digit() != sheet[cell].digit());
        let other = others.max_by(|&a, &b| page.seen(cell, a).total_cmp(&page.seen(cell, b)))?;
        Some(Rival { lead, doubt: Doubt::Hidden(cell), marks: [(cell, other)].into() })
    };
    let location = whole(weights.location * (sight.location - 0.5), Doubt::Location);
    let orientation = whole(weights.orientation * sight.orientation, Doubt::Orientation);
    [location, orientation].into_iter().chain(sight.hidden.iter().filter_map(hidden)).collect()
}

/// Another mark in one cell of a page that is no proper puzzle. The rules have a say only if its clues keep them, as a
/// variant's do.
pub(crate) fn as_seen(page: &Page, sheet: &Sheet, calibration: &Calibration) -> Vec<Rival> {
    let givens = sheet.givens();
    let misprint = if check::clashes(&givens).next().is_none() { calibration.repair_limit } else { 0.0 };
    of_each_cell(sheet, None, |cell, other| match (page.seen(cell, sheet[cell]) - page.seen(cell, other), other) {
        (lead, _) if other.digit() == sheet[cell].digit() => lead * calibration.role,
        (lead @ ..LISTED, Mark::Clue(digit)) if cell.peers().any(|peer| givens[peer] == Some(digit)) => lead + misprint,
        (lead, _) => lead,
    })
}

/// Another mark in one cell, with the solution unchanged or lost.
pub(crate) fn in_one_cell(page: &Page, sheet: &Sheet, solution: &Grid, calibration: &Calibration) -> Vec<Rival> {
    let (play, givens) = (Play::of(sheet, solution), sheet.givens());
    let mut without = PerCell::<Option<f32>>::default();
    of_each_cell(sheet, Some(solution), |cell, other| {
        let is_only_role = [sheet[cell], other].iter().all(|mark| mark.digit() == solution[cell]);
        let lead =
            page.lead(sheet, play, cell, solution[cell], other) * if is_only_role { calibration.role } else { 1.0 };
        match (sheet[cell], other) {
            (_, Mark::Clue(digit)) if solution[cell] != Some(digit) => lead + calibration.repair_limit,
            (Mark::Clue(_), _) if lead < SEARCHED => {
                let rest = || solve(&Grid::from_fn(|at| givens[at].filter(|_| at != cell)));
                lead + *without[cell].get_or_insert_with(|| improbability(rest(), calibration))
            }
            _ => lead,
        }
    })
}

fn of_each_cell(sheet: &Sheet, solution: Option<&Grid>, mut lead: impl FnMut(Cell, Mark) -> f32) -> Vec<Rival> {
    let others = Cell::all().flat_map(|cell| Mark::all().map(move |other| (cell, other)));
    let rival = |(cell, other): (Cell, Mark)| {
        let lead = Some(lead(cell, other)).filter(|&lead| lead < LISTED)?;
        let errs = |mark| solution.is_some_and(|solution| is_mistake(mark, solution[cell]));
        let doubt = if other.digit() == sheet[cell].digit() {
            Doubt::Role
        } else if errs(other) || errs(sheet[cell]) {
            Doubt::Mistake(cell)
        } else {
            Doubt::Cell(cell)
        };
        Some(Rival { lead, doubt, marks: [(cell, other)].into() })
    };
    others.filter(|&(cell, other)| other != sheet[cell]).filter_map(rival).collect()
}
