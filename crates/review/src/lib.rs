//! The page on which people look at doubtful grids and decide about them. `docs/labelling.md` is its manual.

mod desk;
mod guard;
mod item;
mod routes;

pub use desk::{Desk, Progress, Sample};
pub use guard::Guard;
pub use routes::serve;
