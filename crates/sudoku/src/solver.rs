//! The exact solver: one 81-bit board of candidate cells for each digit, naked and hidden singles, and a guess
//! on a cell with the fewest candidates.

use crate::{Cell, Digit, DigitSet, Grid, PerCell, UNITS};

type Board = u128;

const EVERY_CELL: Board = (1 << Cell::COUNT) - 1;

const UNIT_BOARDS: [Board; 27] = {
    let mut boards = [0; 27];
    let mut index = 0;
    while index < 27 * 9 {
        boards[index / 9] |= 1 << UNITS[index / 9][index % 9].index();
        index += 1;
    }
    boards
};

static PEERS: [Board; Cell::COUNT] = {
    let mut peers = [0; Cell::COUNT];
    let mut index = 0;
    while index < Cell::COUNT {
        let [row, col, block] = Cell::new(index).units();
        peers[index] = (UNIT_BOARDS[row] | UNIT_BOARDS[col] | UNIT_BOARDS[block]) & !(1 << index);
        index += 1;
    }
    peers
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Solutions {
    None,
    One(Grid),
    /// Two of them.
    Several(Grid, Grid),
}

impl Solutions {
    /// The solution, if there is exactly one.
    pub fn unique(self) -> Option<Grid> {
        match self {
            Self::One(solution) => Some(solution),
            _ => None,
        }
    }

    /// Some solution, if there is any.
    pub fn any(self) -> Option<Grid> {
        match self {
            Self::None => None,
            Self::One(solution) | Self::Several(solution, _) => Some(solution),
        }
    }
}

impl Grid {
    pub fn solve(&self) -> Solutions {
        Candidates::from(self).solve()
    }
}

/// The digits that each cell may still hold.
#[derive(Clone, Copy, Debug)]
pub struct Candidates {
    boards: [Board; 9],
    /// Cells whose digit has not been struck from their peers yet.
    open: Board,
}

impl From<&Grid> for Candidates {
    fn from(grid: &Grid) -> Self {
        let mut candidates = Self { boards: [EVERY_CELL; 9], open: EVERY_CELL };
        for (cell, digit) in grid.filled() {
            candidates.assume(1 << cell.index(), digit.index());
        }
        candidates
    }
}

impl From<&PerCell<DigitSet>> for Candidates {
    fn from(sets: &PerCell<DigitSet>) -> Self {
        let mut boards = [0; 9];
        for (cell, set) in sets.iter() {
            set.iter().for_each(|digit| boards[digit.index()] |= 1 << cell.index());
        }
        Self { boards, open: EVERY_CELL }
    }
}

impl Candidates {
    pub fn of(&self, cell: Cell) -> DigitSet {
        Digit::all().filter(|digit| self.boards[digit.index()] >> cell.index() & 1 == 1).collect()
    }

    /// What is left after naked and hidden singles, or `None` if they end in a contradiction.
    pub fn narrowed(mut self) -> Option<Self> {
        self.propagate().map(|_| self)
    }

    pub fn solve(self) -> Solutions {
        self.solve_within(u64::MAX).expect("an unbounded search ends with an answer")
    }

    /// As [`solve`](Self::solve), or `None` if that takes more than `guesses` guesses.
    pub fn solve_within(self, mut guesses: u64) -> Option<Solutions> {
        let mut found = Solutions::None;
        self.search(&mut found, &mut guesses).map(|()| found)
    }

    fn search(mut self, found: &mut Solutions, guesses: &mut u64) -> Option<()> {
        let Some(pairs) = self.propagate() else { return Some(()) };
        if self.open == 0 {
            let grid = Grid::from_fn(|cell| self.of(cell).iter().next());
            *found = found.any().map_or(Solutions::One(grid), |first| Solutions::Several(first, grid));
            return Some(());
        }
        let cell = if pairs != 0 { pairs.trailing_zeros() as usize } else { self.tightest_open_cell() };
        for digit in self.of(Cell::new(cell)).iter() {
            *guesses = guesses.checked_sub(1)?;
            let mut guess = self;
            guess.assume(1 << cell, digit.index());
            guess.search(found, guesses)?;
            if matches!(found, Solutions::Several(..)) {
                break;
            }
        }
        Some(())
    }

    fn tightest_open_cell(&self) -> usize {
        members(self.open).min_by_key(|&cell| self.of(Cell::new(cell)).len()).expect("a cell is open")
    }

    /// Strikes every other digit from `cells`.
    fn assume(&mut self, cells: Board, digit: usize) {
        for (other, board) in self.boards.iter_mut().enumerate() {
            *board &= if other == digit { EVERY_CELL } else { !cells };
        }
    }

    /// Places singles until there are none. Returns the cells with two candidates, or `None` on a contradiction.
    fn propagate(&mut self) -> Option<Board> {
        loop {
            let (mut once, mut twice, mut thrice) = (0, 0, 0);
            for board in self.boards {
                thrice |= twice & board;
                twice |= once & board;
                once |= board;
            }
            if once != EVERY_CELL {
                return None;
            }
            let singles = self.open & !twice;
            if singles != 0 {
                self.open &= !singles;
                for board in &mut self.boards {
                    *board &= !members(*board & singles).fold(0, |struck, cell| struck | PEERS[cell]);
                }
            } else if self.open == 0 || !self.assume_hidden_singles()? {
                return Some(twice & !thrice);
            }
        }
    }

    /// Whether any was found, or `None` if a unit has no room for some digit.
    fn assume_hidden_singles(&mut self) -> Option<bool> {
        let mut found = false;
        for digit in 0..9 {
            let mut alone = 0;
            for unit in UNIT_BOARDS {
                let places = self.boards[digit] & unit;
                if places & places.checked_sub(1)? == 0 {
                    alone |= places & self.open;
                }
            }
            if alone != 0 {
                self.assume(alone, digit);
                found = true;
            }
        }
        Some(found)
    }
}

fn members(mut board: Board) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (board != 0).then(|| board.trailing_zeros() as usize)?;
        board &= board - 1;
        Some(lowest)
    })
}
