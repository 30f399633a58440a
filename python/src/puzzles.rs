//! The library's functions that need no image.

use ninefold::{Limits, Objective};
use pyo3::prelude::*;

use crate::{json, parsed, raised};

#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub(crate) fn reason(
    py: Python,
    rows: Vec<Vec<f32>>,
    mode: &str,
    gamma: Option<f32>,
    alpha: Option<f32>,
    top_k: usize,
    threshold: f32,
    budget: Option<u64>,
) -> PyResult<String> {
    let wildcard = gamma.unwrap_or_else(ninefold::usual_gamma);
    let objective = Objective { mode: parsed("mode", mode)?, wildcard, style: alpha, top_k, threshold };
    let limits = Limits { steps: budget.unwrap_or(Limits::default().steps), ..Limits::default() };
    py.detach(|| ninefold::reason(&rows, &objective, &limits).map(|optimum| json(&optimum))).map_err(raised)
}

#[pyfunction]
pub(crate) fn solve(py: Python, puzzle: &str) -> PyResult<String> {
    let puzzle = parsed("grid", puzzle)?;
    Ok(py.detach(|| json(&ninefold::solve(&puzzle))))
}

#[pyfunction]
pub(crate) fn check(py: Python, digits: &str, givens: &str) -> PyResult<String> {
    let (digits, givens) = (parsed("grid", digits)?, parsed("grid", givens)?);
    Ok(py.detach(|| json(&ninefold::check(&digits, &givens))))
}
