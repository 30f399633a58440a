//! Someone else's cell classifier, in a bundle that `model pack` has made. Our own networks still locate the grid,
//! turn it upright, and say whatever the classifier has no class for.

use ninefold_model::runtime::Runtime;
use ninefold_model::{Bundle, ClassZero, ClassifierSpec, Framing, Logits, log_sum_exp};
use ninefold_sudoku::{Cell, Mark, PerCell};

use crate::batcher::Batcher;
use crate::network::{Network, failure};
use crate::{CellScores, Lattice, NetworkError, Picture};

/// A crop with less contrast than this many grey levels is not stretched to the full range: it is empty.
const LEAST_RANGE: f32 = 40.0;

pub(crate) struct Classifier {
    batcher: Batcher<f32>,
    spec: ClassifierSpec,
}

impl Classifier {
    /// Fails unless the network's shapes are those that `spec` gives.
    pub(crate) fn load(runtime: &Runtime, bundle: &Bundle, spec: &ClassifierSpec) -> Result<Self, NetworkError> {
        let mut network = Network::load(runtime, bundle, (&spec.file, &spec.data), (Cell::COUNT, &[]), spec.classes)?;
        let (side, found) = (spec.side, network.input_shape());
        let fits = |&layout: &[usize; 3]| {
            found.len() == 4 && (0..3).all(|axis| found[axis + 1].is_none_or(|size| size == layout[axis]))
        };
        let Some([a, b, c]) =
            [[1, side, side], [side, side, 1], [3, side, side], [side, side, 3]].into_iter().find(fits)
        else {
            let sizes: Vec<String> =
                found.iter().map(|size| size.map_or("batch".to_owned(), |size| size.to_string())).collect();
            let misfit = format!("expected an input of shape [batch, 1, {side}, {side}], got [{}]", sizes.join(", "));
            return Err(failure(&spec.file, misfit));
        };
        network.item = vec![a, b, c];
        if let Some(fixed) = found[0] {
            (network.batch, network.is_padded) = (fixed.max(1), true);
        }
        let classifier = Self { batcher: Batcher::new(vec![network]), spec: spec.clone() };
        classifier.classify(vec![0.0; a * b * c])?;
        Ok(classifier)
    }

    pub(crate) fn rescore(
        &self,
        picture: &Picture,
        lattice: &Lattice,
        cells: &mut PerCell<CellScores>,
    ) -> Result<(), NetworkError> {
        let (mut input, mut crop) = (Vec::new(), Vec::new());
        for (cell, scores) in cells.iter() {
            let view = match self.spec.crop {
                Framing::Cell => lattice.cell(cell),
                Framing::Digit => scores.careful_views(lattice, cell)[1],
            };
            crop.clear();
            picture.cut(&view.scaled(self.spec.span), self.spec.side, &mut crop);
            self.normalise(&crop, &mut input);
        }
        let outputs = self.classify(input)?;
        for (scores, output) in cells.0.iter_mut().zip(outputs.chunks_exact(self.spec.classes)) {
            scores.logits = self.completed(output, &scores.logits);
            scores.handwritten = scores.handwritten.filter(|_| output.len() != Mark::CLASSES);
        }
        Ok(())
    }

    fn classify(&self, input: Vec<f32>) -> Result<Vec<f32>, NetworkError> {
        let mut outputs = self.batcher.run(0, input)?;
        if self.spec.probabilities {
            outputs.iter_mut().for_each(|output| *output = output.max(1e-12).ln());
        }
        Ok(outputs)
    }

    fn normalise(&self, crop: &[u8], out: &mut Vec<f32>) {
        let ClassifierSpec { stretch, invert, scale, mean, std, .. } = self.spec;
        let (mut paper, mut range) = (255.0, 255.0);
        if stretch {
            let mut sorted = crop.to_vec();
            paper = f32::from(*sorted.select_nth_unstable(crop.len() / 2).1);
            range = (paper - f32::from(crop.iter().copied().min().unwrap_or(0))).max(LEAST_RANGE);
        }
        let value = |&pixel: &u8| {
            let ink = ((paper - f32::from(pixel)) / range).max(0.0);
            (255.0 * if invert { ink } else { 1.0 - ink } * scale - mean) / std
        };
        match self.batcher.network(0).item[..] {
            [.., 3] => out.extend(crop.iter().flat_map(|pixel| [value(pixel); 3])),
            [3, ..] => (0..3).for_each(|_| out.extend(crop.iter().map(value))),
            _ => out.extend(crop.iter().map(value)),
        }
    }

    /// Our `own` logits tell clues from entries for a classifier of ten classes, and an empty cell from a digit for
    /// one that has no class for that.
    fn completed(&self, output: &[f32], own: &Logits) -> Logits {
        if output.len() == Mark::CLASSES {
            return std::array::from_fn(|class| output[class]);
        }
        let any_digit = log_sum_exp(&own[1..]);
        let styles = [&own[1..10], &own[10..]].map(|style| log_sum_exp(style) - any_digit);
        let blank = match self.spec.class_zero {
            ClassZero::Blank => output[0],
            ClassZero::Zero => own[0] - any_digit + log_sum_exp(&output[1..]),
        };
        std::array::from_fn(|class| {
            class.checked_sub(1).map_or(blank, |index| output[1 + index % 9] + styles[index / 9])
        })
    }
}
