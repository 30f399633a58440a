//! Photos with their truth: generated ones, and real ones from a labels file.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Context;
use fastrand::Rng;
use ninefold_labels::TrainingLabel;
use ninefold_sudoku::{Cell, Mark, PerCell, Sheet};
use ninefold_synth::{Dice, Drawn, Look, Studio};
use ninefold_vision::{Lattice, Locator, Picture, Point, Quad, decode};

/// A traced lattice stands in for the label's corners if it is this sure, and its corners lie this many cells away.
const MIN_SURENESS: f32 = 0.6;
const MAX_MISFIT: f32 = 0.5;

pub struct Example {
    pub(crate) picture: Picture,
    pub(crate) grids: Vec<TrueGrid>,
    pub(crate) decoys: Vec<Quad>,
}

pub(crate) struct TrueGrid {
    pub lattice: Lattice,
    pub sheet: Sheet,
    /// False where the label does not tell clues from entries.
    pub styled: bool,
    /// Only generated photos say where their digits stand.
    pub cells: PerCell<Drawn>,
    pub hidden: PerCell<f32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Whole scenes, with any number of grids.
    Locating,
    /// One grid from close by.
    Reading,
    /// The same, with more of what the page network decides: the roles of printed digits, and whether a lone mark is a
    /// player's first digit.
    Weighing,
}

/// Shares of the generated photos.
struct Mix {
    /// From the generator's wide range, and of those, apps.
    wide: f32,
    apps: f32,
    /// Printed solutions.
    solutions: f32,
    /// Puzzles with only a few entries.
    begun: f32,
}

impl Purpose {
    fn mix(self) -> Mix {
        match self {
            Self::Locating | Self::Reading => Mix { wide: 0.92, apps: 0.28, solutions: 0.05, begun: 0.12 },
            Self::Weighing => Mix { wide: 0.8, apps: 0.5, solutions: 0.1, begun: 0.22 },
        }
    }
}

/// Random digits, so that no network can learn the rules and read a player's mistake as the right digit.
fn sheet(rng: &mut Rng, mix: &Mix) -> Sheet {
    let clues = match rng.usize(..5) {
        _ if rng.chance(mix.solutions) => 1.0,
        0 => rng.between(0.45, 0.7),
        _ => rng.between(0.22, 0.45),
    };
    let filled = match rng.usize(..7) {
        _ if rng.chance(mix.begun) => rng.mostly_low(0.02, 0.1),
        0..2 => 0.0,
        2..4 => 1.0,
        _ => rng.f32(),
    };
    Sheet::from_fn(|_| match (rng.chance(clues), rng.chance(filled)) {
        (true, _) => Mark::Clue(rng.any_digit()),
        (false, true) => Mark::Entry(rng.any_digit()),
        (false, false) => Mark::Blank,
    })
}

/// A photo from the whole of the generator's range.
pub fn generated(studio: &Studio, rng: &mut Rng, purpose: Purpose) -> anyhow::Result<Example> {
    let (close, mix) = (purpose != Purpose::Locating, purpose.mix());
    let (count, size) = match rng.usize(..100) {
        0..10 if close => (1, rng.u32(130..260)),
        10..18 if close => (1, rng.u32(480..720)),
        _ if close => (1, rng.u32(260..460)),
        0..20 => (0, rng.u32(400..600)),
        20..38 => (2, rng.u32(560..800)),
        38..45 => (rng.usize(3..=6), rng.u32(560..800)),
        _ => (1, rng.u32(400..700)),
    };
    let mut sheets: Vec<Sheet> = (0..count).map(|_| sheet(rng, &mix)).collect();
    if count == 2 && rng.chance(0.6) {
        // Yesterday's solution.
        sheets[1] = Sheet::from_fn(|_| Mark::Clue(rng.any_digit()));
    }
    let (wide, covered, apps) = (rng.chance(mix.wide), rng.chance(0.08), mix.apps);
    let look = Look { size, perspective: if close { 0.7 } else { 1.0 }, blur: 1.0, wide, covered, close, apps };
    let photo = studio.photo(rng, &sheets, &look);
    let grids = photo.grids.into_iter().map(|grid| TrueGrid {
        lattice: grid.lattice,
        sheet: grid.sheet,
        styled: true,
        cells: grid.cells,
        hidden: grid.hidden,
    });
    Ok(Example { picture: decode(&photo.jpeg)?, grids: grids.collect(), decoys: photo.decoys })
}

pub struct LabelledPhoto {
    file: PathBuf,
    label: TrainingLabel,
}

/// Files are named relative to the labels file.
pub fn labelled(labels: &Path) -> anyhow::Result<Vec<LabelledPhoto>> {
    let name = labels.display().to_string();
    let rows = TrainingLabel::read(File::open(labels).with_context(|| format!("cannot read {name}"))?, &name)?;
    Ok(rows
        .into_iter()
        .map(|label| LabelledPhoto { file: labels.with_file_name("").join(&label.file), label })
        .collect())
}

impl LabelledPhoto {
    /// With a `locator`, its lattice replaces the flat one of the label's corners, and a photo without corners is
    /// taken to be upright. `None` if there is no lattice to be had.
    pub fn example(&self, locator: Option<&Locator>) -> anyhow::Result<Option<Example>> {
        let label = &self.label;
        let bytes = std::fs::read(&self.file).with_context(|| format!("cannot read {}", self.file.display()))?;
        // Labelled corners are in stored pixels.
        let picture = decode(&bytes)?.as_stored();
        let located = locator.map(|locator| locator.locate(&[&picture])).transpose()?.into_iter().flatten().flatten();
        let mut traced = located.filter(|grid| grid.sureness >= MIN_SURENESS).map(|grid| grid.lattice);
        let lattice = match label.corners.map(|corners| Quad(corners.map(|[x, y]| Point::new(x, y)))) {
            None => traced.next(),
            Some(corners) => {
                let near = |i: usize, lattice: &Lattice| {
                    lattice.corners().0[i].distance(corners.0[i]) < MAX_MISFIT * corners.size() / 9.0
                };
                let mut turns =
                    traced.flat_map(|lattice| std::iter::successors(Some(lattice), |last| Some(last.turned())).take(4));
                turns.find(|lattice| (0..4).all(|i| near(i, lattice))).or_else(|| Some(Lattice::flat(&corners)))
            }
        };
        let sheet = Sheet::from_grids(&label.digits, &label.givens.unwrap_or_default());
        Ok(lattice.map(|lattice| {
            let grid = TrueGrid {
                lattice,
                sheet,
                styled: label.givens.is_some(),
                cells: PerCell::from_fn(|cell| Drawn {
                    handwritten: label.handwritten.map_or(sheet[cell].is_entry(), |flags| flags[cell].is_some()),
                    pencilled: label.pencil.is_some_and(|pencil| pencil[cell].is_some()),
                    ..Drawn::default()
                }),
                hidden: PerCell::default(),
            };
            Example { picture, grids: vec![grid], decoys: Vec::new() }
        }))
    }
}

impl TrueGrid {
    /// The class of a cell, as blank, clue or entry; where the label does not tell those apart, 19 for a 1 and so on.
    pub(crate) fn class_by_role(&self, cell: Cell) -> usize {
        match self.sheet[cell] {
            Mark::Entry(digit) if !self.styled => Mark::CLASSES + digit.index(),
            mark => mark.class(),
        }
    }

    /// The same as blank, printed or handwritten, which is all that can be told of a cell alone.
    pub(crate) fn class_by_style(&self, cell: Cell) -> usize {
        match self.sheet[cell].digit().filter(|_| self.styled) {
            Some(digit) if self.cells[cell].handwritten => Mark::Entry(digit).class(),
            Some(digit) => Mark::Clue(digit).class(),
            None => self.class_by_role(cell),
        }
    }
}
