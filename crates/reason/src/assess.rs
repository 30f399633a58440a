//! From an optimum to a verdict. The optimiser finds a valid grid even in noise, so a reading is trusted only if
//! it took little repair, its print alone fixes the solution, and no rival reading is nearly as likely.

use ninefold_bundle::Calibration;
use ninefold_sudoku::{Cell, Digit, Grid, Mark, PerCell, Sheet, Solutions, check};

use crate::costs::{Table, cost, from_nats, to_nats};
use crate::optimise::solve;
use crate::search::{Budget, OutOfBudget, Search};
use crate::shares::Shares;
use crate::{Answer, Limits, Mode, Objective, Outcome, Path, Probabilities, optimise};

/// Pumpkin's steps for the optimum, and again for a rival. Real grids take far fewer; noise takes them all.
const STEPS: u64 = 3_000;
/// The search makes room for this many wrong digits of a player's, on top of the repair limit.
const MAX_MISTAKES: f32 = 25.0;
/// A reading that is no proper puzzle is as likely to be misread as to be what the page holds.
const IMPROPER_PAGE: f64 = 0.5;

/// What speaks against using a reading unseen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Doubt {
    #[error("The digits as read have no solution, and no likely misreading explains that.")]
    BreaksRules,
    #[error("The digits as read have several solutions.")]
    SeveralSolutions,
    #[error("The search for a reading that obeys the rules ran out of budget.")]
    OutOfBudget,
    #[error("The printed digits alone have several solutions, so the handwriting cannot be checked.")]
    AmbiguousGivens,
    #[error("The reading obeys the rules only by overruling the network where it was fairly sure.")]
    Repaired,
    #[error("The handwriting at {0} may or may not be a player's mistake.")]
    Mistake(Cell),
    #[error("The cell at {0} could be read another way.")]
    Cell(Cell),
    #[error("A reading with another solution is nearly as likely.")]
    RivalSolution,
}
/// The nats by which the network alone must prefer an empty cell to any handwritten digit. More sends erased digits to
/// review; less lets faint ones pass unseen.
const EMPTY_LEAD: f32 = 4.0;

#[derive(Clone, Debug)]
pub struct Assessment {
    /// What is on the page.
    pub sheet: Sheet,
    pub solution: Option<Grid>,
    /// That `sheet` and `solution` are entirely right, before the calibration of confidence.
    pub probability: f64,
    pub doubt: Option<Doubt>,
    pub path: Path,
}

pub fn assess(probabilities: &Probabilities, mode: Mode, calibration: &Calibration) -> Assessment {
    let wildcard_cost = if mode == Mode::Wildcard { -calibration.wildcard.ln() } else { 0.0 };
    let limits =
        Limits { steps: STEPS, excess: calibration.repair_limit + MAX_MISTAKES * wildcard_cost, ..Limits::default() };
    let judged = match optimise(probabilities, &Objective::new(mode, calibration.wildcard), &limits) {
        Outcome::Optimal(answer) => judge(probabilities, &answer, wildcard_cost, calibration),
        Outcome::TooCostly => Ok(None),
        Outcome::OutOfBudget => Err(OutOfBudget),
    };
    match judged {
        Ok(Some(assessment)) => assessment,
        unrepaired => as_it_is(probabilities, unrepaired.is_err()),
    }
}

/// The network's own reading, for a page that no repair within the limit makes a proper puzzle.
fn as_it_is(probabilities: &Probabilities, out_of_budget: bool) -> Assessment {
    let sheet = probabilities.likeliest();
    let doubt = match (solve(&sheet.givens()), solve(&sheet.digits())) {
        (Ok(Solutions::None), _) => Doubt::BreaksRules,
        (_, Ok(Solutions::Several(..))) => Doubt::SeveralSolutions,
        (_, Ok(Solutions::None))
            if !out_of_budget || check::clashes(&sheet.digits()).count() > MAX_MISTAKES as usize =>
        {
            Doubt::BreaksRules
        }
        _ if out_of_budget => Doubt::OutOfBudget,
        _ => Doubt::Repaired,
    };
    let likelihood: f64 = sheet.iter().map(|(cell, &mark)| f64::from(probabilities.of(cell, mark))).product();
    Assessment {
        sheet,
        solution: None,
        probability: IMPROPER_PAGE * likelihood,
        doubt: Some(doubt),
        path: if out_of_budget { Path::OutOfBudget } else { Path::Pumpkin },
    }
}

/// `None` if the answer is past the repair limit, or leaves the solution open.
fn judge(
    probabilities: &Probabilities,
    answer: &Answer,
    wildcard_cost: f32,
    calibration: &Calibration,
) -> Result<Option<Assessment>, OutOfBudget> {
    let Solutions::One(solution) = answer.solutions else { return Ok(None) };
    let truth = PerCell::from_fn(|cell| solution[cell].expect("a solution is full"));
    let shares = &Shares::new(probabilities, &truth, calibration.mistake_rate);
    // A digit that the optimum had to read stays read, even where blank is likelier.
    let mut sheet = Sheet::from_fn(|cell| {
        shares.best(cell, truth[cell], |mark| answer.reading[cell].is_none() || mark != Mark::Blank).0
    });
    let repair = repair(shares, answer, &sheet, &truth, wildcard_cost);
    if repair > calibration.repair_limit {
        return Ok(None);
    }
    let restyled = restyle(shares, &mut sheet, &solution, calibration.repair_limit - calibration.margin - repair)?;
    if restyled.is_none() && solve(&sheet.digits())? != Solutions::One(solution) {
        return Ok(None);
    }

    // Each rival, with how much less likely it is than this reading, in nats.
    let as_it_is = calibration.repair_limit - repair - restyled.unwrap_or(0.0);
    let (cell_lead, cell_doubt) = closest_cell(shares, &sheet, &truth);
    let mut rivals = vec![(cell_lead, cell_doubt), (as_it_is, Doubt::Repaired)];
    let mut doubt = restyled.is_none().then_some(Doubt::AmbiguousGivens);
    if doubt.is_none() {
        match rival_solution(shares, &truth, calibration.margin) {
            Ok(lead) => rivals.extend(lead.map(|lead| (lead, Doubt::RivalSolution))),
            Err(OutOfBudget) => doubt = Some(Doubt::OutOfBudget),
        }
    }
    let doubt = doubt
        .or_else(|| faintly_written(probabilities, &sheet).map(Doubt::Mistake))
        .or_else(|| rivals.iter().find(|&&(lead, _)| lead < calibration.margin).map(|&(_, doubt)| doubt))
        .or_else(|| further_mistake(probabilities, &sheet, &truth, calibration.margin).map(Doubt::Mistake));

    let cell_share = |cell: Cell| {
        let total: f32 = shares.all(cell, truth[cell]).map(|(_, share)| share).sum();
        f64::from(shares.of(cell, truth[cell], sheet[cell]) / total)
    };
    let other_pages: f64 = rivals[1..].iter().map(|&(lead, _)| f64::from(-lead).exp()).sum();
    let probability = Cell::all().map(cell_share).product::<f64>() / (1.0 + other_pages);
    Ok(Some(Assessment { sheet, solution: Some(solution), probability, doubt, path: answer.path }))
}

/// How far, in nats, the rules overruled the network to reach `sheet`. A player's mistake is no repair.
fn repair(shares: &Shares, answer: &Answer, sheet: &Sheet, truth: &PerCell<Digit>, wildcard_cost: f32) -> f32 {
    let of_cell = |cell: Cell| match (Mark::likeliest(shares.probabilities.row(cell)), sheet[cell]) {
        // A wildcard may have freed this print cheaply, and then it was not even taken for handwriting.
        (printed @ Mark::Clue(_), Mark::Blank) => {
            (shares.probabilities.of(cell, printed) / shares.of(cell, truth[cell], Mark::Blank)).ln()
        }
        (_, Mark::Entry(_)) if answer.reading[cell].is_none() => (answer.excess[cell] - wildcard_cost).max(0.0),
        _ => answer.excess[cell],
    };
    Cell::all().map(of_cell).sum::<f32>().max(0.0)
}

/// Makes the print alone fix the solution, by taking for print the handwriting that looks most like it. Returns
/// what that cost in nats, or `None`, with the sheet untouched, if it takes more than `allowance`.
fn restyle(shares: &Shares, sheet: &mut Sheet, solution: &Grid, allowance: f32) -> Result<Option<f32>, OutOfBudget> {
    let (mut restyled, mut spent) = (*sheet, 0.0);
    while let Solutions::Several(a, b) = solve(&restyled.givens())? {
        let other = if a == *solution { b } else { a };
        let price = |(cell, digit): (Cell, Digit)| {
            let [written, printed] = [Mark::Entry(digit), Mark::Clue(digit)].map(|mark| shares.of(cell, digit, mark));
            (restyled[cell] == Mark::Entry(digit) && other[cell] != Some(digit))
                .then(|| (cell, digit, (written / printed).ln()))
        };
        match solution.filled().filter_map(price).min_by(|x, y| x.2.total_cmp(&y.2)) {
            Some((cell, digit, price)) if spent + price <= allowance => {
                (restyled[cell], spent) = (Mark::Clue(digit), spent + price)
            }
            _ => return Ok(None),
        }
    }
    *sheet = restyled;
    Ok(Some(spent))
}

/// The smallest lead of any cell over another digit in that cell, with the solution unchanged.
fn closest_cell(shares: &Shares, sheet: &Sheet, truth: &PerCell<Digit>) -> (f32, Doubt) {
    let lead = |(cell, &mark): (Cell, &Mark)| {
        let (rival, share) = shares.best(cell, truth[cell], |other| other.digit() != mark.digit());
        let is_mistake = |mark: Mark| mark.digit().is_some_and(|digit| digit != truth[cell]);
        let doubt = if is_mistake(mark) || is_mistake(rival) { Doubt::Mistake(cell) } else { Doubt::Cell(cell) };
        ((shares.of(cell, truth[cell], mark) / share).ln(), doubt)
    };
    sheet.iter().map(lead).min_by(|a, b| a.0.total_cmp(&b.0)).expect("a sheet has cells")
}

/// A cell that is read as empty, and may hold a faint digit. If that would be a mistake, the cell leads it in
/// [`closest_cell`] mostly because mistakes are rare, which is no ground to vouch for this page.
fn faintly_written(probabilities: &Probabilities, sheet: &Sheet) -> Option<Cell> {
    let mut empty = Cell::all().filter(|&cell| sheet[cell] == Mark::Blank);
    empty.find(|&cell| lead_over_handwriting(probabilities, cell, None) < EMPTY_LEAD)
}

/// A digit that may be one more mistake, on a page that has one. This player is known to err, so that a digit fits the
/// solution is no ground to vouch for it.
fn further_mistake(probabilities: &Probabilities, sheet: &Sheet, truth: &PerCell<Digit>, margin: f32) -> Option<Cell> {
    let digits = sheet.digits();
    if digits.filled().all(|(cell, digit)| digit == truth[cell]) {
        return None;
    }
    digits
        .filled()
        .map(|(cell, _)| cell)
        .find(|&cell| lead_over_handwriting(probabilities, cell, digits[cell]) < margin)
}

/// The nats by which the network alone prefers `read`, a digit or none, to any other digit in handwriting.
fn lead_over_handwriting(probabilities: &Probabilities, cell: Cell, read: Option<Digit>) -> f32 {
    let others = Digit::all().filter(|&digit| Some(digit) != read);
    let rival = others.map(|digit| probabilities.of(cell, Mark::Entry(digit))).fold(0.0, f32::max);
    (probabilities.of_content(cell, read) / rival).ln()
}

/// The lead over the likeliest other solution, if that is less than `margin`.
fn rival_solution(shares: &Shares, truth: &PerCell<Digit>, margin: f32) -> Result<Option<f32>, OutOfBudget> {
    let costs = Table::from_fn(|cell| {
        std::array::from_fn(|index| cost(shares.best(cell, Digit::from_index(index), |_| true).1))
    });
    let own = truth.iter().map(|(cell, digit)| costs[cell][digit.index()]).sum::<i32>();
    let mut search = Search::new(costs, Table::default());
    search.exclude(Grid::from_fn(|cell| Some(truth[cell])));
    let rival = search.cheapest(own + from_nats(margin), &mut Budget::new(STEPS))?;
    Ok(rival.map(|rival| to_nats(rival.cost - own) as f32))
}
