//! What a cell network says of one cell, and what all the cells of a grid say of which way is up.

use std::ops::Range;

use ninefold_model::log_sum_exp;
use ninefold_sudoku::{Candidates, Cell, Grid, Mark, Sheet};

use crate::{Homography, Lattice, Point, Quad, Tones};

/// The side of a cell's crop, in cells. The overlap takes in digits that stray, and forgives the lattice.
pub const CELL_SPAN: f32 = 1.25;
/// The height, in sides of the crop, that the quick network gives to the digit of a cell without one.
pub const EMPTY_SPOT: f32 = 0.6;
/// The side of a close-up, in heights of its digit, and its bounds in sides of the crop.
const CLOSE_UP: f32 = 1.45;
const CLOSE_UP_BOUNDS: (f32, f32) = (0.33, 0.95);

/// Four turns, each also mirrored.
pub const POSES: usize = 8;
/// The classes, and the logits of holding pencilled candidates and of being hidden.
pub(crate) const CAREFUL_OUTPUTS: usize = Mark::CLASSES + 2;
/// Then the poses, and the digit's place and height.
pub(crate) const QUICK_OUTPUTS: usize = CAREFUL_OUTPUTS + POSES + 3;
/// The most, in nats, that one cell counts against a pose, so that a 6 taken for a 9 cannot outvote the rest.
const MAX_VOTE: f32 = 4.0;
/// The classes that are blank, clues and entries.
pub(crate) const KINDS: [Range<usize>; 3] = [0..1, 1..10, 10..Mark::CLASSES];

/// Far more guesses than any published puzzle takes.
const MAX_GUESSES: u64 = 20_000;

/// If it has just one.
pub(crate) fn solution_of_the_print(sheet: &Sheet) -> Option<Grid> {
    Candidates::from(&sheet.givens()).solve_within(MAX_GUESSES)?.unique()
}

#[derive(Clone, Debug)]
pub struct CellScores {
    /// In the order of [`Mark::class`]. Until the page is weighed, print counts as a clue and handwriting as an entry.
    pub logits: [f32; Mark::CLASSES],
    /// The logit of the digit's being handwritten, where that is known apart from its being an entry.
    pub handwritten: Option<f32>,
    /// The logit of holding pencilled candidates.
    pub pencil: f32,
    /// The logit of being covered, or outside the picture.
    pub hidden: f32,
    /// Log-likelihoods, in the order of [`Pose`].
    poses: [f32; POSES],
    /// From the middle of the crop to the middle of the digit, in sides of the crop.
    pub(crate) offset: Point,
    /// The logarithm of the digit's height, in sides of the crop.
    pub(crate) size: f32,
    pub(crate) tones: Tones,
    /// The careful network's features, once it has looked.
    pub(crate) study: Option<Box<[f32]>>,
}

impl CellScores {
    /// What the quick network is shown of a cell.
    pub fn view(lattice: &Lattice, cell: Cell) -> Quad {
        lattice.cell(cell).scaled(CELL_SPAN)
    }

    /// What the careful network is shown: the same, and a close-up of the digit, so that all digits are one size to it.
    pub fn careful_views(&self, lattice: &Lattice, cell: Cell) -> [Quad; 2] {
        let whole = Self::view(lattice, cell);
        let (map, side) =
            (Homography::onto(&whole), (CLOSE_UP * self.size.exp()).clamp(CLOSE_UP_BOUNDS.0, CLOSE_UP_BOUNDS.1));
        [whole, Quad::UNIT.scaled(side).map(|corner| map.apply(corner + self.offset))]
    }

    pub(crate) fn from_quick(tones: Tones, output: &[f32]) -> Self {
        let [x, y, size] = std::array::from_fn(|index| output[CAREFUL_OUTPUTS + POSES + index]);
        Self {
            logits: std::array::from_fn(|class| output[class]),
            pencil: output[Mark::CLASSES],
            hidden: output[Mark::CLASSES + 1],
            poses: std::array::from_fn(|pose| output[CAREFUL_OUTPUTS + pose]),
            offset: Point::new(x.clamp(-0.3, 0.3), y.clamp(-0.3, 0.3)),
            size,
            tones,
            handwritten: None,
            study: None,
        }
    }

    /// Moves these scores the share `weight` of the way to the careful network's.
    pub(crate) fn blend(&mut self, output: &[f32], weight: f32) {
        for (own, careful) in self.logits.iter_mut().chain([&mut self.pencil, &mut self.hidden]).zip(output) {
            *own += (careful - *own) * weight;
        }
        self.study = Some(output[CAREFUL_OUTPUTS..].into());
    }

    /// The log-probability of each of the [`KINDS`].
    pub(crate) fn kinds(&self) -> [f32; 3] {
        let sums = KINDS.map(|kind| log_sum_exp(&self.logits[kind]));
        let total = log_sum_exp(&sums);
        sums.map(|sum| sum - total)
    }

    /// How far, in nats, the likeliest class leads the next; and the next that shows another digit.
    pub fn leads(&self) -> (f32, f32) {
        let best = Mark::likeliest(&self.logits);
        let lead_over = |is_rival: &dyn Fn(Mark) -> bool| {
            let rivals = Mark::all().filter(|&mark| is_rival(mark));
            self.logits[best.class()] - rivals.map(|mark| self.logits[mark.class()]).fold(f32::MIN, f32::max)
        };
        (lead_over(&|mark| mark != best), lead_over(&|mark| mark.digit() != best.digit()))
    }
}

/// How the digits lie in their crops: mirrored left to right if 4 or more, and then turned clockwise by
/// the remainder in quarter turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pose(usize);

impl Pose {
    pub(crate) const UPRIGHT: Self = Self(0);

    /// The evidence for each pose, in nats.
    fn votes<'a>(cells: impl IntoIterator<Item = &'a CellScores>) -> [f32; POSES] {
        let mut votes = [0.0; POSES];
        for cell in cells {
            let best = cell.poses.into_iter().fold(f32::MIN, f32::max);
            votes.iter_mut().zip(cell.poses).for_each(|(sum, score)| *sum += (score - best).max(-MAX_VOTE));
        }
        votes
    }

    /// The likeliest pose, if it beats upright by `lead` nats; otherwise upright.
    pub(crate) fn of<'a>(cells: impl IntoIterator<Item = &'a CellScores>, lead: f32) -> Self {
        let votes = Self::votes(cells);
        let best =
            (0..POSES).max_by(|&a, &b| votes[a].total_cmp(&votes[b])).filter(|&best| votes[best] > votes[0] + lead);
        best.map_or(Self::UPRIGHT, Self)
    }

    /// The likeliest pose but upright, and how far upright leads it, in nats.
    pub(crate) fn runner_up<'a>(cells: impl IntoIterator<Item = &'a CellScores>) -> (Self, f32) {
        let votes = Self::votes(cells);
        let best = (1..POSES).max_by(|&a, &b| votes[a].total_cmp(&votes[b])).expect("there are other poses");
        (Self(best), votes[0] - votes[best])
    }

    /// The lattice through which digits in this pose are seen upright.
    pub(crate) fn undo(self, lattice: &Lattice) -> Lattice {
        let turned = (0..self.0 % 4).fold(lattice.clone(), |lattice, _| lattice.turned());
        if self.0 >= 4 { turned.mirrored() } else { turned }
    }
}
