//! Handwriting: an invented writer who draws digits as pen strokes, or borrows them from an atlas of real hands.

use fastrand::Rng;
use ninefold_sudoku::Digit;
use ninefold_vision::Point;

use crate::canvas::Canvas;
use crate::colour::Ink;
use crate::glyphs::Setting;
use crate::{Atlas, Dice, Spot};

/// Points that a smooth stroke passes through, on a field 60 wide and 100 tall.
type Stroke = &'static [(i8, i8)];
type Form = &'static [Stroke];

/// The ways in which people write each digit, European and American.
#[rustfmt::skip]
const FORMS: [&[Form]; 9] = [
    &[
        &[&[(32, 0), (30, 50), (29, 100)]],
        &[&[(36, 0), (29, 50), (25, 100)]],
        &[&[(2, 48), (24, 24), (42, 0)], &[(42, 0), (41, 50), (41, 100)]],
        &[&[(14, 22), (26, 12), (36, 0)], &[(36, 0), (35, 50), (35, 100)]],
        &[&[(10, 24), (22, 13), (32, 0)], &[(32, 0), (31, 50), (31, 98)], &[(8, 100), (32, 98), (55, 99)]],
        &[&[(-2, 72), (20, 40), (40, 0)], &[(40, 0), (44, 50), (50, 100)]],
        &[&[(4, 36), (24, 22), (44, 0)], &[(44, 0), (36, 50), (30, 100)]],
        &[&[(6, 36), (22, 20), (36, 0)], &[(36, 0), (34, 50), (32, 96)], &[(2, 98), (32, 96), (62, 96)]],
    ],
    &[
        &[&[(6, 24), (16, 5), (36, 1), (51, 18), (44, 46), (22, 76), (2, 99)], &[(2, 99), (32, 97), (62, 98)]],
        &[&[(9, 18), (26, 1), (46, 14), (44, 52), (26, 88), (8, 98), (1, 85), (16, 75), (38, 87), (62, 99)]],
        &[&[(6, 10), (28, 1), (48, 9), (32, 50), (4, 95)], &[(4, 95), (28, 98), (62, 92)]],
        &[&[(26, 30), (12, 24), (20, 5), (42, 2), (50, 26), (34, 68), (14, 97), (2, 90), (14, 78), (34, 96), (60, 88)]],
        &[&[(4, 6), (28, 3), (52, 2)], &[(52, 2), (28, 50), (4, 97)], &[(4, 97), (34, 94), (64, 97)]],
    ],
    &[
        &[&[(7, 13), (27, 0), (48, 12), (43, 35), (22, 47)], &[(22, 47), (46, 54), (55, 76), (36, 98), (4, 91)]],
        &[&[(6, 2), (30, 1), (53, 1)], &[(53, 1), (22, 42)], &[(22, 42), (47, 49), (55, 75), (33, 99), (4, 89)]],
        &[&[(12, 6), (36, 1), (46, 17), (26, 42), (44, 54), (50, 78), (30, 97), (6, 98)]],
        &[&[(8, 8), (32, 0), (44, 14), (20, 38)], &[(20, 38), (44, 44), (50, 66), (30, 90), (0, 100)]],
    ],
    &[
        &[&[(12, 2), (8, 30), (3, 58)], &[(3, 58), (32, 58), (62, 55)], &[(47, 2), (45, 50), (44, 100)]],
        &[&[(44, 0), (20, 36), (0, 68)], &[(0, 68), (32, 68), (64, 67)], &[(44, 0), (45, 50), (44, 100)]],
        &[&[(28, 0), (13, 36), (0, 68)], &[(0, 68), (32, 68), (62, 65)], &[(42, 40), (41, 70), (39, 100)]],
        &[&[(8, 2), (5, 32), (16, 52), (36, 48), (51, 22), (53, 2)], &[(53, 2), (49, 52), (45, 100)]],
        &[&[(34, 0), (14, 24), (5, 48), (22, 54), (52, 42)], &[(54, 30), (44, 64), (34, 100)]],
        &[&[(40, 100), (42, 50), (44, 0)], &[(44, 0), (20, 34), (0, 62)], &[(0, 62), (34, 62), (66, 60)]],
        &[&[(30, 0), (12, 34), (4, 60), (28, 62), (48, 46)], &[(48, 40), (44, 70), (42, 100)]],
        &[&[(10, 0), (6, 24), (4, 46)], &[(4, 46), (26, 47), (50, 44)], &[(52, 0), (50, 50), (49, 100)]],
    ],
    &[
        &[&[(14, 2), (11, 24), (8, 46)], &[(8, 46), (32, 39), (53, 58), (49, 87), (26, 100), (3, 89)], &[(14, 2), (36, 2), (58, 0)]],
        &[&[(18, 8), (12, 38), (36, 46), (48, 70), (32, 96), (4, 94)], &[(20, 9), (44, 4), (68, 0)]],
        &[&[(58, 1), (28, 4), (12, 16), (14, 38), (42, 52), (48, 80), (28, 99), (4, 92)]],
        &[&[(16, 4), (12, 22), (12, 42), (38, 44), (52, 68), (36, 96), (8, 96), (6, 82)], &[(24, 10), (46, 6), (70, 4)]],
    ],
    &[
        &[&[(48, 1), (24, 14), (7, 50), (9, 86), (30, 100), (52, 84), (49, 58), (28, 53), (8, 70)]],
        &[&[(36, 0), (15, 34), (6, 72), (20, 98), (46, 94), (56, 70), (40, 59), (24, 76), (24, 98)]],
        &[&[(54, 0), (28, 22), (10, 60), (14, 92), (36, 98), (52, 78), (40, 62), (18, 68), (0, 82)]],
    ],
    &[
        &[&[(2, 3), (30, 2), (57, 1)], &[(57, 1), (38, 48), (22, 100)]],
        &[&[(3, 4), (28, 3), (53, 1)], &[(53, 1), (39, 50), (24, 100)], &[(14, 54), (38, 52), (62, 50)]],
        &[&[(4, 28), (6, 3)], &[(6, 3), (30, 3), (54, 1)], &[(54, 1), (44, 50), (36, 100)]],
        &[&[(2, 9), (14, 1), (32, 6), (52, 1)], &[(52, 1), (42, 48), (28, 100)], &[(16, 56), (40, 52), (64, 52)]],
        &[&[(0, 10), (26, 6), (52, 0)], &[(52, 0), (44, 44), (38, 100)]],
        &[&[(8, 2), (30, 3), (50, 2)], &[(50, 2), (36, 52), (26, 100)], &[(4, 58), (36, 54), (68, 48)]],
    ],
    &[
        &[&[(50, 14), (32, 0), (10, 14), (19, 38), (45, 62), (50, 86), (28, 100), (7, 85), (18, 58), (42, 34), (52, 10)]],
        &[&[(30, 45), (11, 24), (29, 0), (49, 21), (30, 45)], &[(30, 45), (6, 72), (28, 100), (54, 74), (30, 45)]],
        &[&[(42, 4), (20, 2), (10, 20), (30, 48), (42, 78), (26, 100), (10, 84), (28, 48), (60, 10)]],
        &[&[(12, 6), (16, 30), (42, 60), (46, 88), (26, 100), (12, 80), (30, 48), (48, 20), (34, 0), (10, 8)]],
    ],
    &[
        &[&[(51, 12), (32, 0), (9, 14), (7, 38), (28, 47), (52, 22)], &[(53, 6), (50, 52), (45, 100)]],
        &[&[(51, 12), (31, 0), (8, 14), (9, 40), (31, 46), (52, 22)], &[(53, 8), (53, 56), (44, 90), (24, 100), (4, 88)]],
        &[&[(53, 28), (30, 48), (7, 34), (14, 7), (39, 2), (54, 24), (43, 64), (20, 100)]],
        &[&[(54, 6), (34, 0), (12, 16), (14, 34), (36, 32), (52, 22)], &[(50, 22), (54, 58), (36, 92), (0, 98)]],
        &[&[(50, 4), (28, 0), (12, 16), (22, 32), (46, 28)], &[(46, 24), (48, 56), (34, 86), (4, 100)]],
    ],
];

/// Straight pieces between two points of a stroke.
const PIECES: usize = 3;

/// An atlas of hands has this many rows by one writer, and then those of the next.
pub const ROWS_A_HAND: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct Writer<'a> {
    atlas: Option<&'a Atlas>,
    /// Seeds the habits that this writer keeps from one digit to the next.
    habits: u64,
    /// The height of an answer, in cells.
    pub height: f32,
    pub ink: Ink,
    nib: f32,
    slant: f32,
    stretch: f32,
    weight: f32,
    /// From 0 (neat) to 1.
    haste: f32,
    /// The share of strokes that start or end in a hook, or that the pen is not lifted after.
    flourish: f32,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(rng: &mut Rng, atlas: Option<&'a Atlas>, ink: Ink, least_height: f32) -> Self {
        let height = if rng.chance(0.25) { rng.between(0.3, 0.5) } else { rng.between(0.48, 0.82) };
        Self {
            atlas: atlas.filter(|_| rng.chance(0.75)),
            habits: rng.u64(..u64::MAX - 9),
            height: height.max(least_height),
            ink,
            nib: rng.mostly_low(0.022, 0.1),
            slant: 0.04 + rng.normal(0.13),
            stretch: rng.between(0.8, 1.15),
            weight: rng.between(-0.6, 0.8),
            haste: rng.between(0.25, 1.0),
            flourish: rng.mostly_low(0.0, 0.6),
        }
    }

    /// Where a digit that is meant for `centre` comes to stand.
    pub(crate) fn aim(&self, rng: &mut Rng, centre: Point) -> Point {
        centre + rng.scatter((0.14 - 0.1 * self.height) * self.haste)
    }

    pub(crate) fn write(
        &self,
        canvas: &mut Canvas,
        rng: &mut Rng,
        digit: Digit,
        centre: Point,
        height: f32,
        ink: Ink,
    ) -> Spot {
        let mut habit = Rng::with_seed(self.habits + u64::from(digit.get()));
        // Real hands are crooked already.
        let crookedness = if self.atlas.is_some() { 0.6 } else { 1.0 };
        let setting = Setting {
            centre,
            height: height * (1.0 + rng.normal(0.08 * self.haste)),
            stretch: self.stretch * (1.0 + habit.normal(0.08) + rng.normal(0.07)),
            slant: self.slant + habit.normal(0.05) + rng.normal(0.05),
            turn: rng.normal(0.08 * self.haste),
            weight: self.weight,
            bends: std::array::from_fn(|_| (habit.scatter(0.14) + rng.scatter(0.12 * self.haste)) * crookedness),
        };
        let ink = ink.faded(rng.between(0.8, 1.0));
        let spot = Spot { centre, height: setting.height };
        if let Some(atlas) = self.atlas {
            let first = self.habits as usize % atlas.rows().div_ceil(ROWS_A_HAND) * ROWS_A_HAND;
            // Now and then anyone writes a digit in another way.
            let row = if rng.chance(0.07) { rng.usize(..atlas.rows()) } else { first + rng.usize(..ROWS_A_HAND) };
            atlas.stamp(canvas, row % atlas.rows(), digit, &setting, ink);
            return spot;
        }
        let forms = FORMS[digit.index()];
        let form = if rng.chance(0.05) { forms[rng.usize(..forms.len())] } else { forms[habit.usize(..forms.len())] };
        let (nib, mut lifted_at) = (self.nib * (height / self.height).sqrt(), None);
        for stroke in form {
            let mut place = |&(x, y): &(i8, i8)| {
                let at = Point::new(f32::from(x) - 30.0, f32::from(y) - 50.0) * 0.01;
                setting.place(at + habit.scatter(0.024) + rng.scatter(0.022 * self.haste))
            };
            let mut points = smoothed(&stroke.iter().map(&mut place).collect::<Vec<_>>());
            let (start, end) = (points[0], points[points.len() - 1]);
            if let Some(from) = lifted_at.replace(end).filter(|_| habit.chance(0.5 * self.flourish)) {
                canvas.stroke(&[from, start], 0.7 * nib, ink.faded(rng.between(0.3, 1.0)));
            }
            if habit.chance(self.flourish) {
                points.push(end + (habit.direction() + rng.scatter(0.3)) * (rng.between(0.03, 0.13) * height));
            }
            if habit.chance(self.flourish) {
                points.insert(0, start + (habit.direction() + rng.scatter(0.3)) * (rng.between(0.02, 0.09) * height));
            }
            canvas.stroke(&points, nib, ink);
        }
        spot
    }

    /// Strikes through a digit of this height: with slashes, with a cross, or with a scribble.
    pub(crate) fn cross_out(&self, canvas: &mut Canvas, rng: &mut Rng, centre: Point, height: f32) {
        let rising = rng.between(0.4, 1.0) * if rng.chance(0.7) { -1.0 } else { 1.0 };
        let (turns, apart): (&[f32], f32) = match rng.usize(..10) {
            0..3 => (&[rising], 0.0),
            3..5 => (&[rising, -rising], 0.0),
            5..7 => (&[rising, rising], 0.22),
            7 => (&[0.2 * rising; 3][..rng.usize(2..=3)], 0.22),
            _ => return (0..rng.usize(1..=2)).for_each(|_| self.scribble(canvas, rng, centre, height)),
        };
        let nib = self.nib * rng.between(0.7, 1.1);
        for (index, &turn) in turns.iter().enumerate() {
            let arm = Point::new(height * rng.between(0.45, 0.75), 0.0).rotated(turn + rng.normal(0.08));
            let aside = Point::new(0.0, apart * height * (index as f32 - (turns.len() - 1) as f32 / 2.0)).rotated(turn);
            let middle = centre + aside + rng.scatter(0.03);
            canvas.stroke(&smoothed(&[middle - arm, middle + rng.scatter(0.015), middle + arm]), nib, self.ink);
        }
    }

    /// Goes to and fro over whatever is there.
    pub(crate) fn scribble(&self, canvas: &mut Canvas, rng: &mut Rng, centre: Point, size: f32) {
        let (along, turns) = (rng.direction(), rng.usize(5..11));
        let corner = |turn: usize| {
            let at = Point::new(turn as f32 % 2.0 - 0.5, 0.8 * (turn as f32 / (turns - 1) as f32 - 0.5));
            centre + (along * at.x + Point::new(-along.y, along.x) * at.y + rng.scatter(0.1)) * size
        };
        let points: Vec<Point> = (0..turns).map(corner).collect();
        canvas.stroke(&points, self.nib, self.ink);
    }
}

/// A Catmull-Rom spline through the points.
fn smoothed(points: &[Point]) -> Vec<Point> {
    let at = |index: usize| points[index.min(points.len() - 1)];
    let on_curve = |step: usize| {
        let (index, t) = (step / PIECES, (step % PIECES) as f32 / PIECES as f32);
        let [a, b, c, d] = [index.saturating_sub(1), index, index + 1, index + 2].map(at);
        b + ((c - a) + ((a * 2.0 - b * 5.0 + c * 4.0 - d) + ((b - c) * 3.0 + d - a) * t) * t) * (t / 2.0)
    };
    (0..=(points.len() - 1) * PIECES).map(on_curve).collect()
}
