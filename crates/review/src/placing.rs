//! Reads a grid at the corners that a person has placed.

use std::sync::Mutex;

use ninefold_export::Photo;
use ninefold_model::runtime::Runtime;
use ninefold_pipeline::Perceiver;
use ninefold_record::{Corners, SeenGrid, StoredRun};
use ninefold_vision::{Point, Quad};

use crate::desk::{Unfit, lock};

type LoadRuntime = Box<dyn Fn() -> anyhow::Result<Runtime> + Send + Sync>;

pub(crate) struct Placing {
    load_runtime: LoadRuntime,
    perceiver: Mutex<Option<Perceiver>>,
}

impl Placing {
    pub(crate) fn new(load_runtime: LoadRuntime) -> Self {
        Self { load_runtime, perceiver: None.into() }
    }

    /// Unless they are `ordered`, from the top left on, the corners are clicks in any order.
    pub(crate) fn read(
        &self,
        run: &dyn StoredRun,
        photo: &Photo,
        corners: Corners,
        ordered: bool,
    ) -> anyhow::Result<SeenGrid> {
        let quad = clockwise(corners)?;
        let picture = photo.picture()?;
        // A photo may cut off the border, but beyond that it would cut off digits.
        let (slack, size) = (quad.size() / 18.0, picture.size());
        let frame = Quad::rectangle(-slack, -slack, size.x + 2.0 * slack, size.y + 2.0 * slack);
        anyhow::ensure!(
            ordered || quad.0.iter().all(|&corner| frame.contains(corner)),
            Unfit("a corner lies outside the photo")
        );
        let mut slot = lock(&self.perceiver);
        let perceiver =
            slot.take().map_or_else(|| anyhow::Ok(Perceiver::new(&(self.load_runtime)()?, &run.bundle()?)?), Ok)?;
        let grid = perceiver.perceive_at(&picture, if ordered { corners.0.into() } else { quad.upright() }, ordered)?;
        *slot = Some(perceiver);
        Ok(grid)
    }
}

/// Fails unless they can be a grid's.
pub(crate) fn clockwise(corners: Corners) -> Result<Quad, Unfit> {
    let mut quad = Quad::from(corners.0);
    let centre = quad.centre();
    let angle = |corner: &Point| (corner.y - centre.y).atan2(corner.x - centre.x);
    quad.0.sort_by(|a, b| angle(a).total_cmp(&angle(b)));
    let is_sound = quad.is_convex() && (9.0..1e5).contains(&quad.size());
    is_sound.then_some(quad).ok_or(Unfit("those are not the four corners of a grid"))
}
