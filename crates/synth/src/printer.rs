//! Draws one puzzle onto a page: shading, rules, print, and what a player has added.

use fastrand::Rng;
use ninefold_sudoku::{Cell, Digit, Mark, PerCell, Sheet};
use ninefold_vision::Point;

use crate::canvas::{Canvas, Ink};
use crate::glyphs::Setting;
use crate::pen::Writer;
use crate::style::{Rule, Style};
use crate::{Atlas, Dice};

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
}

impl Printer<'_> {
    /// Draws `sheet` with its top left at `origin`, one unit to a cell. Returns the cells with pencilled candidates.
    pub(crate) fn puzzle(&mut self, sheet: &Sheet, origin: Point) -> PerCell<bool> {
        let centre = |cell: Cell| origin + Point::new(cell.col() as f32 + 0.5, cell.row() as f32 + 0.5);
        self.canvas.fill(origin, Point::new(9.0, 9.0), Ink::solid(self.style.cells));
        let inks = if self.wide { self.shade(sheet, centre) } else { PerCell::from_fn(|_| self.style.print) };
        self.rules(origin, 1.0, [9, 9], [3, 3]);

        let pencil = self.wide && self.rng.chance(0.4);
        let pen = Ink::solid(
            self.style.cells * self.rng.between(if pencil { 0.35 } else { 0.0 }, if pencil { 0.64 } else { 0.45 }),
        );
        let writer = Writer::new(self.rng, self.hands, if self.style.on_screen { self.style.print } else { pen });
        let [noted, erased] = [0.35, 0.25]
            .map(|share| if self.wide && self.rng.chance(share) { self.rng.between(0.05, 0.8) } else { 0.0 });
        let off_centre = self.rng.scatter(0.03);
        let mut pencilled = PerCell::default();
        for (cell, &mark) in sheet.iter() {
            let at = centre(cell);
            if let Mark::Printed(digit) = mark {
                self.print(digit, at + off_centre, self.style.type_height, inks[cell]);
                continue;
            }
            if !self.style.on_screen && self.rng.chance(erased * 0.4) {
                let (digit, trace) = (self.rng.any_digit(), writer.ink.faded(self.rng.between(0.04, 0.17)));
                writer.write(self.canvas, self.rng, digit, at, writer.height, trace);
            }
            if let Mark::Written(digit) = mark {
                self.answer(&writer, digit, at, noted);
            } else if self.rng.chance(noted) {
                pencilled[cell] = true;
                if self.style.on_screen {
                    self.listed_candidates(at, inks[cell])
                } else {
                    self.pencilled_candidates(&writer, at, true)
                }
            }
        }
        if self.wide && !self.style.on_screen {
            self.wear(origin);
        }
        pencilled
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
            (0.05, 0.2, &|cell| matches!(sheet[cell], Mark::Printed(_))),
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

    fn answer(&mut self, writer: &Writer, digit: Digit, centre: Point, noted: f32) {
        let at = centre + self.rng.scatter((0.14 - 0.1 * writer.height) * writer.haste);
        writer.write(self.canvas, self.rng, digit, at, writer.height, writer.ink);
        if self.rng.chance(noted * 0.4) {
            self.pencilled_candidates(writer, centre, false);
        }
        if self.wide && self.rng.chance(0.02) {
            let corner = centre + self.rng.direction() * 0.4;
            writer.scribble(self.canvas, self.rng, corner, 0.22);
        }
        if self.wide && self.rng.chance(0.01) {
            self.canvas.ring(at, 0.44, 0.03, writer.ink);
        }
    }

    /// Small digits along an edge of the cell, or anywhere in it if it is `empty`.
    fn pencilled_candidates(&mut self, writer: &Writer, centre: Point, empty: bool) {
        let count = [1, 1, 2, 2, 2, 3, 3, 4][self.rng.usize(..8)];
        // A pair can be written nearly as large as an answer, and still be no answer.
        let is_large = empty && count == 2 && self.rng.chance(0.6);
        let height =
            if is_large { self.rng.between(0.3, 0.48) } else { self.rng.between(0.18, 0.33).min(writer.height * 0.6) };
        let rows = if empty && count > 1 { [-0.28, -0.28, -0.25, 0.28, 0.0] } else { [-0.3, -0.3, -0.3, -0.3, 0.3] };
        let (y, pitch) = (
            rows[self.rng.usize(..5)] * if is_large { 0.75 } else { 1.0 },
            (height * self.rng.between(0.6, 1.1)).min(0.7 / count as f32 + 0.03),
        );
        let slack = 0.33 - pitch * (count - 1) as f32 / 2.0;
        let (x, in_corners) = (self.rng.within(slack.max(0.0)), !is_large && self.rng.chance(0.2));
        for index in 0..count {
            let in_row = Point::new(x + pitch * (index as f32 - (count - 1) as f32 / 2.0), y);
            let at = if in_corners { (Point::in_raster(index, 2) - Point::new(0.5, 0.5)) * 1.2 } else { in_row };
            let (digit, at) = (self.rng.any_digit(), centre + at + self.rng.scatter(0.02));
            writer.write(self.canvas, self.rng, digit, at, height, writer.ink);
        }
    }

    /// An app's notes: each candidate in its own ninth of the cell, or all in one line.
    fn listed_candidates(&mut self, centre: Point, ink: Ink) {
        let (sure, share) = (self.rng.any_digit(), self.rng.mostly_low(0.1, 0.7));
        let digits: Vec<Digit> = Digit::all().filter(|&digit| digit == sure || self.rng.chance(share)).collect();
        let (height, ink) = (self.rng.between(0.17, 0.27), ink.faded(self.rng.between(0.55, 1.0)));
        let in_line = digits.len() <= 4 && self.rng.chance(0.15);
        for (index, &digit) in digits.iter().enumerate() {
            let in_place = (Point::in_raster(digit.index(), 3) - Point::new(0.5, 0.5)) * 0.88;
            let at = if in_line {
                Point::new(0.2 * (index as f32 - (digits.len() - 1) as f32 / 2.0), 0.0)
            } else {
                in_place
            };
            self.print(digit, centre + at, height, ink);
        }
    }

    /// Print that shows through from the other side, specks, and stray strokes.
    fn wear(&mut self, origin: Point) {
        let anywhere = |rng: &mut Rng| origin + Point::new(rng.between(0.0, 9.0), rng.between(0.0, 9.0));
        if self.rng.chance(0.3) {
            let (height, ink) = (self.rng.mostly_low(0.25, 1.0), self.style.print.faded(self.rng.between(0.03, 0.13)));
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
