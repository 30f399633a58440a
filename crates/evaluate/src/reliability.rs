//! Whether stated probabilities come true as often as they say.

use serde::{Deserialize, Serialize};

use crate::{mean, share};

/// Of equal width, each with its upper edge.
pub(crate) const BINS: usize = 15;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bin {
    pub count: u64,
    pub hits: u64,
    pub stated: f64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Bins(pub [Bin; BINS]);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reliability {
    /// The gap between accuracy and confidence: its mean over the bins by their size, and its largest.
    pub ece: Option<f64>,
    pub mce: Option<f64>,
    /// The mean of each class's own ECE.
    pub classwise_ece: Option<f64>,
    pub nll: Option<f64>,
    pub brier: Option<f64>,
    /// The mean over the bins of the squared gap.
    pub binned_brier: Option<f64>,
    pub bins: Vec<ReliabilityBin>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReliabilityBin {
    pub from: f64,
    pub to: f64,
    pub count: u64,
    pub confidence: Option<f64>,
    pub accuracy: Option<f64>,
}

pub(crate) fn bin_of(probability: f64) -> usize {
    // Nearly all lie in the first bin or the last, and `ceil` is a call into the C library on most x86 builds.
    match probability * BINS as f64 {
        ..=1.0 => 0,
        place if place > (BINS - 1) as f64 => BINS - 1,
        place => (place.ceil() as usize).max(1) - 1,
    }
}

/// As scikit-learn does, it takes nothing for less likely than a rounding error.
pub(crate) fn surprise(probability: f64) -> f64 {
    -probability.max(f64::EPSILON).ln()
}

impl Bin {
    pub(crate) fn add(&mut self, stated: f64, came_true: bool) {
        (self.count, self.hits, self.stated) = (self.count + 1, self.hits + u64::from(came_true), self.stated + stated);
    }

    fn gap(&self) -> Option<f64> {
        mean((self.hits as f64 - self.stated).abs(), self.count)
    }
}

impl Bins {
    pub(crate) fn add(&mut self, stated: f64, came_true: bool) {
        self.0[bin_of(stated)].add(stated, came_true);
    }

    pub(crate) fn count(&self) -> u64 {
        self.0.iter().map(|bin| bin.count).sum()
    }

    pub(crate) fn ece(&self) -> Option<f64> {
        self.mean_gap(1)
    }

    fn mean_gap(&self, power: i32) -> Option<f64> {
        mean(self.0.iter().filter_map(|bin| Some(bin.gap()?.powi(power) * bin.count as f64)).sum(), self.count())
    }

    /// `surprise` and `squared_error` are sums over all that was added.
    pub(crate) fn report(&self, classwise_ece: Option<f64>, surprise: f64, squared_error: f64) -> Reliability {
        let bin = |(index, bin): (usize, &Bin)| ReliabilityBin {
            from: index as f64 / BINS as f64,
            to: (index + 1) as f64 / BINS as f64,
            count: bin.count,
            confidence: mean(bin.stated, bin.count),
            accuracy: share(bin.hits, bin.count),
        };
        Reliability {
            ece: self.ece(),
            mce: self.0.iter().filter_map(Bin::gap).reduce(f64::max),
            classwise_ece,
            nll: mean(surprise, self.count()),
            brier: mean(squared_error, self.count()),
            binned_brier: self.mean_gap(2),
            bins: self.0.iter().enumerate().map(bin).collect(),
        }
    }
}
