//! The solving stage: from logits to records. It needs neither the images nor ONNX Runtime.

use ninefold_bundle::Calibration;
use ninefold_reason::{Assessment, Doubt, Mode, Probabilities, assess};
use ninefold_record::{Correction, Failure, Mistake, Page, Perceived, Reading, Reason, Record, SeenGrid, Status};
use ninefold_sudoku::{Cell, Digit, Mark, check};

use crate::surviving;

#[derive(Clone)]
pub struct Solver {
    mode: Mode,
    calibration: Calibration,
    calibrated: bool,
}

impl Solver {
    pub fn new(mode: Mode, calibration: Option<&Calibration>) -> Self {
        Self { mode, calibration: calibration.cloned().unwrap_or_default(), calibrated: calibration.is_some() }
    }

    /// A record for each grid, and one for each page with none.
    pub fn solve(&self, perceived: &Perceived) -> Vec<Record> {
        let mut records = Vec::new();
        for (page, seen) in (0..).zip(&perceived.pages) {
            let without_grid = |failure| (Reading::default(), Some(failure));
            let outcomes = match seen {
                Page::Failed(failure) => vec![without_grid(failure.clone())],
                Page::Grids(grids) if grids.is_empty() => {
                    vec![without_grid(Failure::new(Reason::NoGrid, "no 9 by 9 Sudoku grid was found"))]
                }
                Page::Grids(grids) => {
                    grids.iter().map(|grid| surviving(|| self.read(grid)).unwrap_or_else(without_grid)).collect()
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

    fn read(&self, grid: &SeenGrid) -> (Reading, Option<Failure>) {
        let probabilities = Probabilities::from_logits(
            &grid.cells.map(|cell| cell.classes.map(f32::from)),
            self.calibration.temperature,
        );
        let assessment = assess(&probabilities, self.mode, &self.calibration);
        let Assessment { sheet, solution, .. } = assessment;
        let (digits, givens, seen) = (sheet.digits(), sheet.givens(), probabilities.likeliest().digits());
        if let Some(Err(violation)) = solution.map(|solution| check::solution(&solution, &givens)) {
            panic!("the checker rejected the solution: {violation}");
        }

        let place = |cell: Cell| (cell.row() as u8 + 1, cell.col() as u8 + 1);
        let mistakes = digits.filled().filter_map(|(cell, written)| {
            let ((row, col), correct) = (place(cell), solution?[cell]?);
            (written != correct).then_some(Mistake { row, col, written, correct })
        });
        let corrections = Cell::all().filter(|&cell| seen[cell] != digits[cell]).map(|cell| {
            let ((row, col), [seen, read]) = (place(cell), [seen, digits].map(|grid| grid[cell].map_or(0, Digit::get)));
            Correction { row, col, seen, read }
        });
        let pencilled =
            |cell: Cell| if sheet[cell] == Mark::Blank && f32::from(grid.cells[cell].pencil) > 0.0 { '1' } else { '0' };
        let corner = |(row, col): (usize, usize)| grid.lattice[row][col].map(|pixels| rounded(pixels.into(), 10.0));
        let confidence = self.confidence(grid, &assessment);
        let reading = Reading {
            digits: Some(digits),
            givens: Some(givens),
            solution,
            mistakes: Some(mistakes.collect()),
            corrections: Some(corrections.collect()),
            confidence: Some(rounded(confidence, 1e6)),
            corners: Some([(0, 0), (0, 9), (9, 9), (9, 0)].map(corner)),
            pencil: Some(Cell::all().map(pencilled).collect()),
        };
        (reading, self.doubt(grid, &assessment, confidence))
    }

    /// What perception doubts comes first, since it explains whatever the rules then find.
    fn doubt(&self, grid: &SeenGrid, assessment: &Assessment, confidence: f64) -> Option<Failure> {
        let hidden = Cell::all().find(|&cell| f32::from(grid.cells[cell].hidden) > 0.0);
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

    fn confidence(&self, grid: &SeenGrid, assessment: &Assessment) -> f64 {
        let logistic = |logit: f64| 1.0 / (1.0 + (-logit).exp());
        let all_in_sight: f64 = grid.cells.values().map(|cell| logistic(-f64::from(cell.hidden))).product();
        let raw = (assessment.probability * all_in_sight * logistic(grid.orientation.into())).clamp(1e-9, 1.0 - 1e-9);
        logistic(
            f64::from(self.calibration.confidence_slope) * (raw / (1.0 - raw)).ln()
                + f64::from(self.calibration.confidence_intercept),
        )
    }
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
