//! The solving stage: from logits to records. It needs neither the images nor ONNX Runtime.

use ninefold_model::Calibration;
use ninefold_reason::{Alternative, Assessment, Doubt, Mode, Path, assess};
use ninefold_record::{
    CellDoubt, Corners, Correction, Failure, Mistake, Page, Perceived, Reading, Reason, Record, SeenGrid, Status,
};
use ninefold_sudoku::{Cell, Digit, Mark, check};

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
        for (page, seen) in (perceived.first_page..).zip(&perceived.pages) {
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
        let assessment = assess(&probabilities, &grid.sight(), self.mode, &self.calibration);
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
        let doubts = assessment.alternatives.iter().map(|&Alternative { cell, digit, probability }| {
            let ((row, col), or) = (place(cell), digit.map_or(0, Digit::get));
            CellDoubt { row, col, read: digits.number(cell), or, probability: rounded(probability, 1e6) }
        });
        let flags =
            |holds: &dyn Fn(Cell) -> bool| Cell::all().map(|cell| if holds(cell) { '1' } else { '0' }).collect();
        let is_pencilled = |cell: Cell| sheet[cell] == Mark::Blank && f32::from(grid.cells[cell].pencil) > 0.0;
        let is_handwritten = |cell: Cell| match grid.cells[cell].handwritten {
            Some(logit) => sheet[cell] != Mark::Blank && f32::from(logit) > 0.0,
            None => sheet[cell].is_entry(),
        };
        let confidence_in = |cell| rounded(assessment.confidence_in(cell, &self.calibration), 1e6);
        let corner = |(row, col): (usize, usize)| grid.lattice[row][col].map(|pixels| rounded(pixels.into(), 10.0));
        let reading = Reading {
            digits: Some(digits),
            givens: Some(givens),
            solution,
            mistakes: Some(Mistake::with_confidence(&digits, solution.as_ref(), confidence_in)),
            corrections: Some(corrections.collect()),
            confidence: Some(rounded(assessment.confidence, 1e6)),
            corners: Some(Corners([(0, 0), (0, 9), (9, 9), (9, 0)].map(corner))),
            pencil: Some(flags(&is_pencilled)),
            handwritten: Some(flags(&is_handwritten)),
            doubts: Some(doubts.collect()),
        };
        Solution {
            reading,
            failure: self.failure(grid, assessment.doubt),
            log_odds: assessment.log_odds,
            path: assessment.path,
        }
    }

    /// A mirror image, or a bundle without a calibration, leaves for review even what is beyond doubt. Only such a
    /// reading shows that an image is mirrored: symbols that are no digits look as much like them one way as the other.
    fn failure(&self, grid: &SeenGrid, doubt: Option<Doubt>) -> Option<Failure> {
        Some(match doubt {
            Some(doubt) => Failure::new(reason_for(doubt), doubt),
            None if grid.mirrored => {
                Failure::new(Reason::Mirrored, "the image is mirrored; the grid is given as the page has it")
            }
            None if !self.calibrated => Failure::new(Reason::Uncalibrated, "the model bundle has no calibration"),
            None => return None,
        })
    }
}

fn reason_for(doubt: Doubt) -> Reason {
    match doubt {
        Doubt::Location => Reason::DoubtfulLocation,
        Doubt::Hidden(_) => Reason::HiddenCell,
        Doubt::Orientation => Reason::DoubtfulOrientation,
        Doubt::Role => Reason::LowConfidence,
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
    // Adding zero turns -0.0 into 0.0, which is how a database gives it back.
    (value * parts).round() / parts + 0.0
}

#[test]
fn a_corner_just_outside_the_image_is_written_as_a_database_gives_it_back() {
    assert_eq!(rounded(-0.04, 10.0).to_bits(), 0.0_f64.to_bits());
}
