//! Running a job into a folder, and reading any run.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Mutex;

use ninefold::{AnyRun, Event, Job, Opener, Registry};
use ninefold_export::{Options, Target};
use ninefold_record::Decisions;
use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::patience::patiently;
use crate::reader::load;
use crate::{Error, json, parsed, raised};

/// `progress` is called with the latest progress, as JSON.
#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub(crate) fn run(
    py: Python,
    sources: Vec<OsString>,
    out: PathBuf,
    model: Option<PathBuf>,
    mode: &str,
    device: &str,
    jobs: Option<NonZeroUsize>,
    progress: Py<PyAny>,
) -> PyResult<()> {
    let (latest, warning) = (Mutex::new(None), Mutex::new(None));
    let swap =
        |slot: &Mutex<_>, news: Option<String>| std::mem::replace(&mut *slot.lock().expect("it only swaps"), news);
    let work = |stop: &_| {
        let job = Job::new(&sources, Some(&out), &Opener::default()).map_err(raised)?;
        let own = job.bundle().filter(|_| model.is_none());
        let chosen = || Registry::of_user().choose(model.as_deref()).map(|(_, bundle)| bundle).map_err(raised);
        let reader = load(own.map_or_else(chosen, Ok)?, mode, device, jobs)?;
        let observe = |event: Event| match event {
            Event::SolvingAgain(news) => drop(swap(&warning, Some(news.to_string()))),
            Event::Read { progress, .. } => drop(swap(&latest, Some(json(&progress)))),
        };
        job.run(&reader, stop, observe).and_then(|outcome| outcome.ensure_complete()).map_err(raised)
    };
    patiently(py, work, |py| {
        if let Some(warning) = swap(&warning, None) {
            py.import("warnings")?.call_method1("warn", (warning, py.get_type::<PyUserWarning>(), 2))?;
        }
        swap(&latest, None).map_or(Ok(()), |news| progress.call1(py, (news,)).map(drop))
    })?
}

/// As `ninefold status RUN --json` prints it.
#[pyfunction]
pub(crate) fn status(py: Python, run: OsString, database: Option<String>) -> PyResult<String> {
    py.detach(|| match Opener::default().with_database(database).run(&run)? {
        AnyRun::Folder(folder) => Ok(json(&folder.manifest_now()?)),
        AnyRun::Services(store, run) => Ok(json(&ninefold::servers::tokio().block_on(store.status(&run.name))?)),
    })
    .map_err(raised)
}

/// A table, as `ninefold export` writes it.
#[pyfunction]
pub(crate) fn export<'py>(
    py: Python<'py>,
    run: OsString,
    database: Option<String>,
    format: &str,
    probabilities: bool,
) -> PyResult<Bound<'py, PyBytes>> {
    let options = Options { format: parsed("format", format)?, probabilities, ..Options::default() };
    let table = py.detach(|| {
        let opener = Opener::default().with_database(database);
        let (run, mut table) = (opener.run(&run).map_err(raised)?.reader(&opener), Vec::new());
        Decisions::of(&*run)
            .and_then(|decisions| ninefold_export::export(&*run, &decisions, &options, Target::Stream(&mut table)))
            .map_err(|error| Error::new_err(format!("{error:#}")))?;
        PyResult::Ok(table)
    })?;
    Ok(PyBytes::new(py, &table))
}
