//! Points, quadrilaterals and the projective maps between them. `y` grows downward, and a pixel's centre lies at
//! half-integers.

use std::ops::{Add, Mul, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

impl Point {
    pub const fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }

    /// The centre of square `index`, row by row, where `side` by `side` squares tile the unit square.
    pub fn in_raster(index: usize, side: usize) -> Self {
        Self::new((index % side) as f32 + 0.5, (index / side) as f32 + 0.5) * (1.0 / side as f32)
    }

    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y
    }

    pub fn length(self) -> f32 {
        self.dot(self).sqrt()
    }

    pub fn distance(self, other: Self) -> f32 {
        (self - other).length()
    }

    /// Turned clockwise about the origin.
    pub fn rotated(self, radians: f32) -> Self {
        let (sin, cos) = radians.sin_cos();
        Self::new(self.x * cos - self.y * sin, self.x * sin + self.y * cos)
    }

    fn cross(self, other: Self) -> f32 {
        self.x * other.y - self.y * other.x
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f32> for Point {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

/// Four corners, clockwise from the top left of what they frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quad(pub [Point; 4]);

impl From<[[f64; 2]; 4]> for Quad {
    fn from(corners: [[f64; 2]; 4]) -> Self {
        Self(corners.map(|[x, y]| Point::new(x as f32, y as f32)))
    }
}

impl Quad {
    pub const UNIT: Self = Self::rectangle(0.0, 0.0, 1.0, 1.0);

    pub const fn rectangle(left: f32, top: f32, width: f32, height: f32) -> Self {
        let (right, bottom) = (left + width, top + height);
        Self([Point::new(left, top), Point::new(right, top), Point::new(right, bottom), Point::new(left, bottom)])
    }

    pub fn map(self, change: impl FnMut(Point) -> Point) -> Self {
        Self(self.0.map(change))
    }

    pub fn centre(&self) -> Point {
        self.0.iter().fold(Point::default(), |sum, &corner| sum + corner * 0.25)
    }

    /// The side of a square of the same area.
    pub fn size(&self) -> f32 {
        let [a, b, c, d] = self.0;
        ((c - a).cross(d - b).abs() / 2.0).sqrt()
    }

    /// How many times as long as wide it is, or as wide as long.
    pub fn elongation(&self) -> f32 {
        let [a, b, c, d] = self.0;
        let (across, down) = (a.distance(b) + d.distance(c), a.distance(d) + b.distance(c));
        across.max(down) / across.min(down)
    }

    /// Scaled about its centre.
    pub fn scaled(self, factor: f32) -> Self {
        let centre = self.centre();
        self.map(|corner| centre + (corner - centre) * factor)
    }

    /// The same shape, starting `steps` corners later.
    pub fn shifted(mut self, steps: usize) -> Self {
        self.0.rotate_left(steps % 4);
        self
    }

    /// The same shape, starting at the corner that leaves it closest to upright.
    pub fn upright(self) -> Self {
        let rightward = |Self([a, b, c, d]): &Self| {
            let across = *b - *a + *c - *d;
            across.x / across.length()
        };
        (0..4).map(|steps| self.shifted(steps)).max_by(|a, b| rightward(a).total_cmp(&rightward(b))).unwrap_or(self)
    }

    /// False too where the corners run anticlockwise.
    pub fn is_convex(&self) -> bool {
        (0..4).all(|i| self.is_inside_edge(i, self.0[(i + 2) % 4]))
    }

    pub fn contains(&self, point: Point) -> bool {
        (0..4).all(|i| self.is_inside_edge(i, point))
    }

    fn is_inside_edge(&self, edge: usize, point: Point) -> bool {
        (self.0[(edge + 1) % 4] - self.0[edge]).cross(point - self.0[edge]) > 0.0
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Homography(pub(crate) [[f32; 3]; 3]);

impl Homography {
    /// The map from the unit square onto `quad`.
    pub fn onto(quad: &Quad) -> Self {
        let [a, b, c, d] = quad.0;
        let (skew, right, bottom) = (a - b + c - d, b - c, d - c);
        let (g, h) = (skew.cross(bottom) / right.cross(bottom), right.cross(skew) / right.cross(bottom));
        let (across, down) = (b - a + b * g, d - a + d * h);
        Self([[across.x, down.x, a.x], [across.y, down.y, a.y], [g, h, 1.0]])
    }

    #[inline(always)]
    pub fn apply(&self, point: Point) -> Point {
        let along = |row: usize| self.0[row][0] * point.x + self.0[row][1] * point.y + self.0[row][2];
        Point::new(along(0) / along(2), along(1) / along(2))
    }

    pub fn inverse(&self) -> Self {
        let at = |row: usize, col: usize| f64::from(self.0[row % 3][col % 3]);
        let cofactor = |r: usize, c: usize| at(r + 1, c + 1) * at(r + 2, c + 2) - at(r + 1, c + 2) * at(r + 2, c + 1);
        Self(std::array::from_fn(|row| std::array::from_fn(|col| cofactor(col, row) as f32)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_homography_meets_its_corners_and_its_inverse_undoes_it() {
        let quad =
            Quad([Point::new(10.0, 20.0), Point::new(400.0, 60.0), Point::new(350.0, 380.0), Point::new(40.0, 300.0)]);
        let map = Homography::onto(&quad);
        for (unit, corner) in Quad::UNIT.0.into_iter().zip(quad.0) {
            assert!(map.apply(unit).distance(corner) < 1e-2);
            assert!(map.inverse().apply(corner).distance(unit) < 1e-4);
        }
        assert_eq!(quad.shifted(3).upright(), quad);
    }
}
