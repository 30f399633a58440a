//! Guided search: a beam of the likeliest partial grids that the rules allow. What falls out of the beam is set aside,
//! and taken up again when the beam dies, so a solution is found whatever the network says.

use ninefold_sudoku::{Candidates, Grid};

use super::{Attempt, Network, NetworkError};
use crate::spend;

#[derive(Clone, Copy)]
struct Branch {
    /// The log-probability of the guesses that led here.
    score: f32,
    candidates: Candidates,
}

/// Each branch is split at its surest open cell, which counts as a guess.
pub fn guided(network: &mut Network, puzzle: &Grid, width: usize, guesses: &mut u64) -> Result<Attempt, NetworkError> {
    let root = Candidates::from(puzzle).narrowed().map(|candidates| Branch { score: 0.0, candidates });
    // Both are sorted with the likeliest last.
    let (mut beam, mut aside) = (Vec::from_iter(root), Vec::new());
    while !beam.is_empty() {
        let mut next = Vec::new();
        for Branch { score, candidates } in beam.into_iter().rev() {
            let grid = Grid::from_fn(|cell| candidates.of(cell).single());
            let opinion = network.ask(&grid)?;
            let Some(cell) = opinion.surest(|cell| grid[cell].is_none()).filter(|_| !opinion.obeys_rules) else {
                return Ok(Attempt::Solution(opinion.grid));
            };
            if spend(guesses).is_none() {
                return Ok(Attempt::OutOfBudget);
            }
            next.extend(candidates.of(cell).iter().filter_map(|digit| {
                let candidates = candidates.with(cell, digit).narrowed()?;
                Some(Branch { score: score + opinion.logs[cell][digit.index()], candidates })
            }));
        }
        beam = likeliest(width, if next.is_empty() { &mut aside } else { &mut next });
        aside.append(&mut next);
    }
    Ok(Attempt::Unsolvable)
}

fn likeliest(count: usize, branches: &mut Vec<Branch>) -> Vec<Branch> {
    branches.sort_by(|a, b| a.score.total_cmp(&b.score));
    branches.split_off(branches.len().saturating_sub(count))
}
