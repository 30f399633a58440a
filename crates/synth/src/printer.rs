//! Draws one puzzle onto a page: shading, rules, print and wear.

use fastrand::Rng;
use ninefold_sudoku::{Cell, Digit, Mark, PerCell, Sheet};
use ninefold_vision::Point;

use crate::canvas::{Canvas, Ink};
use crate::glyphs::Setting;
use crate::style::{Rule, Style};
use crate::{Atlas, Dice, Drawn, Spot};

/// How often a kind of shading is seen on paper and on a screen, and the cells that it covers.
type Pattern<'a> = (f32, f32, &'a dyn Fn(Cell) -> bool);

pub(crate) struct Printer<'a> {
    pub canvas: &'a mut Canvas,
    pub rng: &'a mut Rng,
    pub fonts: &'a Atlas,
    pub hands: Option<&'a Atlas>,
    pub style: Style,
    /// Adds the marks of real use: shading, pencilled candidates, erasures and stains.
    pub wide: bool,
    /// The height, in cells, below which the photo could not show a digit legibly.
    pub least_height: f32,
}

impl Printer<'_> {
    /// Draws `sheet` with its top left at `origin`, one unit to a cell.
    pub(crate) fn puzzle(&mut self, sheet: &Sheet, origin: Point) -> PerCell<Drawn> {
        let centre = |cell: Cell| origin + Point::new(cell.col() as f32 + 0.5, cell.row() as f32 + 0.5);
        self.canvas.fill(origin, Point::new(9.0, 9.0), Ink::solid(self.style.cells));
        let inks = if self.wide { self.shade(sheet, centre) } else { PerCell::from_fn(|_| self.style.print) };
        self.rules(origin, 1.0, [9, 9], [3, 3]);

        let (player, off_centre) = (self.player(), self.rng.scatter(0.03));
        let mut drawn = PerCell::<Drawn>::default();
        for (cell, &mark) in sheet.iter() {
            let at = centre(cell);
            match mark {
                Mark::Clue(digit) => {
                    let spot = Spot { centre: at + off_centre, height: self.style.type_height };
                    self.print(digit, spot.centre, spot.height, inks[cell]);
                    drawn[cell].digit = Some(spot);
                }
                Mark::Entry(digit) => drawn[cell].digit = Some(self.answer(&player, digit, at)),
                Mark::Blank => drawn[cell].pencilled = self.leave_empty(&player, at, inks[cell]),
            }
            drawn[cell].digit = drawn[cell].digit.map(|spot| Spot { centre: spot.centre - origin, ..spot });
        }
        if self.wide && !self.style.on_screen {
            self.wear(origin);
        }
        if self.wide && self.rng.chance(0.08) {
            self.buttons(origin);
        }
        drawn
    }

    pub(crate) fn print(&mut self, digit: Digit, centre: Point, height: f32, ink: Ink) {
        let setting = Setting {
            stretch: self.style.type_stretch,
            weight: self.style.type_weight,
            ..Setting::plain(centre, height)
        };
        self.fonts.stamp(self.canvas, self.style.font, digit, &setting, ink);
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

    pub(crate) fn rule(&mut self, start: Point, downward: bool, length: f32, Rule { width, ink }: Rule) {
        let size = if downward { Point::new(width, length + width) } else { Point::new(length + width, width) };
        self.canvas.fill(start - Point::new(width, width) * 0.5, size, ink);
    }

    /// Tints cells as papers and apps do, and returns the ink that suits each cell afterwards.
    fn shade(&mut self, sheet: &Sheet, centre: impl Fn(Cell) -> Point) -> PerCell<Ink> {
        let Self { canvas, rng, style, .. } = self;
        let mut inks = PerCell::from_fn(|_| style.print);
        let chosen = Cell::new(rng.usize(..Cell::COUNT));
        let scattered = PerCell::from_fn(|_| rng.chance(0.12));
        let patterns: [Pattern; 5] = [
            (0.14, 0.15, &|cell| cell.units()[2] % 2 == chosen.index() % 2),
            (0.05, 0.2, &|cell| matches!(sheet[cell], Mark::Clue(_))),
            (0.12, 0.15, &|cell| scattered[cell]),
            (0.0, 0.45, &|cell| cell.units().iter().any(|unit| chosen.units().contains(unit))),
            (0.0, 0.4, &|cell| sheet[cell] != Mark::Blank && sheet[cell] == sheet[chosen]),
        ];
        for (on_paper, on_screen, includes) in patterns {
            if rng.chance(if style.on_screen { on_screen } else { on_paper }) {
                let (tint, round) = (style.tint(rng).faded(0.8), style.on_screen && rng.chance(0.2));
                for at in Cell::all().filter(|&cell| includes(cell)).map(&centre) {
                    if round {
                        canvas.disc(at, 0.44, tint)
                    } else {
                        canvas.fill(at - Point::new(0.5, 0.5), Point::new(1.0, 1.0), tint)
                    }
                }
            }
        }
        if style.on_screen {
            // A player's entries come in another colour, and the selection is often reversed.
            let entry = style.print.faded(rng.between(0.5, 1.0));
            Cell::all().filter(|_| rng.chance(0.3)).for_each(|cell| inks[cell] = entry);
            if rng.chance(0.4) {
                let (solid, round) = (style.print.faded(rng.between(0.55, 1.0)), rng.bool());
                for cell in
                    Cell::all().filter(|&cell| cell == chosen || sheet[cell] == sheet[chosen] && scattered[cell])
                {
                    let at = centre(cell);
                    if round {
                        canvas.disc(at, 0.45, solid)
                    } else {
                        canvas.fill(at - Point::new(0.5, 0.5), Point::new(1.0, 1.0), solid)
                    }
                    inks[cell] = Ink::solid(style.cells);
                }
            }
        }
        inks
    }

    /// The round buttons that a camera or a gallery lays over the edge of its picture.
    fn buttons(&mut self, origin: Point) {
        let (radius, dark) = (self.rng.between(0.2, 0.42), self.rng.chance(0.8));
        let [face, sign] = [dark, !dark].map(|dark| Ink::solid(if dark { 0.1 } else { 0.9 }));
        let mut at =
            Point::new(self.rng.between(0.3, 8.0), [0.0, 8.0][self.rng.usize(..2)] + self.rng.between(0.1, 0.9));
        for _ in 0..self.rng.usize(1..=3) {
            self.canvas.disc(origin + at, radius, face.faded(self.rng.between(0.3, 0.6)));
            let arm = Point::new(0.45 * radius, 0.0).rotated(self.rng.usize(..4) as f32 * std::f32::consts::FRAC_PI_4);
            let (middle, across) = (origin + at, Point::new(-arm.y, arm.x));
            match self.rng.usize(..3) {
                0 => {
                    [arm, across].iter().for_each(|&arm| self.canvas.stroke(&[middle - arm, middle + arm], 0.05, sign))
                }
                1 => [-1.0, 0.0, 1.0].iter().for_each(|&step| self.canvas.disc(middle + arm * step, 0.035, sign)),
                _ => self.canvas.ring(middle, 0.45 * radius, 0.05, sign),
            }
            at.x += radius * self.rng.between(2.3, 4.0);
        }
    }

    /// Print that shows through from the other side, specks, and stray strokes.
    fn wear(&mut self, origin: Point) {
        let anywhere = |rng: &mut Rng| origin + Point::new(rng.between(0.0, 9.0), rng.between(0.0, 9.0));
        if self.rng.chance(0.3) {
            let (height, ink) = (self.rng.mostly_low(0.25, 1.0), self.style.print.faded(self.rng.between(0.03, 0.17)));
            for _ in 0..(25.0 / height) as usize {
                let setting = Setting { stretch: -1.0, ..Setting::plain(anywhere(self.rng), height) };
                self.fonts.stamp(self.canvas, self.style.font, self.rng.any_digit(), &setting, ink);
            }
        }
        for _ in 0..self.rng.mostly_low(0.0, 25.0) as usize {
            self.canvas.disc(
                anywhere(self.rng),
                self.rng.mostly_low(0.01, 0.06),
                self.style.print.faded(self.rng.f32()),
            );
        }
        for _ in 0..self.rng.mostly_low(0.0, 2.5) as usize {
            let start = anywhere(self.rng);
            let end = start + self.rng.direction() * self.rng.between(1.5, 5.0);
            self.canvas.stroke(&[start, end], 0.025, self.style.print.faded(self.rng.between(0.1, 0.5)));
        }
    }
}
