//! Reasoning: from a probability for every class of every cell to the most likely reading that obeys the rules.
//!
//! [`optimise`] finds the optimum of a [`Mode`]. [`assess`] turns that into what a record needs: what each cell
//! holds, and whether anything speaks against calling the grid solved.

mod assess;
mod costs;
mod nearby;
mod objective;
mod optimise;
mod other_solution;
mod page;
mod probabilities;
mod reading;
mod rivals;
mod search;
mod symmetry;

pub use assess::{Alternative, Assessment, Doubt, Sight, assess, logistic};
pub use objective::{Mode, Objective};
pub use optimise::{Answer, Limits, Outcome, Path, optimise};
pub use probabilities::{Probabilities, ProbabilitiesError};

/// The version of the rules by which a grid is `solved`. Every run records it, and all its records follow it. Raise it
/// with any change that gives other records for the same logits and calibration.
pub const RULES: u32 = 3;
