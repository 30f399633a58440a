//! Minimising a smooth loss, and choosing among models by cross-validation.

use ninefold_model::PuzzleId;
use serde::Serialize;

pub(super) const FOLDS: usize = 5;
/// To be worth having, a more complicated model must lower the loss by this share, and by this many nats in all. Without
/// the second, a small set that has no errors would reward any amount of boldness.
const WORTHWHILE: (f64, f64) = (0.002, 10.0);
const MAX_STEPS: usize = 40;
/// Steps that L-BFGS remembers.
const MEMORY: usize = 8;

/// How one method did on the puzzles that it was not fitted to.
#[derive(Debug, Serialize)]
pub struct Trial {
    pub method: String,
    /// The negative log-likelihood.
    pub loss: f64,
    pub chosen: bool,
}

pub(super) fn fold(puzzle: PuzzleId) -> usize {
    (puzzle.number() % FOLDS as u64) as usize
}

/// From the summed losses of each method in each fold, simplest method first. One replaces the best so far only if
/// it gains more than the folds disagree by. Returns its position.
pub(super) fn choose(methods: Vec<(String, [f64; FOLDS])>, count: f64) -> (usize, Vec<Trial>) {
    let mut best = 0;
    for (index, (_, losses)) in methods.iter().enumerate() {
        let gains: Vec<f64> = methods[best].1.iter().zip(losses).map(|(old, new)| old - new).collect();
        let mean = gains.iter().sum::<f64>() / FOLDS as f64;
        let error = (gains.iter().map(|gain| (gain - mean).powi(2)).sum::<f64>() / (FOLDS * (FOLDS - 1)) as f64).sqrt();
        if mean > error.max((WORTHWHILE.0 * losses.iter().sum::<f64>()).max(WORTHWHILE.1) / FOLDS as f64) {
            best = index;
        }
    }
    let trial = |(index, (method, losses)): (usize, (String, [f64; FOLDS]))| Trial {
        method,
        loss: losses.iter().sum::<f64>() / count,
        chosen: index == best,
    };
    (best, methods.into_iter().enumerate().map(trial).collect())
}

/// The parameters that minimise `loss` plus `stiffness / 2` times their squares, by L-BFGS from zero. `loss` adds its
/// gradient to its second argument.
pub(super) fn minimise(parameters: usize, stiffness: f64, loss: impl Fn(&[f64], &mut [f64]) -> f64) -> Vec<f64> {
    let evaluate = |at: &[f64]| {
        let mut gradient: Vec<f64> = at.iter().map(|value| stiffness * value).collect();
        (loss(at, &mut gradient) + stiffness * dot(at, at) / 2.0, gradient)
    };
    let mut at = vec![0.0; parameters];
    let (mut value, mut gradient) = evaluate(&at);
    // Each remembered step, and the change of the gradient over it.
    let mut history: Vec<(Vec<f64>, Vec<f64>)> = Vec::new();
    for _ in 0..MAX_STEPS {
        let direction = descent(&gradient, &history[history.len().saturating_sub(MEMORY)..]);
        let attempt = |halvings: i32| {
            let length = 0.5_f64.powi(halvings);
            let next = plus(&at, length, &direction);
            let (next_value, next_gradient) = evaluate(&next);
            (next_value < value + 1e-4 * length * dot(&gradient, &direction)).then_some((
                next,
                next_value,
                next_gradient,
            ))
        };
        let Some((next, next_value, next_gradient)) = (0..16).find_map(attempt) else { break };
        let (step, change, is_settled) =
            (plus(&next, -1.0, &at), plus(&next_gradient, -1.0, &gradient), value - next_value < 1e-6 * value);
        history.extend(Some((step, change)).filter(|(step, change)| dot(step, change) > 0.0));
        (at, value, gradient) = (next, next_value, next_gradient);
        if is_settled {
            break;
        }
    }
    at
}

fn descent(gradient: &[f64], history: &[(Vec<f64>, Vec<f64>)]) -> Vec<f64> {
    let (mut direction, mut shares) = (gradient.to_vec(), Vec::new());
    for (step, change) in history.iter().rev() {
        let share = dot(step, &direction) / dot(step, change);
        direction = plus(&direction, -share, change);
        shares.push(share);
    }
    let first = 0.3 / dot(gradient, gradient).sqrt().max(1e-12);
    let scale = history.last().map_or(first, |(step, change)| dot(step, change) / dot(change, change));
    direction.iter_mut().for_each(|value| *value *= scale);
    for ((step, change), share) in history.iter().zip(shares.into_iter().rev()) {
        direction = plus(&direction, share - dot(change, &direction) / dot(step, change), step);
    }
    direction.into_iter().map(|value| -value).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn plus(a: &[f64], times: f64, b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + times * b).collect()
}
