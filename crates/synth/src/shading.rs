//! Tints cells as papers, apps and highlighters do.

use std::f32::consts::TAU;

use ninefold_sudoku::{Cell, Mark, PerCell, Sheet};
use ninefold_vision::Point;

use crate::Dice;
use crate::colour::{Colour, Ink};
use crate::printer::Printer;
use crate::ruling::Layout;
use crate::style::Clues;

/// The least contrast of a digit with a cell that has been painted.
const LEGIBLE: f32 = 0.17;

/// How often a kind of shading is seen on paper and on a screen, and the cells that it covers.
type Pattern<'a> = (f32, f32, &'a dyn Fn(Cell) -> bool);

impl Printer<'_> {
    /// Changes `inks` where an app would show a cell's digit in another colour.
    pub(crate) fn shade(&mut self, layout: &Layout, sheet: &Sheet, shades_clues: bool, inks: &mut PerCell<Ink>) {
        let (on_screen, chosen) = (self.style.is_on_screen(), Cell::new(self.rng.usize(..Cell::COUNT)));
        let scattered = PerCell::from_fn(|_| self.rng.chance(0.12));
        let is_twin = |cell: Cell| sheet[cell] != Mark::Blank && sheet[cell].digit() == sheet[chosen].digit();
        let clues = if shades_clues { 1.0 } else { 0.0 };
        let patterns: [Pattern; 7] = [
            (0.14, 0.15, &|cell| cell.units()[2] % 2 == chosen.index() % 2),
            (0.01, 0.02, &|cell| cell.index() % 2 == 0),
            (0.02, 0.02, &|cell| cell.row() == cell.col() || cell.row() + cell.col() == 8),
            (clues, clues, &|cell| matches!(sheet[cell], Mark::Clue(_))),
            (0.08, 0.12, &|cell| scattered[cell]),
            (0.0, 0.45, &|cell| cell.units().iter().any(|unit| chosen.units().contains(unit))),
            (0.0, 0.4, &is_twin),
        ];
        let mut grounds = PerCell::from_fn(|_| self.style.cells);
        for (index, (paper, screen, includes)) in patterns.into_iter().enumerate() {
            if self.rng.chance(if on_screen { screen } else { paper }) {
                let mut tint = self.style.tint(self.rng);
                tint.opacity = tint.opacity.max(if index == 3 { 0.12 } else { 0.0 });
                let round = on_screen && index >= 3 && self.rng.chance(0.2);
                for cell in Cell::all().filter(|&cell| includes(cell)) {
                    self.cover_cell(layout, cell, tint, round);
                    grounds[cell] = tint.on(grounds[cell]);
                }
            }
        }
        if self.rng.chance(if on_screen { 0.04 } else { 0.01 }) {
            self.ornaments(layout);
        }
        if self.style.clues == Clues::Reversed {
            let (solid, round) = (self.style.print.ink.faded(self.rng.between(0.3, 1.0)), self.rng.chance(0.3));
            for (cell, _) in sheet.givens().filled() {
                self.cover_cell(layout, cell, solid, round);
                (grounds[cell], inks[cell]) = (solid.on(grounds[cell]), Ink::solid(self.style.cells));
            }
        }
        if on_screen {
            self.mark_up(layout, sheet, chosen, &grounds, inks);
        } else if self.rng.chance(0.05) {
            self.highlighter();
        }
    }

    /// What an app shows of the play: errors, cells that the player has painted, rings, and the selection.
    fn mark_up(
        &mut self,
        layout: &Layout,
        sheet: &Sheet,
        chosen: Cell,
        grounds: &PerCell<Colour>,
        inks: &mut PerCell<Ink>,
    ) {
        let [errors, painted, ringed] = [(0.35, 0.12), (0.25, 0.15), (0.1, 0.4)]
            .map(|(how_often, most)| if self.rng.chance(how_often) { self.rng.between(0.02, most) } else { 0.0 });
        let red = Colour::of_hue(self.rng.normal(0.015), self.rng.between(0.6, 1.0), self.rng.between(0.7, 1.0));
        let paints = [red, Colour::vivid(self.rng), Colour::grey(self.rng.f32()), Colour::any(self.rng)];
        let (ring, round) = (Ink::solid(Colour::vivid(self.rng)), self.rng.chance(0.3));
        let (reversed, with_twins) = (self.rng.chance(0.25), self.rng.chance(0.3));
        for cell in Cell::all() {
            let is_error = self.rng.chance(errors * if sheet[cell].is_entry() { 1.0 } else { 0.03 });
            if is_error && red.contrast(grounds[cell]) > LEGIBLE {
                inks[cell] = Ink::solid(red);
            }
            let paint = paints[self.rng.usize(..paints.len())];
            let is_twin = with_twins && sheet[cell] != Mark::Blank && sheet[cell].digit() == sheet[chosen].digit();
            if reversed && (cell == chosen || is_twin) {
                let solid = if paints[1].contrast(self.style.cells) > 0.3 { Ink::solid(paints[1]) } else { inks[cell] };
                self.cover_cell(layout, cell, solid, round);
                inks[cell] = Ink::solid(self.style.cells);
            } else if self.rng.chance(if is_error || cell == chosen { 0.5 } else { painted })
                && inks[cell].on(paint).contrast(paint) > LEGIBLE
            {
                self.cover_cell(layout, cell, Ink::solid(paint), round);
            }
            if self.rng.chance(ringed) {
                self.canvas.ring(layout.centre(cell), 0.42, 0.04, ring);
            }
        }
    }

    /// The same faint motif in every cell.
    fn ornaments(&mut self, layout: &Layout) {
        let (ink, corners) = (self.style.tint(self.rng).faded(0.5), [4, 4, 6, 16][self.rng.usize(..4)]);
        let (radius, width) = (self.rng.between(0.25, 0.5), self.rng.between(0.03, 0.2));
        let first = Point::new(radius, 0.0).rotated(self.rng.usize(..2) as f32 * TAU / 8.0);
        for cell in Cell::all() {
            let corner = |index: usize| layout.centre(cell) + first.rotated(index as f32 * TAU / corners as f32);
            self.canvas.stroke(&(0..=corners).map(corner).collect::<Vec<_>>(), width, ink);
        }
    }

    fn highlighter(&mut self) {
        for _ in 0..self.rng.usize(1..5) {
            let ink = Ink::solid(Colour::of_hue(self.rng.f32(), 0.8, 0.95)).faded(self.rng.between(0.3, 0.8));
            let (line, downward) = (self.rng.usize(..9) as f32 + 0.5, self.rng.chance(0.3));
            let ends = [self.rng.mostly_low(0.2, 6.0), 9.0 - self.rng.mostly_low(0.2, 3.0)].map(|along| {
                let across = line + self.rng.normal(0.1);
                if downward { Point::new(across, along) } else { Point::new(along, across) }
            });
            self.canvas.stroke(&ends, self.rng.between(0.4, 0.85), ink);
        }
    }
}
