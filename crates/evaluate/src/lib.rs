//! Judges models by their runs: scores a run against labels, calibrates a bundle, compares two runs, and turns the
//! question round to audit the labels. `docs/evaluation.md` defines each figure.

pub mod audit;
pub mod calibrate;
mod case;
mod cells;
mod change;
mod compare;
mod coverage;
mod drift;
mod evaluation;
mod gate;
mod interval;
mod metrics;
mod profile;
mod reliability;
mod truth;
mod walk;

pub use case::{Case, Cases};
pub use change::{Change, Changes, Grade};
pub use compare::{Comparison, Contest, Side};
pub use drift::{Drift, UnlabelledSide, compare_unlabelled};
pub use evaluation::{Evaluation, Slice, evaluate};
pub use gate::{Finding, GateLimits, GateVerdict, Measure};
pub use interval::most_wrong;
pub use metrics::Metrics;
pub use profile::{CONFIDENCE_EDGES, Profile};
pub use walk::Examples;

/// `None` where there is nothing to divide by.
fn share(part: u64, whole: u64) -> Option<f64> {
    mean(part as f64, whole)
}

fn mean(sum: f64, count: u64) -> Option<f64> {
    (count > 0).then(|| sum / count as f64)
}
