//! Renders puzzles as photos and screenshots, with the truth about each. The same seed gives the same picture.
//!
//! A [`Studio`] draws a flat page, measured in cells, and then photographs it.

mod camera;
mod canvas;
mod clutter;
mod colour;
mod cover;
mod dice;
mod exposure;
mod glyphs;
mod overlays;
mod pen;
mod player;
mod printer;
mod ruling;
mod scenery;
mod shading;
mod studio;
mod style;

pub use dice::Dice;
pub use glyphs::{Atlas, AtlasError, INK_HEIGHT, TILE};
pub use pen::ROWS_A_HAND;
pub use studio::{Drawn, DrawnGrid, Look, Photo, Spot, Studio};
