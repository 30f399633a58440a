//! The perception stage: from the pages of files to logits.

use std::sync::Arc;

use half::f16;
use ninefold_model::Bundle;
use ninefold_model::runtime::Runtime;
use ninefold_record::{Page, Perceived, SeenCell, SeenGrid};
use ninefold_vision::{DecodeError, EncodedPage, GridReader, NetworkError, Picture, Quad, Sighting};

use crate::input::decoding;
use crate::{Allowance, InputPage, surviving};

/// Pictures are read together until they have this many pixels. More would leave the processor's cache between
/// decoding and cutting, and lets memory grow with the size of the photos.
const PIXELS_TOGETHER: f32 = 2e6;
/// A batch ends at whichever of these it reaches first. Larger ones save little, and leave cores idle at the end.
const BATCH_PAGES: usize = 8;
const BATCH_BYTES: usize = 2 << 20;
/// A photo that takes more bytes than this to decode waits for its share of what all such photos may take at once.
const LARGE: u64 = 64 << 20;
static LARGE_PHOTOS: Allowance = Allowance::new(1 << 30);

/// Holds one set of networks, which its clones share, for any number of threads.
#[derive(Clone)]
pub struct Perceiver {
    reader: Arc<GridReader>,
    decode: fn(EncodedPage) -> Result<Picture, DecodeError>,
}

impl Perceiver {
    pub fn new(runtime: &Runtime, bundle: &Bundle) -> Result<Self, NetworkError> {
        Ok(Self { reader: Arc::new(GridReader::new(runtime, bundle)?), decode: |page| page.picture() })
    }

    /// Whether pages of these sizes, in bytes, are enough to perceive together.
    pub fn is_full_batch(sizes: impl ExactSizeIterator<Item = usize>) -> bool {
        sizes.len() >= BATCH_PAGES || sizes.sum::<usize>() >= BATCH_BYTES
    }

    /// One result for each page, in order. Whatever is wrong with a page is in its result; an error means that the
    /// networks themselves do not work.
    pub fn perceive(&self, pages: &[InputPage]) -> Result<Vec<Perceived>, NetworkError> {
        self.perceive_noting(pages, || {})
    }

    /// The same, calling `progress` as it takes up each page. A large one may have had to wait long for its memory.
    pub fn perceive_noting(&self, pages: &[InputPage], progress: impl Fn()) -> Result<Vec<Perceived>, NetworkError> {
        let (mut results, mut waiting) = (vec![Page::Grids(Vec::new()); pages.len()], Vec::new());
        for (index, page) in pages.iter().enumerate() {
            let encoded = page.encoded();
            let share = encoded.iter().find(|page| page.memory > LARGE).map(|page| LARGE_PHOTOS.take(page.memory));
            progress();
            match encoded.and_then(|page| decoding(|| (self.decode)(page))) {
                Ok(picture) => waiting.push((index, picture)),
                Err(failure) => results[index] = Page::Failed(failure),
            }
            let pixels: f32 = waiting.iter().map(|(_, picture)| picture.size().x * picture.size().y).sum();
            if share.is_some() || pixels >= PIXELS_TOGETHER {
                self.read(&std::mem::take(&mut waiting), &mut results)?;
            }
        }
        self.read(&waiting, &mut results)?;
        Ok(pages.iter().zip(results).map(|(page, result)| page.perceived_as(result)).collect())
    }

    /// As [`GridReader::read_at`].
    pub fn perceive_at(&self, picture: &Picture, corners: Quad, upright: bool) -> Result<SeenGrid, NetworkError> {
        Ok(seen(&self.reader.read_at(picture, corners, upright)?))
    }

    /// Fills in the result that each picture has the index of.
    fn read(&self, waiting: &[(usize, Picture)], results: &mut [Page]) -> Result<(), NetworkError> {
        let pictures: Vec<&Picture> = waiting.iter().map(|(_, picture)| picture).collect();
        match (surviving(|| self.reader.read(&pictures)), waiting) {
            (Ok(sightings), _) => {
                for ((index, _), grids) in waiting.iter().zip(sightings?) {
                    results[*index] = Page::Grids(grids.iter().map(seen).collect());
                }
            }
            (Err(failure), [(index, _)]) => results[*index] = Page::Failed(failure),
            (Err(_), _) => waiting.chunks(1).try_for_each(|alone| self.read(alone, results))?,
        }
        Ok(())
    }
}

fn seen(sighting: &Sighting) -> SeenGrid {
    let half = |logit: f32| f16::from_f32(logit.clamp(f16::MIN.into(), f16::MAX.into()));
    SeenGrid {
        location: sighting.location,
        orientation: sighting.orientation,
        mirrored: sighting.mirrored,
        lattice: sighting.lattice.0.map(|row| row.map(|point| [point.x, point.y])),
        cells: sighting.cells.map(|cell| SeenCell {
            classes: cell.logits.map(half),
            pencil: half(cell.pencil),
            hidden: half(cell.hidden),
            handwritten: cell.handwritten.map(half),
        }),
    }
}

#[cfg(test)]
mod tests {
    use ninefold_model::runtime::Device;
    use ninefold_record::{Failure, Reason};

    use super::*;
    use crate::Input;

    #[test]
    fn a_decoder_that_panics_fails_only_its_own_image() {
        let runtime = Runtime::load(Device::Cpu, false, |_| {}).unwrap();
        let mut perceiver = Perceiver::new(&runtime, &Bundle::built_in()).unwrap();
        perceiver.decode = |page| if page.memory == 0 { panic!("index out of range") } else { page.picture() };
        let bomb = Input { bytes: Ok(b"GIF89a".to_vec()), ..Input::sample() };
        let pages = [Input::sample(), bomb, Input::sample()].map(Input::pages).concat();

        let results = perceiver.perceive(&pages).unwrap();

        let crashed = Failure::new(Reason::Crashed, "Reading this image crashed: index out of range.");
        assert_eq!(results[1].pages, [Page::Failed(crashed)]);
        assert_eq!(results[0].pages[0].grids().len(), 1);
        assert_eq!(results[0], results[2]);
    }
}
