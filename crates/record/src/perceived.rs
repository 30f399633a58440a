//! Perception's output for pages of one file, and the frame in which it is stored. `docs/run-folder.md` has the layout.
//!
//! It holds all that reasoning needs, so a run can be solved again without its images.

use std::io::{self, Read};

use half::f16;
use half::slice::HalfFloatSliceExt;
use ninefold_model::{Calibration, Digest, Logits};
use ninefold_reason::{Probabilities, Sight};
use ninefold_sudoku::{Mark, PerCell};
use serde::{Deserialize, Serialize};

use crate::{Failure, ImageId, Record};

/// Each format's mark, and the logits that it has for a cell. The last one is written.
const FORMATS: [([u8; 4], usize); 2] = [(*b"NFL1", Mark::CLASSES + 2), (*b"NFL2", Mark::CLASSES + 3)];
/// Far more than any image's grids take. It keeps a damaged length from being believed.
const MAX_FRAME: usize = 64 << 20;

/// Perception makes one for each page. Those of a file follow each other, and can be [joined](Self::join).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Perceived {
    #[serde(flatten)]
    pub image: ImageId,
    /// Of the file or archive that was read: it changes whenever that does.
    pub version: String,
    pub sha256: Option<Digest>,
    /// The number of the first of `pages`.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub first_page: u32,
    /// How many of the file's pages come after these.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub pages_left: u32,
    pub pages: Vec<Page>,
}

fn is_zero(number: &u32) -> bool {
    *number == 0
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Page {
    /// Largest first.
    Grids(Vec<SeenGrid>),
    Failed(Failure),
}

/// The crossings of a grid's lines: `[row][column]` of `[x, y]`, from the puzzle's own top left.
pub type Crossings = [[[f32; 2]; 10]; 10];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeenGrid {
    /// How sure it is that a grid lies there, from 0 to 1.
    pub location: f32,
    /// How far this way up leads every other, in nats.
    pub orientation: f32,
    pub mirrored: bool,
    #[serde(skip)]
    pub lattice: Crossings,
    #[serde(skip)]
    pub cells: PerCell<SeenCell>,
}

/// Logits, in half precision wherever they come from, so that stored and fresh ones give the same records.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SeenCell {
    pub classes: [f16; Mark::CLASSES],
    pub pencil: f16,
    pub hidden: f16,
    /// `None` where the networks take the entries to be the handwriting.
    pub handwritten: Option<f16>,
}

#[derive(Debug, thiserror::Error)]
pub enum FrameError {
    #[error(transparent)]
    Io(io::Error),
    #[error("a frame of logits is cut short, damaged, or of a later format")]
    Damaged,
}

impl From<io::Error> for FrameError {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof { Self::Damaged } else { Self::Io(error) }
    }
}

impl Perceived {
    /// How many records it makes.
    pub fn records(&self) -> usize {
        self.pages.iter().map(|page| page.grids().len().max(1)).sum()
    }

    /// The grid that one of its records was made from.
    pub fn grid_of(&self, record: &Record) -> Option<&SeenGrid> {
        self.pages.get(record.page.checked_sub(self.first_page)? as usize)?.grids().get(record.grid as usize)
    }

    /// Takes over the pages of `later` if they are the next of the same file, and says whether they are.
    pub fn join(&mut self, later: &mut Self) -> bool {
        let follows = self.pages_left > 0 && self.image == later.image;
        if follows {
            self.pages.append(&mut later.pages);
            self.pages_left = later.pages_left;
        }
        follows
    }

    pub fn write_frame(&self, out: &mut Vec<u8>) {
        let mut body = serde_json::to_vec(self).expect("the header is valid JSON");
        body.push(b'\n');
        for grid in self.pages.iter().flat_map(Page::grids) {
            body.extend(grid.lattice.as_flattened().as_flattened().iter().flat_map(|number| number.to_le_bytes()));
            for cell in grid.cells.values() {
                let flags = [cell.pencil, cell.hidden, cell.handwritten.unwrap_or(f16::NAN)];
                body.extend(cell.classes.into_iter().chain(flags).flat_map(f16::to_le_bytes));
            }
        }
        out.extend(
            [FORMATS[FORMATS.len() - 1].0, (body.len() as u32).to_le_bytes(), crc32fast::hash(&body).to_le_bytes()]
                .as_flattened(),
        );
        out.extend(body);
    }

    /// All of a batch's frames.
    pub fn frames(mut bytes: &[u8]) -> Result<Vec<Self>, FrameError> {
        std::iter::from_fn(|| Self::read_frame(&mut bytes).transpose()).map(|frame| Ok(frame?.0)).collect()
    }

    /// The next frame and its length in bytes, or `None` at the end.
    pub fn read_frame(input: &mut impl io::BufRead) -> Result<Option<(Self, u64)>, FrameError> {
        if input.fill_buf()?.is_empty() {
            return Ok(None);
        }
        let (magic, length, crc) =
            (take(input)?, u32::from_le_bytes(take(input)?) as usize, u32::from_le_bytes(take(input)?));
        let (_, logits) =
            FORMATS.into_iter().find(|format| format.0 == magic && length <= MAX_FRAME).ok_or(FrameError::Damaged)?;
        let mut body = vec![0; length];
        input.read_exact(&mut body)?;
        let header = body
            .iter()
            .position(|&byte| byte == b'\n')
            .filter(|_| crc32fast::hash(&body) == crc)
            .ok_or(FrameError::Damaged)?;
        let mut perceived: Self = serde_json::from_slice(&body[..header]).map_err(|_| FrameError::Damaged)?;
        let numbers = &mut &body[header + 1..];
        for page in &mut perceived.pages {
            let Page::Grids(grids) = page else { continue };
            for grid in grids {
                for number in grid.lattice.as_flattened_mut().as_flattened_mut() {
                    *number = f32::from_le_bytes(take(numbers)?);
                }
                for cell in &mut grid.cells.0 {
                    let bytes = numbers.split_off(..2 * logits).ok_or(FrameError::Damaged)?.as_chunks().0;
                    let logit = |index: usize| bytes.get(index).map_or(f16::NAN, |&bytes| f16::from_le_bytes(bytes));
                    *cell = SeenCell {
                        classes: std::array::from_fn(logit),
                        pencil: logit(Mark::CLASSES),
                        hidden: logit(Mark::CLASSES + 1),
                        handwritten: Some(logit(Mark::CLASSES + 2)).filter(|logit| !logit.is_nan()),
                    };
                }
            }
        }
        Ok(Some((perceived, 12 + length as u64)))
    }
}

impl SeenCell {
    pub fn is_hidden(&self) -> bool {
        f32::from(self.hidden) > 0.0
    }

    #[inline]
    pub fn logits(&self) -> Logits {
        let mut logits = Logits::default();
        self.classes.convert_to_f32_slice(&mut logits);
        logits
    }
}

impl SeenGrid {
    pub fn sight(&self) -> Sight {
        Sight {
            location: self.location,
            orientation: self.orientation,
            hidden: self.cells.map(|cell| cell.hidden.into()),
        }
    }

    pub fn probabilities(&self, calibration: &Calibration) -> Probabilities {
        Probabilities::from_logits(&self.cells.map(SeenCell::logits), calibration)
    }
}

impl Page {
    pub fn grids(&self) -> &[SeenGrid] {
        match self {
            Self::Grids(grids) => grids,
            Self::Failed(_) => &[],
        }
    }
}

fn take<const N: usize>(input: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes)
}
