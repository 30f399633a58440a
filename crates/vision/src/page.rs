//! Weighs each cell against the rest of its page. A faint mark is an answer among faint answers and an erasure
//! among strong ones, and a neat digit is print if it has the size, place and ink of the page's print.
//!
//! The page network is told nothing of which digits the cells show, so it cannot learn the rules: it only moves
//! probability between blank, printed and handwritten.

use std::ops::Range;

use ninefold_bundle::{Bundle, log_sum_exp};
use ninefold_sudoku::{Cell, Mark, PerCell};

use crate::network::Network;
use crate::runtime::Runtime;
use crate::{CellScores, Lattice, NetworkError, Picture, typeface};

/// The classes that are blank, printed and handwritten.
const KINDS: [Range<usize>; 3] = [0..1, 1..10, 10..Mark::CLASSES];
const CLUES: usize = 16;
/// A page needs no weighing if each cell's kind leads the others by this many nats.
const SURE_OF_KIND: f32 = 9.0;

/// What the page network is told of each cell. It starts with the log-probability of each kind.
pub struct Clues(pub PerCell<[f32; CLUES]>);

impl Clues {
    pub fn gather(picture: &Picture, lattice: &Lattice, cells: &PerCell<CellScores>) -> Self {
        let unlikeness = typeface::unlikeness(picture, lattice, cells);
        Self(PerCell::from_fn(|cell| {
            let (scores, [blank, printed, written]) = (&cells[cell], kinds(&cells[cell]));
            let tones = scores.tones;
            let against_the_page = |levels: f32| ((levels + 1.0) / (tones.mean + 8.0)).ln();
            [
                blank,
                printed,
                written,
                scores.leads().1,
                scores.pencil,
                scores.hidden,
                scores.seen_carefully.into(),
                unlikeness[cell].is_some().into(),
                unlikeness[cell].unwrap_or(0.0),
                scores.offset.x,
                scores.offset.y,
                scores.size,
                against_the_page(tones.mean - tones.darkest),
                against_the_page(tones.lightest - tones.mean),
                against_the_page(tones.deviation),
                (tones.mean + 8.0).ln(),
            ]
        }))
    }
}

pub(crate) struct PageNetwork(Network);

impl PageNetwork {
    pub(crate) fn load(runtime: &Runtime, bundle: &Bundle) -> Result<Self, NetworkError> {
        // It takes one page at a time, which is less work than a trip to a GPU.
        Network::load(&runtime.on_the_cpu(), bundle, &bundle.manifest.page, &[], Cell::COUNT * KINDS.len()).map(Self)
    }

    pub(crate) fn weigh(
        &mut self,
        picture: &Picture,
        lattice: &Lattice,
        cells: &mut PerCell<CellScores>,
    ) -> Result<(), NetworkError> {
        let is_sure = |scores| kinds(scores).iter().filter(|&&log| log > -SURE_OF_KIND).count() == 1;
        if cells.values().all(is_sure) {
            return Ok(());
        }
        let clues = Clues::gather(picture, lattice, cells);
        self.0.run(&[1, Cell::COUNT, CLUES], clues.0.0.as_flattened(), |shifts| {
            for (scores, shifts) in cells.0.iter_mut().zip(shifts.chunks_exact(KINDS.len())) {
                for (kind, shift) in KINDS.into_iter().zip(shifts) {
                    scores.logits[kind].iter_mut().for_each(|logit| *logit += shift);
                }
            }
        })
    }
}

fn kinds(scores: &CellScores) -> [f32; 3] {
    let sums = KINDS.map(|kind| log_sum_exp(&scores.logits[kind]));
    let total = log_sum_exp(&sums);
    sums.map(|sum| sum - total)
}
