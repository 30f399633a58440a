//! Perception: from the bytes of an image to raw scores for the cells of each grid on it.
//!
//! The finder proposes grids in a thumbnail, the tracer fits a lattice to each, and two cell networks score what
//! the lattice holds. Nothing here depends on the reasoning mode or on a calibration.

mod cells;
mod decode;
mod finder;
mod geometry;
mod lattice;
mod locator;
mod network;
mod pages;
mod picture;
mod reader;
pub mod runtime;
mod tracer;
mod typeface;

pub use cells::{CELL_SPAN, CellScores};
pub use decode::{DecodeError, MAX_PIXELS, decode};
pub use geometry::{Homography, Point, Quad};
pub use lattice::Lattice;
pub use locator::{Located, Locator};
pub use network::NetworkError;
pub use pages::{MAX_PAGES, pages};
pub use picture::Picture;
pub use reader::{Reader, Sighting};
pub use tracer::{TRACER_STRIDE, tracer_view};
