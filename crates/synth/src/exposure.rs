//! Takes the photo: projects the page over a background, lights it, and adds a lens's blur and a sensor's noise.

use fastrand::Rng;
use image::RgbImage;
use ninefold_vision::Point;

use crate::camera::Camera;
use crate::canvas::Canvas;
use crate::colour::{Colour, Ink};
use crate::{Dice, Look};

/// The camera's map and the light are worked out at every this many pixels, and interpolated between.
const MESH: usize = 8;

/// Whatever the page lies on.
pub(crate) fn table(rng: &mut Rng, size: Point) -> Canvas {
    let mut canvas = Canvas::new(Point::default(), size, 1.0, Colour::any(rng));
    if rng.chance(0.4) {
        let (tiled, ink) = (rng.bool(), Ink { colour: Colour::any(rng), opacity: rng.between(0.1, 0.8) });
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
            Ink::solid(Colour::any(rng)),
        );
    }
    canvas
}

/// Draws the page into the photo.
pub(crate) fn project(photo: &mut Canvas, page: &Canvas, camera: &Camera) {
    over_mesh(photo, |pixel| camera.page_at(pixel), |tone, place| page.tone_at(place).unwrap_or(tone));
}

/// Uneven and tinged light, and now and then the shadow of the photographer.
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
    let tinge = Colour::of_hue(if rng.bool() { 0.08 } else { rng.f32() }, rng.mostly_low(0.0, 0.4 * strength), 1.0);
    // A scanner may keep no colour at all, and a camera in poor light little.
    let dulled = if look.wide && rng.chance(0.12) { 1.0 } else { rng.mostly_low(0.0, 0.5 * strength) };
    over_mesh(photo, brightness, |tone, brightness| {
        let lit = tone.toward(Colour::grey(0.9), haze).through(tinge) * brightness.x;
        lit.toward(Colour::grey(lit.brightness()), dulled)
    });
}

/// The coloured stripes in a photo of a screen.
pub(crate) fn moire(photo: &mut Canvas, rng: &mut Rng) {
    let (across, curve) = (rng.direction() * rng.between(0.04, 0.33), rng.within(2e-4));
    let (depth, fringe) = (rng.mostly_low(0.02, 0.32), rng.between(0.0, 0.33));
    let wave = |phase: f32| 1.0 + depth * (4.0 * ((phase + 1024.0).fract() - 0.5).abs() - 1.0);
    over_mesh(
        photo,
        |pixel| Point::new(across.dot(pixel) + curve * pixel.x * pixel.y, 0.0),
        |tone, phase| tone.through(Colour::new(wave(phase.x - fringe), wave(phase.x), wave(phase.x + fringe))),
    );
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
        photo.tones.iter_mut().zip(sharp).for_each(|(soft, sharp)| *soft = sharp.toward(*soft, -amount));
    }
}

/// A scanner's or a filter's steep tone curve, which bleaches the paper and breaks up thin lines.
pub(crate) fn harden(photo: &mut Canvas, rng: &mut Rng) {
    let paper = photo.tones.iter().map(|tone| tone.brightness()).sum::<f32>() / photo.tones.len() as f32;
    let (pivot, gain) = (Colour::grey(paper * rng.between(0.6, 0.85)), rng.between(1.5, 4.0));
    let white = rng.between(0.75, 1.0);
    for tone in &mut photo.tones {
        *tone = Colour((Colour::grey(0.5) + (*tone - pivot) * gain).0.map(|part| part.clamp(0.0, white)));
    }
}

/// `noise` is its standard deviation, as a tone.
pub(crate) fn develop(photo: &Canvas, rng: &mut Rng, noise: f32) -> RgbImage {
    let (mut grain, mut image) =
        (vec![0; photo.tones.len() + 1], RgbImage::new(photo.width as u32, photo.height as u32));
    rng.fill(&mut grain);
    // The difference of a byte's two halves has a triangular distribution with this deviation.
    let gain = 255.0 * noise / 6.5;
    let speck = |grain: u8| (f32::from(grain >> 4) - f32::from(grain & 15)) * gain;
    for ((pixel, tone), grain) in image.pixels_mut().zip(&photo.tones).zip(grain.windows(2)) {
        let noisy = *tone * 255.0 + Colour::grey(0.5 + speck(grain[0])) + Colour::new(0.6, 0.0, -0.8) * speck(grain[1]);
        pixel.0 = [0, 1, 2].map(|part| noisy.0[part] as u8);
    }
    image
}

/// Replaces each tone by what `apply` makes of it and of a smooth `field` at its pixel.
fn over_mesh(photo: &mut Canvas, field: impl Fn(Point) -> Point, apply: impl Fn(Colour, Point) -> Colour) {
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
    let taps: Vec<(isize, f32)> = (-reach..=reach)
        .map(|tap| {
            let [across, down] = [step.x, step.y].map(|step| (step * tap as f32).round() as isize);
            (down * photo.width as isize + across, weight(tap) / total)
        })
        .filter(|&(_, share)| share > 0.005)
        .collect();
    let margin = taps.iter().map(|(offset, _)| offset.unsigned_abs()).max().unwrap_or(0);
    let source = photo.tones.clone();
    for (at, tone) in photo.tones.iter_mut().enumerate().take(source.len().saturating_sub(margin)).skip(margin) {
        let pull = |&(offset, share): &(isize, f32)| (source[at.wrapping_add_signed(offset)] - source[at]) * share;
        *tone = taps.iter().map(pull).fold(*tone, |sum, pull| sum + pull);
    }
}
