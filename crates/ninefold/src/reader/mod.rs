//! Reads images: the two stages, with the networks that they need, for any number of threads.

mod image;
pub(crate) mod workers;

use std::num::NonZeroUsize;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use ninefold_model::Bundle;
use ninefold_model::runtime::{Device, Runtime};
use ninefold_pipeline::{Input, Perceiver, Solver};
use ninefold_reason::Mode;
use ninefold_record::{ImageRecords, Record};

pub use self::image::Image;
use crate::Error;

/// Reads images. Making one takes as long as reading several photos, so keep it; threads may share it.
pub struct Reader {
    runtime: Runtime,
    pub(crate) bundle: Bundle,
    pub(crate) mode: Mode,
    perceiver: Perceiver,
    solver: Solver,
    pub(crate) threads: usize,
}

impl Reader {
    /// With the built-in model and the default mode, on the best device. ONNX Runtime must be
    /// [installed](crate::install_runtime).
    pub fn new() -> Result<Self, Error> {
        Self::with(crate::runtime(Device::Auto)?, Bundle::built_in(), Mode::default())
    }

    /// [`runtime`](crate::runtime()) gives the first. Fails if the bundle's networks do not load.
    pub fn with(runtime: Runtime, bundle: Bundle, mode: Mode) -> Result<Self, Error> {
        let perceiver = Perceiver::new(&runtime, &bundle).map_err(Error::UnfitModel)?;
        let solver = Solver::new(mode, bundle.calibration.as_ref());
        Ok(Self { runtime, bundle, mode, perceiver, solver, threads: cores() })
    }

    /// For [`read_many`](Self::read_many) and for jobs. `None` is one for each core, which is the default.
    #[must_use]
    pub fn with_threads(self, threads: Option<NonZeroUsize>) -> Self {
        Self { threads: threads.map_or_else(cores, usize::from), ..self }
    }

    /// One record for each grid, or one that says why there is none. A bad image gives an `error` record.
    pub fn read(&self, image: impl Into<Image>) -> Result<Vec<Record>, Error> {
        Ok(self.read_batch(&[image.into().into_input()])?.0.into_iter().flat_map(|(_, records)| records).collect())
    }

    /// What [`read`](Self::read) gives for each image, in order, on all threads.
    pub fn read_many<I>(&self, images: I) -> Result<Vec<Vec<Record>>, Error>
    where
        I: IntoIterator<Item: Into<Image>, IntoIter: Send>,
    {
        let (mut images, mut results) = (images.into_iter(), Vec::new());
        // Batches are kept small enough that a few images reach every thread too.
        let most = images.size_hint().1.map_or(usize::MAX, |count| count.div_ceil(self.threads));
        let feed = |emit: workers::Emit| {
            let _ = images.try_for_each(|image| emit(image.into().into_input(), 0));
            Ok(())
        };
        self.stream(most, &AtomicBool::new(false), feed, |batch| {
            results.extend(batch.images.into_iter().map(|(_, records)| records));
            Ok(())
        })?;
        Ok(results)
    }

    /// With the time that it took.
    fn read_batch(&self, inputs: &[Input]) -> Result<(Vec<ImageRecords>, Duration), Error> {
        let started = Instant::now();
        let perceived = self.perceiver.perceive(inputs)?;
        Ok((perceived.into_iter().map(|image| self.solver.with_records(image)).collect(), started.elapsed()))
    }
}

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
