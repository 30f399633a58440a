//! What a cell network says of one cell, and what all the cells of a grid say of which way is up.

use ninefold_sudoku::Mark;

use crate::Lattice;

/// The side of a cell's crop, in cells. The overlap takes in digits that stray, and forgives the lattice.
pub const CELL_SPAN: f32 = 1.25;

const POSES: usize = 8;
/// The classes, the poses, and the logits of holding pencilled candidates and of being hidden.
pub(crate) const OUTPUTS: usize = Mark::CLASSES + POSES + 2;
/// The most, in nats, that one cell counts against a pose, so that a 6 taken for a 9 cannot outvote the rest.
const MAX_VOTE: f32 = 4.0;

#[derive(Clone, Copy, Debug)]
pub struct CellScores {
    /// In the order of [`Mark::class`].
    pub logits: [f32; Mark::CLASSES],
    /// The logit of holding pencilled candidates.
    pub pencil: f32,
    /// The logit of being covered, or outside the picture.
    pub hidden: f32,
    /// Log-likelihoods, in the order of [`Pose`].
    poses: [f32; POSES],
}

impl CellScores {
    pub(crate) fn from_output(output: &[f32]) -> Self {
        Self {
            logits: std::array::from_fn(|class| output[class]),
            poses: std::array::from_fn(|pose| output[Mark::CLASSES + pose]),
            pencil: output[OUTPUTS - 2],
            hidden: output[OUTPUTS - 1],
        }
    }

    /// How far, in nats, the likeliest class leads the next; and the next that shows another digit.
    pub(crate) fn leads(&self) -> (f32, f32) {
        let best = Mark::likeliest(&self.logits);
        let lead_over = |is_rival: &dyn Fn(Mark) -> bool| {
            let rivals = (0..Mark::CLASSES).filter(|&class| is_rival(Mark::from_class(class)));
            self.logits[best.class()] - rivals.map(|class| self.logits[class]).fold(f32::MIN, f32::max)
        };
        (lead_over(&|mark| mark != best), lead_over(&|mark| mark.digit() != best.digit()))
    }

    /// Moves these scores the share `weight` of the way to `other`.
    pub(crate) fn blend(&mut self, other: &Self, weight: f32) {
        let mix = |own: &mut f32, other: f32| *own += (other - *own) * weight;
        self.logits.iter_mut().zip(other.logits).for_each(|(own, other)| mix(own, other));
        self.poses.iter_mut().zip(other.poses).for_each(|(own, other)| mix(own, other));
        mix(&mut self.pencil, other.pencil);
        mix(&mut self.hidden, other.hidden);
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

    /// How far, in nats, upright leads every other pose.
    pub(crate) fn upright_lead<'a>(cells: impl IntoIterator<Item = &'a CellScores>) -> f32 {
        let votes = Self::votes(cells);
        votes[0] - votes[1..].iter().copied().fold(f32::MIN, f32::max)
    }

    /// The lattice through which digits in this pose are seen upright.
    pub(crate) fn undo(self, lattice: &Lattice) -> Lattice {
        let turned = (0..self.0 % 4).fold(lattice.clone(), |lattice, _| lattice.turned());
        if self.0 >= 4 { turned.mirrored() } else { turned }
    }
}
