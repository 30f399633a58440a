//! From the optimum of a mode to the reading that a record gives. The optimiser finds a valid grid even in noise, so a
//! page that takes too much repair is given as the network sees it.

use std::ops::ControlFlow;

use ninefold_model::Calibration;
use ninefold_sudoku::{Cell, Digit, Grid, Mark, Sheet, Solutions, check};
use smallvec::SmallVec;

use crate::optimise::solve;
use crate::page::{Page, Play};
use crate::rivals::{self, Rival, improbability};
use crate::search::OutOfBudget;
use crate::{Doubt, Limits, Mode, Objective, Outcome, Path, Probabilities, nearby, optimise, other_solution};

/// Pumpkin's steps for the optimum. Real grids take far fewer; noise takes them all.
const STEPS: u64 = 3_000;
/// The search makes room for this many wrong digits of a player's, on top of the repair limit.
const MAX_MISTAKES: f32 = 25.0;
/// A repair that is up to this many nats too costly is still sought, as it lowers the confidence in the page as it is seen.
const NEARLY: f32 = 3.0;

pub(crate) struct Reading {
    pub sheet: Sheet,
    pub solution: Option<Grid>,
    /// Why it is no proper puzzle.
    pub flaw: Option<Doubt>,
    pub rivals: Vec<Rival>,
    pub path: Path,
}

pub(crate) fn read(probabilities: &Probabilities, page: &Page, mode: Mode, calibration: &Calibration) -> Reading {
    let wildcard_cost = if mode == Mode::Wildcard { -calibration.wildcard.ln() } else { 0.0 };
    let limits =
        Limits { steps: STEPS, excess: calibration.repair_limit + MAX_MISTAKES * wildcard_cost, ..Limits::default() };
    let seen = probabilities.likeliest();
    let as_seen = |repaired, path| as_seen(page, seen, repaired, path, calibration);
    let clues_as_seen = solve(&seen.givens());
    let odds = improbability(clues_as_seen, calibration);
    let any_repair =
        || nearby::each_puzzle(&seen, |cell, mark| page.seen(cell, mark), odds + NEARLY, |_, _| ControlFlow::Break(()));
    if odds > 0.0 && any_repair().is_continue() {
        return as_seen(None, Path::Shortcut);
    }
    let answer = match optimise(probabilities, &Objective::new(mode, calibration.wildcard), &limits) {
        Outcome::Optimal(answer) => answer,
        Outcome::TooCostly => return as_seen(None, Path::Pumpkin),
        Outcome::OutOfBudget => return as_seen(None, Path::OutOfBudget),
    };
    let Solutions::One(solution) = answer.solutions else { return as_seen(None, answer.path) };
    let likeliest = page.likeliest(&solution, &answer.reading);
    let Ok(sheet) = with_enough_clues(page, likeliest, &solution) else {
        return as_seen(None, Path::OutOfBudget);
    };

    let mut repaired = None;
    if !matches!(clues_as_seen, Ok(Solutions::One(own)) if own == solution) {
        let (lead, changed) = against_the_page_as_seen(page, &sheet, &seen, &solution);
        let marks = |of: &Sheet| changed.iter().map(|&cell| (cell, of[cell])).collect();
        if odds + lead < 0.0 {
            let rival = Rival { lead: -odds - lead, doubt: Doubt::Repaired, marks: marks(&sheet) };
            return as_seen(Some(rival), answer.path);
        }
        repaired = Some(Rival { lead: odds + lead, doubt: Doubt::Repaired, marks: marks(&seen) });
    }
    let mut rivals = rivals::in_one_cell(page, &sheet, &solution, calibration);
    rivals.retain(|rival| repaired.as_ref().is_none_or(|repaired| repaired.marks != rival.marks));
    rivals.extend(repaired.into_iter().chain(other_solution::strongest(page, &sheet, &solution)));
    Reading { sheet, solution: Some(solution), flaw: None, rivals, path: answer.path }
}

/// Makes the clues alone fix the solution, by taking for clues whatever looks most like one.
fn with_enough_clues(page: &Page, mut sheet: Sheet, solution: &Grid) -> Result<Sheet, OutOfBudget> {
    while let Solutions::Several(a, b) = solve(&sheet.givens())? {
        let (other, play) = (if a == *solution { b } else { a }, Play::of(&sheet, solution));
        let price = |&(cell, digit): &(Cell, Digit)| page.lead(&sheet, play, cell, Some(digit), Mark::Clue(digit));
        let telling = solution.filled().filter(|&(cell, digit)| other[cell] != Some(digit));
        let (cell, digit) = telling.min_by(|a, b| price(a).total_cmp(&price(b))).expect("two solutions differ");
        sheet[cell] = Mark::Clue(digit);
    }
    Ok(sheet)
}

/// How far `sheet` leads the same with the clues that the network sees, which is at most 0; and where they differ.
fn against_the_page_as_seen(page: &Page, sheet: &Sheet, seen: &Sheet, solution: &Grid) -> (f32, Vec<Cell>) {
    let (givens, seen_givens) = (sheet.givens(), seen.givens());
    let changed: Vec<Cell> = Cell::all().filter(|&cell| givens[cell] != seen_givens[cell]).collect();
    let overruled: f32 = changed.iter().map(|&cell| page.seen(cell, sheet[cell]) - page.seen(cell, seen[cell])).sum();
    let other = Sheet::from_fn(|cell| if changed.contains(&cell) { seen[cell] } else { sheet[cell] });
    let [own_play, other_play] = [sheet, &other].map(|sheet| page.weight_of(Play::of(sheet, solution)));
    (overruled + (own_play - other_play).min(0.0), changed)
}

/// The network's own reading, for a page that no likely repair makes a proper puzzle.
fn as_seen(page: &Page, sheet: Sheet, repaired: Option<Rival>, path: Path, calibration: &Calibration) -> Reading {
    let (by_clues, by_digits) = (solve(&sheet.givens()), solve(&sheet.digits()));
    let out_of_budget = path == Path::OutOfBudget;
    let (flaw, solution) = match (by_clues, by_digits) {
        (Ok(Solutions::None), _) => (Doubt::BreaksRules, None),
        (_, Ok(Solutions::Several(..))) => (Doubt::SeveralSolutions, None),
        (_, Ok(Solutions::One(solution))) if !out_of_budget => (Doubt::AmbiguousGivens, Some(solution)),
        _ if out_of_budget && check::clashes(&sheet.digits()).count() <= MAX_MISTAKES as usize => {
            (Doubt::OutOfBudget, None)
        }
        _ => (Doubt::BreaksRules, None),
    };
    // Without an optimum, nothing says that some repair is not as likely as this.
    let unknown = (flaw == Doubt::OutOfBudget).then(|| Rival { lead: 0.0, doubt: flaw, marks: SmallVec::new() });
    let rivals = rivals::as_seen(page, &sheet, calibration).into_iter().chain(repaired).chain(unknown).collect();
    Reading { sheet, solution, flaw: Some(flaw), rivals, path }
}
