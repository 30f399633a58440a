//! The textbook constraint solver: AC-3 first, and then a search that takes the cell with the minimum remaining values,
//! tries its least constraining value first, and checks forward.

use std::collections::VecDeque;
use std::sync::LazyLock;

use ninefold_sudoku::{Cell, Digit, DigitSet, Grid, PerCell, Solutions};

use crate::spend;

type Domains = PerCell<DigitSet>;

static PEERS: LazyLock<PerCell<Vec<Cell>>> = LazyLock::new(|| PerCell::from_fn(|cell| cell.peers().collect()));

/// A value counts as a guess unless it is its cell's last.
pub fn ac3(puzzle: &Grid, guesses: &mut u64) -> Option<Solutions> {
    let mut found = Solutions::None;
    if let Some(domains) = arc_consistent(PerCell::from_fn(|cell| puzzle[cell].map_or(DigitSet::ALL, DigitSet::only))) {
        search(&domains, &mut puzzle.clone(), &mut found, guesses)?;
    }
    Some(found)
}

fn arc_consistent(mut domains: Domains) -> Option<Domains> {
    let arcs_into = |cell: Cell| PEERS[cell].iter().map(move |&peer| (peer, cell));
    let mut arcs: VecDeque<(Cell, Cell)> = Cell::all().flat_map(arcs_into).collect();
    while let Some((cell, peer)) = arcs.pop_front() {
        // Two cells have to differ, so a value lacks support only where it is the peer's last.
        if let Some(taken) = domains[peer].single().filter(|&digit| domains[cell].contains(digit)) {
            strike(&mut domains[cell], taken)?;
            arcs.extend(arcs_into(cell).filter(|&(other, _)| other != peer));
        }
    }
    Some(domains)
}

fn search(domains: &Domains, grid: &mut Grid, found: &mut Solutions, guesses: &mut u64) -> Option<()> {
    let Some(cell) = Cell::all().filter(|&cell| grid[cell].is_none()).min_by_key(|&cell| domains[cell].len()) else {
        *found = found.and(*grid);
        return Some(());
    };
    let mut digits: Vec<Digit> = domains[cell].iter().collect();
    digits.sort_by_key(|&digit| PEERS[cell].iter().filter(|&&peer| domains[peer].contains(digit)).count());
    for (tried, &digit) in digits.iter().enumerate() {
        if found.are_several() {
            break;
        }
        if tried + 1 < digits.len() {
            spend(guesses)?;
        }
        let mut next = *domains;
        (next[cell], grid[cell]) = (DigitSet::only(digit), Some(digit));
        if PEERS[cell].iter().all(|&peer| strike(&mut next[peer], digit).is_some()) {
            search(&next, grid, found, guesses)?;
        }
    }
    grid[cell] = None;
    Some(())
}

/// `None` if that leaves nothing.
fn strike(domain: &mut DigitSet, digit: Digit) -> Option<()> {
    domain.remove(digit);
    (!domain.is_empty()).then_some(())
}
