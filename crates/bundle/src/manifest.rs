//! A bundle's `manifest.json`: which file holds which network, and what each takes in.

use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;
const SIDES: std::ops::RangeInclusive<usize> = 8..=512;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub format: u32,
    pub name: String,
    /// Proposes the corners of the grids in a thumbnail.
    pub finder: NetworkSpec,
    /// Traces the lattice in a straightened view of one proposal.
    pub tracer: NetworkSpec,
    /// Scores every cell.
    pub quick: NetworkSpec,
    /// Scores again the cells that stay in doubt.
    pub careful: NetworkSpec,
}

/// Every network takes a batch of grey squares, as bytes, and normalises them itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NetworkSpec {
    pub file: String,
    /// The side of its input, in pixels.
    pub side: usize,
}

impl Manifest {
    pub fn networks(&self) -> impl Iterator<Item = &NetworkSpec> {
        [&self.finder, &self.tracer, &self.quick, &self.careful].into_iter()
    }

    pub(crate) fn validate(&self) -> Result<(), String> {
        if self.format != FORMAT {
            return Err(format!("it has format {}, and this version of Ninefold reads format {FORMAT}", self.format));
        }
        for NetworkSpec { file, side } in self.networks() {
            if file.contains(['/', '\\', ':']) {
                return Err(format!("{file:?} is not the name of a file in the bundle's own folder"));
            }
            if !SIDES.contains(side) {
                return Err(format!("the side of {file} is {side}, outside {SIDES:?}"));
            }
        }
        Ok(())
    }
}
