//! Cuts the crops that the networks are trained on, with the code that cuts them in use, from generated and from
//! labelled photos. Each kind of crop goes to one file of fixed-size rows, which `models/crops.py` reads.

mod layout;
mod locating;
mod photos;
mod reading;

use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::Context;
use fastrand::Rng;
use ninefold_model::Manifest;
use ninefold_vision::GridReader;
use rayon::prelude::*;

pub use layout::layout;
pub use photos::{Example, LabelledPhoto, Purpose, generated, labelled};

/// Examples that are made in parallel and then written in order, so that the files repeat.
const CHUNK: u64 = 512;
/// Of each scene, for the finder and for the tracer. A view costs far less than drawing another scene.
const VIEWS: usize = 6;

/// The rows that one network is trained on: its input, then what it should say.
#[derive(Clone, Copy, Debug, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Crop {
    /// A thumbnail, and the corners of up to six grids in sides of it, padded with NaN.
    Finder,
    /// A view of a proposal, and the grid coordinates of each output place, all NaN if it is no grid.
    Tracer,
    /// A cell; its class by style, whether it has candidates, and whether it is hidden; and its digit's place and height.
    Quick,
    /// A cell and its close-up, and the same three labels.
    Careful,
    /// The page network's input in half precision; and each cell's class by role, and whether it is handwritten
    /// and hidden.
    Page,
    /// A straightened grid with half a cell around it, as 10 by 10 tiles, and its cells' classes. Only the
    /// experiments train on it.
    Grid,
}

impl Crop {
    fn rows(
        self,
        example: &Example,
        rng: &mut Rng,
        reader: &GridReader,
        manifest: &Manifest,
    ) -> anyhow::Result<Vec<u8>> {
        let mut out = Vec::new();
        match self {
            Self::Finder => (0..VIEWS).for_each(|view| locating::finder_row(example, rng, view == 0, &mut out)),
            Self::Tracer => (0..VIEWS).for_each(|_| locating::tracer_row(example, rng, &mut out)),
            Self::Quick => reading::quick_rows(example, rng, manifest, &mut out),
            Self::Careful => reading::careful_rows(example, rng, reader, manifest, &mut out)?,
            Self::Page => reading::page_rows(example, rng, reader, manifest, &mut out)?,
            Self::Grid => reading::grid_rows(example, &mut out),
        }
        Ok(out)
    }
}

/// Cuts the given kinds of crop from the example of each seed into `PREFIX.KIND` files. The input of a later network
/// depends on the earlier ones, which `reader` holds.
pub fn cut(
    prefix: &Path,
    kinds: &[Crop],
    seeds: std::ops::Range<u64>,
    manifest: &Manifest,
    reader: &GridReader,
    example: impl Fn(u64, &mut Rng) -> anyhow::Result<Option<Example>> + Sync,
) -> anyhow::Result<()> {
    let create = |kind: &Crop| {
        let path = prefix.with_extension(kind.to_string());
        File::create(&path).with_context(|| format!("cannot create {}", path.display()))
    };
    let mut files = kinds.iter().map(create).collect::<Result<Vec<_>, _>>()?;
    for first in seeds.clone().step_by(CHUNK as usize) {
        let rows = |seed: u64| -> anyhow::Result<Vec<Vec<u8>>> {
            let mut rng = Rng::with_seed(seed);
            let Some(example) = example(seed, &mut rng)? else { return Ok(Vec::new()) };
            kinds.iter().map(|kind| kind.rows(&example, &mut rng, reader, manifest)).collect()
        };
        for rows in (first..(first + CHUNK).min(seeds.end)).into_par_iter().map(rows).collect::<Result<Vec<_>, _>>()? {
            files.iter_mut().zip(rows).try_for_each(|(file, rows)| file.write_all(&rows))?;
        }
    }
    Ok(())
}
