//! Reads images: the two stages, with the networks that they need, for any number of threads.

mod image;
pub(crate) mod workers;

use std::num::NonZeroUsize;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use ninefold_model::Bundle;
use ninefold_model::runtime::{Device, Runtime};
use ninefold_pipeline::{InputPage, Perceiver, Solver};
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

    /// For [`read_many`](Self::read_many), long files and jobs. `None` is one for each core, which is the default.
    #[must_use]
    pub fn with_threads(self, threads: Option<NonZeroUsize>) -> Self {
        Self { threads: threads.map_or_else(cores, usize::from), ..self }
    }

    /// One record for each grid, and one for each page with none, which says why. A bad image gives an `error` record.
    /// The pages of a long file are read on all threads.
    pub fn read(&self, image: impl Into<Image>) -> Result<Vec<Record>, Error> {
        self.read_until(image, &AtomicBool::new(false))
    }

    /// The same, unless `stop` is set meanwhile: then it finishes the pages in hand, and is [`Error::Interrupted`].
    pub fn read_until(&self, image: impl Into<Image>, stop: &AtomicBool) -> Result<Vec<Record>, Error> {
        let pages = image.into().pages();
        if pages.len() == 1 {
            return Ok(self.read_batch(&pages)?.0.into_iter().flat_map(|(_, records)| records).collect());
        }
        Ok(self.read_files(pages.len().div_ceil(self.threads), [pages].into_iter(), stop)?.concat())
    }

    /// What [`read`](Self::read) gives for each image, in order, on all threads.
    pub fn read_many<I>(&self, images: I) -> Result<Vec<Vec<Record>>, Error>
    where
        I: IntoIterator<Item: Into<Image>, IntoIter: Send>,
    {
        self.read_many_until(images, &AtomicBool::new(false))
    }

    /// The same, unless `stop` is set meanwhile: then it finishes the pages in hand, and is [`Error::Interrupted`].
    pub fn read_many_until<I>(&self, images: I, stop: &AtomicBool) -> Result<Vec<Vec<Record>>, Error>
    where
        I: IntoIterator<Item: Into<Image>, IntoIter: Send>,
    {
        let images = images.into_iter();
        // Batches are kept small enough that a few images reach every thread too.
        let most = images.size_hint().1.map_or(usize::MAX, |count| count.div_ceil(self.threads));
        self.read_files(most, images.map(|image| image.into().pages()), stop)
    }

    /// The records of each file, from batches of at `most` so many pages.
    fn read_files(
        &self,
        most: usize,
        mut files: impl Iterator<Item = Vec<InputPage>> + Send,
        stop: &AtomicBool,
    ) -> Result<Vec<Vec<Record>>, Error> {
        let mut results: Vec<Vec<Record>> = Vec::new();
        let feed = |emit: workers::Emit| Ok(files.try_for_each(|pages| emit(pages, 0)));
        let fed = self.stream(most, stop, feed, |batch| {
            for (perceived, records) in batch.images {
                match results.last_mut().filter(|_| perceived.first_page > 0) {
                    Some(file) => file.extend(records),
                    None => results.push(records),
                }
            }
            Ok(())
        })?;
        if fed.is_break() { Err(Error::Interrupted) } else { Ok(results) }
    }

    /// With the time that it took.
    fn read_batch(&self, pages: &[InputPage]) -> Result<(Vec<ImageRecords>, Duration), Error> {
        let started = Instant::now();
        let perceived = self.perceiver.perceive(pages)?;
        Ok((perceived.into_iter().map(|image| self.solver.with_records(image)).collect(), started.elapsed()))
    }
}

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
