//! Cuts the crops that the networks are trained on, with the code that cuts them in use, from generated and from
//! labelled photos. Each kind of crop goes to one file of fixed-size rows, which `models/crops.py` reads.

mod crops;
mod photos;

use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::Context;
use fastrand::Rng;
use rayon::prelude::*;

pub use crops::Crop;
pub use photos::{Example, LabelledPhoto, generated, labelled};

/// Examples that are made in parallel and then written in order, so that the files repeat.
const CHUNK: u64 = 64;

/// Cuts the given kinds of crop from the example of each seed into `PREFIX.KIND` files.
pub fn cut(
    prefix: &Path,
    kinds: &[Crop],
    seeds: std::ops::Range<u64>,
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
            Ok(kinds.iter().map(|kind| kind.rows(&example, &mut rng)).collect())
        };
        for rows in (first..(first + CHUNK).min(seeds.end)).into_par_iter().map(rows).collect::<Result<Vec<_>, _>>()? {
            files.iter_mut().zip(rows).try_for_each(|(file, rows)| file.write_all(&rows))?;
        }
    }
    Ok(())
}
