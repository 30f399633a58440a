//! A drawing surface with smooth edges. Lengths are in the caller's units.

use std::ops::{Add, Mul};

use ninefold_vision::Point;

use crate::colour::{Colour, Ink};

pub(crate) struct Canvas {
    pub width: usize,
    pub height: usize,
    pub tones: Vec<Colour>,
    origin: Point,
    /// Pixels to a unit.
    scale: f32,
}

impl Canvas {
    pub(crate) fn new(from: Point, to: Point, scale: f32, tone: Colour) -> Self {
        let [width, height] = [to.x - from.x, to.y - from.y].map(|length| ((length * scale) as usize).max(2));
        Self { width, height, tones: vec![tone; width * height], origin: from, scale }
    }

    pub(crate) fn scale(&self) -> f32 {
        self.scale
    }

    /// Moves zero to `origin`, and makes a unit `unit` times as long. Returns the arguments that undo it.
    pub(crate) fn reframe(&mut self, origin: Point, unit: f32) -> (Point, f32) {
        (self.origin, self.scale) = ((self.origin - origin) * (1.0 / unit), self.scale * unit);
        (origin * (-1.0 / unit), 1.0 / unit)
    }

    /// Whether any of the box is on the canvas.
    pub(crate) fn shows(&self, from: Point, to: Point) -> bool {
        let (columns, rows) = self.span(from, to);
        !columns.is_empty() && !rows.is_empty()
    }

    /// Lays ink over the box, as thickly as `coverage` says at each pixel's centre.
    pub(crate) fn paint(&mut self, from: Point, to: Point, ink: Ink, mut coverage: impl FnMut(Point) -> f32) {
        let (columns, rows) = self.span(from, to);
        let pitch = 1.0 / self.scale;
        for row in rows {
            let y = self.origin.y + (row as f32 + 0.5) * pitch;
            let tones = &mut self.tones[row * self.width..][columns.clone()];
            for (col, tone) in (columns.start as i32..).zip(tones) {
                let share = coverage(Point::new(self.origin.x + (col as f32 + 0.5) * pitch, y));
                *tone = tone.toward(ink.colour, share.clamp(0.0, 1.0) * ink.opacity);
            }
        }
    }

    pub(crate) fn fill(&mut self, from: Point, size: Point, ink: Ink) {
        let (to, scale) = (from + size, self.scale);
        let overlap =
            |at: f32, low: f32, high: f32| (((high - at) * scale).min(0.5) + ((at - low) * scale).min(0.5)).max(0.0);
        self.paint(from, to, ink, |at| overlap(at.x, from.x, to.x) * overlap(at.y, from.y, to.y));
    }

    /// A square with round corners.
    pub(crate) fn tile(&mut self, centre: Point, side: f32, radius: f32, ink: Ink) {
        let (half, scale, radius) = (Point::new(side, side) * 0.5, self.scale, radius.min(side / 2.0));
        self.paint(centre - half, centre + half, ink, |at| {
            let [x, y] = [at.x - centre.x, at.y - centre.y].map(|offset| offset.abs() - half.x + radius);
            (radius - Point::new(x.max(0.0), y.max(0.0)).length() - x.max(y).min(0.0)) * scale + 0.5
        });
    }

    /// A line through `points` with round ends.
    pub(crate) fn stroke(&mut self, points: &[Point], width: f32, ink: Ink) {
        let ((from, to), scale) = (bounds(points.iter().copied()), self.scale);
        let reach = Point::new(width, width);
        self.paint(from - reach, to + reach, ink, |at| {
            let nearest = points.windows(2).map(|ends| squared_distance(at, ends[0], ends[1])).fold(f32::MAX, f32::min);
            ((width / 2.0 - nearest.sqrt()) * scale + 0.5).min(width * scale)
        });
    }

    pub(crate) fn disc(&mut self, centre: Point, radius: f32, ink: Ink) {
        self.stroke(&[centre, centre], 2.0 * radius, ink);
    }

    /// A disc that fades toward its edge.
    pub(crate) fn smudge(&mut self, centre: Point, radius: f32, ink: Ink) {
        let reach = Point::new(radius, radius);
        self.paint(centre - reach, centre + reach, ink, |at| 1.0 - (at.distance(centre) / radius).powi(2));
    }

    pub(crate) fn ring(&mut self, centre: Point, radius: f32, width: f32, ink: Ink) {
        let (reach, scale) = (Point::new(radius + width, radius + width), self.scale);
        self.paint(centre - reach, centre + reach, ink, |at| {
            (width / 2.0 - (at.distance(centre) - radius).abs()) * scale + 0.5
        });
    }

    /// Bilinear; `None` off the canvas.
    pub(crate) fn tone_at(&self, at: Point) -> Option<Colour> {
        let at = (at - self.origin) * self.scale - Point::new(0.5, 0.5);
        bilinear(self.width, self.height, at, |index| self.tones[index])
    }

    fn span(&self, from: Point, to: Point) -> (std::ops::Range<usize>, std::ops::Range<usize>) {
        let (from, to) = ((from - self.origin) * self.scale, (to - self.origin) * self.scale);
        let range =
            |low: f32, high: f32, end: usize| (low as usize).min(end)..((high.max(low) + 1.0) as usize).min(end);
        (range(from.x, to.x, self.width), range(from.y, to.y, self.height))
    }
}

/// Interpolates a raster whose pixels' centres lie at whole numbers.
pub(crate) fn bilinear<T>(width: usize, height: usize, at: Point, pixel: impl Fn(usize) -> T) -> Option<T>
where
    T: Add<Output = T> + Mul<f32, Output = T>,
{
    let (col, row) = (at.x as i32, at.y as i32);
    if !(at.x >= 0.0 && at.y >= 0.0 && (col as usize) < width - 1 && (row as usize) < height - 1) {
        return None;
    }
    let (x, y, first) = (at.x - col as f32, at.y - row as f32, row as usize * width + col as usize);
    let across = |index: usize| pixel(index) * (1.0 - x) + pixel(index + 1) * x;
    Some(across(first) * (1.0 - y) + across(first + width) * y)
}

/// The top left and bottom right of the smallest box around the points.
pub(crate) fn bounds(points: impl IntoIterator<Item = Point>) -> (Point, Point) {
    points.into_iter().fold((Point::new(f32::MAX, f32::MAX), Point::new(f32::MIN, f32::MIN)), |(from, to), at| {
        (Point::new(from.x.min(at.x), from.y.min(at.y)), Point::new(to.x.max(at.x), to.y.max(at.y)))
    })
}

/// From a point to the segment between two others.
pub(crate) fn squared_distance(at: Point, start: Point, end: Point) -> f32 {
    let (along, offset) = (end - start, at - start);
    let away = offset - along * (offset.dot(along) / (along.dot(along) + 1e-9)).clamp(0.0, 1.0);
    away.dot(away)
}
