//! Training rows for the networks that read a located grid.

use fastrand::Rng;
use half::f16;
use ninefold_model::Manifest;
use ninefold_sudoku::{Cell, Mark};
use ninefold_synth::Dice;
use ninefold_vision::{
    CELL_SPAN, CellScores, Cutter, EMPTY_SPOT, GridReader, Homography, Lattice, NetworkError, Point, Quad, page_input,
};

use crate::Example;
use crate::photos::TrueGrid;

pub(crate) const GRID_TILE: usize = 24;
pub(crate) const UNKNOWN: u8 = 255;
/// The byte that stands for a whole side of a crop.
pub(crate) const SPOT_SCALE: f32 = 250.0;
/// Plain empty cells are easy and many, so the quick network gets only this share of them.
const BLANKS_KEPT: f32 = 0.35;
/// The careful network gets every cell whose class and digit lead by fewer nats than these, and a share of the rest.
/// The choice never looks at a label, so it leaves the probabilities of a given crop as they are.
const DOUBTFUL: (f32, f32) = (3.5, 7.0);
const SURE_HANDWRITING_KEPT: f32 = 0.4;
const SURE_OTHERS_KEPT: f32 = 0.03;

pub(crate) fn quick_rows(example: &Example, rng: &mut Rng, manifest: &Manifest, out: &mut Vec<u8>) {
    let mut cutter = Cutter::default();
    for grid in legible_grids(example) {
        for cell in Cell::all() {
            let (drawn, is_blank) = (grid.cells[cell], grid.sheet[cell] == Mark::Blank);
            let is_plain = is_blank && !drawn.pencilled && !drawn.corrected && grid.hidden[cell] == 0.0;
            let Some(labels) = labels(example, grid, cell).filter(|_| !is_plain || rng.chance(BLANKS_KEPT)) else {
                continue;
            };
            let quad = grid.lattice.cell(cell);
            let error = quad.size() * rng.mostly_low(0.015, 0.07);
            let (shift, zoom) = (rng.scatter(error), CELL_SPAN * (1.0 + rng.normal(0.04)));
            let view = quad.scaled(zoom).map(|corner| corner + shift + rng.scatter(0.4 * error));
            cutter.cut(&example.picture, &[view], &manifest.quick, out);
            out.extend(labels);
            let spot = drawn.digit.or(drawn.note).map(|spot| {
                let centre = Homography::onto(&view).inverse().apply(grid.lattice.at(spot.centre));
                [centre.x, centre.y, spot.height / zoom]
            });
            let spot = spot.or(is_blank.then_some([0.5, 0.5, EMPTY_SPOT]));
            out.extend(
                spot.map_or([UNKNOWN; 3], |spot| spot.map(|share| (share * SPOT_SCALE).round().min(SPOT_SCALE) as u8)),
            );
        }
    }
}

pub(crate) fn careful_rows(
    example: &Example,
    rng: &mut Rng,
    reader: &GridReader,
    manifest: &Manifest,
    out: &mut Vec<u8>,
) -> Result<(), NetworkError> {
    let mut cutter = Cutter::default();
    for grid in legible_grids(example) {
        let lattice = as_traced(&grid.lattice, rng, 0.05);
        for (cell, scores) in reader.rehearse(&example.picture, &lattice, 0)?.iter() {
            if let Some(labels) = labels(example, grid, cell).filter(|_| rng.chance(careful_share(scores))) {
                cutter.cut(&example.picture, &scores.careful_views(&lattice, cell), &manifest.careful, out);
                out.extend(labels);
            }
        }
    }
    Ok(())
}

pub(crate) fn page_rows(
    example: &Example,
    rng: &mut Rng,
    reader: &GridReader,
    manifest: &Manifest,
    out: &mut Vec<u8>,
) -> Result<(), NetworkError> {
    for grid in legible_grids(example) {
        let lattice = as_traced(&grid.lattice, rng, 0.035);
        let cells = reader.rehearse(&example.picture, &lattice, if rng.chance(0.1) { 2 } else { 1 })?;
        let input = page_input(manifest, &example.picture, &lattice, &cells);
        out.extend(input.into_iter().flat_map(|number| f16::from_f32(number).to_le_bytes()));
        for (cell, by_style) in Cell::all().zip(classes(example, grid)) {
            let by_role = if by_style == UNKNOWN { UNKNOWN } else { grid.class_by_role(cell) as u8 };
            let is_told = by_style != UNKNOWN && grid.styled && grid.sheet[cell] != Mark::Blank;
            let handwritten = if is_told { grid.cells[cell].handwritten.into() } else { UNKNOWN };
            out.extend([by_role, handwritten, labels(example, grid, cell).map_or(UNKNOWN, |[.., hidden]| hidden)]);
        }
    }
    Ok(())
}

pub(crate) fn grid_rows(example: &Example, out: &mut Vec<u8>) {
    for grid in legible_grids(example) {
        for (row, col) in (0..100).map(|tile| ((tile / 10) as f32, (tile % 10) as f32)) {
            let corner = |(x, y)| grid.lattice.at(Point::new(col + x, row + y));
            example.picture.cut(
                &Quad([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)].map(corner)),
                GRID_TILE,
                out,
            );
        }
        out.extend(classes(example, grid));
    }
}

fn classes(example: &Example, grid: &TrueGrid) -> impl Iterator<Item = u8> {
    Cell::all().map(|cell| labels(example, grid, cell).map_or(UNKNOWN, |[class, ..]| class))
}

fn careful_share(scores: &CellScores) -> f32 {
    let (class, digit) = scores.leads();
    if class < DOUBTFUL.0 || digit < DOUBTFUL.1 {
        1.0
    } else if Mark::likeliest(&scores.logits).is_entry() {
        SURE_HANDWRITING_KEPT
    } else {
        SURE_OTHERS_KEPT
    }
}

fn legible_grids(example: &Example) -> impl Iterator<Item = &TrueGrid> {
    example.grids.iter().take(3).filter(|grid| grid.lattice.corners().size() >= 9.0 * 11.0)
}

/// A true lattice with the tracer's errors, of up to `most` cells.
fn as_traced(lattice: &Lattice, rng: &mut Rng, most: f32) -> Lattice {
    let error = rng.mostly_low(0.01, most);
    let shift = rng.scatter(0.7 * error);
    Lattice::from_fn(|at| lattice.at(at + shift + rng.scatter(error)))
}

/// Its class, whether it has candidates, and whether it is hidden; `None` if it is half hidden or half out of sight.
fn labels(example: &Example, grid: &TrueGrid, cell: Cell) -> Option<[u8; 3]> {
    let (in_sight, hidden) = (grid.lattice.has_in_sight(cell, &example.picture), grid.hidden[cell]);
    let pencilled = if grid.sheet[cell] == Mark::Blank { grid.cells[cell].pencilled.into() } else { UNKNOWN };
    let labels = if hidden > 0.5 { [UNKNOWN, UNKNOWN, 1] } else { [grid.class_by_style(cell) as u8, pencilled, 0] };
    (in_sight && !(0.15..0.55).contains(&hidden)).then_some(labels)
}
