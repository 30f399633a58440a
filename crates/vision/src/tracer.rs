//! Reads the tracer network's output. Each place in a roughly straightened view says which grid coordinates it
//! lies at; a smooth lattice is fitted to the places that agree with their neighbours.

use std::f32::consts::TAU;

use fearless_simd::{Level, dispatch};

use crate::network::sigmoid;
use crate::{Homography, Lattice, Point, Quad};

/// Input pixels to a place.
pub const TRACER_STRIDE: usize = 8;
/// For each place: the logit of lying in a Sudoku grid; how far, in cells, its coordinates are from those that a
/// perfect proposal would give it; and the cosine and sine of each coordinate's phase within its cell.
const CHANNELS: usize = 7;
/// Cells of context around a proposal. More forgives worse proposals, at the cost of resolution.
pub const TRACER_MARGIN: f32 = 1.3;
const SPAN: f32 = 9.0 + 2.0 * TRACER_MARGIN;
/// Each round of fitting: the reach of a place's influence, and the misfit at which it loses half of it, in cells.
/// The first rounds are stiff, to expose places that are a whole cell out; the last one follows the page's curves.
const ROUNDS: [(f32, f32); 3] = [(3.5, 0.4), (1.8, 0.2), (1.0, 0.15)];
/// With fewer places inside a grid than this, there is nothing to fit.
const MIN_PLACES: usize = 40;

pub(crate) fn outputs(side: usize) -> usize {
    (side / TRACER_STRIDE).pow(2) * CHANNELS
}

/// What the tracer is shown of a grid that is thought to have these corners.
pub fn tracer_view(corners: &Quad) -> Quad {
    let map = Homography::onto(corners);
    Quad::UNIT.scaled(SPAN / 9.0).map(|corner| map.apply(corner))
}

#[derive(Clone, Debug)]
pub struct Located {
    /// Counted from the corner that is nearest to the picture's top left.
    pub lattice: Lattice,
    /// From 0 to 1.
    pub sureness: f32,
}

struct Place {
    /// Its grid coordinates if the proposal were perfect.
    nominal: Point,
    /// Its grid coordinates by the network.
    traced: Point,
    belief: f32,
    /// How well it agrees with the fit so far, from 0 to 1.
    trust: f32,
}

pub(crate) fn trace(output: &[f32], proposal: &Quad) -> Option<Located> {
    let numbers = output.as_chunks::<CHANNELS>().0;
    let side = numbers.len().isqrt();
    let nominal = |index| Point::in_raster(index, side) * SPAN - Point::new(TRACER_MARGIN, TRACER_MARGIN);
    let mut places: Vec<Place> = (numbers.iter().enumerate())
        .filter(|(_, numbers)| numbers[0] > -1.0)
        .map(|(index, &[inside, dx, dy, cos_x, sin_x, cos_y, sin_y])| {
            let nominal = nominal(index);
            let traced = Point::new(unwrap(nominal.x + dx, cos_x, sin_x), unwrap(nominal.y + dy, cos_y, sin_y));
            let clarity = (cos_x.hypot(sin_x) * cos_y.hypot(sin_y)).clamp(0.01, 1.0);
            Place { nominal, traced, belief: sigmoid(inside) * clarity.sqrt(), trust: 1.0 }
        })
        .collect();
    if places.len() < MIN_PLACES {
        return None;
    }
    let mut fitted = Lattice::from_fn(|at| at);
    for (reach, tolerance) in ROUNDS {
        fitted = dispatch!(Level::new(), _simd => fit(&places, reach));
        for place in &mut places {
            place.trust = 1.0 / (1.0 + (fitted.at(place.traced).distance(place.nominal) / tolerance).powi(4));
        }
    }
    // Sureness is the share of the places under the lattice that back it.
    let covered = (fitted.corners().size() * side as f32 / SPAN).powi(2);
    let backing: f32 = places.iter().map(|place| place.belief * place.trust).sum();
    let to_picture = Homography::onto(proposal);
    let lattice = Lattice(fitted.0.map(|row| row.map(|at| to_picture.apply(at * (1.0 / 9.0)))));
    lattice.corners().is_convex().then(|| Located { lattice, sureness: (backing / covered).min(1.0) })
}

/// The rough coordinate tells the cell, and the phase the exact place within it.
fn unwrap(rough: f32, cos: f32, sin: f32) -> f32 {
    let phase = sin.atan2(cos) / TAU;
    phase + (rough - phase).round()
}

/// The nominal coordinates of each crossing, by a plane fitted to the places around it.
#[inline(always)]
fn fit(places: &[Place], reach: f32) -> Lattice {
    let falloff =
        |from: f32| -> [f32; 10] { std::array::from_fn(|line| (-0.5 * ((from - line as f32) / reach).powi(2)).exp()) };
    let mut moments = [[[0.0_f32; 12]; 10]; 10];
    for place in places {
        // Centred coordinates keep single precision enough.
        let (Point { x, y }, shift) = (place.traced - Point::new(4.5, 4.5), place.nominal - place.traced);
        let terms =
            [1.0, x, y, x * x, x * y, y * y, shift.x, shift.x * x, shift.x * y, shift.y, shift.y * x, shift.y * y];
        let across = falloff(place.traced.x);
        for (row, down) in moments.iter_mut().zip(falloff(place.traced.y)) {
            for (sums, across) in row.iter_mut().zip(across) {
                // The floor stands in for missing neighbours, and keeps the sums clear of denormal numbers.
                let weight = place.belief * place.trust.max(1e-4) * (across * down).max(2e-5);
                sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += weight * term);
            }
        }
    }
    Lattice::from_fn(|at| {
        let sums = moments[at.y as usize][at.x as usize];
        let [_, x, y, xx, xy, yy, u, ux, uy, v, vx, vy] = sums.map(|sum| sum / sums[0]);
        // A little ridge keeps the slopes tame where the places lie on one line.
        let (xx, xy, yy) = (xx - x * x + 0.03, xy - x * y, yy - y * y + 0.03);
        let away = at - Point::new(4.5 + x, 4.5 + y);
        let plane = |mean: f32, with_x: f32, with_y: f32| {
            let (with_x, with_y) = (with_x - mean * x, with_y - mean * y);
            mean + Point::new(with_x * yy - with_y * xy, with_y * xx - with_x * xy).dot(away) / (xx * yy - xy * xy)
        };
        at + Point::new(plane(u, ux, uy), plane(v, vx, vy))
    })
}
