//! The verdict on one grid. Its reading has rivals, their odds add up to one confidence, and one threshold on that
//! decides whether it is solved. If not, the strongest rival gives the reason.

use ninefold_model::Calibration;
use ninefold_sudoku::{Cell, Digit, Grid, PerCell, Sheet};

use crate::page::Page;
use crate::rivals::{self, Rival};
use crate::{Mode, Path, Probabilities, reading, symmetry};

/// A cell is listed as doubtful from this probability of holding something else.
const WORTH_A_LOOK: f64 = 0.002;

/// What speaks against using a reading unseen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Doubt {
    #[error("The grid's lines could not be traced for certain.")]
    Location,
    #[error("The cell at {0} is covered, or outside the image.")]
    Hidden(Cell),
    #[error("The digits do not show clearly which way is up.")]
    Orientation,
    #[error("The digits as read have no solution, and no likely misreading explains that.")]
    BreaksRules,
    #[error("The digits as read have several solutions.")]
    SeveralSolutions,
    #[error("The search for a reading that obeys the rules ran out of budget.")]
    OutOfBudget,
    #[error("The clues alone have several solutions, so the player's entries cannot be checked.")]
    AmbiguousGivens,
    #[error("The reading obeys the rules only by overruling the network where it was fairly sure.")]
    Repaired,
    #[error("The cell at {0} may or may not hold a player's mistake.")]
    Mistake(Cell),
    #[error("The cell at {0} could be read another way.")]
    Cell(Cell),
    #[error("A reading with another solution is nearly as likely.")]
    RivalSolution,
    #[error("It is not certain which digits are clues, and which are a player's entries.")]
    Role,
}

/// What perception says of a grid, apart from what its cells hold.
#[derive(Clone, Debug)]
pub struct Sight {
    /// How sure it is that a grid lies there, from 0 to 1.
    pub location: f32,
    /// How far this way up leads every other, in nats.
    pub orientation: f32,
    /// The logit of being covered, or outside the picture.
    pub hidden: PerCell<f32>,
}

/// The likeliest other thing that a cell may hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Alternative {
    pub cell: Cell,
    /// `None` for an empty cell.
    pub digit: Option<Digit>,
    pub probability: f64,
}

#[derive(Clone, Debug)]
pub struct Assessment {
    /// What is on the page.
    pub sheet: Sheet,
    pub solution: Option<Grid>,
    /// That `sheet` and `solution` are entirely right, before calibration.
    pub log_odds: f64,
    /// The same as a calibrated probability.
    pub confidence: f64,
    /// `None` if it is solved.
    pub doubt: Option<Doubt>,
    /// The cells that might be read otherwise, likeliest first. They include those that `doubt` is about.
    pub alternatives: Vec<Alternative>,
    pub path: Path,
    rivals: Vec<Rival>,
}

impl Doubt {
    /// Whether it is about seeing the grid at all, which then explains whatever the rules find.
    pub fn is_of_sight(self) -> bool {
        matches!(self, Self::Location | Self::Hidden(_) | Self::Orientation)
    }
}

pub fn assess(probabilities: &Probabilities, sight: &Sight, mode: Mode, calibration: &Calibration) -> Assessment {
    let probabilities = &symmetry::weigh(probabilities);
    let page = Page::new(probabilities, calibration);
    let reading::Reading { sheet, solution, flaw, mut rivals, path } =
        reading::read(probabilities, &page, mode, calibration);
    rivals.extend(rivals::of_sight(sight, &page, &sheet, calibration));
    rivals.sort_by(|a, b| a.lead.total_cmp(&b.lead));

    let log_odds = log_odds(&rivals);
    let is_enough = |log_odds: f64| calibration.log_odds(log_odds) >= calibration.margin.into();
    let unseen = rivals.iter().find(|rival| rival.doubt.is_of_sight() && !is_enough(rival.lead.into()));
    let strongest = unseen.or(rivals.first().filter(|_| flaw.is_none() && !is_enough(log_odds)));
    Assessment {
        sheet,
        solution,
        log_odds,
        confidence: logistic(calibration.log_odds(log_odds)),
        doubt: strongest.map(|rival| rival.doubt).or(flaw),
        alternatives: alternatives(&sheet, &rivals, strongest, calibration),
        path,
        rivals,
    }
}

impl Assessment {
    /// That the cell holds the digit that was read, and that the solution is right.
    pub fn confidence_in(&self, cell: Cell, calibration: &Calibration) -> f64 {
        let bears_on_it = |rival: &&Rival| match rival.doubt {
            Doubt::Hidden(about) | Doubt::Mistake(about) | Doubt::Cell(about) => about == cell,
            Doubt::Role => rival.marks[0].0 == cell,
            _ => true,
        };
        logistic(calibration.log_odds(log_odds(self.rivals.iter().filter(bears_on_it))))
    }
}

/// That none of them is true. Rivals in different cells may be true together. Roles belong to whole groups of digits, so
/// the doubts about them are all one doubt, and only the first counts.
fn log_odds<'a>(rivals: impl IntoIterator<Item = &'a Rival>) -> f64 {
    let (mut of_cells, mut of_the_page, mut has_role) = (PerCell::<f64>::default(), 0.0, false);
    for rival in rivals {
        if rival.doubt == Doubt::Role && std::mem::replace(&mut has_role, true) {
            continue;
        }
        *match rival.marks[..] {
            [(cell, _)] => &mut of_cells[cell],
            _ => &mut of_the_page,
        } += f64::from(-rival.lead).exp();
    }
    let surprise: f64 = of_cells.values().chain([&of_the_page]).map(|odds| odds.ln_1p()).sum();
    -surprise.exp_m1().clamp(1e-9, 1e9).ln()
}

/// `rivals` are in order of strength.
fn alternatives(sheet: &Sheet, rivals: &[Rival], named: Option<&Rival>, calibration: &Calibration) -> Vec<Alternative> {
    let mut listed: Vec<Alternative> = Vec::new();
    for rival in rivals {
        let probability = logistic(-calibration.log_odds(rival.lead.into()));
        if probability < WORTH_A_LOOK && named.is_none_or(|named| named.lead < rival.lead) {
            break;
        }
        for &(cell, mark) in &rival.marks {
            if mark.digit() != sheet[cell].digit() && listed.iter().all(|earlier| earlier.cell != cell) {
                listed.push(Alternative { cell, digit: mark.digit(), probability });
            }
        }
    }
    listed
}

pub fn logistic(logit: f64) -> f64 {
    1.0 / (1.0 + (-logit).exp())
}
