//! Plain backtracking: the first empty cell takes each digit that its row, column and box lack.

use ninefold_sudoku::{Cell, DigitSet, Grid, Solutions, check};

use crate::spend;

/// Every digit that is placed counts as a guess.
pub fn backtracking(puzzle: &Grid, guesses: &mut u64) -> Option<Solutions> {
    if check::clashes(puzzle).next().is_some() {
        return Some(Solutions::None);
    }
    let mut search = Search { grid: *puzzle, lacking: [DigitSet::ALL; 27], found: Solutions::None };
    for (cell, digit) in puzzle.filled() {
        for unit in cell.units() {
            search.lacking[unit].remove(digit);
        }
    }
    let empty: Vec<_> = Cell::all().filter(|&cell| puzzle[cell].is_none()).map(|cell| (cell, cell.units())).collect();
    search.fill(&empty, guesses).map(|()| search.found)
}

struct Search {
    grid: Grid,
    lacking: [DigitSet; 27],
    found: Solutions,
}

impl Search {
    fn fill(&mut self, empty: &[(Cell, [usize; 3])], guesses: &mut u64) -> Option<()> {
        let Some((&(cell, units), rest)) = empty.split_first() else {
            self.found = self.found.and(self.grid);
            return Some(());
        };
        let before = units.map(|unit| self.lacking[unit]);
        for digit in (before[0] & before[1] & before[2]).iter() {
            spend(guesses)?;
            self.grid[cell] = Some(digit);
            units.iter().for_each(|&unit| self.lacking[unit].remove(digit));
            self.fill(rest, guesses)?;
            units.iter().zip(before).for_each(|(&unit, lacking)| self.lacking[unit] = lacking);
            if self.found.are_several() {
                break;
            }
        }
        Some(())
    }
}
