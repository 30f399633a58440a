//! Other ways to solve a text puzzle, to compare with the exact solver. Nothing in the main job uses them.
//!
//! Each search counts down the guesses that it is given, and returns `None` if they run out.

mod ac3;
mod backtracking;
mod neural;
mod pumpkin;

pub use ac3::ac3;
pub use backtracking::backtracking;
pub use neural::{Attempt, Network, NetworkError, RELATIONAL, guided, iterative, one_pass};
pub use pumpkin::pumpkin;

fn spend(guesses: &mut u64) -> Option<()> {
    *guesses = guesses.checked_sub(1)?;
    Some(())
}
