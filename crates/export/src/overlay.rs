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
/// The shares of a tile's width and height that any digit reaches into.
const INKED: Point = Point::new(0.66, 0.84);
/// Below this side, in pixels, a shape is sampled four times for each pixel.
const COARSE: f32 = 18.0;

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
        let (side, size) = (TYPE.width() as usize, INKED * (height * TILE));
        let tile = &TYPE.as_raw()[digit.index() * side * side..][..side * side];
        let ink = |at: Point| {
            let in_256ths = |at: f32, inked: f32| ((0.5 + (at - 0.5) * inked) * (256 * (side - 1)) as f32) as u32;
            let (x, y) = (in_256ths(at.x, INKED.x), in_256ths(at.y, INKED.y));
            let mix = |near: u32, far: u32, place: u32| near * (256 - place % 256) + far * (place % 256);
            let row = |first: usize| mix(tile[first].into(), tile[first + 1].into(), x);
            let first = y as usize / 256 * side + x as usize / 256;
            mix(row(first), row(first + side), y) as f32 * (1.0 / (255 << 16) as f32)
        };
        let corner = centre - size * 0.5;
        self.paint(cell, Quad::rectangle(corner.x, corner.y, size.x, size.y), colour, ink);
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
        // A part is so small that a step of one pixel is the same everywhere in it.
        let (to_part, centre) = (Homography::onto(&quad).inverse(), quad.centre());
        let middle = to_part.apply(centre);
        let [across, down] = [(1.0, 0.0), (0.0, 1.0)].map(|(x, y)| to_part.apply(centre + Point::new(x, y)) - middle);
        let samples = if quad.size() < COARSE { 2 } else { 1 };
        let step = |pixels: Point| across * pixels.x + down * pixels.y;
        let offsets: Vec<Point> = (0..samples * samples).map(|index| step(Point::in_raster(index, samples))).collect();
        let span = |along: fn(&Point) -> f32, end: u32| {
            let ends = quad.0.iter().map(along);
            ends.clone().fold(f32::MAX, f32::min) as u32..(ends.fold(0.0, f32::max) as u32 + 1).min(end)
        };
        let (rows, columns) = (span(|at| at.y, self.image.height()), span(|at| at.x, self.image.width()));
        for y in rows {
            for x in columns.clone() {
                let (corner, mut share) = (middle + step(Point::new(x as f32, y as f32) - centre), 0.0);
                for at in offsets.iter().map(|&offset| corner + offset) {
                    if (0.0..1.0).contains(&at.x) && (0.0..1.0).contains(&at.y) {
                        share += coverage(at) / offsets.len() as f32;
                    }
                }
                if share > 0.0 {
                    for (tone, ink) in self.image[(x, y)].0.iter_mut().zip(colour) {
                        *tone = (f32::from(*tone) + (ink - f32::from(*tone)) * share + 0.5) as u8;
                    }
                }
            }
        }
    }
}
