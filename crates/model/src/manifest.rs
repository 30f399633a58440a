//! A bundle's `manifest.json`: which file holds which network, and what each takes and gives. What a
//! manifest leaves out is as the networks of format 1 had it.

use serde::{Deserialize, Deserializer, Serialize};

pub(crate) const FORMAT: u32 = 2;
const SIDES: std::ops::RangeInclusive<usize> = 8..=512;
const MAX_FEATURES: usize = 4096;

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
    /// Weighs each cell against the rest of its page.
    #[serde(deserialize_with = "described_or_named")]
    pub page: PageSpec,
    #[serde(default)]
    pub second_look: SecondLook,
    /// Someone else's network, which has the last word on what each cell shows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub classifier: Option<ClassifierSpec>,
}

/// A network that takes a batch of square views, as bytes, and normalises them itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NetworkSpec {
    pub file: String,
    /// The side of its input, in pixels.
    pub side: usize,
    /// What it takes of each view.
    #[serde(default = "grey")]
    pub planes: Vec<Plane>,
    /// How many more numbers it gives after its scores. The careful network's go to the page network.
    #[serde(default)]
    pub features: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Plane {
    Grey,
    /// How far each pixel's colour is from the cell's own ground.
    Ink,
}

/// A network that takes a row of numbers for each of a grid's cells, and gives one. Each row has its parts in order.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PageSpec {
    pub file: String,
    pub takes: Vec<PageInput>,
    pub gives: Vec<PageOutput>,
    /// A page is not weighed if each cell's kind leads the others by this many nats.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub needless_from: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PageInput {
    /// The log-probabilities of blank, print and handwriting, and the digit's place, size, contrast and likeness to print.
    Summary,
    /// The log-probability of each digit, if the cell has one.
    Digits,
    /// The colours of the ground and of the ink, and the weight of the strokes.
    Colours,
    /// The digit that the solution of the print has in the cell, as nine flags. None is set if it has no single solution.
    Solution,
    /// The careful network's, or zeros where it has not looked.
    Features,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PageOutput {
    /// The logits of blank, of the clues 1 to 9, and of the entries 1 to 9.
    Classes,
    /// Shifts to the logits of blank, print and handwriting, which then stand for blank, clues and entries.
    Kinds,
    /// The logit of being handwritten. Without it, the entries are the handwriting.
    Handwritten,
    /// The logit of being hidden. A cell alone cannot tell glare from a page that has no thin lines.
    Hidden,
}

/// The careful network looks at a cell when the quick one's reading leads by fewer nats than these. Each nat more costs
/// time, and catches a few more errors.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SecondLook {
    /// Over any other class.
    pub class: f32,
    /// Over another digit, or none.
    pub digit: f32,
    /// In place of that for print, which the rules check.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub print: Option<f32>,
    /// In place of that for handwriting.
    pub handwriting: f32,
    /// Over any other class, where the print is no proper puzzle.
    pub against_the_rules: f32,
    /// The careful network's share in a cell that both have scored.
    pub weight: f32,
}

impl Default for SecondLook {
    fn default() -> Self {
        Self { class: 2.5, digit: 6.0, print: None, handwriting: 8.0, against_the_rules: 8.0, weight: 0.8 }
    }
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

fn described_or_named<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PageSpec, D::Error> {
    match serde_json::Value::deserialize(deserializer)? {
        serde_json::Value::String(file) => Ok(PageSpec {
            file,
            takes: vec![PageInput::Summary],
            gives: vec![PageOutput::Kinds],
            needless_from: Some(9.0),
        }),
        described => PageSpec::deserialize(described).map_err(serde::de::Error::custom),
    }
}

fn grey() -> Vec<Plane> {
    vec![Plane::Grey]
}

pub(crate) fn one() -> f32 {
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
        self.viewers().map(|network| &network.file).chain([&self.page.file]).chain(foreign).map(String::as_str)
    }

    fn viewers(&self) -> impl Iterator<Item = &NetworkSpec> {
        [&self.finder, &self.tracer, &self.quick, &self.careful].into_iter()
    }

    pub(crate) fn validate(&self) -> Result<(), String> {
        if !(1..=FORMAT).contains(&self.format) {
            return Err(format!(
                "it has format {}, and this version of Ninefold reads formats 1 to {FORMAT}",
                self.format
            ));
        }
        if let Some(file) = self.files().find(|file| file.contains(['/', '\\', ':'])) {
            return Err(format!("{file:?} is not the name of a file in the bundle's own folder"));
        }
        for NetworkSpec { file, side, planes, features } in self.viewers() {
            if !SIDES.contains(side) {
                return Err(format!("the side of {file} is {side}, outside {SIDES:?}"));
            }
            if planes.is_empty() || *features > MAX_FEATURES {
                return Err(format!("{file} must take a plane, and give at most {MAX_FEATURES} features"));
            }
        }
        if self.page.takes.is_empty() || self.page.gives.is_empty() {
            return Err(format!("{} must take something and give something", self.page.file));
        }
        self.classifier.as_ref().map_or(Ok(()), ClassifierSpec::validate)
    }
}
