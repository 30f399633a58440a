//! Draws the solution into a photo's empty cells, and marks the player's mistakes. Where there is no solution, it
//! draws the grid's outline and what was read.

use std::sync::LazyLock;

use image::RgbImage;
use ninefold_record::Reading;
use ninefold_sudoku::{Cell, Digit};
use ninefold_synth::Atlas;
use ninefold_vision::{Homography, Lattice, Point, Quad};

const SOLVED: [f32; 3] = [0.0, 135.0, 90.0];
const MISTAKE: [f32; 3] = [225.0, 30.0, 45.0];
const READ: [f32; 3] = [30.0, 85.0, 235.0];
const FONT: usize = 1;

pub(crate) fn draw(image: &mut RgbImage, lattice: &Lattice, reading: &Reading) {
    static TYPE: LazyLock<Atlas> = LazyLock::new(Atlas::built_in);
    let set = |digit: Digit, centre: Point, height: f32| {
        move |at: Point| TYPE.ink(FONT, digit, (at - centre) * (1.0 / height))
    };
    let digits = reading.digits.unwrap_or_default();
    let Some(solution) = reading.solution else {
        for cell in Cell::all() {
            let is_on_border = |line: usize, at: f32| line == 0 && at < 0.07 || line == 8 && at > 0.93;
            let outline = |at: Point| f32::from(is_on_border(cell.col(), at.x) || is_on_border(cell.row(), at.y));
            let read = digits[cell].map(|digit| set(digit, Point::new(0.78, 0.27), 0.32));
            paint(image, &lattice.cell(cell), READ, |at| read.map_or(0.0, |read| read(at)).max(outline(at)));
        }
        return;
    };
    for (cell, correct) in solution.filled().filter(|&(cell, correct)| digits[cell] != Some(correct)) {
        let (middle, quad) = (Point::new(0.5, 0.5), lattice.cell(cell));
        if digits[cell].is_none() {
            paint(image, &quad, SOLVED, set(correct, middle, 0.52));
        } else {
            paint(
                image,
                &quad,
                MISTAKE,
                |at| if (at.x - 0.5).abs().max((at.y - 0.5).abs()) > 0.44 { 1.0 } else { 0.12 },
            );
            paint(image, &quad, MISTAKE, set(correct, Point::new(0.8, 0.25), 0.3));
        }
    }
}

/// `coverage` takes places in the cell, from 0 to 1.
fn paint(image: &mut RgbImage, cell: &Quad, colour: [f32; 3], coverage: impl Fn(Point) -> f32) {
    let to_cell = Homography::onto(cell).inverse();
    let span = |along: fn(&Point) -> f32, end: u32| {
        let ends = cell.0.iter().map(along);
        ends.clone().fold(f32::MAX, f32::min) as u32..(ends.fold(0.0, f32::max) as u32 + 1).min(end)
    };
    for y in span(|at| at.y, image.height()) {
        for x in span(|at| at.x, image.width()) {
            let samples =
                (0..4).map(|index| to_cell.apply(Point::new(x as f32, y as f32) + Point::in_raster(index, 2)));
            let share = samples.filter(|&at| Quad::UNIT.contains(at)).map(&coverage).sum::<f32>() / 4.0;
            for (tone, ink) in image[(x, y)].0.iter_mut().zip(colour) {
                *tone = (f32::from(*tone) + (ink - f32::from(*tone)) * share).round() as u8;
            }
        }
    }
}
