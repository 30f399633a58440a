//! Draws one puzzle onto a page: its cells and lines, the clues, and what a player has added.

use fastrand::Rng;
use ninefold_sudoku::{Candidates, Digit, Mark, PerCell, Sheet};
use ninefold_vision::Point;

use crate::canvas::Canvas;
use crate::glyphs::Setting;
use crate::ruling::Layout;
use crate::style::{Clues, Medium, Style, Type};
use crate::{Atlas, Dice, Drawn, Spot};

/// Type is legible at this share of the height that handwriting needs.
const TYPE_AGAINST_HAND: f32 = 0.76;
/// Enough for any puzzle. It can take far more to show that a sheet of random digits has no solution.
const MAX_GUESSES: u64 = 20_000;

pub(crate) struct Printer<'a> {
    pub canvas: &'a mut Canvas,
    pub rng: &'a mut Rng,
    pub fonts: &'a Atlas,
    pub hands: Option<&'a Atlas>,
    pub style: Style,
    /// Adds the marks of real use: shading, pencilled candidates, erasures and stains.
    pub wide: bool,
    /// The height, in cells, below which the photo could not show handwriting legibly.
    pub least_height: f32,
}

impl Printer<'_> {
    /// Draws `sheet` from the canvas's zero, one unit to a cell. Entries that come out looking just like the clues are
    /// made clues, which never happens on a sheet with a mistake.
    pub(crate) fn puzzle(&mut self, sheet: &mut Sheet, layout: &Layout) -> PerCell<Drawn> {
        let (medium, on_screen) = (self.style.medium, self.style.is_on_screen());
        self.style.print.height = self.style.print.height.max(TYPE_AGAINST_HAND * self.least_height);
        let is_typeset = on_screen || medium == Medium::Print && self.wide && self.rng.chance(0.03);
        let shades_clues = matches!(self.style.clues, Clues::Shaded | Clues::Reversed)
            || self.wide && self.rng.chance(if on_screen { 0.22 } else { 0.04 });
        let look_alike = self.rng.chance(if medium == Medium::Copy || shades_clues { 0.45 } else { 0.08 });
        if look_alike && (is_typeset && !shades_clues || medium == Medium::Copy) && !has_a_mistake(sheet) {
            *sheet = Sheet::from_grids(&sheet.digits(), &sheet.digits());
        }
        let entry_type = match look_alike && shades_clues {
            false if is_typeset => self.style.entry_type(self.rng, self.fonts.rows()),
            _ => self.style.print,
        };
        let (player, clue_type) =
            (self.player(sheet.values().filter(|mark| mark.is_entry()).count()), self.style.print);
        let type_of = |mark: Mark| if mark.is_entry() { entry_type } else { clue_type };

        self.grounds(layout);
        let mut inks = sheet.map(|&mark| type_of(mark).ink);
        if self.wide {
            self.shade(layout, sheet, shades_clues, &mut inks);
        }
        self.grid_lines(layout, player.copyist.ink);

        let (off_centre, press) = (self.rng.scatter(0.03), Press::new(self.rng, self.wide && !is_typeset));
        let drawn = PerCell::from_fn(|cell| {
            let (at, mark) = (layout.centre(cell), sheet[cell]);
            let mut drawn = match mark {
                Mark::Blank if on_screen => self.app_notes(&player, at, entry_type, inks[cell]),
                Mark::Blank => self.leave_empty(&player, at),
                Mark::Clue(digit) if medium == Medium::Copy => self.copy(&player, digit, at),
                Mark::Entry(digit) if !is_typeset => self.answer(&player, digit, at),
                Mark::Clue(digit) | Mark::Entry(digit) => {
                    let pressed = press.impression(self.rng, at, Type { ink: inks[cell], ..type_of(mark) });
                    let spot = self.print(digit, at + off_centre, pressed);
                    Drawn { digit: Some(spot), ..Drawn::default() }
                }
            };
            for spot in [&mut drawn.digit, &mut drawn.note].into_iter().flatten() {
                spot.centre = layout.coordinates(cell, spot.centre);
            }
            drawn
        });
        if self.wide {
            self.overlays();
        }
        drawn
    }

    pub(crate) fn print(
        &mut self,
        digit: Digit,
        centre: Point,
        Type { font, height, stretch, weight, ink, novelty }: Type,
    ) -> Spot {
        let (mut atlas, mut row) = (self.fonts, font);
        let mut setting = Setting { stretch, weight, ..Setting::plain(centre, height) };
        match (novelty, self.hands) {
            (Some(seed), Some(hands)) if seed % 3 == 0 => (atlas, row) = (hands, (seed / 3) as usize % hands.rows()),
            (Some(seed), _) => {
                let mut quirks = Rng::with_seed(seed + u64::from(digit.get()));
                (setting.bends, setting.turn) = ([(); 3].map(|()| quirks.scatter(0.16)), quirks.normal(0.06));
            }
            (None, _) => {}
        }
        atlas.stamp(self.canvas, row, digit, &setting, ink);
        Spot { centre, height }
    }
}

/// Ink takes unevenly on cheap paper: by chance from one digit to the next, and less toward one side of the page.
struct Press {
    unevenness: f32,
    fading: Point,
}

impl Press {
    fn new(rng: &mut Rng, may_be_poor: bool) -> Self {
        let mut flaw = |share: f32| if may_be_poor && rng.chance(share) { rng.f32() } else { 0.0 };
        let (unevenness, fading) = (flaw(0.4), flaw(0.2));
        Self { unevenness, fading: rng.direction() * (0.1 * fading) }
    }

    fn impression(&self, rng: &mut Rng, at: Point, face: Type) -> Type {
        let faded = self.fading.dot(at - Point::new(4.5, 4.5)).max(0.0) + rng.mostly_low(0.0, 0.3 * self.unevenness);
        let weight = (face.weight - faded + rng.normal(0.35 * self.unevenness)).max(-0.6);
        Type { weight, ink: face.ink.faded((1.0 - faded).max(0.4)), ..face }
    }
}

fn has_a_mistake(sheet: &Sheet) -> bool {
    let solution = Candidates::from(&sheet.givens()).solve_within(MAX_GUESSES).and_then(|found| found.unique());
    solution.is_some_and(|solution| sheet.digits().filled().any(|(cell, digit)| solution[cell] != Some(digit)))
}
