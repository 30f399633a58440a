//! Decides whether a candidate is worse than its base, from their outcomes on the same images.
//!
//! A measure *regresses* when its whole interval lies on the bad side, and *passes* when the interval rules out a
//! loss of its `resolution`. In between, the set is too small to tell.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::interval::{reach, standard_errors, total};
use crate::reliability::{BINS, bin_of};
use crate::truth::Outcome;

/// The chance of failing a candidate that is as good as its base. Half is spent overall, and half on the slices.
const FALSE_ALARMS: f64 = 0.045;
/// Puzzles are dealt into this many groups, overall and in a slice, which bounds the cost of resampling them.
const GROUPS: (u64, u64) = (4096, 256);
/// Confidence that differs by less than this is the same, rounded on another processor.
const SAME_CONFIDENCE: f32 = 1e-3;

/// Two equally good models that are each wrong on one solved grid in a thousand disagree on up to this share.
const MAX_DISAGREEMENT: f64 = 0.002;

/// For each side: the images read, solved and wrong, the grids found, and for each bin the hits less the confidence.
const SIDE: usize = 4 + BINS;
/// The number of images, the number on which the sides differ, and then the sums of the base and of the candidate.
type Sums = [f64; 2 + 2 * SIDE];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Measure {
    /// The share of images that are read.
    Accuracy,
    Solved,
    /// The share of images that are solved and wrong.
    Wrong,
    /// The expected calibration error of `confidence`.
    Calibration,
    /// Images a second, for one thread.
    Speed,
    /// Without labels: of the grids that both sides solve, the share with other digits or another solution.
    Disagreement,
}

const PAIRED: [Measure; 4] = [Measure::Accuracy, Measure::Solved, Measure::Wrong, Measure::Calibration];

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum GateVerdict {
    Pass,
    Inconclusive,
    Regression,
    /// A run is unfinished, or the candidate lacks images.
    Incomplete,
}

/// A limits file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GateLimits {
    accuracy: Limit,
    solved: Limit,
    wrong: Limit,
    calibration: Limit,
    speed: Limit,
    // A night's plan stores the limits, and a coordinator of 0.1.0 refuses a field that it does not know.
    #[serde(skip_serializing_if = "Option::is_none")]
    disagreement: Option<Ceiling>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Ceiling {
    at_most: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Limit {
    /// A loss that is put up with even where it is certain. For speed, it is a share of the base's.
    slack: Option<f64>,
    /// A loss that a set must be able to rule out.
    resolution: Option<f64>,
    at_least: Option<f64>,
    at_most: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub measure: Measure,
    /// `column=value`, or `None` for all images.
    pub slice: Option<String>,
    pub images: u64,
    pub base: Option<f64>,
    pub candidate: Option<f64>,
    /// For the candidate less the base.
    pub interval: Option<[f64; 2]>,
    pub verdict: GateVerdict,
    /// For every verdict but a pass.
    pub why: Option<String>,
}

impl GateLimits {
    pub fn validate(&self) -> Result<(), String> {
        for measure in PAIRED.into_iter().chain([Measure::Speed, Measure::Disagreement]) {
            let Limit { slack, resolution, at_least, at_most } = self.of(measure);
            let bounds = [at_least, at_most].into_iter().filter(|_| measure != Measure::Speed);
            if let Some(value) = bounds.chain([slack, resolution]).flatten().find(|value| !(0.0..=1.0).contains(value))
            {
                return Err(format!("{measure} has the limit {value}, which is not a share from 0 to 1; 95% is 0.95"));
            }
        }
        self.speed
            .resolution
            .map_or(Ok(()), |_| Err("speed has no resolution; give it a slack, or at_least".to_owned()))
    }

    /// A measure that has a limit, and that only labels can tell.
    pub fn needs_labels(&self) -> Option<Measure> {
        PAIRED.into_iter().find(|&measure| measure != Measure::Solved && self.of(measure) != Limit::default())
    }

    fn of(&self, measure: Measure) -> Limit {
        match measure {
            Measure::Accuracy => self.accuracy,
            Measure::Solved => self.solved,
            Measure::Wrong => self.wrong,
            Measure::Calibration => self.calibration,
            Measure::Speed => self.speed,
            Measure::Disagreement => Limit {
                at_most: Some(self.disagreement.map_or(MAX_DISAGREEMENT, |ceiling| ceiling.at_most)),
                ..Limit::default()
            },
        }
    }

    /// Either side may be the one that is wrong, so too much of it is inconclusive.
    pub(crate) fn judge_disagreement(&self, disagreed: u64, both_solved: u64) -> Finding {
        let (measure, share) = (Measure::Disagreement, crate::share(disagreed, both_solved));
        let why = share.and_then(|share| self.of(measure).out_of_bounds(share));
        let why = why.map(|(_, why)| format!("{why}, and it takes labels to tell which run is wrong"));
        let verdict = if why.is_some() { GateVerdict::Inconclusive } else { GateVerdict::Pass };
        Finding {
            measure,
            slice: None,
            images: both_solved,
            base: None,
            candidate: share,
            interval: None,
            verdict,
            why,
        }
    }

    /// `None` unless speed has a limit, since machines differ.
    pub(crate) fn judge_speed(&self, [base, candidate]: [Option<f64>; 2], images: u64) -> Option<Finding> {
        let Limit { slack, at_least, at_most, .. } = self.speed;
        slack.or(at_least).or(at_most)?;
        let fault = match (base, candidate, slack) {
            (_, None, _) | (None, _, Some(_)) => {
                Some((GateVerdict::Inconclusive, "a run that was solved again has no speed".to_owned()))
            }
            (Some(base), Some(candidate), Some(slack)) if candidate < base * (1.0 - slack) => {
                Some((GateVerdict::Regression, format!("it is over {}% slower", slack * 100.0)))
            }
            (_, Some(candidate), _) => self.speed.out_of_bounds(candidate),
        };
        let (verdict, why) = fault.unzip();
        let verdict = verdict.unwrap_or(GateVerdict::Pass);
        Some(Finding { measure: Measure::Speed, slice: None, images, base, candidate, interval: None, verdict, why })
    }
}

impl Limit {
    fn out_of_bounds(&self, value: f64) -> Option<(GateVerdict, String)> {
        let low = self.at_least.filter(|&least| value < least).map(|least| format!("it is below the limit of {least}"));
        let high = self.at_most.filter(|&most| value > most).map(|most| format!("it is above the limit of {most}"));
        low.or(high).map(|why| (GateVerdict::Regression, why))
    }
}

impl Measure {
    /// The default slack and resolution.
    fn tolerances(self) -> (f64, f64) {
        match self {
            Self::Wrong => (0.0, 0.01),
            Self::Calibration => (0.005, 0.05),
            _ => (0.0, 0.03),
        }
    }

    pub fn is_better_high(self) -> bool {
        !matches!(self, Self::Wrong | Self::Calibration | Self::Disagreement)
    }
}

/// The outcomes of both sides on some images, by group of puzzles.
pub(crate) struct Pairs {
    groups: BTreeMap<u64, Sums>,
    most_groups: u64,
}

impl Pairs {
    pub(crate) fn overall() -> Self {
        Self { groups: BTreeMap::new(), most_groups: GROUPS.0 }
    }

    pub(crate) fn slice() -> Self {
        Self { groups: BTreeMap::new(), most_groups: GROUPS.1 }
    }

    /// Judged by how many of the groups they fill.
    fn puzzles(&self) -> f64 {
        let (filled, all) = (self.groups.len() as f64, self.most_groups as f64);
        (-all * (1.0 - filled / all).ln()).min(self.images() as f64)
    }

    pub(crate) fn add(&mut self, puzzle: u64, sides: [Outcome; 2]) {
        let sums = self.groups.entry(puzzle % self.most_groups).or_insert([0.0; _]);
        let [base, candidate] =
            sides.map(|side| (Outcome { confidence: None, ..side }, side.confidence.unwrap_or(0.0)));
        sums[0] += 1.0;
        sums[1] += f64::from(base.0 != candidate.0 || (base.1 - candidate.1).abs() > SAME_CONFIDENCE);
        for (sums, side) in sums[2..].as_chunks_mut::<SIDE>().0.iter_mut().zip(sides) {
            let confidence = side.confidence.filter(|_| !side.unjudged).map(f64::from);
            for (sum, holds) in sums.iter_mut().zip([side.read, side.solved, side.wrong, confidence.is_some()]) {
                *sum += f64::from(holds);
            }
            if let Some(confidence) = confidence {
                sums[4 + bin_of(confidence)] += f64::from(side.right) - confidence;
            }
        }
    }

    pub(crate) fn images(&self) -> u64 {
        self.groups.values().map(|sums| sums[0] as u64).sum()
    }

    /// `slice` is its name, and the number of slices. A slice can regress, but need not be large enough to pass.
    pub(crate) fn judge(&self, slice: Option<(&str, usize)>, limits: &GateLimits) -> [Finding; 4] {
        let groups: Vec<Sums> = self.groups.values().copied().collect();
        let all = total(&groups);
        let change =
            |sums: &Sums| std::array::from_fn::<_, 4, _>(|index| figures(sums, 1)[index] - figures(sums, 0)[index]);
        let (errors, differs) = (standard_errors(&groups, change), all[1] > 0.0);
        let reach = reach(FALSE_ALARMS / 2.0 / (PAIRED.len() * slice.map_or(1, |(_, slices)| slices)) as f64);
        // Resampling cannot show what never happened, so one puzzle's worth of doubt is added in each direction.
        let unseen = if differs { 2.0 / self.puzzles().powi(2) } else { 0.0 };
        std::array::from_fn(|index| {
            let (measure, [base, candidate]) = (PAIRED[index], [0, 1].map(|side| figures(&all, side)[index]));
            let (limit, (slack, resolution)) = (limits.of(measure), measure.tolerances());
            let (slack, resolution) = (limit.slack.unwrap_or(slack), limit.resolution.unwrap_or(resolution));
            let spread = reach * (errors[index].powi(2) + unseen).sqrt();
            let loss = if measure.is_better_high() { base - candidate } else { candidate - base };
            let fault = if differs && loss - spread > slack {
                Some((GateVerdict::Regression, "it is worse by more than chance explains".to_owned()))
            } else if slice.is_none() {
                let why =
                    format!("the set is too small to rule out a loss of {:.1} points", (slack + resolution) * 100.0);
                limit
                    .out_of_bounds(candidate)
                    .or((loss + spread > slack + resolution).then_some((GateVerdict::Inconclusive, why)))
            } else {
                None
            };
            let (verdict, why) = fault.unzip();
            Finding {
                measure,
                slice: slice.map(|(name, _)| name.to_owned()),
                images: all[0] as u64,
                base: Some(base),
                candidate: Some(candidate),
                interval: Some([-spread, spread].map(|end| (candidate - base + end).clamp(-1.0, 1.0))),
                verdict: verdict.unwrap_or(GateVerdict::Pass),
                why,
            }
        })
    }
}

/// In the order of [`PAIRED`].
fn figures(sums: &Sums, side: usize) -> [f64; 4] {
    let (images, own) = (sums[0].max(1.0), &sums[2 + side * SIDE..][..SIDE]);
    let gaps: f64 = own[4..].iter().map(|gap| gap.abs()).sum();
    [own[0] / images, own[1] / images, own[2] / images, gaps / own[3].max(1.0)]
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    const NIGHTS: usize = 400;

    /// The share of nights on which the gate passes a candidate that breaks and mends these shares of 2,000 puzzles,
    /// each photographed `photos` times. It is judged overall, and in two columns of four slices.
    fn passed(breaks: f64, mends: f64, photos: usize) -> (f64, f64) {
        let (mut rng, mut verdicts) = (Rng::with_seed(7), Vec::new());
        for _ in 0..NIGHTS {
            let mut sets: [Pairs; 9] =
                std::array::from_fn(|set| if set == 0 { Pairs::overall() } else { Pairs::slice() });
            for _ in 0..2000 {
                let (puzzle, luck) = (rng.u64(..), rng.f64());
                let read = [luck >= mends && luck < 0.93, !(mends..mends + breaks).contains(&luck) && luck < 0.93];
                let sides = read.map(|read| {
                    let confidence = if read { 1.0 - 0.3 * rng.f32().powi(6) } else { rng.f32() };
                    let wrong = !read && rng.f64() < 0.01;
                    Outcome {
                        read,
                        styled: None,
                        solved: wrong || read && luck < 0.9,
                        wrong,
                        unjudged: false,
                        right: read,
                        confidence: Some(confidence),
                    }
                });
                for set in [0, 1 + rng.usize(..4), 5 + rng.usize(..4)] {
                    (0..photos).for_each(|_| sets[set].add(puzzle, sides));
                }
            }
            let judge =
                |(index, set): (usize, &Pairs)| set.judge((index > 0).then_some(("slice", 8)), &GateLimits::default());
            verdicts.extend(sets.iter().enumerate().flat_map(judge).map(|finding| finding.verdict).max());
        }
        let share = |wanted| verdicts.iter().filter(|&&verdict| verdict == wanted).count() as f64 / NIGHTS as f64;
        println!(
            "breaks {breaks}, mends {mends}: {} pass, {} regress",
            share(GateVerdict::Pass),
            share(GateVerdict::Regression)
        );
        (share(GateVerdict::Pass), share(GateVerdict::Regression))
    }

    #[test]
    fn equally_good_candidates_rarely_fail_even_if_puzzles_repeat() {
        for (disagreement, photos) in [(0.05, 1), (0.01, 3)] {
            assert!(passed(disagreement / 2.0, disagreement / 2.0, photos).0 >= 0.95);
        }
    }

    #[test]
    fn a_drop_of_two_points_is_caught() {
        assert!(passed(0.035, 0.015, 1).1 >= 0.9);
    }

    #[test]
    fn no_share_changes_by_more_than_all_of_it() {
        let (good, mut pairs) = (Outcome { read: true, ..Outcome::default() }, Pairs::overall());
        (0..10).for_each(|puzzle| pairs.add(puzzle, [good, Outcome::default()]));
        let [low, high] = pairs.judge(None, &GateLimits::default())[0].interval.unwrap();
        assert!(low == -1.0 && (low..0.0).contains(&high));
    }

    #[test]
    fn a_small_set_passes_only_the_same_results() {
        let good = Outcome { read: true, solved: true, right: true, confidence: Some(0.99), ..Outcome::default() };
        for (first, verdict) in [(good, GateVerdict::Pass), (Outcome::default(), GateVerdict::Inconclusive)] {
            let mut pairs = Pairs::overall();
            (0..40).for_each(|puzzle| pairs.add(puzzle, [if puzzle == 0 { first } else { good }, good]));
            assert_eq!(
                pairs.judge(None, &GateLimits::default()).iter().map(|finding| finding.verdict).max(),
                Some(verdict)
            );
        }
    }
}
