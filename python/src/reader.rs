//! The library's `Reader`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use ninefold::{Bundle, Failure, Image, Reason, Registry};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::patience::patiently;
use crate::{json, parsed, raised};

#[pyclass(frozen)]
pub(crate) struct Reader {
    reader: ninefold::Reader,
    /// The name or the folder that gives this model again.
    #[pyo3(get)]
    model: String,
}

/// An image as `_images.py` hands it over.
#[derive(FromPyObject)]
enum Given {
    Bytes(PyBackedBytes),
    /// A reason's code, and the detail.
    Failed(String, String),
    File(PathBuf),
}

impl Given {
    fn into_image(self) -> Image {
        match self {
            Self::Bytes(bytes) => Image::Bytes(bytes.to_vec()),
            Self::Failed(reason, detail) => {
                Image::Failed(Failure::new(reason.parse().unwrap_or(Reason::Corrupt), detail))
            }
            Self::File(path) => Image::File(path),
        }
    }
}

#[pymethods]
impl Reader {
    #[new]
    fn new(py: Python, model: Option<PathBuf>, mode: &str, device: &str, jobs: Option<NonZeroUsize>) -> PyResult<Self> {
        py.detach(|| {
            let (model, bundle) = Registry::of_user().choose(model.as_deref()).map_err(raised)?;
            Ok(Self { reader: load(bundle, mode, device, jobs)?, model })
        })
    }

    fn read(&self, py: Python, image: Given) -> PyResult<String> {
        let read = |stop: &_| self.reader.read_until(image.into_image(), stop).map(|records| json(&records));
        patiently(py, read, |_| Ok(()))?.map_err(raised)
    }

    fn read_many(&self, py: Python, images: Vec<Given>) -> PyResult<String> {
        let read = |stop: &_| {
            self.reader.read_many_until(images.into_iter().map(Given::into_image), stop).map(|records| json(&records))
        };
        patiently(py, read, |_| Ok(()))?.map_err(raised)
    }
}

pub(crate) fn load(bundle: Bundle, mode: &str, device: &str, jobs: Option<NonZeroUsize>) -> PyResult<ninefold::Reader> {
    let (mode, device) = (parsed("mode", mode)?, parsed("device", device)?);
    let runtime = ninefold::runtime(device).map_err(raised)?;
    Ok(ninefold::Reader::with(runtime, bundle, mode).map_err(raised)?.with_threads(jobs))
}
