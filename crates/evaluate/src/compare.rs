//! Two runs over the same labelled images, and the verdict on the second.

use std::collections::{BTreeMap, BTreeSet};

use ninefold_labels::Labels;
use ninefold_model::{Catalogue, KnownPuzzles, PuzzleId};
use ninefold_record::StoredRun;
use serde::{Deserialize, Serialize};

use crate::evaluation::{Sources, evaluate_with};
use crate::gate::Pairs;
use crate::truth::Outcome;
use crate::{Evaluation, Examples, Finding, GateLimits, GateVerdict};

/// The most images that are listed as broken, and as mended.
const LISTED: usize = 1000;
/// A verdict on less than this share of the images that it should be on says little about them.
const MIN_COVERAGE: f64 = 0.9;

/// A candidate against one opponent or more.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contest {
    /// The worst of its comparisons'.
    pub verdict: GateVerdict,
    pub against: Vec<Comparison>,
}

impl Contest {
    /// The runs of a night, in order.
    pub const ROLES: [&str; 3] = ["candidate", "promoted", "anchor"];

    /// The models of a night, in the same order. The baseline is the promoted model unless one is given, and the anchor the
    /// pinned one, or else the baseline. `named` takes a model from the registry.
    pub fn models<T: Clone, E>(
        catalogue: &Catalogue,
        (candidate, baseline, anchor): (T, Option<T>, Option<T>),
        named: impl Fn(&str) -> Result<T, E>,
    ) -> Result<[T; 3], E> {
        let baseline = baseline.map_or_else(|| named(catalogue.promoted()), Ok)?;
        let anchor = anchor.map(Ok).or_else(|| catalogue.anchor().map(&named)).transpose()?;
        Ok([candidate, baseline.clone(), anchor.unwrap_or(baseline)])
    }

    /// Each opponent comes with its role. The candidate's worst cases are those that the first does better on.
    pub fn new(
        candidate: &dyn StoredRun,
        opponents: &[(&str, &dyn StoredRun)],
        labels: &Labels,
        limits: &GateLimits,
    ) -> anyhow::Result<Self> {
        let (mut against, mut judged) = (Vec::new(), None);
        for &(role, run) in opponents {
            let base = Contender::new(run, labels, None)?;
            let candidate = match &judged {
                Some(judged) => judged,
                None => judged.insert(Contender::new(candidate, labels, Some(&base))?),
            };
            against.push(compare(role, &base, candidate, labels, limits));
        }
        Ok(Self {
            verdict: against.iter().map(|comparison| comparison.verdict).max().unwrap_or(GateVerdict::Incomplete),
            against,
        })
    }

    /// An anchor that is the promoted model is compared with once. Nobody is watching, so sources that have lost their
    /// labelled images do not pass.
    pub fn of_night(
        [candidate, promoted, anchor]: [&dyn StoredRun; 3],
        labels: &Labels,
        limits: &GateLimits,
    ) -> anyhow::Result<Self> {
        let opponents = [(Self::ROLES[1], promoted), (Self::ROLES[2], anchor)];
        let opponents = &opponents[..if anchor.settings().model == promoted.settings().model { 1 } else { 2 }];
        let mut contest = Self::new(candidate, opponents, labels, limits)?;
        let (first, all) = (&mut contest.against[0], labels.all.len() as u64);
        let present = all - first.candidate.evaluation.unmatched.count;
        if (present as f64) < MIN_COVERAGE * all as f64 {
            first.problems.push(format!("The sources have only {present} of the {all} labelled images."));
            (first.verdict, contest.verdict) = (GateVerdict::Incomplete, GateVerdict::Incomplete);
        }
        Ok(contest)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Comparison {
    /// What the base is to the candidate.
    pub role: String,
    pub verdict: GateVerdict,
    /// Labelled images that both runs have, and the puzzles on them.
    pub images: u64,
    pub puzzles: u64,
    /// Why it is incomplete.
    pub problems: Vec<String>,
    pub findings: Vec<Finding>,
    pub broke_count: u64,
    pub broke: Vec<Change>,
    pub mended_count: u64,
    pub mended: Vec<Change>,
    pub base: Side,
    pub candidate: Side,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Side {
    /// Images of puzzles that its bundle has met.
    pub trained_on: Examples,
    pub calibrated_on: Examples,
    #[serde(flatten)]
    pub evaluation: Evaluation,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    pub file: String,
    pub base: Grade,
    pub candidate: Grade,
}

/// From worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grade {
    WronglySolved,
    NotFound,
    Misread,
    Read,
    Solved,
}

impl From<Outcome> for Grade {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome { wrong: true, .. } => Self::WronglySolved,
            Outcome { solved: true, .. } => Self::Solved,
            Outcome { read: true, .. } => Self::Read,
            Outcome { confidence: None, .. } => Self::NotFound,
            _ => Self::Misread,
        }
    }
}

/// One run's outcome on each label.
struct Contender {
    side: Side,
    sources: Sources,
    outcomes: Vec<Option<Entry>>,
}

#[derive(Clone, Copy)]
struct Entry {
    outcome: Outcome,
    image: u64,
    puzzle: PuzzleId,
    source: u8,
}

impl Contender {
    /// With a `base`, its worst cases are those that it has broken.
    fn new(run: &dyn StoredRun, labels: &Labels, base: Option<&Self>) -> anyhow::Result<Self> {
        let KnownPuzzles { trained, calibrated } = run.bundle()?.known_puzzles()?;
        let (mut trained_on, mut calibrated_on) = (Examples::default(), Examples::default());
        let (mut sources, mut outcomes) = (Sources::default(), vec![None; labels.all.len()]);
        let evaluation = evaluate_with(run, labels, &mut sources, |scored, source| {
            let (outcome, puzzle) = (scored.outcome, scored.truth.puzzle);
            for (known, examples) in [(&trained, &mut trained_on), (&calibrated, &mut calibrated_on)] {
                if known.contains(&puzzle) {
                    examples.add(|| scored.record.image.file.clone());
                }
            }
            let image = scored.record.sha256.map_or(0, |digest| digest.prefix());
            outcomes[scored.label].get_or_insert(Entry { outcome, image, puzzle, source });
            let before = base.map(|base| base.outcomes[scored.label]);
            before.is_none_or(|before| before.is_some_and(|before| Grade::from(outcome) < before.outcome.into()))
        })?;
        Ok(Self { side: Side { trained_on, calibrated_on, evaluation }, sources, outcomes })
    }
}

fn compare(role: &str, base: &Contender, candidate: &Contender, labels: &Labels, limits: &GateLimits) -> Comparison {
    let (mut overall, mut slices) = (Pairs::overall(), BTreeMap::<(&str, &str), Pairs>::new());
    let (mut puzzles, mut lacking, mut changes) =
        (BTreeSet::new(), Examples::default(), Vec::<(usize, [Grade; 2])>::new());
    for (label, (before, after)) in base.outcomes.iter().zip(&candidate.outcomes).enumerate() {
        let Some(before) = before else { continue };
        let Some(after) = after.filter(|after| after.image == before.image) else {
            lacking.add(|| labels.all[label].name());
            continue;
        };
        let (puzzle, sides) = (before.puzzle.number(), [before.outcome, after.outcome]);
        puzzles.insert(puzzle);
        overall.add(puzzle, sides);
        base.sources
            .slices(before.source, labels, label)
            .for_each(|slice| slices.entry(slice).or_insert_with(Pairs::slice).add(puzzle, sides));
        changes.extend(Some((label, sides.map(Grade::from))).filter(|(_, [before, after])| before != after));
    }

    let (images, sides) = (overall.images(), [&base.side.evaluation, &candidate.side.evaluation]);
    slices.retain(|_, pairs| pairs.images() < images);
    let mut findings: Vec<Finding> = (images > 0).then(|| overall.judge(None, limits)).into_iter().flatten().collect();
    findings.extend(limits.judge_speed(sides.map(|side| side.speed), images));
    for ((column, value), pairs) in &slices {
        findings.extend(pairs.judge(Some((&format!("{column}={value}"), slices.len())), limits));
    }
    let problems = problems(sides, &lacking);
    let worst = findings.iter().map(|finding| finding.verdict).max().filter(|_| problems.is_empty());

    let (mut broke, mut mended): (Vec<_>, Vec<_>) =
        changes.into_iter().partition(|(_, [before, after])| after < before);
    broke.sort_by_key(|(_, [_, after])| *after);
    mended.sort_by_key(|(_, [before, _])| *before);
    let listed = |changes: &[(usize, [Grade; 2])]| {
        let change = |&(label, [base, candidate]): &(usize, [Grade; 2])| Change {
            file: labels.all[label].name(),
            base,
            candidate,
        };
        changes.iter().take(LISTED).map(change).collect()
    };
    Comparison {
        role: role.to_owned(),
        verdict: worst.unwrap_or(GateVerdict::Incomplete),
        images,
        puzzles: puzzles.len() as u64,
        problems,
        findings,
        broke_count: broke.len() as u64,
        broke: listed(&broke),
        mended_count: mended.len() as u64,
        mended: listed(&mended),
        base: base.side.clone(),
        candidate: candidate.side.clone(),
    }
}

fn problems(sides: [&Evaluation; 2], lacking: &Examples) -> Vec<String> {
    let mut problems: Vec<String> =
        sides.iter().filter(|side| !side.finished).map(|side| format!("{} is unfinished.", side.run)).collect();
    let [had, has] = sides.map(|side| side.profile.counts.images);
    if lacking.count > 0 {
        let Examples { count, examples } = lacking;
        problems.push(format!(
            "The candidate lacks {count} labelled images, or read other files under their names: {}.",
            examples.join(", ")
        ));
    } else if has < had {
        problems.push(format!("The candidate has {has} images, and the base has {had}."));
    } else if let [base, candidate] = sides.map(|side| side.overall.counts.labelled)
        && (base as f64) < MIN_COVERAGE * candidate as f64
    {
        problems.push(format!("The base has only {base} of the candidate's {candidate} labelled images."));
    }
    problems
}
