//! `ninefold._native`, which only wraps the library's types and maps its errors. Results cross as JSON, so that Python
//! has each field that the library serialises. The package in `python/ninefold` is what users see.

mod patience;
mod puzzles;
mod reader;
mod runs;

use std::ffi::OsString;
use std::fmt::Display;
use std::str::FromStr;

use pyo3::exceptions::{PyException, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(ninefold, Error, PyException, "The work could not be finished. Trying again may help.");

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        Error, main,
        puzzles::{check, reason, solve},
        reader::Reader,
        runs::{export, run, status},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

/// The `ninefold` command. Returns its exit code.
#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| ninefold::cli::main(arguments))
}

/// What the command calls bad usage is a `ValueError`.
fn raised(error: ninefold::Error) -> PyErr {
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    let message = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
    if error.is_usage() { PyValueError::new_err(message) } else { Error::new_err(message) }
}

fn parsed<T: FromStr<Err: Display>>(what: &str, text: &str) -> PyResult<T> {
    text.parse().map_err(|cause| PyValueError::new_err(format!("{text:?} is no {what}: {cause}")))
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("results are valid JSON")
}
