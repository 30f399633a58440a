//! The world away from the page. Most photos in a scraped archive hold no puzzle, and the finder has to pass over their
//! leaves, walls and roofs. They are imitated by patches of all sizes that overlap, each with a texture of its own.

use std::f32::consts::PI;

use fastrand::Rng;
use ninefold_vision::Point;

use crate::Dice;
use crate::canvas::{Canvas, bilinear};
use crate::colour::{Colour, Ink};

const NOISE_SIDE: usize = 64;

/// Smooth values from -1 to 1, which change about once in a unit.
struct Noise(Vec<f32>);

impl Noise {
    fn at(&self, Point { x, y }: Point) -> f32 {
        let wrapped = Point::new(x.abs() % (NOISE_SIDE - 2) as f32, y.abs() % (NOISE_SIDE - 2) as f32);
        bilinear(NOISE_SIDE, NOISE_SIDE, wrapped, |index| self.0[index]).unwrap_or(0.0)
    }
}

pub(crate) fn scenery(rng: &mut Rng, size: Point) -> Canvas {
    let mut canvas = Canvas::new(Point::default(), size, 1.0, Colour::any(rng));
    let noise = Noise((0..NOISE_SIDE * NOISE_SIDE).map(|_| rng.within(1.0)).collect());
    let (count, shrinking, upright) = (rng.usize(4..60), rng.between(0.4, 0.9), rng.f32());
    for index in 0..count {
        let (centre, radius) =
            (Point::new(rng.f32() * size.x, rng.f32() * size.y), size.x / (1.5 + index as f32).powf(shrinking));
        let turn = if rng.chance(upright) { rng.normal(0.05) } else { rng.within(PI) };
        patch(&mut canvas, rng, &noise, centre, radius, turn);
        if rng.chance(0.15) {
            heap(&mut canvas, rng, centre, radius);
        }
    }
    canvas
}

/// A round or square thing with a ragged edge. It is mottled, grained or striped.
fn patch(canvas: &mut Canvas, rng: &mut Rng, noise: &Noise, centre: Point, radius: f32, turn: f32) {
    let (along, across) = (Point::new(1.0, 0.0).rotated(turn), Point::new(0.0, 1.0).rotated(turn));
    let (is_square, flat, ragged) = (rng.bool(), rng.between(1.0, 3.0), rng.mostly_low(0.0, 0.5));
    let (pitch, grain, roughness) = (rng.mostly_low(2.0, 40.0), 1.0 + rng.mostly_low(0.0, 12.0), rng.f32());
    let (grain, shift) =
        (if rng.bool() { (1.0, grain) } else { (grain, 1.0) }, Point::new(900.0, 900.0) + rng.scatter(200.0));
    let own = |at: Point| Point::new((at - centre).dot(along), (at - centre).dot(across));
    let cover = |at: Point| {
        let Point { x, y } = own(at);
        let distance = if is_square { x.abs().max(flat * y.abs()) } else { Point::new(x, flat * y).length() };
        (radius * (0.7 + ragged * 0.6 * noise.at((at + shift) * (5.0 / radius))) - distance).min(1.0)
    };
    let (reach, stripes) = (Point::new(radius, radius), rng.chance(0.2));
    let texture = |at: Point| {
        let place = Point::new(own(at).x / grain.0, own(at).y / grain.1) * (1.0 / pitch) + shift;
        let coarse =
            if stripes { (4.0 * own(at).y / pitch + 2.0 * noise.at(place * 0.3)).sin() } else { noise.at(place) };
        (0.5 + 0.6 * coarse + 0.5 * roughness * noise.at(place * 3.1)).clamp(0.0, 1.0)
    };
    canvas.paint(centre - reach, centre + reach, Ink::solid(Colour::any(rng)), cover);
    let shade = Ink::solid(Colour::any(rng)).faded(rng.f32());
    canvas.paint(centre - reach, centre + reach, shade, |at| match cover(at) {
        ..=0.0 => 0.0,
        share => share * texture(at),
    });
}

/// Many small things of one kind, such as leaves, twigs or a crowd.
fn heap(canvas: &mut Canvas, rng: &mut Rng, centre: Point, radius: f32) {
    let (colours, width, length) =
        ([Colour::any(rng), Colour::any(rng)], rng.mostly_low(1.0, 14.0), rng.mostly_low(0.0, 25.0));
    for _ in 0..rng.usize(30..500) {
        let (start, ink) = (centre + rng.scatter(0.4 * radius), Ink::solid(colours[0].toward(colours[1], rng.f32())));
        canvas.stroke(&[start, start + rng.direction() * length], width * rng.between(0.5, 1.5), ink);
    }
}
