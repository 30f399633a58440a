//! What follows without a guess.

use fearless_simd::{prelude::*, u16x16};

use super::board::{Board, Lines, but_lowest, where_empty};
use crate::DigitSet;

impl<S: Simd> Board<S> {
    /// Strikes digits until none can be. Returns false on a contradiction.
    #[inline(always)]
    pub(super) fn deduce(&mut self) -> bool {
        loop {
            let before = self.0;
            self.naked_singles();
            self.match_lines(Lines::Rows);
            self.match_lines(Lines::Columns);
            let present = self.hidden_singles();
            let (mut struck, mut least) = (self.splat(0), self.splat(!0));
            for (now, before) in self.0.iter().zip(before) {
                (struck, least) = (struck | (*now ^ before), least.min(*now));
            }
            if (least.simd_eq(0) | present.simd_ne(DigitSet::ALL.0)).any_true() {
                return false;
            }
            if struck.simd_eq(0).all_true() {
                return true;
            }
        }
    }

    /// A cell's only digit leaves the rest of its box.
    #[inline(always)]
    fn naked_singles(&mut self) {
        let (mut settled, mut placed) = (self.0, self.splat(0));
        for cell in &mut settled {
            *cell &= where_empty(but_lowest(*cell));
            placed |= *cell;
        }
        for (cell, settled) in self.0.iter_mut().zip(settled) {
            *cell &= !placed | settled;
        }
    }

    /// A digit with one place in a box takes it. Returns the digits that each box has any place for.
    #[inline(always)]
    fn hidden_singles(&mut self) -> u16x16<S> {
        let (mut once, mut twice) = (self.splat(0), self.splat(0));
        for cell in self.0 {
            (once, twice) = (once | cell, twice | (once & cell));
        }
        for cell in &mut self.0 {
            let alone = *cell & !twice;
            // Of two such digits in one cell, one is left with no place, which the next round notices.
            *cell &= (alone & !(alone - 1)) | where_empty(alone);
        }
        once
    }

    /// Three boxes side by side have a digit once in each of their lines. So it stays in a box's line only if the
    /// other two boxes can have it in the other two lines. This covers locked candidates, and carries singles from
    /// box to box.
    #[inline(always)]
    fn match_lines(&mut self, lines: Lines) {
        let mut beside = [[self.splat(0); 2]; 3];
        for (line, beside) in beside.iter_mut().enumerate() {
            let [a, b, c] = lines.triad(line);
            *beside = lines.neighbours(self.0[a] | self.0[b] | self.0[c]);
        }
        for line in 0..3 {
            let (next, last) = (beside[(line + 1) % 3], beside[(line + 2) % 3]);
            let possible = (next[0] & last[1]) | (next[1] & last[0]);
            for register in lines.triad(line) {
                self.0[register] &= possible;
            }
        }
    }
}
