//! Two runs over the same labelled images, and the verdict on the second.

use std::collections::{BTreeMap, BTreeSet};

use ninefold_labels::Labels;
use ninefold_model::{Catalogue, KnownPuzzles, PuzzleId};
use ninefold_record::{GridId, StoredRun};
use serde::{Deserialize, Serialize};

use crate::case::STORED;
use crate::coverage::{Coverage, MIN_COVERAGE, problems};
use crate::evaluation::{Sources, evaluate_with};
use crate::gate::Pairs;
use crate::truth::Outcome;
use crate::walk::Scored;
use crate::{Change, Changes, Drift, Evaluation, Examples, Finding, GateLimits, GateVerdict, Grade};

/// A candidate against one opponent or more.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contest<S = Side> {
    /// The worst of its comparisons'.
    pub verdict: GateVerdict,
    pub against: Vec<Comparison<S>>,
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

    /// Each opponent comes with its role.
    pub fn new(
        candidate: &dyn StoredRun,
        opponents: &[(&str, &dyn StoredRun)],
        labels: &Labels,
        limits: &GateLimits,
    ) -> anyhow::Result<Self> {
        let bases = opponents.iter().map(|&(_, run)| Ok(Contender::new(run, labels, &[])?.0));
        let bases = bases.collect::<anyhow::Result<Vec<_>>>()?;
        let (candidate, mut changes) = Contender::new(candidate, labels, &bases)?;
        let judge = |(position, base): (usize, &Contender)| {
            let changes = changes.remove(&position).unwrap_or_default();
            compare(opponents[position].0, [base, &candidate], changes, labels, limits)
        };
        let against: Vec<_> = bases.iter().enumerate().map(judge).collect();
        Ok(Self {
            verdict: against.iter().map(|comparison| comparison.verdict).max().unwrap_or(GateVerdict::Incomplete),
            against,
        })
    }

    /// An anchor that is the promoted model is compared with once. Nobody is watching, so sources that have lost their
    /// labelled images do not pass. `names` are those of the models.
    pub fn of_night(
        [candidate, promoted, anchor]: [&dyn StoredRun; 3],
        names: [&str; 3],
        labels: &Labels,
        limits: &GateLimits,
    ) -> anyhow::Result<Self> {
        let opponents = [(Self::ROLES[1], promoted), (Self::ROLES[2], anchor)];
        let opponents = &opponents[..if anchor.settings().model == promoted.settings().model { 1 } else { 2 }];
        let mut contest = Self::new(candidate, opponents, labels, limits)?;
        for (comparison, name) in contest.against.iter_mut().zip(&names[1..]) {
            comparison.candidate.model_name = Some(names[0].to_owned());
            comparison.base.model_name = Some((*name).to_owned());
        }
        let (first, all) = (&mut contest.against[0], labels.all.len() as u64);
        let present = all - first.candidate.evaluation.unmatched.count;
        if (present as f64) < MIN_COVERAGE * all as f64 {
            first.problems.push(format!("The sources have only {present} of the {all} labelled images."));
            (first.verdict, contest.verdict) = (GateVerdict::Incomplete, GateVerdict::Incomplete);
        }
        Ok(contest)
    }

    /// Cuts its lists to what a database can store. The counts stay.
    pub fn shorten(&mut self) {
        for Comparison { changes, base, candidate, .. } in &mut self.against {
            changes.broke.truncate(STORED);
            changes.mended.truncate(STORED);
            base.evaluation.shorten();
            candidate.evaluation.shorten();
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Comparison<S = Side> {
    /// What the base is to the candidate.
    pub role: String,
    pub verdict: GateVerdict,
    /// The images that are compared, and the puzzles on them.
    pub images: u64,
    pub puzzles: u64,
    /// Why it is incomplete.
    pub problems: Vec<String>,
    pub findings: Vec<Finding>,
    #[serde(flatten)]
    pub changes: Changes,
    /// Only without labels.
    pub drift: Option<Drift>,
    pub base: S,
    pub candidate: S,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Side {
    /// What the night calls its model, or else what the bundle calls itself.
    pub model_name: Option<String>,
    /// Images of puzzles that its bundle has met.
    pub trained_on: Examples,
    pub calibrated_on: Examples,
    #[serde(flatten)]
    pub evaluation: Evaluation,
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
    id: Option<GridId>,
    puzzle: PuzzleId,
    source: u8,
}

/// By the position of the base.
type ChangesFrom = BTreeMap<usize, Vec<Change>>;

#[derive(Default)]
struct Noted {
    trained_on: Examples,
    calibrated_on: Examples,
    outcomes: Vec<Option<Entry>>,
    changes: ChangesFrom,
}

impl Contender {
    fn new(run: &dyn StoredRun, labels: &Labels, bases: &[Self]) -> anyhow::Result<(Self, ChangesFrom)> {
        let bundle = run.bundle()?;
        let KnownPuzzles { trained, calibrated } = bundle.known_puzzles()?;
        let (evaluation, sources, noted) = evaluate_with(run, labels, |noted: &mut Noted, scored, source| {
            let (outcome, puzzle) = (scored.outcome, scored.truth.puzzle);
            for (known, examples) in [(&trained, &mut noted.trained_on), (&calibrated, &mut noted.calibrated_on)] {
                if known.contains(&puzzle) {
                    examples.add(|| scored.record.image.file.clone());
                }
            }
            noted.outcomes.resize(labels.all.len(), None);
            // Of a photo's copies, the first counts.
            if noted.outcomes[scored.label].is_none() {
                noted.outcomes[scored.label] = Some(Entry { outcome, id: scored.record.id(), puzzle, source });
                for (position, base) in bases.iter().enumerate() {
                    noted.changes.entry(position).or_default().extend(base.change_to(scored));
                }
            }
        })?;
        let Noted { trained_on, calibrated_on, mut outcomes, changes } = noted;
        outcomes.resize(labels.all.len(), None);
        let side = Side { model_name: Some(bundle.manifest.name), trained_on, calibrated_on, evaluation };
        Ok((Self { side, sources, outcomes }, changes))
    }

    /// `None` unless another run's grid has a different grade here.
    fn change_to(&self, after: &Scored) -> Option<Change> {
        let before = self.outcomes[after.label].filter(|before| before.is_of_image(after.record.id()))?;
        let (base, candidate) = (Grade::from(before.outcome), Grade::from(after.outcome));
        let base_id = before.id.filter(|_| base != Grade::NotFound);
        (base != candidate).then(|| Change { case: after.into(), base, candidate, base_id })
    }
}

impl Entry {
    fn is_of_image(&self, other: Option<GridId>) -> bool {
        self.id.map(|id| id.image) == other.map(|id| id.image)
    }
}

fn compare(
    role: &str,
    [base, candidate]: [&Contender; 2],
    changes: Vec<Change>,
    labels: &Labels,
    limits: &GateLimits,
) -> Comparison {
    let (mut overall, mut slices) = (Pairs::overall(), BTreeMap::<(&str, &str), Pairs>::new());
    let (mut puzzles, mut lacking) = (BTreeSet::new(), Examples::default());
    for (label, (before, after)) in base.outcomes.iter().zip(&candidate.outcomes).enumerate() {
        let Some(before) = before else { continue };
        let Some(after) = after.filter(|after| before.is_of_image(after.id)) else {
            lacking.add(|| labels.all[label].name());
            continue;
        };
        let (puzzle, sides) = (before.puzzle.number(), [before.outcome, after.outcome]);
        puzzles.insert(puzzle);
        overall.add(puzzle, sides);
        base.sources
            .slices(before.source, labels, label)
            .for_each(|slice| slices.entry(slice).or_insert_with(Pairs::slice).add(puzzle, sides));
    }

    let (images, sides) = (overall.images(), [&base.side.evaluation, &candidate.side.evaluation]);
    slices.retain(|_, pairs| pairs.images() < images);
    let mut findings: Vec<Finding> = (images > 0).then(|| overall.judge(None, limits)).into_iter().flatten().collect();
    findings.extend(limits.judge_speed(sides.map(|side| side.speed), images));
    for ((column, value), pairs) in &slices {
        findings.extend(pairs.judge(Some((&format!("{column}={value}"), slices.len())), limits));
    }
    let covered = sides.map(|side| Coverage {
        run: &side.run,
        finished: side.finished,
        images: side.profile.counts.images,
        judged: side.overall.counts.labelled,
    });
    let problems = problems(covered, &lacking, "labelled images");
    let worst = findings.iter().map(|finding| finding.verdict).max().filter(|_| problems.is_empty());

    Comparison {
        role: role.to_owned(),
        verdict: worst.unwrap_or(GateVerdict::Incomplete),
        images,
        puzzles: puzzles.len() as u64,
        problems,
        findings,
        changes: changes.into(),
        drift: None,
        base: base.side.clone(),
        candidate: candidate.side.clone(),
    }
}
