//! What a player adds to a puzzle: answers, candidates, corrections, and the traces of an eraser.

use fastrand::Rng;
use ninefold_sudoku::Digit;
use ninefold_vision::Point;

use crate::colour::{Colour, Ink};
use crate::pen::Writer;
use crate::printer::Printer;
use crate::style::{Medium, Type};
use crate::{Dice, Drawn, Spot};

pub(crate) struct Player<'a> {
    /// Most pages have one; some change pens, or hands.
    writers: Vec<Writer<'a>>,
    /// Who wrote the clues, and ruled the grid, if it was copied.
    pub copyist: Writer<'a>,
    /// What the candidates are written with, if that is not the pen of the answers.
    pencil: Option<Ink>,
    /// The shares of cells that get candidates, an erased digit, and a correction in ink.
    noted: f32,
    erased: f32,
    corrected: f32,
    /// Writes candidates nearly as large as answers.
    bold_notes: bool,
    /// Writes candidates in the middle of the cell, even a lone one.
    central_notes: bool,
    /// Then never writes more than one.
    lone_notes: bool,
    /// The height of an app's candidates, from 0 for the smallest to 1, and whether they are in the entries' colour.
    note_type: (f32, bool),
}

/// What a pen or a pencil lets through of the paper.
fn pen(rng: &mut Rng, wide: bool) -> Colour {
    match rng.usize(..if wide { 22 } else { 18 }) {
        0..4 => Colour::grey(rng.between(0.0, 0.3)),
        4..8 => Colour::grey(rng.between(0.3, if wide { 0.7 } else { 0.55 })),
        8..15 => Colour::of_hue(0.64 + rng.normal(0.03), rng.between(0.4, 0.9), rng.between(0.35, 0.85)),
        15..17 => Colour::of_hue(rng.normal(0.02), rng.between(0.55, 0.9), rng.between(0.6, 0.95)),
        17 => Colour::of_hue(0.38 + rng.normal(0.04), rng.between(0.55, 0.9), rng.between(0.4, 0.7)),
        18 => Colour::grey(rng.between(0.55, 0.75)),
        19 => Colour::of_hue(0.14 + rng.normal(0.02), rng.between(0.55, 1.0), rng.between(0.9, 1.05)),
        _ => Colour::vivid(rng),
    }
}

impl<'a> Printer<'a> {
    pub(crate) fn player(&mut self, entries: usize) -> Player<'a> {
        let Self { rng, style, wide, hands, least_height, .. } = self;
        let writer = |rng: &mut Rng| {
            let ink = Ink::solid(style.cells.through(pen(rng, *wide)));
            Writer::new(rng, *hands, ink, *least_height)
        };
        let count = if *wide && style.medium != Medium::Copy && rng.chance(0.15) { rng.usize(2..=4) } else { 1 };
        let mut writers: Vec<Writer> = (0..count).map(|_| writer(rng)).collect();
        let mut copyist = writers[0];
        for writer in &mut writers[1..] {
            writer.height = writer.height.clamp(0.75 * copyist.height, 1.33 * copyist.height);
        }
        if style.medium == Medium::Copy {
            // The answers are in pencil or in a brighter ink, or nobody could tell them from the clues.
            let weaker = |rng: &mut Rng| style.cells.through(pen(rng, true));
            let shade = |colour: Colour| colour.0[..3].iter().sum::<f32>();
            let other = (0..20).map(|_| weaker(rng)).find(|colour| colour.contrast(copyist.ink.colour) > 0.22);
            writers[0].ink = Ink::solid(other.unwrap_or(Colour::new(0.9, 0.1, 0.1)));
            if shade(writers[0].ink.colour) < shade(copyist.ink.colour) && rng.chance(0.6) {
                std::mem::swap(&mut writers[0].ink, &mut copyist.ink);
            }
        }
        let [noted, erased, corrected] =
            [0.35, 0.22, 0.22].map(|share| if *wide && rng.chance(share) { rng.mostly_low(0.05, 0.9) } else { 0.0 });
        // Who has written little has had little to take back.
        let played = (entries as f32 / 20.0).clamp(0.15, 1.0);
        Player {
            writers,
            copyist,
            pencil: rng.chance(0.3).then(|| Ink::solid(style.cells.through(Colour::grey(rng.between(0.3, 0.7))))),
            noted,
            erased: erased * 0.4 * played,
            corrected: corrected * 0.25 * played,
            bold_notes: rng.chance(0.35),
            central_notes: rng.chance(0.3),
            lone_notes: rng.chance(0.3),
            note_type: (rng.f32(), rng.chance(0.4)),
        }
    }

    pub(crate) fn copy(&mut self, player: &Player, digit: Digit, centre: Point) -> Drawn {
        let writer = &player.copyist;
        let at = writer.aim(self.rng, centre);
        Drawn::by_hand(writer.write(self.canvas, self.rng, digit, at, writer.height, writer.ink))
    }

    pub(crate) fn answer(&mut self, player: &Player, digit: Digit, centre: Point) -> Drawn {
        let writer = self.take_up_a_pen(player, centre);
        let (mut at, mut height) = (writer.aim(self.rng, centre), writer.height);
        if self.rng.chance(player.noted * 0.4) {
            let (count, height) = (self.rng.usize(1..=3), self.rng.between(0.16, 0.28).min(writer.height * 0.55));
            let y = if self.rng.chance(0.8) { -0.33 } else { 0.33 };
            self.row_of_candidates(writer, centre + Point::new(0.0, y), count, height);
        }
        let corrects = self.rng.chance(player.corrected);
        match self.rng.usize(..5) {
            _ if !corrects => {}
            0 => {
                let (old, ink) = (self.rng.any_digit(), writer.ink.faded(self.rng.between(0.3, 0.6)));
                writer.write(self.canvas, self.rng, old, at, height * 0.9, ink);
                // The same strokes again, a little aside, as when a pen goes over them.
                let beside = at + self.rng.direction() * 0.035;
                writer.write(self.canvas, &mut self.rng.clone(), digit, beside, height, writer.ink);
            }
            1 => {
                let corner = centre + self.rng.direction() * 0.38;
                writer.scribble(self.canvas, self.rng, corner, 0.25);
            }
            _ => {
                // The first answer is crossed out, and the second squeezed in beside it.
                let aside = Point::new(if self.rng.chance(0.7) { 1.0 } else { -1.0 }, self.rng.between(-1.0, 0.5));
                let (old_at, old_height) = (centre - aside * self.rng.between(0.03, 0.2), height.min(0.62));
                self.crossed_out(writer, old_at, old_height);
                height = (old_height * self.rng.between(0.55, 1.0)).max(self.least_height);
                at = centre + Point::new(aside.x * self.rng.between(0.22, 0.32), aside.y * (0.5 - height / 2.0));
            }
        }
        if self.wide && self.rng.chance(0.01) {
            self.canvas.ring(at, 0.44, 0.03, writer.ink);
        }
        Drawn {
            corrected: corrects,
            ..Drawn::by_hand(writer.write(self.canvas, self.rng, digit, at, height, writer.ink))
        }
    }

    pub(crate) fn leave_empty(&mut self, player: &Player, centre: Point) -> Drawn {
        let writer = self.take_up_a_pen(player, centre);
        if self.rng.chance(player.noted) {
            let mut noter = *writer;
            noter.ink = player.pencil.unwrap_or(writer.ink);
            let note = self.pencilled_candidates(&noter, centre, player);
            return Drawn { pencilled: true, note, ..Drawn::default() };
        }
        let corrected = self.rng.chance(player.corrected * 1.2);
        if corrected {
            let at = writer.aim(self.rng, centre);
            self.crossed_out(writer, at, writer.height);
        }
        Drawn { corrected, ..Drawn::default() }
    }

    fn crossed_out(&mut self, writer: &Writer, at: Point, height: f32) {
        let digit = self.rng.any_digit();
        writer.write(self.canvas, self.rng, digit, at, height, writer.ink);
        writer.cross_out(self.canvas, self.rng, at, height);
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

    /// Returns where a lone candidate in the middle of the cell stands.
    fn pencilled_candidates(&mut self, writer: &Writer, centre: Point, player: &Player) -> Option<Spot> {
        let (count, bold) = ([1, 1, 2, 2, 2, 2, 3, 3, 4, 5][self.rng.usize(..10)], player.bold_notes);
        if player.central_notes && (count == 1 || player.lone_notes) {
            let (height, digit) = (writer.height * self.rng.between(0.3, 0.56), self.rng.any_digit());
            let at = centre + self.rng.scatter(0.06);
            return Some(writer.write(self.canvas, self.rng, digit, at, height, writer.ink));
        }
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
        None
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

    /// An app's notes: each candidate in its own ninth of the cell, or all in one line. `ink` suits the cell's ground.
    pub(crate) fn app_notes(&mut self, player: &Player, centre: Point, entry: Type, ink: Ink) -> Drawn {
        if !self.rng.chance(player.noted * 1.6) {
            return Drawn::default();
        }
        let (sure, share) = (self.rng.any_digit(), self.rng.mostly_low(0.02, 0.7));
        let digits: Vec<Digit> = Digit::all().filter(|&digit| digit == sure || self.rng.chance(share)).collect();
        let ((size, like_entries), in_line) = (player.note_type, player.central_notes && digits.len() <= 5);
        let height = match in_line {
            true => (entry.height * (0.36 + 0.28 * size)).min(1.15 / digits.len() as f32),
            false => (0.16 + 0.11 * size).min(0.6 * entry.height),
        };
        let ink = if like_entries { entry.ink } else { ink.faded(0.55 + 0.45 * (7.0 * size).fract()) };
        let mut note = None;
        for (index, &digit) in digits.iter().enumerate() {
            let at = match in_line {
                true => Point::new(0.75 * height * (index as f32 - (digits.len() - 1) as f32 / 2.0), 0.0),
                false => (Point::in_raster(digit.index(), 3) - Point::new(0.5, 0.5)) * 0.88,
            };
            if self.rng.chance(0.015) {
                self.canvas.disc(centre + at, 0.15, Ink::solid(Colour::vivid(self.rng)));
            }
            let spot = self.print(digit, centre + at, Type { height, ink, ..entry });
            note = (digits.len() == 1 && at.length() < 0.1).then_some(spot);
        }
        Drawn { pencilled: true, note, ..Drawn::default() }
    }
}
