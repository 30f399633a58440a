//! What lies over a grid and is no part of the puzzle: wear on paper, and hints and buttons on a screen.

use fastrand::Rng;
use ninefold_sudoku::Cell;
use ninefold_vision::Point;

use crate::Dice;
use crate::colour::{Colour, Ink};
use crate::glyphs::Setting;
use crate::printer::Printer;

fn anywhere(rng: &mut Rng) -> Point {
    Point::new(rng.between(0.0, 9.0), rng.between(0.0, 9.0))
}

impl Printer<'_> {
    pub(crate) fn overlays(&mut self) {
        if !self.style.is_on_screen() {
            self.wear();
        }
        if self.rng.chance(if self.style.is_on_screen() { 0.05 } else { 0.17 }) {
            self.mottle();
        }
        if self.rng.chance(if self.style.is_on_screen() { 0.14 } else { 0.01 }) {
            self.hints();
        }
        if self.rng.chance(0.03) {
            let (ink, width) =
                (self.style.cell_rule.ink.faded(self.rng.between(0.3, 1.0)), self.rng.between(0.015, 0.05));
            self.canvas.stroke(&[Point::new(0.0, 0.0), Point::new(9.0, 9.0)], width, ink);
            self.canvas.stroke(&[Point::new(9.0, 0.0), Point::new(0.0, 9.0)], width, ink);
        }
        if self.rng.chance(0.06) {
            self.buttons();
        }
    }

    /// A solver's chains of arrows, and its frames around groups of cells.
    fn hints(&mut self) {
        let ink = Ink::solid(Colour::vivid(self.rng)).faded(self.rng.between(0.5, 1.0));
        let (width, mut from) = (self.rng.between(0.025, 0.07), anywhere(self.rng));
        for _ in 0..self.rng.usize(..9) {
            let free = anywhere(self.rng);
            let to = [free, Point::new(from.x, free.y), Point::new(free.x, from.y)][self.rng.usize(..3)];
            let back = (from - to) * (0.2 / (from.distance(to) + 0.01));
            self.canvas.stroke(&[from, to], width, ink);
            self.canvas.stroke(&[to + back.rotated(0.5), to, to + back.rotated(-0.5)], width, ink);
            from = to;
        }
        for _ in 0..self.rng.usize(..3) {
            let corner = Point::new(self.rng.usize(..7) as f32, self.rng.usize(..9) as f32);
            let size = Point::new(self.rng.usize(1..=3) as f32, self.rng.usize(1..=9 - corner.y as usize) as f32);
            let frame = [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)];
            self.canvas.stroke(
                &frame.map(|(x, y)| corner + Point::new(size.x * x as f32, size.y * y as f32)),
                0.08,
                ink,
            );
        }
    }

    /// The round buttons that a camera or a gallery lays over the edge of its picture.
    fn buttons(&mut self) {
        let (radius, dark) = (self.rng.between(0.2, 0.42), self.rng.chance(0.8));
        let [face, sign] = [dark, !dark].map(|dark| Ink::grey(if dark { 0.1 } else { 0.9 }));
        let mut at =
            Point::new(self.rng.between(0.3, 8.0), [0.0, 8.0][self.rng.usize(..2)] + self.rng.between(0.1, 0.9));
        for _ in 0..self.rng.usize(1..=3) {
            self.canvas.disc(at, radius, face.faded(self.rng.between(0.3, 0.6)));
            let arm = Point::new(0.45 * radius, 0.0).rotated(self.rng.usize(..4) as f32 * std::f32::consts::FRAC_PI_4);
            let across = Point::new(-arm.y, arm.x);
            match self.rng.usize(..3) {
                0 => [arm, across].iter().for_each(|&arm| self.canvas.stroke(&[at - arm, at + arm], 0.05, sign)),
                1 => [-1.0, 0.0, 1.0].iter().for_each(|&step| self.canvas.disc(at + arm * step, 0.035, sign)),
                _ => self.canvas.ring(at, 0.45 * radius, 0.05, sign),
            }
            at.x += radius * self.rng.between(2.3, 4.0);
        }
    }

    /// Coarse or crumpled paper, or a theme that imitates it: blotches, and short creases with a lit and a shaded side.
    fn mottle(&mut self) {
        let depth = self.rng.between(0.03, 0.16);
        for _ in 0..self.rng.usize(30..250) {
            let blotch = Ink::grey(self.rng.f32()).faded(depth * self.rng.f32());
            self.canvas.smudge(anywhere(self.rng), self.rng.mostly_low(0.08, 0.7), blotch);
        }
        for _ in 0..self.rng.mostly_low(0.0, 40.0) as usize {
            let (start, along) = (anywhere(self.rng), self.rng.direction() * self.rng.mostly_low(0.3, 3.0));
            for (tone, from) in [(0.0, start), (1.0, start + self.rng.direction() * 0.06)] {
                self.canvas.stroke(&[from, from + along], 0.06, Ink::grey(tone).faded(depth));
            }
        }
    }

    /// Print that shows through from the other side, specks, and stray strokes.
    fn wear(&mut self) {
        let print = self.style.print;
        if self.rng.chance(0.3) {
            // In a book of puzzles, the next grid lies right behind this one.
            let (behind, shift) = (self.rng.chance(0.4), self.rng.scatter(0.12));
            let height = if behind { print.height } else { self.rng.mostly_low(0.25, 1.0) };
            let ink = print.ink.faded(self.rng.between(0.03, if behind { 0.28 } else { 0.17 }));
            for cell in Cell::all() {
                let at = if behind { Point::in_raster(cell.index(), 9) * 9.0 + shift } else { anywhere(self.rng) };
                if self.rng.chance(0.2 / height) {
                    let setting = Setting { stretch: -1.0, weight: print.weight, ..Setting::plain(at, height) };
                    self.fonts.stamp(self.canvas, print.font, self.rng.any_digit(), &setting, ink);
                }
            }
        }
        for _ in 0..self.rng.mostly_low(0.0, 25.0) as usize {
            self.canvas.disc(anywhere(self.rng), self.rng.mostly_low(0.01, 0.08), print.ink.faded(self.rng.f32()));
        }
        for _ in 0..self.rng.mostly_low(0.0, 2.5) as usize {
            let start = anywhere(self.rng);
            let end = start + self.rng.direction() * self.rng.between(1.5, 5.0);
            self.canvas.stroke(&[start, end], 0.025, print.ink.faded(self.rng.between(0.1, 0.5)));
        }
        if self.rng.chance(0.06) {
            let stain = Ink::solid(Colour::vivid(self.rng)).faded(self.rng.between(0.1, 0.4));
            self.canvas.smudge(anywhere(self.rng), self.rng.between(0.3, 2.0), stain);
        }
    }
}
