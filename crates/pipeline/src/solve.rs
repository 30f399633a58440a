//! The solving stage: from logits to records. It needs neither the images nor ONNX Runtime.

use ninefold_bundle::Calibration;
use ninefold_reason::{Assessment, Doubt, Mode, Path, assess};
use ninefold_record::{
    Corners, Correction, Failure, Mistake, Page, Perceived, Reading, Reason, Record, SeenGrid, Status,
};
use ninefold_sudoku::{Cell, Mark, check};

use crate::surviving;

#[derive(Clone)]
pub struct Solver {
    mode: Mode,
    calibration: Calibration,
    calibrated: bool,
}

/// What solving makes of one grid.
pub struct Solution {
    pub reading: Reading,
    /// `None` if it is solved.
    pub failure: Option<Failure>,
    /// That the reading is entirely right, before the calibration of `confidence`.
    pub log_odds: f64,
    pub path: Path,
}

impl Solver {
    pub fn new(mode: Mode, calibration: Option<&Calibration>) -> Self {
        Self { mode, calibration: calibration.cloned().unwrap_or_default(), calibrated: calibration.is_some() }
    }

    /// A record for each grid, and one for each page with none.
    pub fn solve(&self, perceived: &Perceived) -> Vec<Record> {
        self.solve_noting(perceived, |_| {})
    }

    /// The same, showing `note` the solution of each grid.
    pub fn solve_noting(&self, perceived: &Perceived, mut note: impl FnMut(&Solution)) -> Vec<Record> {
        let mut records = Vec::new();
        for (page, seen) in (0..).zip(&perceived.pages) {
            let without_grid = |failure| (Reading::default(), Some(failure));
            let outcomes = match seen {
                Page::Failed(failure) => vec![without_grid(failure.clone())],
                Page::Grids(grids) if grids.is_empty() => {
                    vec![without_grid(Failure::new(Reason::NoGrid, "no 9 by 9 Sudoku grid was found"))]
                }
                Page::Grids(grids) => {
                    let solutions = grids.iter().map(|grid| surviving(|| self.read(grid)).inspect(&mut note));
                    solutions.map(|read| read.map_or_else(without_grid, |read| (read.reading, read.failure))).collect()
                }
            };
            records.extend((0..).zip(outcomes).map(|(grid, (reading, failure))| Record {
                image: perceived.image.clone(),
                page,
                grid,
                sha256: perceived.sha256,
                status: failure.as_ref().map_or(Status::Solved, |failure| failure.reason.status()),
                reason: failure.as_ref().map(|failure| failure.reason),
                detail: failure.map(|failure| failure.detail),
                reading,
            }));
        }
        records
    }

    /// As a run folder takes them.
    pub fn with_records(&self, perceived: Perceived) -> (Perceived, Vec<Record>) {
        let records = self.solve(&perceived);
        (perceived, records)
    }

    pub fn read(&self, grid: &SeenGrid) -> Solution {
        let probabilities = grid.probabilities(&self.calibration);
        let assessment = assess(&probabilities, self.mode, &self.calibration);
        let Assessment { sheet, solution, .. } = assessment;
        let (digits, givens, seen) = (sheet.digits(), sheet.givens(), probabilities.likeliest().digits());
        if let Some(Err(violation)) = solution.map(|solution| check::solution(&solution, &givens)) {
            panic!("the checker rejected the solution: {violation}");
        }

        let place = |cell: Cell| (cell.row() as u8 + 1, cell.col() as u8 + 1);
        let corrections = Cell::all().filter(|&cell| seen[cell] != digits[cell]).map(|cell| {
            let ((row, col), [seen, read]) = (place(cell), [seen, digits].map(|grid| grid.number(cell)));
            Correction { row, col, seen, read }
        });
        let pencilled =
            |cell: Cell| if sheet[cell] == Mark::Blank && f32::from(grid.cells[cell].pencil) > 0.0 { '1' } else { '0' };
        let corner = |(row, col): (usize, usize)| grid.lattice[row][col].map(|pixels| rounded(pixels.into(), 10.0));
        let log_odds = log_odds(grid, &assessment);
        let confidence = logistic(
            f64::from(self.calibration.confidence_slope) * log_odds + f64::from(self.calibration.confidence_intercept),
        );
        let reading = Reading {
            digits: Some(digits),
            givens: Some(givens),
            solution,
            mistakes: Some(Mistake::all(&digits, solution.as_ref())),
            corrections: Some(corrections.collect()),
            confidence: Some(rounded(confidence, 1e6)),
            corners: Some(Corners([(0, 0), (0, 9), (9, 9), (9, 0)].map(corner))),
            pencil: Some(Cell::all().map(pencilled).collect()),
        };
        Solution { reading, failure: self.doubt(grid, &assessment, confidence), log_odds, path: assessment.path }
    }

    /// What perception doubts comes first, since it explains whatever the rules then find.
    fn doubt(&self, grid: &SeenGrid, assessment: &Assessment, confidence: f64) -> Option<Failure> {
        let hidden = Cell::all().find(|&cell| grid.cells[cell].is_hidden());
        let doubts = [
            (grid.location < self.calibration.min_location)
                .then(|| Failure::new(Reason::DoubtfulLocation, "the grid's lines could not be traced for certain")),
            hidden.map(|cell| {
                Failure::new(Reason::HiddenCell, format!("the cell at {cell} is covered, or outside the image"))
            }),
            (grid.orientation < self.calibration.min_orientation)
                .then(|| Failure::new(Reason::DoubtfulOrientation, "the digits do not show clearly which way is up")),
            grid.mirrored
                .then(|| Failure::new(Reason::Mirrored, "the image is mirrored; the grid is given as the page has it")),
            assessment.doubt.map(|doubt| Failure::new(reason_for(doubt), doubt)),
            (!self.calibrated).then(|| Failure::new(Reason::Uncalibrated, "the model bundle has no calibration")),
            (confidence < self.calibration.min_confidence.into())
                .then(|| Failure::new(Reason::LowConfidence, "small doubts add up, such as which digits are printed")),
        ];
        doubts.into_iter().flatten().next()
    }
}

fn log_odds(grid: &SeenGrid, assessment: &Assessment) -> f64 {
    let all_in_sight: f64 = grid.cells.values().map(|cell| logistic(-f64::from(cell.hidden))).product();
    let raw = (assessment.probability * all_in_sight * logistic(grid.orientation.into())).clamp(1e-9, 1.0 - 1e-9);
    (raw / (1.0 - raw)).ln()
}

pub fn logistic(logit: f64) -> f64 {
    1.0 / (1.0 + (-logit).exp())
}

fn reason_for(doubt: Doubt) -> Reason {
    match doubt {
        Doubt::BreaksRules => Reason::BreaksRules,
        Doubt::SeveralSolutions => Reason::SeveralSolutions,
        Doubt::OutOfBudget => Reason::OutOfBudget,
        Doubt::AmbiguousGivens => Reason::AmbiguousGivens,
        Doubt::Repaired => Reason::Repaired,
        Doubt::Mistake(_) => Reason::DoubtfulMistake,
        Doubt::Cell(_) => Reason::DoubtfulCell,
        Doubt::RivalSolution => Reason::RivalSolution,
    }
}

/// To whole parts of one in `parts`.
fn rounded(value: f64, parts: f64) -> f64 {
    (value * parts).round() / parts
}
