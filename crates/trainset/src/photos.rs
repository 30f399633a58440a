//! Photos with their truth: generated ones, and real ones from a labels file.

use std::path::{Path, PathBuf};

use anyhow::Context;
use fastrand::Rng;
use ninefold_sudoku::{Cell, Grid, Mark, PerCell, Puzzle, Sheet};
use ninefold_synth::{Dice, Drawn, Look, Studio};
use ninefold_vision::{Lattice, Locator, Picture, Point, Quad, decode};
use serde::Deserialize;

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
    /// False where the label does not tell print from handwriting.
    pub styled: bool,
    /// Only generated photos say where their digits stand.
    pub cells: PerCell<Drawn>,
    pub hidden: PerCell<f32>,
}

/// A photo from the whole of the generator's range. Only locating has anything to learn from pages without a grid.
pub fn generated(studio: &Studio, rng: &mut Rng, for_locating: bool) -> anyhow::Result<Example> {
    let count = match rng.usize(..100) {
        0..9 if for_locating => 0,
        9..16 => rng.usize(2..=6),
        _ => 1,
    };
    let mut sheet = || {
        let clues = if rng.chance(0.7) { rng.usize(22..38) } else { rng.usize(38..56) };
        let filled = [0.0, 0.0, rng.f32(), rng.f32(), 1.0, 1.0][rng.usize(..6)];
        Puzzle::generate(rng, clues).played(rng, filled, 0)
    };
    let sheets: Vec<Sheet> = (0..count).map(|_| sheet()).collect();
    let size = if count > 1 { rng.u32(700..1000) } else { rng.u32(480..820) };
    let look = Look { size, perspective: 1.0, blur: 1.0, wide: rng.chance(0.92), covered: rng.chance(0.12) };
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

/// A row of a labels file.
#[derive(Deserialize)]
pub struct LabelledPhoto {
    file: PathBuf,
    digits: Grid,
    givens: Option<Grid>,
    pencil: Option<Grid>,
    corners: Option<String>,
}

/// Files are named relative to the labels file.
pub fn labelled(labels: &Path) -> anyhow::Result<Vec<LabelledPhoto>> {
    let rows = csv::Reader::from_path(labels).and_then(|mut reader| reader.deserialize().collect());
    let rows: Vec<LabelledPhoto> = rows.with_context(|| format!("cannot read {}", labels.display()))?;
    Ok(rows.into_iter().map(|row| LabelledPhoto { file: labels.with_file_name("").join(row.file), ..row }).collect())
}

impl LabelledPhoto {
    /// With a `locator`, its lattice replaces the flat one of the label's corners, and a photo without corners is
    /// taken to be upright. `None` if there is no lattice to be had.
    pub fn example(&self, locator: Option<&mut Locator>) -> anyhow::Result<Option<Example>> {
        let bytes = std::fs::read(&self.file).with_context(|| format!("cannot read {}", self.file.display()))?;
        // Labelled corners are in stored pixels.
        let picture = decode(&bytes)?.as_stored();
        let located = locator.map(|locator| locator.locate(&[&picture])).transpose()?.into_iter().flatten().flatten();
        let mut traced = located.filter(|grid| grid.sureness >= MIN_SURENESS).map(|grid| grid.lattice);
        let lattice = match self.corners()? {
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
        Ok(lattice.map(|lattice| {
            let grid = TrueGrid {
                lattice,
                sheet: Sheet::from_grids(&self.digits, &self.givens.unwrap_or_default()),
                styled: self.givens.is_some(),
                cells: PerCell::from_fn(|cell| Drawn {
                    digit: None,
                    pencilled: self.pencil.is_some_and(|pencil| pencil[cell].is_some()),
                }),
                hidden: PerCell::default(),
            };
            Example { picture, grids: vec![grid], decoys: Vec::new() }
        }))
    }

    fn corners(&self) -> anyhow::Result<Option<Quad>> {
        let Some(text) = &self.corners else { return Ok(None) };
        let numbers = text.split_whitespace().map(str::parse).collect::<Result<Vec<f32>, _>>()?;
        anyhow::ensure!(numbers.len() == 8, "the corners of {} are not four pairs", self.file.display());
        Ok(Some(Quad(std::array::from_fn(|i| Point::new(numbers[2 * i], numbers[2 * i + 1])))))
    }
}

impl TrueGrid {
    /// The class of a cell; for a digit of unknown style, 19 for a 1 and so on.
    pub(crate) fn class(&self, cell: Cell) -> usize {
        match self.sheet[cell] {
            Mark::Entry(digit) if !self.styled => Mark::CLASSES + digit.index(),
            mark => mark.class(),
        }
    }
}
