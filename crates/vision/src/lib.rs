//! Perception: from the bytes of an image to raw scores for the cells of each grid on it.
//!
//! The finder proposes grids in a thumbnail, the tracer fits a lattice to each, two cell networks score what
//! the lattice holds, and the page network weighs each cell against the others. Nothing here depends on the
//! reasoning mode or on a calibration.

mod batcher;
mod cells;
mod channel;
mod classifier;
mod decode;
mod finder;
mod geometry;
mod lattice;
mod locator;
mod network;
mod page;
mod picture;
mod reader;
mod tracer;
mod typeface;
mod viewer;
mod views;

pub use cells::{CELL_SPAN, CellScores, EMPTY_SPOT, POSES};
pub use decode::{
    DecodeError, Document, EncodedPage, MAX_PAGES, MAX_PIXELS, decode, decode_in_colour, is_shown_as_stored,
};
pub use geometry::{Homography, Point, Quad};
pub use lattice::Lattice;
pub use locator::Locator;
pub use network::NetworkError;
pub use page::{page_input, page_part_width};
pub use picture::Picture;
pub use reader::{GridReader, Sighting};
pub use tracer::{Located, TRACER_MARGIN, TRACER_STRIDE, tracer_view};
pub use views::{Cutter, Tones};
