//! Reasoning: from a probability for every class of every cell to the most likely reading that obeys the rules.
//!
//! [`optimise`] finds the optimum of a [`Mode`]. [`assess`] turns that into what a record needs: what each cell
//! holds, and whether anything speaks against calling the grid solved.

mod assess;
mod costs;
mod objective;
mod optimise;
mod probabilities;
mod search;
mod shares;

pub use assess::{Assessment, Doubt, assess};
pub use objective::{Mode, Objective};
pub use optimise::{Answer, Limits, Outcome, Path, optimise};
pub use probabilities::{Probabilities, ProbabilitiesError};
