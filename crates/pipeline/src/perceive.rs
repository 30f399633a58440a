//! The perception stage: from the bytes of images to logits.

use std::sync::Arc;

use half::f16;
use ninefold_model::runtime::Runtime;
use ninefold_model::{Bundle, Digest};
use ninefold_record::{Failure, ImageId, Page, Perceived, Reason, SeenCell, SeenGrid};
use ninefold_vision::{
    DecodeError, GridReader, MAX_PAGES, NetworkError, Picture, Quad, Sighting, decoding_memory, pages,
};

use crate::{Allowance, surviving};

/// Pictures are read together until they have this many pixels. More would leave the processor's cache between
/// decoding and cutting, and lets memory grow with the size of the photos.
const PIXELS_TOGETHER: f32 = 2e6;
/// A batch ends at whichever of these it reaches first. Larger ones save little, and leave cores idle at the end.
const BATCH_IMAGES: usize = 8;
const BATCH_BYTES: usize = 2 << 20;
/// A photo that takes more bytes than this to decode waits for its share of what all such photos may take at once.
const LARGE: u64 = 64 << 20;
static LARGE_PHOTOS: Allowance = Allowance::new(1 << 30);

/// An image file, or the reason why its bytes could not be had.
pub struct Input {
    pub image: ImageId,
    pub version: String,
    pub bytes: Result<Vec<u8>, Failure>,
}

impl Input {
    /// A photo that the binary carries, for checking that perception works.
    pub const SAMPLE: &[u8] = include_bytes!("../../../examples/printed.jpg");

    pub fn size(&self) -> usize {
        self.bytes.as_ref().map_or(0, Vec::len)
    }

    pub fn sample() -> Self {
        let image = ImageId { source: "built in".to_owned(), file: "sample.jpg".to_owned(), item: 0 };
        Self { image, version: String::new(), bytes: Ok(Self::SAMPLE.to_vec()) }
    }
}

/// Holds one set of networks, which its clones share, for any number of threads.
#[derive(Clone)]
pub struct Perceiver {
    reader: Arc<GridReader>,
    decode: fn(&[u8]) -> Result<Picture, DecodeError>,
}

impl Perceiver {
    pub fn new(runtime: &Runtime, bundle: &Bundle) -> Result<Self, NetworkError> {
        Ok(Self { reader: Arc::new(GridReader::new(runtime, bundle)?), decode: ninefold_vision::decode })
    }

    /// Whether these are enough to perceive together.
    pub fn is_full_batch(inputs: &[Input]) -> bool {
        inputs.len() >= BATCH_IMAGES || inputs.iter().map(Input::size).sum::<usize>() >= BATCH_BYTES
    }

    /// One result for each input, in order. Whatever is wrong with an image is in its result; an error means that
    /// the networks themselves do not work.
    pub fn perceive(&self, inputs: &[Input]) -> Result<Vec<Perceived>, NetworkError> {
        let (mut results, mut waiting) = (Vec::with_capacity(inputs.len()), Vec::new());
        for Input { image, version, bytes } in inputs {
            let (index, sha256) = (results.len(), bytes.as_deref().ok().map(Digest::of));
            results.push(Perceived {
                image: image.clone(),
                version: version.clone(),
                sha256,
                pages: bytes.as_ref().err().cloned().map(Page::Failed).into_iter().collect(),
            });
            for (page, file) in bytes.iter().flat_map(|bytes| pages(bytes)).enumerate() {
                let memory = surviving(|| decoding_memory(&file)).unwrap_or(0);
                let share = (memory > LARGE).then(|| LARGE_PHOTOS.take(memory));
                let decoded = match page {
                    MAX_PAGES => Err(Failure::new(
                        Reason::TooLarge,
                        format!("only the first {MAX_PAGES} pages of a file are read"),
                    )),
                    _ => surviving(|| (self.decode)(&file)).and_then(|decoded| decoded.map_err(failure)),
                };
                let pending = decoded.map(|picture| waiting.push(Waiting { index, page, picture }));
                results[index].pages.push(pending.map_or_else(Page::Failed, |()| Page::Grids(Vec::new())));
                let pixels: f32 =
                    waiting.iter().map(|waiting| waiting.picture.size().x * waiting.picture.size().y).sum();
                if share.is_some() || pixels >= PIXELS_TOGETHER {
                    self.read(&std::mem::take(&mut waiting), &mut results)?;
                }
            }
        }
        self.read(&waiting, &mut results)?;
        Ok(results)
    }

    /// As [`GridReader::read_at`].
    pub fn perceive_at(&self, picture: &Picture, corners: Quad, upright: bool) -> Result<SeenGrid, NetworkError> {
        Ok(seen(&self.reader.read_at(picture, corners, upright)?))
    }

    /// Fills in the page of each picture.
    fn read(&self, waiting: &[Waiting], results: &mut [Perceived]) -> Result<(), NetworkError> {
        let pictures: Vec<&Picture> = waiting.iter().map(|waiting| &waiting.picture).collect();
        match (surviving(|| self.reader.read(&pictures)), waiting) {
            (Ok(sightings), _) => {
                for (Waiting { index, page, .. }, grids) in waiting.iter().zip(sightings?) {
                    results[*index].pages[*page] = Page::Grids(grids.iter().map(seen).collect());
                }
            }
            (Err(failure), [Waiting { index, page, .. }]) => results[*index].pages[*page] = Page::Failed(failure),
            (Err(_), _) => waiting.chunks(1).try_for_each(|alone| self.read(alone, results))?,
        }
        Ok(())
    }
}

/// A decoded page, and its place among the results.
struct Waiting {
    index: usize,
    page: usize,
    picture: Picture,
}

fn failure(error: DecodeError) -> Failure {
    let reason = match error {
        DecodeError::Empty => Reason::EmptyFile,
        DecodeError::Unsupported(_) => Reason::UnsupportedFormat,
        DecodeError::Truncated => Reason::Truncated,
        DecodeError::Corrupt(_) => Reason::Corrupt,
        DecodeError::TooLarge(..) => Reason::TooLarge,
    };
    Failure::new(reason, error)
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

    use super::*;

    #[test]
    fn a_decoder_that_panics_fails_only_its_own_image() {
        let runtime = Runtime::load(Device::Cpu, false, |_| {}).unwrap();
        let mut perceiver = Perceiver::new(&runtime, &Bundle::built_in()).unwrap();
        perceiver.decode =
            |bytes| if bytes == b"bomb" { panic!("index out of range") } else { ninefold_vision::decode(bytes) };
        let bomb = Input { bytes: Ok(b"bomb".to_vec()), ..Input::sample() };

        let results = perceiver.perceive(&[Input::sample(), bomb, Input::sample()]).unwrap();

        let crashed = Failure::new(Reason::Crashed, "Reading this image crashed: index out of range.");
        assert_eq!(results[1].pages, [Page::Failed(crashed)]);
        assert_eq!(results[0].pages[0].grids().len(), 1);
        assert_eq!(results[0], results[2]);
    }
}
