//! Takes the photo: projects the page over a background, lights it, and adds a lens's blur and a sensor's noise.

use fastrand::Rng;
use image::GrayImage;
use ninefold_vision::Point;

use crate::camera::Camera;
use crate::canvas::{Canvas, Ink};
use crate::{Dice, Look};

/// The camera's map and the light are worked out at every this many pixels, and interpolated between.
const MESH: usize = 8;

/// Whatever the page lies on.
pub(crate) fn table(rng: &mut Rng, size: Point) -> Canvas {
    let mut canvas = Canvas::new(Point::default(), size, 1.0, rng.f32());
    if rng.chance(0.4) {
        let (tiled, ink) = (rng.bool(), Ink { tone: rng.f32(), opacity: rng.between(0.1, 0.8) });
        let (pitch, width) = (rng.between(0.02, 0.15) * size.x, rng.mostly_low(1.0, 10.0));
        for offset in (0..(size.x.max(size.y) / pitch) as usize + 1).map(|line| line as f32 * pitch) {
            canvas.fill(Point::new(0.0, offset), Point::new(size.x, width), ink);
            if tiled {
                canvas.fill(Point::new(offset, 0.0), Point::new(width, size.y), ink);
            }
        }
    }
    for _ in 0..rng.mostly_low(0.0, 25.0) as usize {
        let start = Point::new(rng.f32() * size.x, rng.f32() * size.y);
        canvas.stroke(
            &[start, start + rng.scatter(0.06 * size.x)],
            rng.mostly_low(0.003, 0.1) * size.x,
            Ink::solid(rng.f32()),
        );
    }
    canvas
}

/// Draws the page into the photo.
pub(crate) fn project(photo: &mut Canvas, page: &Canvas, camera: &Camera) {
    over_mesh(photo, |pixel| camera.page_at(pixel), |tone, place| page.tone_at(place).unwrap_or(tone));
}

/// Uneven light, and now and then the shadow of the photographer.
pub(crate) fn light(photo: &mut Canvas, rng: &mut Rng, look: &Look) {
    let side = photo.width.max(photo.height) as f32;
    let middle = Point::new(photo.width as f32, photo.height as f32) * 0.5;
    let strength = if look.wide { 1.0 } else { 0.4 };
    let level = 1.05 - strength * rng.mostly_low(0.0, 0.6);
    let (slope, vignette) = (rng.direction() * rng.mostly_low(0.0, 0.7 * strength), rng.mostly_low(0.0, strength));
    let haze = rng.mostly_low(0.0, 0.45 * strength);
    let shadows: Vec<(Point, f32, f32, f32)> = (0..if look.wide { rng.mostly_low(0.0, 3.0) as usize } else { 0 })
        .map(|_| (rng.scatter(0.35), rng.between(0.15, 0.6), rng.mostly_low(0.01, 0.2), rng.between(0.15, 0.6)))
        .collect();
    let brightness = |pixel: Point| {
        let at = (pixel - middle) * (1.0 / side);
        let shade = |&(centre, radius, softness, depth): &(Point, f32, f32, f32)| {
            1.0 - depth * ((radius - at.distance(centre)) / softness).clamp(0.0, 1.0)
        };
        Point::new(
            level * (1.0 + slope.dot(at) - vignette * at.dot(at)) * shadows.iter().map(shade).product::<f32>(),
            0.0,
        )
    };
    over_mesh(photo, brightness, |tone, brightness| (tone + haze * (0.9 - tone)) * brightness.x);
}

/// Defocus and shake, in proportion to the digits, so that they stay legible. Then a camera's sharpening.
pub(crate) fn blur(photo: &mut Canvas, rng: &mut Rng, look: &Look, digit_pixels: f32) {
    let spread = look.blur * (0.3 + rng.f32().powi(3) * 0.08 * digit_pixels);
    if look.blur > 0.0 {
        let along = rng.direction();
        let shake = if rng.chance(0.25) { rng.between(0.3, 1.0) } else { 1.0 };
        smear(photo, along, spread);
        smear(photo, Point::new(-along.y, along.x), spread * shake);
    }
    if look.wide && rng.chance(0.25) {
        let (sharp, amount) = (photo.tones.clone(), rng.between(0.4, 1.5));
        smear(photo, Point::new(1.0, 0.0), 1.2);
        smear(photo, Point::new(0.0, 1.0), 1.2);
        photo.tones.iter_mut().zip(sharp).for_each(|(soft, sharp)| *soft = sharp + amount * (sharp - *soft));
    }
}

/// `noise` is its standard deviation, as a tone.
pub(crate) fn develop(photo: &Canvas, rng: &mut Rng, noise: f32) -> GrayImage {
    let mut grain = vec![0; photo.tones.len()];
    rng.fill(&mut grain);
    // The difference of a byte's two halves has a triangular distribution with this deviation.
    let gain = 255.0 * noise / 6.5;
    let pixel =
        |(tone, grain): (&f32, u8)| (tone * 255.0 + 0.5 + (f32::from(grain >> 4) - f32::from(grain & 15)) * gain) as u8;
    GrayImage::from_vec(photo.width as u32, photo.height as u32, photo.tones.iter().zip(grain).map(pixel).collect())
        .expect("a canvas has a tone for each pixel")
}

/// Replaces each tone by what `apply` makes of it and of a smooth `field` at its pixel.
fn over_mesh(photo: &mut Canvas, field: impl Fn(Point) -> Point, apply: impl Fn(f32, Point) -> f32) {
    let width = photo.width;
    let knots = |band: usize| -> Vec<Point> {
        (0..width / MESH + 2)
            .map(|col| field(Point::new((col * MESH) as f32 + 0.5, (band * MESH) as f32 + 0.5)))
            .collect()
    };
    let between = |a: Point, b: Point, step: usize| a + (b - a) * (step as i32 as f32 / MESH as f32);
    let mut upper = knots(0);
    for (band, rows) in photo.tones.chunks_mut(width * MESH).enumerate() {
        let lower = knots(band + 1);
        for (down, row) in rows.chunks_mut(width).enumerate() {
            for (col, tones) in row.chunks_mut(MESH).enumerate() {
                let [left, right] = [col, col + 1].map(|col| between(upper[col], lower[col], down));
                tones
                    .iter_mut()
                    .enumerate()
                    .for_each(|(across, tone)| *tone = apply(*tone, between(left, right, across)));
            }
        }
        upper = lower;
    }
}

/// A Gaussian blur along one direction, in whole pixels. It treats the rows as one long line, which is wrong only
/// at the photo's very edges.
fn smear(photo: &mut Canvas, along: Point, spread: f32) {
    let step = along * (1.0 / along.x.abs().max(along.y.abs()));
    let reach = (2.2 * spread / step.length()).ceil() as i32;
    let weight = |tap: i32| (-0.5 * (tap as f32 * step.length() / spread).powi(2)).exp();
    let total: f32 = (-reach..=reach).map(weight).sum();
    let source = photo.tones.clone();
    for tap in (-reach..=reach).filter(|&tap| tap != 0) {
        let offset =
            (step.y * tap as f32).round() as isize * photo.width as isize + (step.x * tap as f32).round() as isize;
        let (to, from, share) = ((-offset).max(0) as usize, offset.max(0) as usize, weight(tap) / total);
        for ((tone, own), other) in photo.tones.iter_mut().zip(&source).skip(to).zip(source.iter().skip(from)) {
            *tone += (other - own) * share;
        }
    }
}
