//! A bundle's `calibration.json`: how logits become probabilities, and how sure `solved` has to be.

use ninefold_sudoku::Mark;
use serde::{Deserialize, Serialize};

use crate::manifest::one;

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

/// What turns perception's figures into leads, in nats, over a grid that is misplaced, turned, or partly hidden.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SightWeights {
    /// Times how far the sureness of location is above a half.
    pub location: f32,
    /// Times the lead of the chosen orientation, whose cells' votes are not independent.
    pub orientation: f32,
    /// Times a cell's logit of being in sight.
    pub hidden: f32,
}

impl Default for SightWeights {
    fn default() -> Self {
        Self { location: 26.0, orientation: 0.6, hidden: 2.0 }
    }
}

/// Other fields are passed over, since bundles of format 1 have thresholds that the margin now stands for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// Logits are divided by this before the softmax.
    pub temperature: f32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scaling: Option<Scaling>,
    /// γ: how much of a cell's probability of being an entry a wildcard keeps.
    pub wildcard: f32,
    /// The share of players who make a mistake on a page.
    #[serde(default = "a_half")]
    pub careless: f32,
    /// The odds, in nats, against one particular misprint. The rules overrule the network's clues by no more than that.
    pub repair_limit: f32,
    #[serde(default)]
    pub sight: SightWeights,
    /// Multiplies the lead over a rival that only takes a right entry for a clue, or the reverse.
    #[serde(default = "one")]
    pub role: f32,
    /// The least log-odds of `confidence` for `solved`.
    pub margin: f32,
    /// The log-odds of `confidence` are this times the reading's raw log-odds, plus the intercept.
    pub confidence_slope: f32,
    pub confidence_intercept: f32,
}

fn a_half() -> f32 {
    0.5
}

/// What reasoning uses where a bundle has no calibration.
impl Default for Calibration {
    fn default() -> Self {
        Self {
            temperature: 1.0,
            scaling: None,
            wildcard: 0.793,
            careless: a_half(),
            repair_limit: 8.0,
            sight: SightWeights::default(),
            role: one(),
            margin: 5.0,
            confidence_slope: 1.0,
            confidence_intercept: 0.0,
        }
    }
}

impl Calibration {
    /// The logits whose softmax is calibrated.
    #[inline]
    pub fn scaled(&self, logits: &Logits) -> Logits {
        let tempered = logits.map(|logit| logit / self.temperature);
        self.scaling.as_ref().map_or(tempered, |scaling| scaling.apply(&tempered, &Scaling::inputs(&tempered)))
    }

    /// The log-odds of `confidence`.
    pub fn log_odds(&self, raw: f64) -> f64 {
        f64::from(self.confidence_slope) * raw + f64::from(self.confidence_intercept)
    }

    pub(crate) fn validate(&self) -> Result<(), String> {
        let ranges = [
            ("temperature", self.temperature, 0.01..=100.0),
            ("wildcard", self.wildcard, 0.01..=1.0),
            ("careless", self.careless, 0.001..=0.9),
            ("repair_limit", self.repair_limit, 0.0..=100.0),
            ("role", self.role, 0.0..=100.0),
            ("margin", self.margin, 0.0..=100.0),
            ("sight.location", self.sight.location, 0.0..=1000.0),
            ("sight.orientation", self.sight.orientation, 0.0..=100.0),
            ("sight.hidden", self.sight.hidden, 0.0..=100.0),
            ("confidence_slope", self.confidence_slope, 0.0..=100.0),
            ("confidence_intercept", self.confidence_intercept, -100.0..=100.0),
        ];
        match ranges.into_iter().find(|(_, value, range)| !range.contains(value)) {
            Some((name, value, range)) => Err(format!("{name} is {value}, outside {range:?}")),
            None => Ok(()),
        }
    }
}
