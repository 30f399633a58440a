//! The page on which people look at doubtful grids and decide about them. `docs/labelling.md` is its manual.

mod asking;
mod batch;
mod desk;
mod doubts;
mod guard;
mod item;
mod placing;
mod queue;
mod routes;
mod sample;
mod team;

pub use desk::{Desk, Progress};
pub use guard::Guard;
pub use routes::serve;
pub use sample::Sample;
