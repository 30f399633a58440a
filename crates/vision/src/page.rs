//! Weighs each cell against the rest of its page. A faint mark is an answer among faint answers and an erasure
//! among strong ones; a small digit is a candidate only beside larger ones; the page's digits fall into clues and entries
//! by their colour, weight and style; and whether a stroke is a 1 or a 7 is told by the writer's other 1s and 7s,
//! which the solution of the print helps to pick out.
//!
//! The page network is not told where a cell lies, and learns from pages of random digits, so it cannot learn the rules.

use std::cell::LazyCell;

use ninefold_model::runtime::Runtime;
use ninefold_model::{Bundle, Manifest, PageInput, PageOutput, log_sum_exp};
use ninefold_sudoku::{Cell, Digit, Mark, PerCell, Sheet};

use crate::cells::{KINDS, solution_of_the_print};
use crate::network::Network;
use crate::{CellScores, Lattice, NetworkError, Picture, typeface};

const SUMMARY: usize = 16;

/// How many numbers a part of a cell's row has, if the careful network has so many `features`.
pub fn page_part_width(part: PageInput, features: usize) -> usize {
    match part {
        PageInput::Summary => SUMMARY,
        PageInput::Digits | PageInput::Colours | PageInput::Solution => 9,
        PageInput::Features => features,
    }
}

/// The row of each cell, as the manifest's page network takes it.
pub fn page_input(manifest: &Manifest, picture: &Picture, lattice: &Lattice, cells: &PerCell<CellScores>) -> Vec<f32> {
    let (unlikeness, mut rows) = (typeface::unlikeness(picture, lattice, cells), Vec::new());
    let solution = LazyCell::new(|| {
        solution_of_the_print(&Sheet::from_fn(|cell| Mark::likeliest(&cells[cell].logits))).unwrap_or_default()
    });
    for (cell, scores) in cells.iter() {
        for part in &manifest.page.takes {
            match (part, &scores.study) {
                (PageInput::Summary, _) => rows.extend(summary(scores, unlikeness[cell])),
                (PageInput::Digits, _) => rows.extend(digits(scores)),
                (PageInput::Colours, _) => {
                    rows.extend([scores.tones.ground, scores.tones.ink, scores.tones.strokes].as_flattened())
                }
                (PageInput::Solution, _) => {
                    rows.extend(Digit::all().map(|digit| f32::from(solution[cell] == Some(digit))))
                }
                (PageInput::Features, Some(features)) => rows.extend(features),
                (PageInput::Features, None) => rows.resize(rows.len() + manifest.careful.features, 0.0),
            }
        }
    }
    rows
}

fn summary(scores: &CellScores, unlikeness: Option<f32>) -> [f32; SUMMARY] {
    let ([blank, printed, written], tones) = (scores.kinds(), scores.tones);
    let against_the_page = |levels: f32| ((levels + 1.0) / (tones.mean + 8.0)).ln();
    [
        blank,
        printed,
        written,
        scores.leads().1,
        scores.pencil,
        scores.hidden,
        scores.study.is_some().into(),
        unlikeness.is_some().into(),
        unlikeness.unwrap_or(0.0),
        scores.offset.x,
        scores.offset.y,
        scores.size,
        against_the_page(tones.mean - tones.darkest),
        against_the_page(tones.lightest - tones.mean),
        against_the_page(tones.deviation),
        (tones.mean + 8.0).ln(),
    ]
}

fn digits(scores: &CellScores) -> [f32; 9] {
    let sums: [f32; 9] = std::array::from_fn(|digit| log_sum_exp(&[1, 10].map(|first| scores.logits[first + digit])));
    let total = log_sum_exp(&sums);
    sums.map(|sum| sum - total)
}

fn width(part: PageOutput) -> usize {
    match part {
        PageOutput::Kinds => KINDS.len(),
        PageOutput::Classes => Mark::CLASSES,
        PageOutput::Handwritten | PageOutput::Hidden => 1,
    }
}

pub(crate) struct PageNetwork {
    network: Network,
    manifest: Manifest,
}

impl PageNetwork {
    pub(crate) fn load(runtime: &Runtime, bundle: &Bundle) -> Result<Self, NetworkError> {
        let spec = &bundle.manifest.page;
        let outputs = Cell::COUNT * spec.gives.iter().copied().map(width).sum::<usize>();
        let inputs = spec.takes.iter().map(|&part| page_part_width(part, bundle.manifest.careful.features)).sum();
        // It takes one page at a time, which is less work than a trip to a GPU.
        let network =
            Network::load(&runtime.on_the_cpu(), bundle, (&spec.file, &[]), (1, &[Cell::COUNT, inputs]), outputs)?;
        Ok(Self { network, manifest: bundle.manifest.clone() })
    }

    pub(crate) fn weigh(
        &self,
        picture: &Picture,
        lattice: &Lattice,
        cells: &mut PerCell<CellScores>,
    ) -> Result<(), NetworkError> {
        let spec = &self.manifest.page;
        let leads_by = |lead: f32, scores: &CellScores| scores.kinds().iter().filter(|&&log| log > -lead).count() == 1;
        if spec.needless_from.is_some_and(|lead| cells.values().all(|scores| leads_by(lead, scores))) {
            return Ok(());
        }
        let output = self.network.run(page_input(&self.manifest, picture, lattice, cells))?;
        let mut output = output.as_slice();
        for scores in &mut cells.0 {
            for &part in &spec.gives {
                apply(part, output.split_off(..width(part)).expect("the output's size is checked"), scores);
            }
        }
        Ok(())
    }
}

fn apply(part: PageOutput, output: &[f32], scores: &mut CellScores) {
    match part {
        PageOutput::Kinds => {
            for (kind, shift) in KINDS.into_iter().zip(output) {
                scores.logits[kind].iter_mut().for_each(|logit| *logit += shift);
            }
        }
        PageOutput::Classes => scores.logits.copy_from_slice(output),
        PageOutput::Handwritten => scores.handwritten = Some(output[0]),
        PageOutput::Hidden => scores.hidden = output[0],
    }
}
