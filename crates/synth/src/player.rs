//! What a player adds to a puzzle: answers, candidates, corrections, and the traces of an eraser.

use ninefold_sudoku::Digit;
use ninefold_vision::Point;

use crate::canvas::Ink;
use crate::pen::Writer;
use crate::printer::Printer;
use crate::{Dice, Spot};

pub(crate) struct Player<'a> {
    /// Most pages have one; some change pens, or hands.
    writers: Vec<Writer<'a>>,
    /// The shares of cells that get candidates, an erased digit, and a correction in ink.
    noted: f32,
    erased: f32,
    corrected: f32,
    /// Writes candidates nearly as large as answers.
    bold_notes: bool,
}

impl<'a> Printer<'a> {
    pub(crate) fn player(&mut self) -> Player<'a> {
        let Self { rng, style, wide, .. } = self;
        let count = if *wide && rng.chance(0.2) { rng.usize(2..=4) } else { 1 };
        let writer = |_| {
            let (darkest, lightest) = if *wide && rng.chance(0.4) { (0.35, 0.68) } else { (0.0, 0.45) };
            let ink = Ink::solid(style.cells * rng.between(darkest, lightest));
            Writer::new(rng, self.hands, ink, self.least_height)
        };
        let writers = (0..count).map(writer).collect();
        let [noted, erased, corrected] =
            [0.35, 0.25, 0.25].map(|share| if *wide && rng.chance(share) { rng.between(0.05, 0.8) } else { 0.0 });
        Player { writers, noted, erased: erased * 0.4, corrected: corrected * 0.1, bold_notes: rng.chance(0.35) }
    }

    pub(crate) fn answer(&mut self, player: &Player, digit: Digit, centre: Point) -> Spot {
        let writer = self.take_up_a_pen(player, centre);
        let at = centre + self.rng.scatter((0.14 - 0.1 * writer.height) * writer.haste);
        if self.rng.chance(player.noted * 0.4) {
            let (count, height) = (self.rng.usize(1..=3), self.rng.between(0.16, 0.28).min(writer.height * 0.55));
            let y = if self.rng.chance(0.8) { -0.33 } else { 0.33 };
            self.row_of_candidates(writer, centre + Point::new(0.0, y), count, height);
        }
        let corrects = self.rng.chance(player.corrected);
        if corrects && self.rng.bool() {
            let (old, ink) = (self.rng.any_digit(), writer.ink.faded(self.rng.between(0.3, 0.6)));
            writer.write(self.canvas, self.rng, old, at, writer.height * 0.9, ink);
            // The same strokes again, a little aside, as when a pen goes over them.
            let beside = at + self.rng.direction() * 0.035;
            writer.write(self.canvas, &mut self.rng.clone(), digit, beside, writer.height, writer.ink);
        } else if corrects {
            let corner = centre + self.rng.direction() * 0.38;
            writer.scribble(self.canvas, self.rng, corner, 0.25);
        }
        if self.wide && self.rng.chance(0.01) {
            self.canvas.ring(at, 0.44, 0.03, writer.ink);
        }
        writer.write(self.canvas, self.rng, digit, at, writer.height, writer.ink)
    }

    /// Returns whether the cell got candidates.
    pub(crate) fn leave_empty(&mut self, player: &Player, centre: Point, print: Ink) -> bool {
        let noted = self.rng.chance(player.noted);
        if self.style.on_screen {
            if noted {
                self.listed_candidates(centre, print);
            }
            return noted;
        }
        let writer = self.take_up_a_pen(player, centre);
        if noted {
            self.pencilled_candidates(writer, centre, player.bold_notes);
        } else if self.rng.chance(player.corrected * 0.2) {
            let size = self.rng.between(0.3, 0.55);
            (0..2).for_each(|_| writer.scribble(self.canvas, self.rng, centre, size));
        }
        noted
    }

    /// Chooses who writes in a cell, and leaves what they erased there first.
    fn take_up_a_pen<'p, 'w>(&mut self, player: &'p Player<'w>, centre: Point) -> &'p Writer<'w> {
        let writer = &player.writers[self.rng.mostly_low(0.0, player.writers.len() as f32 - 0.01) as usize];
        if self.rng.chance(player.erased) {
            let (digit, trace) = (self.rng.any_digit(), writer.ink.faded(self.rng.between(0.04, 0.2)));
            let at = centre + self.rng.scatter(0.06);
            writer.write(self.canvas, self.rng, digit, at, writer.height, trace);
            if self.rng.chance(0.4) {
                self.canvas.smudge(at, self.rng.between(0.25, 0.5), trace.faded(0.7));
            }
        }
        writer
    }

    fn pencilled_candidates(&mut self, writer: &Writer, centre: Point, bold: bool) {
        let count = [1, 1, 2, 2, 2, 2, 3, 3, 4, 5][self.rng.usize(..10)];
        // Several can be written nearly as large as an answer, and still be no answer.
        let height = match count {
            2 if bold => self.rng.between(0.3, 0.52),
            3 | 4 if bold => self.rng.between(0.27, 0.4),
            _ => self.rng.between(0.18, 0.33).min(writer.height * 0.6),
        };
        let reach = 0.43 - height / 2.0;
        match self.rng.usize(..10) {
            0..3 if count <= 4 => {
                let mut corners = [0, 3, 1, 2];
                if self.rng.bool() {
                    self.rng.shuffle(&mut corners);
                }
                for &corner in &corners[..count] {
                    let at = centre + (Point::in_raster(corner, 2) - Point::new(0.5, 0.5)) * (4.0 * reach);
                    self.candidate(writer, at, height);
                }
            }
            3..7 if count >= 3 => {
                let first = self.rng.usize(2..count.min(4));
                self.row_of_candidates(writer, centre - Point::new(0.0, reach), first, height);
                self.row_of_candidates(writer, centre + Point::new(0.0, 1.15 * height - reach), count - first, height);
            }
            _ => {
                let y = reach * [-1.0, -1.0, -0.9, 1.0, if count > 1 { 0.0 } else { -1.0 }][self.rng.usize(..5)];
                self.row_of_candidates(writer, centre + Point::new(0.0, y), count.min(4), height);
            }
        }
    }

    fn row_of_candidates(&mut self, writer: &Writer, centre: Point, count: usize, height: f32) {
        let pitch = (height * self.rng.between(0.6, 1.1)).min(0.76 / count as f32 + 0.02);
        let span = pitch * (count - 1) as f32;
        let first = self.rng.within((0.33 - span / 2.0).max(0.0)) - span / 2.0;
        for index in 0..count {
            self.candidate(writer, centre + Point::new(first + pitch * index as f32, 0.0), height);
        }
    }

    fn candidate(&mut self, writer: &Writer, at: Point, height: f32) {
        let (digit, at) = (self.rng.any_digit(), at + self.rng.scatter(0.02));
        writer.write(self.canvas, self.rng, digit, at, height, writer.ink);
    }

    /// An app's notes: each candidate in its own ninth of the cell, or all in one line.
    fn listed_candidates(&mut self, centre: Point, ink: Ink) {
        let (sure, share) = (self.rng.any_digit(), self.rng.mostly_low(0.1, 0.7));
        let digits: Vec<Digit> = Digit::all().filter(|&digit| digit == sure || self.rng.chance(share)).collect();
        let (height, ink) = (self.rng.between(0.17, 0.27), ink.faded(self.rng.between(0.55, 1.0)));
        let in_line = digits.len() <= 4 && self.rng.chance(0.15);
        for (index, &digit) in digits.iter().enumerate() {
            let at = if in_line {
                Point::new(0.2 * (index as f32 - (digits.len() - 1) as f32 / 2.0), 0.0)
            } else {
                (Point::in_raster(digit.index(), 3) - Point::new(0.5, 0.5)) * 0.88
            };
            self.print(digit, centre + at, height, ink);
        }
    }
}
