//! Where the page lies in the photo: distance, turn, tilt, and the bends of the paper.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use ninefold_vision::{Homography, Point, Quad};

use crate::{Dice, Look};

/// Maps between the photo's pixels and the page, on which the first grid spans 0 to 9.
pub(crate) struct Camera {
    to_photo: Homography,
    to_page: Homography,
    bends: Vec<Bend>,
    spine: Option<Spine>,
    /// Pixels to a cell, about the middle of the grid.
    pub cell_size: f32,
}

/// Shifts the page by a wave or a crease that runs across it.
struct Bend {
    /// Along the wave, with the length of its frequency.
    across: Point,
    phase: f32,
    shift: Point,
    crease: bool,
}

/// Near a book's spine the page falls away, so that cells narrow and the lines that run into it curve.
struct Spine {
    /// Toward the spine, from the middle of the grid.
    toward: Point,
    /// The page is flat until this far that way.
    from: f32,
    /// By the square of the distance beyond that: the narrowing, the drift along the spine, and the shrinking.
    narrowing: f32,
    drift: f32,
    shrinking: f32,
}

impl Camera {
    /// A hand-held camera, on a grid that fills about `share` of the photo's shorter side. The grid may `wander`
    /// from the middle, by up to 0.5 of the room that it has.
    pub(crate) fn hand_held(rng: &mut Rng, look: &Look, size: Point, share: f32, wander: f32) -> Self {
        let turn = if look.wide && rng.chance(0.25) { rng.within(PI) } else { rng.normal(0.1 * look.perspective) };
        let (axis, tilt) = (rng.within(PI), rng.mostly_low(0.0, 0.9 * look.perspective));
        let distance = rng.between(1.3, 3.0);
        let corners = Quad::UNIT.map(|corner| {
            let at = (corner - Point::new(0.5, 0.5)).rotated(axis);
            (Point::new(at.x, at.y * tilt.cos()) * (distance / (distance + at.y * tilt.sin()))).rotated(turn - axis)
        });
        let (from, to) = crate::canvas::bounds(corners.0);
        let extent = to - from;
        let scale = share * size.x.min(size.y) / extent.x.max(extent.y);
        let slack = size - extent * scale;
        let offset = Point::new(slack.x * placed(rng, wander), slack.y * placed(rng, wander));
        let bends = if look.wide && rng.chance(0.5) { rng.usize(1..4) } else { 0 };
        let bends = (0..bends).map(|_| Bend::new(rng)).collect();
        let spine = (look.wide && rng.chance(0.2)).then(|| Spine::new(rng));
        Self { bends, spine, ..Self::onto(&corners.map(|corner| offset + (corner - from) * scale)) }
    }

    /// A screenshot or a scan.
    pub(crate) fn square_on(rng: &mut Rng, size: Point, share: f32, wander: f32) -> Self {
        let side = share * size.x.min(size.y);
        let [left, top] = [size.x, size.y].map(|room| (room - side) * placed(rng, wander));
        let squeeze = if rng.chance(0.12) { rng.between(0.7, 1.0) } else { 1.0 };
        let (width, height) = if rng.bool() { (side * squeeze, side) } else { (side, side * squeeze) };
        Self::onto(&Quad::rectangle(left, top, width, height))
    }

    /// Cropped to the grid, often inside its outer border.
    pub(crate) fn cropped(rng: &mut Rng, size: Point) -> Self {
        let (zoom, shake) = (rng.between(0.95, 1.065), rng.between(0.0, 0.014) * size.x);
        Self::onto(&Quad::rectangle(0.0, 0.0, size.x, size.y).scaled(zoom).map(|corner| corner + rng.scatter(shake)))
    }

    fn onto(corners: &Quad) -> Self {
        let to_photo = Homography::onto(corners);
        Self { to_photo, to_page: to_photo.inverse(), bends: Vec::new(), spine: None, cell_size: corners.size() / 9.0 }
    }

    pub(crate) fn page_at(&self, pixel: Point) -> Point {
        let flat = self.to_page.apply(pixel) * 9.0;
        flat + self.shift(flat)
    }

    pub(crate) fn pixel_at(&self, place: Point) -> Point {
        let flat = (0..16).fold(place, |flat, _| flat + (place - self.shift(flat) - flat) * 0.6);
        self.to_photo.apply(flat * (1.0 / 9.0))
    }

    fn shift(&self, at: Point) -> Point {
        self.bends.iter().fold(self.spine.as_ref().map_or_else(Point::default, |spine| spine.shift(at)), |sum, bend| {
            let wave = (bend.across.dot(at) + bend.phase).sin();
            sum + bend.shift * if bend.crease { wave.abs() } else { wave }
        })
    }
}

impl Bend {
    fn new(rng: &mut Rng) -> Self {
        let along_an_edge = Point::new(1.0, 0.0).rotated(rng.usize(..2) as f32 * PI / 2.0 + rng.normal(0.08));
        let direction = if rng.chance(0.7) { along_an_edge } else { rng.direction() };
        let (frequency, steepness) = (TAU / rng.between(9.0, 30.0), rng.mostly_low(0.02, 0.16));
        Self {
            across: direction * frequency,
            phase: rng.within(PI),
            shift: rng.direction() * (steepness / frequency),
            crease: rng.chance(0.25),
        }
    }
}

impl Spine {
    fn new(rng: &mut Rng) -> Self {
        let toward = Point::new(1.0, 0.0).rotated([0, 0, 2, 2, 1, 3][rng.usize(..6)] as f32 * PI / 2.0);
        let from = rng.between(-3.0, 1.5);
        let beyond = (4.5 - from).powi(2);
        let (narrowing, drift) = (rng.between(0.0, 1.5) / beyond, rng.within(1.3) / beyond);
        Self { toward, from, narrowing, drift, shrinking: rng.between(-0.08, 0.22) / beyond }
    }

    fn shift(&self, at: Point) -> Point {
        let (at, along) = (at - Point::new(4.5, 4.5), Point::new(-self.toward.y, self.toward.x));
        let fallen = (self.toward.dot(at).min(5.0) - self.from).max(0.0).powi(2);
        (self.toward * self.narrowing + along * (self.drift + self.shrinking * along.dot(at))) * fallen
    }
}

/// Where a grid stands in the room that it has, from 0 to 1.
fn placed(rng: &mut Rng, wander: f32) -> f32 {
    (0.5 + rng.within(wander) + rng.normal(0.1)).clamp(0.02, 0.98)
}
