//! Things that hide part of a grid: a finger or a pen over it, or a patch of glare.

use fastrand::Rng;
use ninefold_sudoku::PerCell;
use ninefold_vision::Point;

use crate::Dice;
use crate::canvas::{Canvas, bounds, squared_distance};
use crate::colour::{Colour, Ink};

/// Covers part of the grid whose top left is at zero. Returns how much of the middle of each cell is hidden.
pub(crate) fn cover(canvas: &mut Canvas, rng: &mut Rng) -> PerCell<f32> {
    let tip = Point::new(rng.between(0.0, 9.0), rng.between(0.0, 9.0));
    let glare = rng.chance(0.35);
    let outward = tip - Point::new(4.5, 4.5) + rng.scatter(1.0);
    let (base, radius, softness, tone) = if glare {
        (tip + rng.scatter(0.5), rng.between(0.6, 1.5), rng.between(0.3, 1.0), Colour::grey(1.4))
    } else {
        (
            tip + outward * (12.0 / (outward.length() + 0.1)),
            rng.between(0.35, 1.2),
            rng.mostly_low(0.03, 0.3),
            Colour::of_hue(if rng.bool() { 0.05 } else { rng.f32() }, rng.between(0.0, 0.6), rng.between(0.05, 0.9)),
        )
    };
    let depth = |at: Point| radius - squared_distance(at, tip, base).sqrt();
    let coverage = |at: Point| (depth(at) / softness + 0.5).clamp(0.0, 1.0);
    let (from, to) = bounds([tip, base]);
    let reach = Point::new(1.0, 1.0) * (radius + softness);
    canvas.paint(from - reach, to + reach, Ink::solid(tone), coverage);
    if !glare {
        // A finger is round, so its middle catches more light.
        let shine = Ink::grey(1.0).faded(rng.between(0.0, 0.35));
        canvas.paint(from - reach, to + reach, shine, |at| (depth(at) / radius).max(0.0).sqrt());
    }
    PerCell::from_fn(|cell| {
        let middle = Point::new(cell.col() as f32 + 0.2, cell.row() as f32 + 0.2);
        (0..16).filter(|&index| coverage(middle + Point::in_raster(index, 4) * 0.6) > 0.85).count() as f32 / 16.0
    })
}
