//! Minimising a smooth loss, and choosing among models by cross-validation.

use std::cell::RefCell;

use argmin::core::{CostFunction, Error, Executor, Gradient};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;
use ninefold_model::PuzzleId;
use serde::Serialize;

pub(super) const FOLDS: usize = 5;
/// To be worth having, a more complicated model must lower the loss by this share, and by this many nats in all. Without
/// the second, a small set that has no errors would reward any amount of boldness.
const WORTHWHILE: (f64, f64) = (0.002, 10.0);
const MAX_STEPS: u64 = 40;
/// Steps that L-BFGS remembers.
const MEMORY: usize = 8;
/// The length of its first step, and the share of the loss that a step must gain.
const FIRST_STEP: f64 = 0.3;
const SETTLED: f64 = 1e-6;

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
    let penalised = |at: &[f64]| {
        let mut gradient: Vec<f64> = at.iter().map(|value| stiffness * value).collect();
        (loss(at, &mut gradient) + stiffness * squared(at) / 2.0, gradient)
    };
    let start = vec![0.0; parameters];
    let (value, gradient) = penalised(&start);
    let scale = FIRST_STEP / squared(&gradient).sqrt().max(1e-12);
    let problem = Scaled { loss: penalised, scale, last: RefCell::new((start.clone(), value, gradient)) };
    let solver = LBFGS::new(MoreThuenteLineSearch::new(), MEMORY).with_tolerance_cost(SETTLED * scale * value);
    let run = |solver: LBFGS<_, _, _, _>| {
        Executor::new(problem, solver).configure(|state| state.param(start).max_iters(MAX_STEPS)).run()
    };
    // It fails only where the loss is no number, and there is nothing to learn from that.
    solver.and_then(run).ok().and_then(|found| found.state.best_param).unwrap_or_else(|| vec![0.0; parameters])
}

/// A loss and its gradient are worked out together, and asked for apart.
struct Scaled<F> {
    loss: F,
    scale: f64,
    last: RefCell<(Vec<f64>, f64, Vec<f64>)>,
}

impl<F: Fn(&[f64]) -> (f64, Vec<f64>)> Scaled<F> {
    fn at(&self, at: &[f64]) -> (f64, Vec<f64>) {
        let (place, value, gradient) = &mut *self.last.borrow_mut();
        if place != at {
            (*place, (*value, *gradient)) = (at.to_vec(), (self.loss)(at));
        }
        (*value * self.scale, gradient.iter().map(|slope| slope * self.scale).collect())
    }
}

impl<F: Fn(&[f64]) -> (f64, Vec<f64>)> CostFunction for Scaled<F> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, at: &Vec<f64>) -> Result<f64, Error> {
        Ok(self.at(at).0)
    }
}

impl<F: Fn(&[f64]) -> (f64, Vec<f64>)> Gradient for Scaled<F> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, at: &Vec<f64>) -> Result<Vec<f64>, Error> {
        Ok(self.at(at).1)
    }
}

fn squared(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum()
}
