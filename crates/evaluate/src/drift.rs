//! Two runs over the same images without labels: what has changed, and where one of them must be wrong.

use std::collections::{HashMap, HashSet};

use ninefold_model::{ModelId, PuzzleId};
use ninefold_record::{Corners, GridId, ImageId, Record, Status, StoredRun};
use ninefold_sudoku::Grid;
use serde::{Deserialize, Serialize};

use crate::coverage::{Coverage, problems};
use crate::gate::Pairs;
use crate::truth::Outcome;
use crate::{Case, Change, Comparison, Contest, Examples, GateLimits, GateVerdict, Grade, Measure, Profile, mean};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Drift {
    /// That either run has found, and of those, the ones with other digits or that only one has found.
    pub grids: u64,
    pub changed: u64,
    pub both_found: u64,
    /// Of the base and of the candidate, over the grids that both have found.
    pub mean_confidence: [Option<f64>; 2],
    pub both_solved: u64,
    /// Solved by both, with other digits or another solution.
    pub disagreed_count: u64,
    pub disagreed: Vec<Change>,
}

#[derive(Clone, Debug, Serialize)]
pub struct UnlabelledSide {
    pub run: String,
    pub model: ModelId,
    pub model_name: String,
    pub finished: bool,
    pub speed: Option<f64>,
    pub profile: Profile,
}

/// It is small, because the base's are all held at once.
struct Image {
    name: ImageId,
    /// Of its first record.
    id: GridId,
    grids: Vec<Seen>,
}

struct Seen {
    id: GridId,
    digits: Grid,
    /// Stands for the solution, where there is one.
    puzzle: PuzzleId,
    solved: bool,
    confidence: f32,
    corners: Corners,
}

struct Sums {
    pairs: Pairs,
    puzzles: HashSet<PuzzleId>,
    changes: Vec<Change>,
    confidence: [f64; 2],
    drift: Drift,
}

/// Images are paired by their contents, and copies of one count once.
pub fn compare_unlabelled(
    [base, candidate]: [&dyn StoredRun; 2],
    limits: &GateLimits,
) -> anyhow::Result<Contest<UnlabelledSide>> {
    let (mut unpaired, mut offered) = (HashMap::new(), HashSet::new());
    let base = each_image(base, |image| {
        unpaired.entry(image.id.image).or_insert(image);
    })?;
    let (had, mut sums) = (unpaired.len() as u64, Sums::new());
    let candidate = each_image(candidate, |after| {
        offered.insert(after.id.image);
        unpaired.remove(&after.id.image).into_iter().for_each(|before| sums.add_image(&before, &after));
    })?;
    let (mut lacking, mut left) = (Examples::default(), unpaired.into_values().collect::<Vec<_>>());
    left.sort_by_key(|image| (image.name.item, image.id));
    left.into_iter().for_each(|image| lacking.add(|| image.name.file));

    let Sums { pairs, puzzles, changes, confidence, mut drift } = sums;
    drift.mean_confidence = confidence.map(|sum| mean(sum, drift.both_found));
    drift.disagreed_count = drift.disagreed.len() as u64;
    let paired = (pairs.images() > 0).then(|| pairs.judge(None, limits)).into_iter().flatten();
    let mut findings: Vec<_> = paired.filter(|finding| finding.measure == Measure::Solved).collect();
    let images = had - lacking.count;
    findings.push(limits.judge_disagreement(drift.disagreed_count, drift.both_solved));
    findings.extend(limits.judge_speed([base.speed, candidate.speed], images));
    let covered = [(&base, had), (&candidate, offered.len() as u64)].map(|(side, judged)| Coverage {
        run: &side.run,
        finished: side.finished,
        images: side.profile.counts.images,
        judged,
    });
    let mut problems = problems(covered, &lacking, "images");
    if images == 0 {
        problems.push("The runs share no image that could be read.".to_owned());
    }
    let worst = findings.iter().map(|finding| finding.verdict).max().filter(|_| problems.is_empty());
    let (verdict, puzzles) = (worst.unwrap_or(GateVerdict::Incomplete), puzzles.len() as u64);
    let (role, changes, drift) = ("base".to_owned(), changes.into(), Some(drift));
    let comparison = Comparison { role, verdict, images, puzzles, problems, findings, changes, drift, base, candidate };
    Ok(Contest { verdict, against: vec![comparison] })
}

/// Passes over the files that could not be opened, which have no hash.
fn each_image(run: &dyn StoredRun, mut visit: impl FnMut(Image)) -> anyhow::Result<UnlabelledSide> {
    let mut current: Option<Image> = None;
    let profile = Profile::of(run, |record| {
        if record.is_first_of_image() {
            let next = record.id().map(|id| Image { name: record.image.clone(), id, grids: Vec::new() });
            std::mem::replace(&mut current, next).into_iter().for_each(&mut visit);
        }
        if let Some((image, seen)) = current.as_mut().zip(Seen::of(record)) {
            image.grids.reserve_exact(1);
            image.grids.push(seen);
        }
    })?;
    current.into_iter().for_each(visit);
    Ok(UnlabelledSide {
        run: run.name(),
        model: run.settings().model,
        model_name: run.bundle()?.manifest.name,
        finished: run.is_finished(),
        speed: run.effort()?.speed(),
        profile,
    })
}

impl Seen {
    fn of(record: &Record) -> Option<Self> {
        let (reading, digits) = (&record.reading, record.reading.digits?);
        Some(Self {
            id: record.id()?,
            digits,
            puzzle: PuzzleId::of(reading.solution.as_ref(), &digits),
            solved: record.status == Status::Solved,
            confidence: reading.confidence? as f32,
            corners: reading.corners?,
        })
    }

    fn is_where(&self, other: &Self) -> bool {
        self.id.page == other.id.page && self.corners.contain(other.corners.centre())
    }
}

impl Sums {
    fn new() -> Self {
        let (pairs, drift) = (Pairs::overall(), Drift::default());
        Self { pairs, puzzles: HashSet::new(), changes: Vec::new(), confidence: [0.0; 2], drift }
    }

    /// Grids are paired by where they lie, since two models may number a page's otherwise.
    fn add_image(&mut self, before: &Image, after: &Image) {
        let mut left: Vec<&Seen> = before.grids.iter().collect();
        for grid in &after.grids {
            let twin = left.iter().position(|other| other.is_where(grid)).map(|position| left.remove(position));
            self.add(after, [twin, Some(grid)]);
        }
        left.into_iter().for_each(|lost| self.add(after, [Some(lost), None]));
    }

    fn add(&mut self, image: &Image, sides @ [before, after]: [Option<&Seen>; 2]) {
        let Some(either) = before.or(after) else { return };
        let grade = |seen: &Seen| if seen.solved { Grade::Solved } else { Grade::Review };
        let [base, candidate] = sides.map(|side| side.map_or(Grade::NotFound, grade));
        let change = || {
            let (ImageId { source, file, .. }, own) = (image.name.clone(), after.map(|after| after.id));
            let id = own.unwrap_or(GridId { page: either.id.page, ..image.id });
            let case = Case {
                source,
                file,
                page: id.page.into(),
                grid: own.map(|id| id.grid.into()),
                id: Some(id),
                label: None,
            };
            Change { case, base, candidate, base_id: before.map(|before| before.id) }
        };
        let outcomes = [base, candidate].map(|grade| Outcome { solved: grade == Grade::Solved, ..Outcome::default() });
        self.pairs.add(either.puzzle.number(), outcomes);
        self.puzzles.insert(either.puzzle);
        self.changes.extend((base != candidate).then(change));
        let drift = &mut self.drift;
        drift.grids += 1;
        drift.changed += u64::from(before.map(|seen| seen.digits) != after.map(|seen| seen.digits));
        let Some((before, after)) = before.zip(after) else { return };
        drift.both_found += 1;
        self.confidence.iter_mut().zip([before, after]).for_each(|(sum, seen)| *sum += f64::from(seen.confidence));
        if before.solved && after.solved {
            drift.both_solved += 1;
            drift.disagreed.extend(((before.digits, before.puzzle) != (after.digits, after.puzzle)).then(change));
        }
    }
}
