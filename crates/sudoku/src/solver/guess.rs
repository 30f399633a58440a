//! Where to guess: a cell with the fewest digits, and among those the one with the most open peers, since the guess
//! then strikes the most.

use fearless_simd::{prelude::*, u16x16};

use super::board::{BOXES, Board, Lines, but_lowest, where_empty};

impl<S: Simd> Board<S> {
    /// The boards on which that cell does and does not hold its lowest digit, or `None` if every cell is settled.
    #[inline(always)]
    pub(super) fn guess(&self) -> Option<(Self, Self)> {
        let mut settled = self.0;
        for cell in &mut settled {
            *cell = where_empty(but_lowest(*cell));
        }
        // The least rank is the best. From the top, its bits hold the digits, the settled peers and the register.
        let mut ranks = self.splat(u16::MAX);
        for (register, peers) in self.peers_among(&settled).into_iter().enumerate() {
            ranks = ranks.min(self.0[register].count_ones() << 12 | peers << 4 | register as u16 | settled[register]);
        }
        let best = Some(ranks.reduce_min()).filter(|&rank| rank != u16::MAX)?;
        let (register, lane) = (usize::from(best & 15), ranks.simd_eq(best).to_bitmask().trailing_zeros() as usize);

        let elsewhere = !where_empty(u16x16::simd_from(ranks.simd, BOXES) ^ BOXES[lane]);
        let (mut with, mut without, others) = (*self, *self, but_lowest(self.0[register]));
        with.0[register] &= elsewhere | !others;
        without.0[register] &= elsewhere | others;
        Some((with, without))
    }

    /// For each cell, how many of the cells in its box and lines are `marked` with all ones.
    #[inline(always)]
    fn peers_among(&self, marked: &[u16x16<S>; 9]) -> [u16x16<S>; 9] {
        // All ones is minus one, so subtracting counts.
        let mut in_box = self.splat(0);
        for &cell in marked {
            in_box -= cell;
        }
        let mut counts = [in_box; 9];
        for lines in [Lines::Rows, Lines::Columns] {
            for line in 0..3 {
                let [a, b, c] = lines.triad(line);
                let [next, last] = lines.neighbours(marked[a] + marked[b] + marked[c]);
                for register in [a, b, c] {
                    counts[register] -= next + last;
                }
            }
        }
        counts
    }
}
