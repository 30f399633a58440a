//! What surrounds a puzzle: text, pictures, and decoys, which look like Sudoku grids and are not.

use ninefold_vision::{Point, Quad};

use crate::Dice;
use crate::colour::{Colour, Ink};
use crate::printer::Printer;
use crate::style::{Rule, Type};

/// Cells, and cells to a box, across and down.
const DECOYS: [([usize; 2], [usize; 2]); 16] = [
    ([4, 4], [2, 2]),
    ([6, 6], [3, 2]),
    ([6, 6], [3, 3]),
    ([8, 8], [4, 2]),
    ([10, 10], [5, 2]),
    ([12, 12], [4, 3]),
    ([12, 12], [3, 3]),
    ([16, 16], [4, 4]),
    ([7, 6], [7, 6]),
    ([8, 8], [8, 8]),
    ([13, 13], [13, 13]),
    ([9, 9], [9, 9]),
    ([9, 9], [9, 9]),
    ([10, 10], [10, 10]),
    ([11, 11], [11, 11]),
    ([15, 15], [15, 15]),
];

impl Printer<'_> {
    /// Fills a square of nine units with something that is not a puzzle. Returns its corners if it is a decoy.
    pub(crate) fn clutter(&mut self, origin: Point) -> Option<Quad> {
        match self.rng.usize(..12) {
            0 if self.wide => return Some(self.decoy(origin)),
            9 if self.wide => {
                let unit = self.rng.between(0.25, 0.7);
                let corner = origin + Point::new(self.rng.f32(), self.rng.f32()) * (9.0 - 9.0 * unit);
                let (back, undo) = self.canvas.reframe(corner, unit);
                let decoy = self.decoy(Point::default());
                self.canvas.reframe(back, undo);
                return Some(decoy.map(|at| corner + at * unit));
            }
            1 | 2 => self.picture(origin),
            3 | 4 => self.keypad(origin),
            5..=8 => self.text(origin),
            _ => {}
        }
        if self.rng.chance(0.3) {
            let downward = self.rng.bool();
            let far = self.rng.usize(..2) as f32 * 9.0;
            let start = if downward { Point::new(far, 0.0) } else { Point::new(0.0, far) };
            self.rule(origin + start, downward, 9.0, self.style.box_rule);
        }
        None
    }

    /// A Sudoku of another size, a jigsaw one, a calendar, a crossword, or a block of pattern.
    pub(crate) fn decoy(&mut self, origin: Point) -> Quad {
        if self.rng.chance(0.18) {
            return self.pattern(origin);
        }
        let (cells, boxes) = DECOYS[self.rng.usize(..DECOYS.len())];
        let pitch = 9.0 / cells[0] as f32;
        let size = Point::new(9.0, cells[1] as f32 * pitch);
        self.canvas.fill(origin, size, Ink::solid(self.style.cells));
        self.rules(origin, pitch, cells, boxes);
        let (jigsaw, filled) = (cells[0] == 9 && self.rng.chance(0.7), self.rng.between(0.2, 0.7));
        let crossword = cells == boxes && !jigsaw && (cells[0] == 9 || self.rng.bool());
        for (col, row) in (0..cells[0] * cells[1]).map(|index| (index % cells[0], index / cells[0])) {
            let corner = origin + Point::new(col as f32, row as f32) * pitch;
            if crossword && self.rng.chance(0.25) {
                self.canvas.fill(corner, Point::new(pitch, pitch), self.style.print.ink);
            } else if crossword && self.rng.chance(0.25) {
                let (digit, number) = (self.rng.any_digit(), Type { height: 0.22 * pitch, ..self.style.print });
                self.print(digit, corner + Point::new(0.2, 0.2) * pitch, number);
            } else if !crossword && self.rng.chance(filled) {
                let digit = self.rng.any_digit();
                let digits = Type { height: self.style.print.height * pitch, ..self.style.print };
                self.print(digit, corner + Point::new(pitch, pitch) * 0.5, digits);
            }
            for downward in [false, true] {
                if jigsaw && self.rng.chance(0.4) {
                    self.rule(corner, downward, pitch, Rule { width: 0.1, ..self.style.box_rule });
                }
            }
        }
        Quad::rectangle(origin.x, origin.y, size.x, size.y)
    }

    /// A chequerboard, a screen of dots, or a square code.
    fn pattern(&mut self, origin: Point) -> Quad {
        let (count, kind, ink) = (self.rng.usize(6..26), self.rng.usize(..3), self.style.print.ink);
        let pitch = 9.0 / count as f32;
        for index in 0..count * count {
            let centre = origin + Point::in_raster(index, count) * 9.0;
            match kind {
                0 if (index / count + index % count) % 2 == 0 => self.canvas.tile(centre, pitch, 0.0, ink),
                1 if self.rng.bool() => self.canvas.tile(centre, pitch, 0.0, ink),
                2 => self.canvas.tile(centre, 0.65 * pitch, 0.25 * pitch, ink),
                _ => {}
            }
        }
        Quad::rectangle(origin.x, origin.y, 9.0, 9.0)
    }

    /// Lines of marks that pass for letters at the size at which locators see them.
    fn text(&mut self, origin: Point) {
        let height = self.rng.mostly_low(0.16, 0.5);
        let leading = height * self.rng.between(1.7, 2.4);
        for line in 0..(9.0 / leading) as usize + 1 {
            let (mut x, end) = (0.0, if self.rng.chance(0.2) { self.rng.between(0.0, 9.0) } else { 9.0 });
            while x < end - height {
                let at = origin + Point::new(x, line as f32 * leading);
                let rise = if self.rng.chance(0.3) { 0.4 * height } else { 0.0 };
                if self.rng.chance(0.85) {
                    let bar = Point::new(0.0, self.rng.usize(..3) as f32 * 0.42 * height);
                    self.canvas.fill(
                        at - Point::new(0.0, rise),
                        Point::new(0.17 * height, height + rise),
                        self.style.print.ink,
                    );
                    self.canvas.fill(at + bar, Point::new(0.6, 0.15) * height, self.style.print.ink);
                }
                x += height * self.rng.between(0.45, 0.95);
            }
        }
    }

    fn picture(&mut self, origin: Point) {
        self.canvas.fill(origin, Point::new(9.0, 9.0), Ink::solid(Colour::any(self.rng)));
        for _ in 0..self.rng.usize(..8) {
            let at = origin + Point::new(self.rng.between(2.0, 7.0), self.rng.between(2.0, 7.0));
            self.canvas.disc(at, self.rng.between(0.2, 2.0), Ink::solid(Colour::any(self.rng)));
        }
    }

    /// A headline, or an app's row of digit keys, along the top and the bottom.
    fn keypad(&mut self, origin: Point) {
        let (height, boxed) = (self.rng.between(0.4, 0.9), self.rng.chance(0.3));
        for y in [0.0, 8.0] {
            let keys = if self.rng.bool() { 9 } else { self.rng.usize(2..9) };
            if boxed {
                self.rules(origin + Point::new(0.0, y), 1.0, [keys, 1], [keys, 1]);
            }
            for key in 0..keys {
                let digit = self.rng.any_digit();
                self.print(digit, origin + Point::new(key as f32 + 0.5, y + 0.5), Type { height, ..self.style.print });
            }
        }
    }
}
