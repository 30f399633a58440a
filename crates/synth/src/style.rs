//! The design of a page: its paper or screen theme, its rules and its type.

use fastrand::Rng;

use crate::Dice;
use crate::canvas::Ink;

#[derive(Clone, Copy)]
pub(crate) struct Rule {
    pub width: f32,
    pub ink: Ink,
}

#[derive(Clone, Copy)]
pub(crate) struct Style {
    pub on_screen: bool,
    /// The tone of the page, and of the cells on it.
    pub page: f32,
    pub cells: f32,
    pub print: Ink,
    pub cell_rule: Rule,
    pub box_rule: Rule,
    pub border: Rule,
    /// A row of the print atlas.
    pub font: usize,
    pub type_height: f32,
    pub type_stretch: f32,
    pub type_weight: f32,
}

impl Style {
    /// With `wide`, also faint, coloured and reversed print.
    pub(crate) fn paper(rng: &mut Rng, fonts: usize, wide: bool) -> Self {
        let page = rng.between(0.72, 1.0);
        let faintest = if wide { 0.62 } else { 0.3 };
        let rule_ink = Ink::solid(page * rng.mostly_low(0.03, faintest));
        let thin = rng.mostly_low(0.014, 0.055);
        let thick = if wide && rng.chance(0.06) { thin } else { thin + rng.between(0.02, 0.07) };
        let cell_ink = rule_ink.faded(if rng.chance(0.35) { rng.between(0.4, 1.0) } else { 1.0 });
        Self {
            on_screen: false,
            page: if wide && rng.chance(0.1) { page * rng.between(0.2, 0.9) } else { page },
            cells: page,
            print: Ink::solid(page * rng.mostly_low(0.02, faintest)),
            cell_rule: Rule { width: thin, ink: cell_ink },
            box_rule: Rule { width: thick, ink: rule_ink },
            border: Rule { width: if rng.chance(0.75) { thick } else { rng.between(thin, 0.16) }, ink: rule_ink },
            font: rng.usize(..fonts),
            type_height: 0.55 + rng.normal(0.065),
            type_stretch: 0.98 + rng.normal(0.06),
            type_weight: rng.between(-0.3, 1.0),
        }
    }

    pub(crate) fn screen(rng: &mut Rng, fonts: usize) -> Self {
        let dark = rng.chance(0.35);
        let cells = if dark { rng.between(0.0, 0.3) } else { 1.0 - rng.mostly_low(0.0, 0.25) };
        let contrast = Ink::solid(if dark { 1.0 } else { 0.0 });
        let page = if rng.chance(0.6) { cells } else { rng.f32() };
        // Some apps draw cells as tiles, with the page showing between them.
        let tiles = (page - cells).abs() > 0.08 && rng.chance(0.4);
        let mut rule = |width: f32, least: f32| Rule {
            width,
            ink: if tiles { Ink::solid(page) } else { contrast.faded(rng.between(least, (least * 4.0).min(1.0))) },
        };
        let widen = if tiles { 2.2 } else { 1.0 };
        let (cell_rule, box_rule) = (rule(0.025 * widen, 0.14), rule(0.06 * widen, 0.3));
        let vary = |rng: &mut Rng, rule: Rule| Rule { width: rule.width * rng.between(0.6, 1.5), ..rule };
        let box_rule = vary(rng, box_rule);
        Self {
            on_screen: true,
            page,
            cells,
            print: contrast.faded(rng.between(0.6, 1.0)),
            cell_rule: vary(rng, cell_rule),
            box_rule,
            border: Rule { width: if rng.chance(0.2) { 0.0 } else { box_rule.width }, ..box_rule },
            ..Self::paper(rng, fonts, true)
        }
    }

    /// A tint for a shaded or highlighted cell, on which the print stays legible.
    pub(crate) fn tint(&self, rng: &mut Rng) -> Ink {
        self.print.faded(rng.mostly_low(0.06, 0.42))
    }
}
