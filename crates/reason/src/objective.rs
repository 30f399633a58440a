//! What is asked of the optimiser: a mode, and the paper's variations on what a reading costs.

use serde::{Deserialize, Serialize};

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Mode {
    /// The most likely class of each cell, then a plain solve.
    Baseline,
    /// The cheapest reading that has a solution.
    Joint,
    /// The cheapest reading that has exactly one solution.
    Unique,
    /// As `Unique`, but handwriting may be wrong.
    #[default]
    Wildcard,
}

#[derive(Clone, Copy, Debug)]
pub struct Objective {
    pub mode: Mode,
    /// γ, which only [`Mode::Wildcard`] uses.
    pub wildcard: f32,
    /// α. With it, a digit costs α times its printed class and 1 - α times its handwritten one, and a free cell α times
    /// as much as without.
    pub style: Option<f32>,
    /// Of each cell's ten choices, only so many of the likeliest are allowed.
    pub top_k: usize,
    /// A choice that is less likely is not allowed, unless it is the cell's likeliest.
    pub threshold: f32,
}

impl Objective {
    /// With the plain cost, and every choice allowed.
    pub fn new(mode: Mode, wildcard: f32) -> Self {
        Self { mode, wildcard, style: None, top_k: 10, threshold: 0.0 }
    }
}
