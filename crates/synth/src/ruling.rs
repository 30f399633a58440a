//! Where a grid's cells lie, and the lines between them.

use fastrand::Rng;
use ninefold_sudoku::Cell;
use ninefold_vision::Point;

use crate::Dice;
use crate::colour::{Colour, Ink};
use crate::printer::Printer;
use crate::style::{Rule, Style};

pub(crate) struct Layout {
    /// Where each line lies, across and down. They are evenly spaced unless someone has drawn them by hand.
    lines: [[f32; 10]; 2],
    box_gap: f32,
}

impl Layout {
    pub(crate) fn new(rng: &mut Rng, style: &Style) -> Self {
        let error = if style.ruled_by_hand { rng.mostly_low(0.0, 0.1) } else { 0.0 };
        let mut line = |line: usize| line as f32 + if line.is_multiple_of(9) { 0.0 } else { rng.normal(error) };
        Self { lines: [(); 2].map(|()| std::array::from_fn(&mut line)), box_gap: style.box_gap }
    }

    /// Where grid coordinates lie on the page.
    pub(crate) fn at(&self, place: Point) -> Point {
        let along = |lines: &[f32; 10], at: f32| {
            let line = (at as usize).min(8);
            lines[line] + (lines[line + 1] - lines[line]) * (at - line as f32)
        };
        Point::new(along(&self.lines[0], place.x), along(&self.lines[1], place.y))
    }

    /// Of a cell. Those in a box draw together to make the gap.
    pub(crate) fn side(&self) -> f32 {
        1.0 - self.box_gap / 3.0
    }

    pub(crate) fn centre(&self, cell: Cell) -> Point {
        let along = |index: usize| (index / 3 * 3) as f32 + 1.5 + ((index % 3) as f32 - 1.0) * self.side();
        self.at(Point::new(along(cell.col()), along(cell.row())))
    }

    /// The grid coordinates of a place in `cell`.
    pub(crate) fn coordinates(&self, cell: Cell, place: Point) -> Point {
        let middle = Point::new(cell.col() as f32 + 0.5, cell.row() as f32 + 0.5);
        middle + place - self.at(middle)
    }
}

impl Printer<'_> {
    pub(crate) fn grounds(&mut self, layout: &Layout) {
        let ink = Ink::solid(self.style.cells);
        if self.style.tiles.is_some() {
            Cell::all().for_each(|cell| self.cover_cell(layout, cell, ink, false));
        } else {
            self.canvas.fill(Point::default(), Point::new(9.0, 9.0), ink);
        }
        if self.style.ruled_by_hand && self.rng.chance(0.45) {
            self.exercise_paper();
        }
    }

    pub(crate) fn cover_cell(&mut self, layout: &Layout, cell: Cell, ink: Ink, round: bool) {
        let (side, radius) = if round { (0.9, 0.45) } else { self.style.tiles.unwrap_or((1.0, 0.0)) };
        self.canvas.tile(layout.centre(cell), side * layout.side(), radius * layout.side(), ink);
    }

    pub(crate) fn grid_lines(&mut self, layout: &Layout, pen: Ink) {
        if self.style.ruled_by_hand {
            return self.lines_by_hand(layout, pen);
        }
        if layout.box_gap == 0.0 {
            return self.rules(Point::default(), 1.0, [9, 9], [3, 3]);
        }
        let border = std::mem::replace(&mut self.style.border, self.style.box_rule);
        for index in 0..9 {
            let corner = Point::in_raster(index, 3) * 9.0 - Point::new(1.5, 1.5) * layout.side();
            self.rules(corner, layout.side(), [3, 3], [3, 3]);
        }
        self.style.border = border;
        if self.rng.chance(0.3) {
            self.rules(Point::new(-0.05, -0.05), 9.1, [1, 1], [1, 1]);
        }
    }

    fn lines_by_hand(&mut self, layout: &Layout, pen: Ink) {
        let (wobble, nib) = (self.rng.mostly_low(0.0, 0.05), self.rng.mostly_low(0.015, 0.07));
        let heavier = if self.rng.chance(0.3) { 1.0 } else { self.rng.between(1.4, 2.8) };
        for (axis, line) in (0..20).map(|index| (index / 10, index % 10)) {
            let place = |step: usize| {
                let overshoot = if step.is_multiple_of(9) { self.rng.normal(2.0 * wobble) } else { 0.0 };
                let (across, along) = (layout.lines[axis][line] + self.rng.normal(wobble), step as f32 + overshoot);
                if axis == 0 { Point::new(across, along) } else { Point::new(along, across) }
            };
            let points: Vec<Point> = [0, 2, 4, 7, 9].map(place).into();
            let width = if line % 3 == 0 { nib * heavier } else { nib };
            self.canvas.stroke(&points, width, pen.faded(self.rng.between(0.7, 1.0)));
        }
    }

    /// Squared or lined, and not always in step with the grid.
    fn exercise_paper(&mut self) {
        let (pitch, shift) = match self.rng.usize(..3) {
            0 => (self.rng.between(0.4, 1.2), self.rng.scatter(0.3)),
            squares => (1.0 / squares as f32, Point::default()),
        };
        let colour = Colour::of_hue(self.rng.between(0.5, 1.0), self.rng.between(0.0, 0.6), 0.5);
        let (ink, squared) = (Ink::solid(colour).faded(self.rng.between(0.1, 0.4)), self.rng.chance(0.7));
        let rule = Rule { width: 0.022, ink, dashes: None };
        for offset in (-16..40).map(|line| line as f32 * pitch) {
            self.rule(shift + Point::new(-8.0, offset), false, 25.0, rule);
            if squared {
                self.rule(shift + Point::new(offset, -8.0), true, 25.0, rule);
            }
        }
    }

    /// The lines of a table of `cells` (across, down), with a heavier one after every `boxes`.
    pub(crate) fn rules(&mut self, origin: Point, pitch: f32, cells: [usize; 2], boxes: [usize; 2]) {
        let Style { cell_rule, box_rule, border, .. } = self.style;
        for heavy in [false, true] {
            for axis in 0..2 {
                for line in (0..=cells[axis]).filter(|&line| (line % boxes[axis] == 0 || line == cells[axis]) == heavy)
                {
                    let rule = if line % cells[axis] == 0 {
                        border
                    } else if heavy {
                        box_rule
                    } else {
                        cell_rule
                    };
                    let start = if axis == 0 { Point::new(line as f32, 0.0) } else { Point::new(0.0, line as f32) };
                    self.rule(origin + start * pitch, axis == 0, cells[1 - axis] as f32 * pitch, rule);
                }
            }
        }
    }

    pub(crate) fn rule(&mut self, start: Point, downward: bool, length: f32, Rule { width, ink, dashes }: Rule) {
        let (period, drawn) = dashes.unwrap_or((length, 1.0));
        let along = if downward { Point::new(0.0, period) } else { Point::new(period, 0.0) };
        for dash in 0..(length / period).round() as usize {
            let from = start + along * (dash as f32 + (1.0 - drawn) / 2.0) - Point::new(width, width) * 0.5;
            self.canvas.fill(from, along * drawn + Point::new(width, width), ink);
        }
    }
}
