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
    /// The file of the network that weighs each cell against the rest of its page.
    pub page: String,
    /// Someone else's network, which has the last word on what each cell shows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub classifier: Option<ClassifierSpec>,
}

/// A network that takes a batch of grey squares, as bytes, and normalises them itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NetworkSpec {
    pub file: String,
    /// The side of its input, in pixels.
    pub side: usize,
}

/// A network that takes grey squares as floats: `(pixel * scale - mean) / std`, with pixels from 0 to 255.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClassifierSpec {
    #[serde(default)]
    pub file: String,
    /// The files that hold its weights, where those are not in `file`.
    #[serde(default)]
    pub data: Vec<String>,
    pub side: usize,
    /// 10 or 19.
    pub classes: usize,
    pub class_zero: ClassZero,
    #[serde(default)]
    pub crop: Framing,
    /// The side of its crop, in cells or in the digit's close-ups.
    #[serde(default = "one")]
    pub span: f32,
    /// It expects light ink on a dark ground.
    #[serde(default)]
    pub invert: bool,
    /// It expects each crop to run from black to white.
    #[serde(default)]
    pub stretch: bool,
    #[serde(default = "to_unit")]
    pub scale: f32,
    #[serde(default)]
    pub mean: f32,
    #[serde(default = "one")]
    pub std: f32,
    /// Its outputs have been through a softmax.
    #[serde(default)]
    pub probabilities: bool,
}

/// What a classifier's first class stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ClassZero {
    Blank,
    /// The digit 0, as in MNIST, so it cannot tell an empty cell.
    Zero,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Framing {
    #[default]
    Cell,
    Digit,
}

fn one() -> f32 {
    1.0
}

fn to_unit() -> f32 {
    1.0 / 255.0
}

impl ClassifierSpec {
    fn validate(&self) -> Result<(), String> {
        let checks = [
            (SIDES.contains(&self.side), "side must be from 8 to 512"),
            ([10, 19].contains(&self.classes), "classes must be 10 or 19"),
            (self.classes == 10 || self.class_zero == ClassZero::Blank, "the first of 19 classes must be blank"),
            ((0.2..=3.0).contains(&self.span), "span must be from 0.2 to 3"),
            (self.scale > 0.0 && self.std > 0.0, "scale and std must be above 0"),
        ];
        checks.iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, rule)| Err(format!("the classifier's {rule}")))
    }
}

impl Manifest {
    /// The files that hold its networks.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        let foreign = self.classifier.iter().flat_map(|spec| [&spec.file].into_iter().chain(&spec.data));
        self.viewers().map(|network| &network.file).chain([&self.page]).chain(foreign).map(String::as_str)
    }

    fn viewers(&self) -> impl Iterator<Item = &NetworkSpec> {
        [&self.finder, &self.tracer, &self.quick, &self.careful].into_iter()
    }

    pub(crate) fn validate(&self) -> Result<(), String> {
        if self.format != FORMAT {
            return Err(format!("it has format {}, and this version of Ninefold reads format {FORMAT}", self.format));
        }
        if let Some(file) = self.files().find(|file| file.contains(['/', '\\', ':'])) {
            return Err(format!("{file:?} is not the name of a file in the bundle's own folder"));
        }
        for NetworkSpec { file, side } in self.viewers() {
            if !SIDES.contains(side) {
                return Err(format!("the side of {file} is {side}, outside {SIDES:?}"));
            }
        }
        self.classifier.as_ref().map_or(Ok(()), ClassifierSpec::validate)
    }
}
