//! Training rows for the finder and the tracer. Views are thrown off as far as the stage before would throw them.

use fastrand::Rng;
use ninefold_sudoku::Cell;
use ninefold_synth::Dice;
use ninefold_vision::{Homography, Lattice, Point, Quad, TRACER_STRIDE, tracer_view};

use crate::Example;

pub(crate) const LOCATOR_SIDE: usize = 128;
pub(crate) const MAX_GRIDS: usize = 6;

pub(crate) fn finder_row(example: &Example, rng: &mut Rng, whole: bool, out: &mut Vec<u8>) {
    let frame = example.picture.frame();
    let (centre, shift) = (frame.centre(), rng.scatter(0.07 * frame.size()));
    let turn = if rng.chance(0.3) { rng.within(0.8) } else { 0.0 };
    let zoom = if rng.chance(0.3) { rng.between(1.3, 2.4) } else { rng.between(0.75, 1.3) };
    let stretch = rng.normal(0.1).exp();
    let thrown = |corner: Point| {
        centre + shift + Point::new((corner - centre).x * stretch, (corner - centre).y / stretch).rotated(turn) * zoom
    };
    // The locator looks again at a small proposal, be it a grid or not, in a square around it.
    let quads = example.grids.iter().map(|grid| grid.lattice.corners()).chain(example.decoys.iter().copied());
    let small: Vec<Quad> =
        quads.filter(|quad| quad.size() < 0.4 * frame.size() && frame.contains(quad.centre())).collect();
    let view = match rng.choice(small).filter(|_| rng.chance(0.3)) {
        _ if whole => frame,
        Some(quad) => {
            let (side, middle) = (quad.size() * rng.between(1.5, 3.2), quad.centre() + rng.scatter(0.15 * quad.size()));
            Quad::rectangle(middle.x - side / 2.0, middle.y - side / 2.0, side, side)
        }
        None if example.grids.is_empty() && rng.bool() => frame.scaled(rng.between(0.25, 0.7)).map(thrown),
        None => frame.map(thrown),
    };
    example.picture.cut(&view, LOCATOR_SIDE, out);
    let to_view = Homography::onto(&view).inverse();
    let in_view = |lattice: &&Lattice| {
        let centres = Cell::all().map(|cell| lattice.cell(cell).centre());
        centres.filter(|&centre| view.contains(centre) && frame.contains(centre)).count() >= 58
    };
    let grids = example.grids.iter().map(|grid| &grid.lattice).filter(in_view);
    write_points(grids.flat_map(|lattice| lattice.corners().0).map(|corner| to_view.apply(corner)), MAX_GRIDS * 4, out);
}

pub(crate) fn tracer_row(example: &Example, rng: &mut Rng, out: &mut Vec<u8>) {
    let frame = example.picture.frame();
    let in_frame =
        |corners: &Quad| corners.is_convex() && corners.scaled(0.7).0.iter().all(|&corner| frame.contains(corner));
    let grid = rng.choice(&example.grids).filter(|grid| in_frame(&grid.lattice.corners()));
    let decoy = rng.choice(example.decoys.iter().copied().filter(in_frame).collect::<Vec<_>>());
    let (corners, lattice) = match (grid, decoy) {
        (Some(grid), _) if decoy.is_none() || rng.chance(0.7) => (grid.lattice.corners(), Some(&grid.lattice)),
        (_, Some(decoy)) => (decoy.scaled(if rng.chance(0.3) { rng.between(0.55, 1.0) } else { 1.0 }), None),
        _ if example.grids.is_empty() => (frame.scaled(rng.between(0.3, 0.9)), None),
        _ => return,
    };
    let error = corners.size() / 9.0 * rng.mostly_low(0.08, 0.6);
    let (shift, zoom) = (rng.scatter(0.7 * error), 1.0 + rng.normal(error / corners.size()));
    let view = tracer_view(&corners.scaled(zoom).map(|corner| corner + shift + rng.scatter(error)));
    example.picture.cut(&view, LOCATOR_SIDE, out);
    let (side, to_picture) = (LOCATOR_SIDE / TRACER_STRIDE, Homography::onto(&view));
    let places = (0..side * side).map(|index| to_picture.apply(Point::in_raster(index, side)));
    write_points(places.filter_map(|place| Some(grid_coordinates(lattice?, place))), side * side, out);
}

/// Inverts [`Lattice::at`], by mending a flat page's answer.
fn grid_coordinates(lattice: &Lattice, pixel: Point) -> Point {
    let flat = Homography::onto(&lattice.corners()).inverse();
    let wanted = flat.apply(pixel) * 9.0;
    (0..6).fold(wanted, |guess, _| guess + wanted - flat.apply(lattice.at(guess)) * 9.0)
}

fn write_points(points: impl Iterator<Item = Point>, count: usize, out: &mut Vec<u8>) {
    for point in points.chain(std::iter::repeat(Point::new(f32::NAN, f32::NAN))).take(count) {
        out.extend([point.x, point.y].into_iter().flat_map(f32::to_le_bytes));
    }
}
