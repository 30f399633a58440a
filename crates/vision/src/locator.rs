//! Locates the grids in a batch of pictures. An ordinary photo takes one look by the finder and one by the tracer;
//! only pictures that stay in doubt pay for more.

use ninefold_sudoku::Cell;

use crate::finder::Proposal;
use crate::viewer::Viewer;
use crate::{Lattice, Located, NetworkError, Picture, Point, Quad, finder, tracer, tracer_view};

/// Below this sureness, a lattice is not a grid.
const MIN_SURENESS: f32 = 0.35;
/// From this sureness on, a lattice needs no second look.
const SURE: f32 = 0.85;
/// A lattice whose corner ended up this many cells from the proposal's is traced again from there.
const SETTLED: f32 = 0.8;
const MAX_TRACES: usize = 3;
/// Below this sureness, it is not traced again.
const HOPELESS: f32 = 0.2;
/// One thing is traced from at most this many proposals.
const MAX_STARTS: usize = 2;
/// Mere hints that are taken from a whole pane, or from any view of a picture that has a grid. Foliage and masonry give dozens.
const MAX_HINTS: usize = 3;
/// Two proposals are of one thing if their sizes differ by less than this factor, and their centres by this share of a side.
const ALIKE: (f32, f32) = (1.5, 0.35);
/// Proposals taken from one view, which bounds the cost of a page full of things like grids.
const MAX_PROPOSALS: usize = 12;
/// A page that is tilted by 65 degrees makes one side of its grid this many times as long as the other.
const MAX_ELONGATION: f32 = 2.4;
/// Digits cannot be read in cells with a side of fewer pixels.
const MIN_CELL_PIXELS: f32 = 9.0;
/// A longer picture than this is looked at in overlapping panes, each twice as long as wide.
const MAX_ASPECT: f32 = 2.4;
/// A grid smaller than this share of its pane may have siblings that the thumbnail was too coarse for.
const SMALL_GRID: f32 = 0.42;
/// The finder looks again at a proposal under this share of its view, whose corners are too rough to trace from; and at a
/// mere hint, up to the second share.
const ROUGH: f32 = 0.24;
const HINTED: f32 = 0.4;
/// The side of that view, in sides of the proposal.
const ZOOMED: f32 = 2.3;
/// The side of each closer view, as a share of its pane's.
const CLOSER: f32 = 0.6;
/// A grid with fewer cells than this in the picture is a neighbour at its edge, not its subject.
const MIN_CELLS_IN_FRAME: usize = 64;

pub struct Locator {
    finder: Viewer,
    tracer: Viewer,
}

/// Something in one picture of the batch.
type In<T> = (usize, T);
type Proposals = Vec<In<Quad>>;

/// One way of looking at a pane.
struct Look {
    views: fn(&Quad) -> Vec<Quad>,
    /// The share of the pane that a sure grid must span to make it needless. The first look is always taken.
    needless_from: Option<f32>,
}

const LOOKS: [Look; 3] = [
    Look { views: |pane| vec![*pane], needless_from: None },
    Look { views: askew_views, needless_from: Some(0.0) },
    Look { views: closer_views, needless_from: Some(SMALL_GRID) },
];

impl Locator {
    pub(crate) fn new(finder: Viewer, tracer: Viewer) -> Self {
        Self { finder, tracer }
    }

    /// The grids of each picture, largest first.
    pub fn locate(&self, pictures: &[&Picture]) -> Result<Vec<Vec<Located>>, NetworkError> {
        let mut grids = vec![Vec::new(); pictures.len()];
        let panes: Vec<In<Quad>> = (pictures.iter().enumerate())
            .flat_map(|(index, picture)| panes(picture).map(move |pane| (index, pane)))
            .collect();
        let (mut zoomed_at, mut traced_at) = (Proposals::new(), Proposals::new());
        for Look { views, needless_from } in LOOKS {
            let views: Vec<In<Quad>> = (panes.iter())
                .filter(|(index, pane)| needless_from.is_none_or(|share| !is_settled(pane, &grids[*index], share)))
                .flat_map(|&(index, pane)| views(&pane).into_iter().map(move |view| (index, view)))
                .collect();
            let (mut proposals, mut rough) = self.propose(pictures, &views, &grids, needless_from.is_none())?;
            rough.retain(|proposal| may_try(proposal, &mut zoomed_at, 1));
            let zoomed: Vec<In<Quad>> =
                rough.iter().map(|(index, quad)| (*index, square(quad.centre(), ZOOMED * quad.size(), 0.0))).collect();
            proposals.extend(self.propose(pictures, &zoomed, &grids, false)?.0);
            proposals.retain(|proposal| may_try(proposal, &mut traced_at, MAX_STARTS));
            for (index, grid) in self.trace(pictures, proposals)? {
                if is_readable(pictures[index], &grid) {
                    keep_surest(&mut grids[index], grid);
                }
            }
        }
        for grids in &mut grids {
            grids.sort_by(|a, b| b.lattice.corners().size().total_cmp(&a.lattice.corners().size()));
        }
        Ok(grids)
    }

    /// The grid whose corners a person has pointed out: traced from there if it can be, and otherwise flat.
    pub fn locate_at(&self, picture: &Picture, corners: Quad) -> Result<Located, NetworkError> {
        let traced = self.trace(&[picture], vec![(0, corners)])?.pop().map(|(_, grid)| grid);
        let is_near = |grid: &Located| shift(&corners, &grid.lattice.corners()) < SETTLED && grid.sureness >= SURE;
        Ok(traced.filter(is_near).unwrap_or_else(|| Located { lattice: Lattice::flat(&corners), sureness: 1.0 }))
    }

    /// The proposals that are fit to be traced, and the rough ones.
    fn propose(
        &self,
        pictures: &[&Picture],
        views: &[In<Quad>],
        known: &[Vec<Located>],
        are_panes: bool,
    ) -> Result<(Proposals, Proposals), NetworkError> {
        let cuts: Vec<_> = views.iter().map(|&(index, view)| (pictures[index], [view])).collect();
        let found = self.finder.run(&cuts, |view, _, output| finder::proposals(output, &views[view].1))?;
        let (mut fit, mut rough) = (Proposals::new(), Proposals::new());
        for (&(index, view), quads) in views.iter().zip(found) {
            let is_known = |quad: &Quad| {
                known[index].iter().any(|grid| grid.sureness >= SURE && overlap(quad, &grid.lattice.corners()))
            };
            let mut hints = 0..if are_panes || !known[index].is_empty() { MAX_HINTS } else { 0 };
            let worth_tracing = |Proposal { corners: quad, is_firm }: &Proposal| {
                quad.size() >= 8.0 * MIN_CELL_PIXELS
                    && quad.elongation() <= MAX_ELONGATION
                    && !is_known(quad)
                    && (*is_firm || quad.size() < HINTED * view.size() && hints.next().is_some())
            };
            for Proposal { corners: quad, is_firm } in quads.into_iter().filter(worth_tracing).take(MAX_PROPOSALS) {
                let list = if !is_firm || quad.size() < ROUGH * view.size() { &mut rough } else { &mut fit };
                if !list.iter().any(|(of, listed)| *of == index && shift(listed, &quad.upright()) < SETTLED) {
                    list.push((index, quad.upright()));
                }
            }
        }
        Ok((fit, rough))
    }

    fn trace(&self, pictures: &[&Picture], mut proposals: Proposals) -> Result<Vec<In<Located>>, NetworkError> {
        let mut grids = Vec::new();
        for round in 1..=MAX_TRACES {
            let cuts: Vec<_> = proposals.iter().map(|(index, quad)| (pictures[*index], [tracer_view(quad)])).collect();
            let traced = self.tracer.run(&cuts, |view, _, output| tracer::trace(output, &proposals[view].1))?;
            for ((index, proposal), grid) in std::mem::take(&mut proposals).into_iter().zip(traced) {
                let Some(grid) = grid else { continue };
                let corners = grid.lattice.corners();
                let moved = shift(&proposal, &corners);
                if round < MAX_TRACES
                    && grid.sureness >= HOPELESS
                    && (moved > SETTLED || grid.sureness < SURE && moved > SETTLED / 4.0)
                {
                    proposals.push((index, corners));
                } else {
                    grids.push((index, grid));
                }
            }
        }
        Ok(grids)
    }
}

/// Any grid lies whole in one of them.
fn panes(picture: &Picture) -> impl Iterator<Item = Quad> {
    let Point { x: width, y: height } = picture.size();
    let (short, long) = (width.min(height), width.max(height));
    let length = if long > MAX_ASPECT * short { 2.0 * short } else { long };
    let steps = ((long - length) / short).ceil();
    let count = if short < 8.0 * MIN_CELL_PIXELS { 0 } else { steps as usize + 1 };
    (0..count).map(move |step| match step as f32 * (long - length) / steps.max(1.0) {
        start if width > height => Quad::rectangle(start, 0.0, length, short),
        start => Quad::rectangle(0.0, start, short, length),
    })
}

fn is_settled(pane: &Quad, grids: &[Located], share: f32) -> bool {
    let spans = |corners: Quad| pane.contains(corners.centre()) && corners.size() >= share * pane.size();
    grids.iter().any(|grid| grid.sureness >= SURE && spans(grid.lattice.corners()))
}

fn is_readable(picture: &Picture, grid: &Located) -> bool {
    let frame = picture.frame();
    grid.sureness >= MIN_SURENESS
        && grid.lattice.corners().elongation() <= MAX_ELONGATION
        && grid.lattice.corners().size() >= 9.0 * MIN_CELL_PIXELS
        && Cell::all().filter(|&cell| frame.contains(grid.lattice.cell(cell).centre())).count() >= MIN_CELLS_IN_FRAME
}

/// The farthest that any corner has moved, in cells.
fn shift(from: &Quad, to: &Quad) -> f32 {
    (0..4).map(|i| to.0[i].distance(from.0[i])).fold(0.0, f32::max) * 9.0 / to.size()
}

/// Overlapping views propose the same thing again and again, and most such things are no grid.
fn may_try(&(index, quad): &In<Quad>, tried: &mut Proposals, most: usize) -> bool {
    let is_alike = |(of, other): &&In<Quad>| {
        let (small, large) = (quad.size().min(other.size()), quad.size().max(other.size()));
        *of == index && large < ALIKE.0 * small && quad.centre().distance(other.centre()) < ALIKE.1 * large
    };
    let is_new = tried.iter().filter(is_alike).count() < most;
    tried.extend(is_new.then_some((index, quad)));
    is_new
}

fn overlap(a: &Quad, b: &Quad) -> bool {
    a.contains(b.centre()) || b.contains(a.centre())
}

/// Of lattices that overlap, at most one is a grid.
fn keep_surest(grids: &mut Vec<Located>, new: Located) {
    let competes = |old: &Located| overlap(&old.lattice.corners(), &new.lattice.corners());
    if !grids.iter().any(|old| competes(old) && old.sureness >= new.sureness) {
        grids.retain(|old| !competes(old));
        grids.push(new);
    }
}

/// The finder is weakest where a grid stands on a corner, since it must then pick one of two to call the first.
fn askew_views(pane: &Quad) -> Vec<Quad> {
    let size = pane.0[2] - pane.0[0];
    vec![square(pane.centre(), size.x.max(size.y) * 1.1, 0.6)]
}

/// The four corners and the middle.
fn closer_views(pane: &Quad) -> Vec<Quad> {
    let toward = |fixed: Point| pane.map(|corner| fixed + (corner - fixed) * CLOSER);
    pane.0.into_iter().chain([pane.centre()]).map(toward).collect()
}

fn square(centre: Point, side: f32, turn: f32) -> Quad {
    Quad::UNIT.map(|corner| centre + ((corner - Point::new(0.5, 0.5)) * side).rotated(turn))
}
