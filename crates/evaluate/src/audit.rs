//! Ranks the labels that are probably wrong.

use ninefold_labels::Labels;
use ninefold_model::Calibration;
use ninefold_record::{ImageId, Reason, StoredRun};
use ninefold_sudoku::{Cell, Digit, Solutions, check};
use serde::Serialize;

use crate::Examples;
use crate::walk::{Scored, walk};

/// The most, in nats, that the network's word on the cells counts for. It is sometimes sure and wrong.
const MAX_EVIDENCE: f32 = 12.0;
/// What it adds that the reading is solved, and that the label breaks the rules where the reading does not.
const SOLVED_EVIDENCE: f32 = 8.0;
const RULES_EVIDENCE: f32 = 6.0;
/// A label that differs from a sure reading in more cells than this is of another photo.
const MAX_TYPOS: usize = 12;

#[derive(Debug, Serialize)]
pub struct Audit {
    pub labelled: u64,
    /// All that there are, of which `suspects` has the first.
    pub suspect_count: u64,
    pub suspects: Vec<Suspect>,
    pub unlabelled: Examples,
    pub unmatched: Examples,
}

#[derive(Debug, Serialize)]
pub struct Suspect {
    #[serde(flatten)]
    pub image: ImageId,
    pub page: u32,
    pub grid: u32,
    /// The weight of the evidence against the label, in nats.
    pub score: f32,
    pub reason: Suspicion,
    pub cells: Vec<SuspectCell>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Suspicion {
    BreaksRules,
    Disagrees,
    OtherPuzzle,
    /// The digits agree, but not which of them are printed.
    OtherGivens,
}

/// Rows and columns count from 1, and 0 stands for an empty cell.
#[derive(Debug, Serialize)]
pub struct SuspectCell {
    pub row: usize,
    pub col: usize,
    pub labelled: u8,
    /// `None` for a cell that clashes with another, where the photo suggests nothing else.
    pub likely: Option<u8>,
}

/// The `most` likeliest suspects, likeliest first.
pub fn audit(run: &dyn StoredRun, labels: &Labels, most: usize) -> anyhow::Result<Audit> {
    let calibration = run.calibration();
    let rank = |suspects: &mut Vec<Suspect>| {
        suspects.sort_by(|a, b| b.score.total_cmp(&a.score));
        suspects.truncate(most);
    };
    let add = |(labelled, count, suspects): &mut (u64, u64, Vec<Suspect>), scored: &Scored| {
        *labelled += 1;
        suspects.extend(suspect(scored, labels, &calibration).inspect(|_| *count += 1));
        if suspects.len() / 2 > most {
            rank(suspects);
        }
    };
    let ((labelled, suspect_count, mut suspects), walked) = walk(run, labels, add)?;
    rank(&mut suspects);
    Ok(Audit { labelled, suspect_count, suspects, unlabelled: walked.unlabelled, unmatched: walked.unmatched })
}

fn suspect(scored: &Scored, labels: &Labels, calibration: &Calibration) -> Option<Suspect> {
    let (Scored { truth, record, reading, outcome, .. }, label) = (scored, &labels.all[scored.label]);
    let breaks_rules = truth.solution.is_none() && label.solutions() == Solutions::None;
    let number = |digit: Option<Digit>| digit.map_or(0, Digit::get);
    let name = |cell: Cell, labelled, likely| SuspectCell {
        row: cell.row() + 1,
        col: cell.col() + 1,
        labelled: number(labelled),
        likely,
    };
    let differing = |ours: &ninefold_sudoku::Grid, read: &ninefold_sudoku::Grid| {
        Cell::all()
            .filter(|&cell| ours[cell] != read[cell])
            .map(|cell| name(cell, ours[cell], Some(number(read[cell]))))
            .collect()
    };
    let is_located = !matches!(record.reason, Some(Reason::DoubtfulLocation | Reason::DoubtfulOrientation));
    let by_the_rules = if outcome.solved { SOLVED_EVIDENCE } else { 0.0 }
        + if truth.solution.is_none() && reading.solution.is_some() { RULES_EVIDENCE } else { 0.0 };

    let (reason, score, cells): (_, _, Vec<_>) =
        match (scored.grid.zip(reading.digits), truth.givens.zip(reading.givens)) {
            (Some((grid, read)), _) if is_located && !outcome.read => {
                let probabilities = grid.probabilities(calibration);
                let log = |cell, digit| probabilities.of_content(cell, digit).max(1e-9).ln();
                let evidence =
                    Cell::all().map(|cell| log(cell, read[cell]) - log(cell, truth.digits[cell])).sum::<f32>();
                let cells: Vec<_> = differing(&truth.digits, &read);
                let reason = match cells.len() {
                    0..=MAX_TYPOS if breaks_rules => Suspicion::BreaksRules,
                    0..=MAX_TYPOS => Suspicion::Disagrees,
                    _ if reading.solution.is_some() => Suspicion::OtherPuzzle,
                    _ if breaks_rules => Suspicion::BreaksRules,
                    _ => return None,
                };
                // A label that is a proper puzzle is rarely one by accident.
                let in_favour =
                    if truth.solution.is_some() && reading.solution.is_none() { RULES_EVIDENCE } else { 0.0 };
                (reason, evidence.min(MAX_EVIDENCE) + by_the_rules - in_favour, cells)
            }
            (_, Some((ours, read))) if outcome.read && outcome.solved && ours != read && !outcome.right => {
                let confidence = outcome.confidence?.min(0.999);
                (Suspicion::OtherGivens, (confidence / (1.0 - confidence)).ln() / 2.0, differing(&ours, &read))
            }
            // Where the reading agrees, the page itself probably breaks the rules.
            _ if breaks_rules => {
                let mut clashing: Vec<Cell> = check::clashes(label.clues()).flat_map(<[Cell; 2]>::from).collect();
                clashing.sort_unstable();
                clashing.dedup();
                let cells = clashing.into_iter().map(|cell| name(cell, truth.digits[cell], None)).collect();
                (Suspicion::BreaksRules, if outcome.read { 0.1 } else { RULES_EVIDENCE / 2.0 }, cells)
            }
            _ => return None,
        };
    (score > 0.0).then(|| Suspect {
        image: record.image.clone(),
        page: record.page,
        grid: record.grid,
        score,
        reason,
        cells,
    })
}
