//! A bundle's `calibration.json`: how logits become probabilities, and how sure `solved` has to be.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Calibration {
    /// Logits are divided by this before the softmax.
    pub temperature: f32,
    /// γ: how much of a cell's probability of being handwritten a wildcard keeps.
    pub wildcard: f32,
    /// ε: the share of handwritten digits that are mistakes.
    pub mistake_rate: f32,
    /// The most, in nats, that the rules may overrule the network by before a page is reported as it is.
    pub repair_limit: f32,
    /// How much less likely, in nats, every rival reading must be for `solved`.
    pub margin: f32,
    /// The least sureness of location, from 0 to 1, for `solved`.
    pub min_location: f32,
    /// The least lead, in nats, of the chosen orientation over the next for `solved`.
    pub min_orientation: f32,
    /// The least `confidence` for `solved`. Unlike the margin, it also weighs print against handwriting.
    pub min_confidence: f32,
    /// `confidence` is the logistic function of this times the reading's raw log-odds, plus the intercept.
    pub confidence_slope: f32,
    pub confidence_intercept: f32,
}

/// What reasoning uses where a bundle has no calibration.
impl Default for Calibration {
    fn default() -> Self {
        Self {
            temperature: 1.0,
            wildcard: 0.793,
            mistake_rate: 0.01,
            repair_limit: 7.0,
            margin: 3.0,
            min_location: 0.7,
            min_orientation: 8.0,
            min_confidence: 0.5,
            confidence_slope: 1.0,
            confidence_intercept: 0.0,
        }
    }
}

impl Calibration {
    pub(crate) fn validate(&self) -> Result<(), String> {
        let ranges = [
            ("temperature", self.temperature, 0.01..=100.0),
            ("wildcard", self.wildcard, 0.01..=1.0),
            ("mistake_rate", self.mistake_rate, 1e-6..=0.5),
            ("repair_limit", self.repair_limit, 0.0..=100.0),
            ("margin", self.margin, 0.0..=100.0),
            ("min_location", self.min_location, 0.0..=1.0),
            ("min_orientation", self.min_orientation, 0.0..=1000.0),
            ("min_confidence", self.min_confidence, 0.0..=1.0),
            ("confidence_slope", self.confidence_slope, 0.0..=100.0),
            ("confidence_intercept", self.confidence_intercept, -100.0..=100.0),
        ];
        match ranges.into_iter().find(|(_, value, range)| !range.contains(value)) {
            Some((name, value, range)) => Err(format!("{name} is {value}, outside {range:?}")),
            None => Ok(()),
        }
    }
}
