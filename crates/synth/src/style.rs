//! The design of a page: its paper or screen theme, its rules and its type.

use fastrand::Rng;

use crate::Dice;
use crate::colour::{Colour, Ink};

/// Two inks with less contrast than this do not tell a player's entries from the clues.
pub(crate) const DISTINCT: f32 = 0.16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Medium {
    Print,
    /// The clues were copied by hand.
    Copy,
    Screen,
}

/// How an app sets its clues off from the entries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Clues {
    /// They are the plainer or the bolder ones.
    Plain,
    /// They have the colour, and the entries are plain.
    Coloured,
    Shaded,
    /// They are cut out of solid cells.
    Reversed,
}

#[derive(Clone, Copy)]
pub(crate) struct Rule {
    pub width: f32,
    pub ink: Ink,
    /// How far apart its dashes start, and the share of that which is drawn.
    pub dashes: Option<(f32, f32)>,
}

impl Rule {
    fn solid(width: f32, ink: Ink) -> Self {
        Self { width, ink, dashes: None }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Type {
    /// A row of the print atlas.
    pub font: usize,
    pub height: f32,
    pub stretch: f32,
    pub weight: f32,
    pub ink: Ink,
    /// Seeds a novelty face, which warps each digit in a way of its own, or borrows a hand.
    pub novelty: Option<u64>,
}

#[derive(Clone, Copy)]
pub(crate) struct Style {
    pub medium: Medium,
    /// The colour of the page, and of the cells on it.
    pub page: Colour,
    pub cells: Colour,
    pub print: Type,
    pub cell_rule: Rule,
    pub box_rule: Rule,
    pub border: Rule,
    /// The room between boxes, in cells.
    pub box_gap: f32,
    /// The side and the corners' radius of the cells, where they are tiles with the page showing between them.
    pub tiles: Option<(f32, f32)>,
    pub ruled_by_hand: bool,
    pub clues: Clues,
}

impl Style {
    /// With `wide`, also faint, coloured, small and copied digits, and unusual rules.
    pub(crate) fn paper(rng: &mut Rng, fonts: usize, wide: bool) -> Self {
        let tint = if wide && rng.chance(0.1) { rng.between(0.1, 0.85) } else { rng.mostly_low(0.0, 0.1) };
        let cells = Colour::of_hue(rng.f32(), tint, rng.between(0.75, 1.0));
        let faintest = if wide { 0.62 } else { 0.3 };
        let ink = |rng: &mut Rng| {
            let hue = Colour::of_hue(rng.f32(), rng.between(0.6, 1.0), rng.between(0.3, 0.75));
            let filter = if wide && rng.chance(0.1) { hue } else { Colour::grey(rng.mostly_low(0.02, faintest)) };
            Ink::solid(cells.through(filter))
        };
        let (rule_ink, thin) = (ink(rng), rng.mostly_low(0.012, 0.055));
        let thick = if wide && rng.chance(0.07) { thin } else { thin + rng.between(0.015, 0.07) };
        let cell_ink = rule_ink.faded(if rng.chance(0.35) { rng.between(0.35, 1.0) } else { 1.0 });
        let medium = if wide && rng.chance(0.13) { Medium::Copy } else { Medium::Print };
        let height = if wide && rng.chance(0.15) { rng.between(0.27, 0.45) } else { 0.56 + rng.normal(0.075) };
        let style = Self {
            medium,
            page: if wide && rng.chance(0.1) { cells.toward(Colour::any(rng), rng.between(0.2, 0.9)) } else { cells },
            cells,
            print: Type {
                font: rng.usize(..fonts),
                height,
                stretch: 0.98 + rng.normal(0.06),
                weight: rng.between(-0.3, 1.0),
                ink: ink(rng),
                novelty: (wide && rng.chance(0.07)).then(|| rng.u64(..u64::MAX - 9)),
            },
            cell_rule: Rule::solid(thin, cell_ink),
            box_rule: Rule::solid(thick, rule_ink),
            border: Rule::solid(if rng.chance(0.75) { thick } else { rng.between(thin, 0.16) }, rule_ink),
            box_gap: 0.0,
            tiles: None,
            ruled_by_hand: medium == Medium::Copy && rng.chance(0.6),
            clues: Clues::Plain,
        };
        if wide && !style.ruled_by_hand { style.with_unusual_rules(rng, 0.4) } else { style }
    }

    pub(crate) fn screen(rng: &mut Rng, fonts: usize) -> Self {
        let dark = rng.chance(0.35);
        let tint = if rng.chance(0.25) { rng.between(0.1, 0.8) } else { rng.mostly_low(0.0, 0.08) };
        let cells = match dark {
            true => Colour::of_hue(rng.f32(), tint, rng.mostly_low(0.0, 0.5)),
            false => Colour::of_hue(rng.f32(), tint * 0.5, 1.0 - rng.mostly_low(0.0, 0.2)),
        };
        let neutral = Colour::grey(if dark { 1.0 } else { 0.0 });
        let contrast = |rng: &mut Rng| {
            let tinge = if rng.chance(0.12) { rng.between(0.3, 0.6) } else { rng.mostly_low(0.0, 0.25) };
            Ink::solid(neutral.toward(Colour::vivid(rng), tinge))
        };
        let page = if rng.chance(0.55) { cells } else { Colour::any(rng) };
        let (lines, tiled) = (contrast(rng), page.contrast(cells) > 0.05 && rng.chance(0.45));
        let mut rule = |width: f32, least: f32| {
            let ink = lines.faded(if tiled { 0.0 } else { rng.between(least, (least * 5.0).min(1.0)) });
            Rule::solid(width * rng.between(0.5, 1.5), ink)
        };
        let (cell_rule, box_rule) = (rule(0.025, 0.1), rule(0.06, 0.22));
        let print = Self::paper(rng, fonts, true).print;
        let style = Self {
            medium: Medium::Screen,
            page,
            cells,
            print: Type { ink: contrast(rng).faded(1.0 - rng.mostly_low(0.0, 0.4)), ..print },
            cell_rule,
            box_rule,
            border: Rule { width: if rng.chance(0.25) { 0.0 } else { box_rule.width }, ..box_rule },
            box_gap: if tiled { rng.between(0.03, 0.25) } else { 0.0 },
            tiles: tiled.then(|| (rng.between(0.86, 0.97), rng.mostly_low(0.0, 0.45))),
            ruled_by_hand: false,
            clues: Clues::Plain,
        };
        if tiled { style } else { style.with_unusual_rules(rng, 1.0) }
    }

    /// Now and then leaves out the thin lines, breaks them, or sets the boxes apart.
    fn with_unusual_rules(mut self, rng: &mut Rng, how_often: f32) -> Self {
        match (rng.f32() / how_often * 100.0) as usize {
            0..6 => self.cell_rule.width = 0.0,
            6..11 => self.cell_rule.dashes = Some((1.0, rng.between(0.4, 0.8))),
            11..16 => self.cell_rule.dashes = Some((rng.between(0.1, 0.25), 0.55)),
            16..28 => {
                self.box_gap = rng.between(0.08, 0.3);
                self.box_rule.width = self.box_rule.width.min(0.4 * self.box_gap);
            }
            _ => {}
        }
        self
    }

    /// Now and then sets the digits as small as other apps' candidates, or marks the clues in a less usual way.
    pub(crate) fn with_a_rare_theme(mut self, rng: &mut Rng) -> Self {
        if rng.chance(0.14) {
            self.print.height = rng.between(0.2, 0.32);
        }
        self.clues = match rng.usize(..100) {
            0..6 => Clues::Coloured,
            6..16 => Clues::Shaded,
            16..22 => Clues::Reversed,
            _ => Clues::Plain,
        };
        self
    }

    pub(crate) fn is_on_screen(&self) -> bool {
        self.medium == Medium::Screen
    }

    /// A tint for a shaded or highlighted cell, on which the print stays legible.
    pub(crate) fn tint(&self, rng: &mut Rng) -> Ink {
        if rng.bool() {
            self.print.ink.faded(rng.mostly_low(0.05, 0.36))
        } else {
            Ink::solid(Colour::vivid(rng)).faded(rng.mostly_low(0.1, 0.6))
        }
    }

    /// The type of an app's entries, or of a printed answer, set off from the clues by colour, weight or both. It may
    /// make the clues bolder.
    pub(crate) fn entry_type(&mut self, rng: &mut Rng, fonts: usize) -> Type {
        let (mut entry, coloured) = (self.print, rng.chance(0.85));
        let shows = |colour: &Colour| {
            colour.contrast(self.cells) > 0.25 && colour.contrast(self.print.ink.on(self.cells)) > DISTINCT
        };
        let choice = |_| match rng.usize(..10) {
            0..5 => Colour::of_hue(0.6 + rng.normal(0.03), rng.between(0.4, 1.0), rng.between(0.55, 1.0)),
            5..8 => Colour::vivid(rng),
            _ => self.print.ink.faded(rng.between(0.4, 0.7)).on(self.cells),
        };
        let colour = (0..20).map(choice).find(shows).filter(|_| coloured);
        entry.ink = colour.map_or(entry.ink, Ink::solid);
        if colour.is_none() || rng.chance(0.25) {
            (self.print.weight, entry.weight) = (rng.between(1.6, 2.6), rng.between(-0.5, 0.0));
        } else if rng.chance(0.15) {
            entry.font = rng.usize(..fonts);
        }
        if rng.chance(0.15) {
            entry.height *= rng.between(0.82, 1.1);
        }
        if self.clues == Clues::Coloured {
            std::mem::swap(&mut entry.ink, &mut self.print.ink);
        }
        entry
    }
}
