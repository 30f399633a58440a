//! Reads the finder network's output. Each place in a thumbnail says whether it lies in a grid, and where that
//! grid's corners are; the places that agree make one proposal.

use crate::network::sigmoid;
use crate::{Homography, Point, Quad};

/// Input pixels to a place.
const STRIDE: usize = 8;
/// For each place: the logit of lying in a grid, and four corners as offsets, in sides of the view.
const CHANNELS: usize = 9;
/// The least belief with which a place votes, and from which a proposal is more than a hint. A small grid full of digits
/// looks much like text, so the first is low; about one newspaper photo in eight then pays for a closer look.
const MIN_BELIEF: f32 = 0.03;
const FIRM: f32 = 0.25;
/// Voters belong together when their centres lie within this share of the grid's side.
const AGREEMENT: f32 = 0.25;
/// Keeps a voter right on a corner, in shares of the grid's side, from outweighing all others.
const NEARNESS: f32 = 0.2;

pub(crate) fn outputs(side: usize) -> usize {
    (side / STRIDE).pow(2) * CHANNELS
}

pub(crate) struct Proposal {
    pub corners: Quad,
    pub is_firm: bool,
}

struct Vote {
    place: Point,
    belief: f32,
    corners: Quad,
}

/// The proposed grids, surest first, in the coordinates of the picture that `view` was cut from.
pub(crate) fn proposals(output: &[f32], view: &Quad) -> Vec<Proposal> {
    let places = output.as_chunks::<CHANNELS>().0;
    let side = places.len().isqrt();
    let mut votes: Vec<Vote> = (places.iter().enumerate())
        .filter(|(_, numbers)| sigmoid(numbers[0]) >= MIN_BELIEF)
        .map(|(index, numbers)| {
            let place = Point::in_raster(index, side);
            let corners = Quad(std::array::from_fn(|i| place + Point::new(numbers[1 + 2 * i], numbers[2 + 2 * i])));
            Vote { place, belief: sigmoid(numbers[0]), corners }
        })
        .collect();
    let to_picture = Homography::onto(view);
    let mut found = Vec::new();
    while let Some(&Vote { corners: leader, belief, .. }) = votes.iter().max_by(|a, b| a.belief.total_cmp(&b.belief)) {
        let agrees = |vote: &mut Vote| vote.corners.centre().distance(leader.centre()) <= AGREEMENT * leader.size();
        let party: Vec<Vote> = votes.extract_if(.., |vote| vote.corners == leader || agrees(vote)).collect();
        let corners = Quad(std::array::from_fn(|corner| consensus(&party, corner, leader.size())));
        // Places just outside a grid have some belief in it too.
        votes.retain(|vote| !corners.scaled(if vote.belief < FIRM { 1.15 } else { 1.0 }).contains(vote.place));
        if corners.is_convex() {
            found.push(Proposal { corners: corners.map(|corner| to_picture.apply(corner)), is_firm: belief >= FIRM });
        }
    }
    found
}

/// A place sees the corners near it best, so its word on those counts for more.
fn consensus(party: &[Vote], corner: usize, size: f32) -> Point {
    let (mut sum, mut total) = (Point::default(), 0.0);
    for vote in party {
        let said = vote.corners.0[corner];
        let weight = vote.belief / (said.distance(vote.place) / size + NEARNESS).powi(2);
        sum = sum + said * weight;
        total += weight;
    }
    sum * (1.0 / total)
}
