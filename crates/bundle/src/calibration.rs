//! A bundle's `calibration.json`: how logits become probabilities, and how sure `solved` has to be.

use ninefold_sudoku::Mark;
use serde::{Deserialize, Serialize};

/// Log-probabilities below this say nothing more, so a scaling sees them as this.
const LEAST_LOG: f32 = -20.0;

/// A score for each class.
pub type Logits = [f32; Mark::CLASSES];

pub fn log_sum_exp(logits: &[f32]) -> f32 {
    let top = logits.iter().copied().fold(f32::MIN, f32::max);
    top + logits.iter().map(|logit| (logit - top).exp()).sum::<f32>().ln()
}

/// Vector or matrix scaling, as a correction to the log-probabilities that the temperature gives.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scaling {
    pub weights: Weights,
    pub bias: Logits,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Weights {
    Vector(Logits),
    Matrix(Box<[Logits; Mark::CLASSES]>),
}

impl Scaling {
    /// What the weights multiply: log-probabilities, in tens of nats.
    pub fn inputs(logits: &Logits) -> Logits {
        let total = log_sum_exp(logits);
        logits.map(|logit| (logit - total).max(LEAST_LOG) / 10.0)
    }

    pub fn apply(&self, logits: &Logits, inputs: &Logits) -> Logits {
        let weighted = |class: usize| match &self.weights {
            Weights::Vector(weights) => weights[class] * inputs[class],
            Weights::Matrix(rows) => rows[class].iter().zip(inputs).map(|(weight, input)| weight * input).sum(),
        };
        std::array::from_fn(|class| logits[class] + weighted(class) + self.bias[class])
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Calibration {
    /// Logits are divided by this before the softmax.
    pub temperature: f32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scaling: Option<Scaling>,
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
            scaling: None,
            wildcard: 0.793,
            mistake_rate: 0.01,
            repair_limit: 7.0,
            margin: 5.0,
            min_location: 0.7,
            min_orientation: 8.0,
            min_confidence: 0.5,
            confidence_slope: 1.0,
            confidence_intercept: 0.0,
        }
    }
}

impl Calibration {
    /// The logits whose softmax is calibrated.
    pub fn scaled(&self, logits: &Logits) -> Logits {
        let tempered = logits.map(|logit| logit / self.temperature);
        self.scaling.as_ref().map_or(tempered, |scaling| scaling.apply(&tempered, &Scaling::inputs(&tempered)))
    }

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
