//! How the solver lays out a grid: a register for each of the nine places in a box, a lane for each box, and a bit for
//! each digit. So whatever concerns one box is plain logic between registers, done for all boxes at once.
//!
//! The sixteen lanes are four bands of four stacks. The fourth of each repeats the first, so no lane needs masking.

use fearless_simd::{prelude::*, u16x16, u64x4};

use crate::Cell;

pub(super) type Stored = [[u16; 16]; 9];

/// Which box each lane holds.
pub(super) const BOXES: [u16; 16] = [0, 1, 2, 0, 3, 4, 5, 3, 6, 7, 8, 6, 0, 1, 2, 0];

/// Each cell's register, and the first of its lanes.
const PLACES: [(u8, u8); Cell::COUNT] = {
    let (mut places, mut index) = ([(0, 0); Cell::COUNT], 0);
    while index < Cell::COUNT {
        let (row, col) = (index as u8 / 9, index as u8 % 9);
        places[index] = (row % 3 * 3 + col % 3, row / 3 * 4 + col / 3);
        index += 1;
    }
    places
};

#[inline]
pub(super) fn place_of(cell: Cell) -> (usize, usize) {
    let (register, lane) = PLACES[cell.index()];
    (register.into(), lane.into())
}

pub(super) fn stored(digits: impl Fn(Cell) -> u16) -> Stored {
    let mut stored = Stored::default();
    for cell in Cell::all() {
        let (register, lane) = place_of(cell);
        stored[register][lane] = digits(cell);
    }
    stored.map(|lanes| std::array::from_fn(|lane| lanes[lane / 4 % 3 * 4 + lane % 4 % 3]))
}

#[derive(Clone, Copy)]
pub(super) struct Board<S: Simd>(pub [u16x16<S>; 9]);

impl<S: Simd> Board<S> {
    #[inline(always)]
    pub(super) fn load(simd: S, stored: &Stored) -> Self {
        Self(stored.map(|lanes| lanes.simd_into(simd)))
    }

    #[inline(always)]
    pub(super) fn store(&self) -> Stored {
        self.0.map(Into::into)
    }

    #[inline(always)]
    pub(super) fn splat(&self, value: u16) -> u16x16<S> {
        u16x16::splat(self.0[0].simd, value)
    }
}

/// Rows, or columns.
#[derive(Clone, Copy)]
pub(super) enum Lines {
    Rows,
    Columns,
}

impl Lines {
    /// The registers of a triad: the three cells that a box has in one of its lines.
    #[inline(always)]
    pub(super) fn triad(self, line: usize) -> [usize; 3] {
        match self {
            Self::Rows => [3 * line, 3 * line + 1, 3 * line + 2],
            Self::Columns => [line, line + 3, line + 6],
        }
    }

    /// For each box, what the next box along these lines has, and what the one after that has.
    #[inline(always)]
    pub(super) fn neighbours<S: Simd>(self, lanes: u16x16<S>) -> [u16x16<S>; 2] {
        [self.shifted(lanes, 1), self.shifted(lanes, 2)]
    }

    #[inline(always)]
    fn shifted<S: Simd>(self, lanes: u16x16<S>, by: usize) -> u16x16<S> {
        match self {
            Self::Rows => {
                // Each half of the register holds two bands of eight bytes.
                let source = |byte: usize| byte % 16 / 8 * 8 + (byte % 8 / 2 + by) % 3 * 2 + byte % 2;
                let sources: [u8; 32] = std::array::from_fn(|byte| source(byte) as u8);
                lanes.swizzle_dyn_within_blocks(sources)
            }
            Self::Columns => {
                let bands: [u64; 4] = lanes.bitcast::<u64x4<S>>().into();
                u64x4::simd_from(lanes.simd, [bands[by], bands[(by + 1) % 3], bands[(by + 2) % 3], bands[by]]).bitcast()
            }
        }
    }
}

/// Each lane's digits but the lowest.
#[inline(always)]
pub(super) fn but_lowest<S: Simd>(digits: u16x16<S>) -> u16x16<S> {
    digits & (digits - 1)
}

/// All ones in the lanes that hold no digit.
#[inline(always)]
pub(super) fn where_empty<S: Simd>(digits: u16x16<S>) -> u16x16<S> {
    digits.simd_eq(0).select(u16x16::splat(digits.simd, !0), u16x16::splat(digits.simd, 0))
}
