//! Draws the solution into a photo's empty cells, and marks the player's mistakes. Where there is no solution, it
//! draws the grid's outline and what was read.

use std::sync::LazyLock;

use image::{GrayImage, RgbImage};
use ninefold_record::Reading;
use ninefold_sudoku::{Cell, Digit};
use ninefold_vision::{Homography, Lattice, Point, Quad};

const SOLVED: [f32; 3] = [0.0, 135.0, 90.0];
const MISTAKE: [f32; 3] = [225.0, 30.0, 45.0];
const READ: [f32; 3] = [30.0, 85.0, 235.0];
/// The widths, in cells, of the grid's outline and of the frame around a mistake.
const OUTLINE: f32 = 0.07;
const FRAME: f32 = 0.06;
/// The side of a digit's tile, in heights of the digit.
const TILE: f32 = 4.0 / 3.0;
/// Below this side, in pixels, a shape is sampled four times for each pixel.
const COARSE: f32 = 24.0;

pub(crate) fn draw(image: &mut RgbImage, lattice: &Lattice, reading: &Reading) {
    let (mut pen, digits) = (Pen { image, lattice }, reading.digits.unwrap_or_default());
    let Some(solution) = reading.solution else {
        for cell in Cell::all() {
            pen.frame(cell, [cell.row() == 0, cell.col() == 8, cell.row() == 8, cell.col() == 0], OUTLINE, READ);
        }
        return digits.filled().for_each(|(cell, digit)| pen.write(cell, digit, Point::new(0.78, 0.27), 0.32, READ));
    };
    for (cell, correct) in solution.filled().filter(|&(cell, correct)| digits[cell] != Some(correct)) {
        if digits[cell].is_none() {
            pen.write(cell, correct, Point::new(0.5, 0.5), 0.52, SOLVED);
        } else {
            pen.paint(cell, Quad::UNIT, MISTAKE, |_| 0.12);
            pen.frame(cell, [true; 4], FRAME, MISTAKE);
            pen.write(cell, correct, Point::new(0.8, 0.25), 0.3, MISTAKE);
        }
    }
}

/// Draws in cells, where places go from 0 to 1.
struct Pen<'a> {
    image: &'a mut RgbImage,
    lattice: &'a Lattice,
}

impl Pen<'_> {
    fn write(&mut self, cell: Cell, digit: Digit, centre: Point, height: f32, colour: [f32; 3]) {
        /// A square tile for each digit, one above the other.
        static TYPE: LazyLock<GrayImage> = LazyLock::new(|| {
            image::load_from_memory(include_bytes!("../assets/digits.png")).expect("it is valid").into_luma8()
        });
        let (side, span) = (TYPE.width() as usize, height * TILE);
        let tile = &TYPE.as_raw()[digit.index() * side * side..][..side * side];
        let ink = |at: Point| {
            let Point { x, y } = at * (side as f32 - 1.01);
            let (first, across, down) = (y as usize * side + x as usize, x - (x as u8 as f32), y - (y as u8 as f32));
            let row = |first: usize| f32::from(tile[first]) * (1.0 - across) + f32::from(tile[first + 1]) * across;
            (row(first) * (1.0 - down) + row(first + side) * down) / 255.0
        };
        self.paint(cell, Quad::rectangle(centre.x - span / 2.0, centre.y - span / 2.0, span, span), colour, ink);
    }

    /// `sides` go clockwise from the top.
    fn frame(&mut self, cell: Cell, sides: [bool; 4], width: f32, colour: [f32; 3]) {
        let far = 1.0 - width;
        let bars = [[0.0, 0.0, 1.0, width], [far, 0.0, width, 1.0], [0.0, far, 1.0, width], [0.0, 0.0, width, 1.0]];
        for ([x, y, width, height], _) in bars.into_iter().zip(sides).filter(|&(_, is_drawn)| is_drawn) {
            self.paint(cell, Quad::rectangle(x, y, width, height), colour, |_| 1.0);
        }
    }

    /// `coverage` takes places in `part`, from 0 to 1.
    fn paint(&mut self, cell: Cell, part: Quad, colour: [f32; 3], coverage: impl Fn(Point) -> f32) {
        let from_cell = Homography::onto(&self.lattice.cell(cell));
        let quad = part.map(|corner| from_cell.apply(corner));
        let (to_part, samples) = (Homography::onto(&quad).inverse(), if quad.size() < COARSE { 2 } else { 1 });
        let offsets: Vec<Point> = (0..samples * samples).map(|index| Point::in_raster(index, samples)).collect();
        let span = |along: fn(&Point) -> f32, end: u32| {
            let ends = quad.0.iter().map(along);
            ends.clone().fold(f32::MAX, f32::min) as u32..(ends.fold(0.0, f32::max) as u32 + 1).min(end)
        };
        let is_inside = |at: &Point| (0.0..1.0).contains(&at.x) && (0.0..1.0).contains(&at.y);
        let (rows, columns) = (span(|at| at.y, self.image.height()), span(|at| at.x, self.image.width()));
        for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
            let places = offsets.iter().map(|&offset| to_part.apply(Point::new(x as f32, y as f32) + offset));
            let share = places.filter(is_inside).map(&coverage).sum::<f32>() / offsets.len() as f32;
            if share > 0.0 {
                for (tone, ink) in self.image[(x, y)].0.iter_mut().zip(colour) {
                    *tone = (f32::from(*tone) + (ink - f32::from(*tone)) * share + 0.5) as u8;
                }
            }
        }
    }
}
