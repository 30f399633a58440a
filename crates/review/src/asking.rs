//! Asks a person about single cells, and reasons again with the answers, until the grid is certain.

use half::f16;
use ninefold_record::{Reason, Record, SeenCell, SeenGrid};
use ninefold_sudoku::{Cell, Digit, Grid, Mark};
use serde::{Deserialize, Serialize};

/// A grid that needs more questions than this is sooner checked whole.
const MAX_QUESTIONS: usize = 12;
/// The logit of what a person has answered, and negated, of all else.
const CERTAIN: f32 = 20.0;

/// Rows and columns count from 1, and 0 stands for an empty cell.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Answer {
    row: u8,
    col: u8,
    digit: u8,
    /// Only if that was the question.
    is_clue: Option<bool>,
}

/// What is to be done about a grid.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub(crate) enum Next {
    Ask {
        row: u8,
        col: u8,
        candidates: [u8; 2],
    },
    /// Whether the digit is a clue or a player's entry.
    AskRole {
        row: u8,
        col: u8,
        digit: u8,
    },
    /// The answers have left no doubt.
    Accept,
    ShowWhole,
}

impl Answer {
    fn cell(self) -> Option<Cell> {
        let is_sound = [self.row, self.col].iter().all(|line| (1..=9).contains(line)) && self.digit <= 9;
        is_sound.then(|| Cell::at(usize::from(self.row) - 1, usize::from(self.col) - 1))
    }
}

/// Whether what speaks against the reading is what some cells hold.
fn can_settle(reason: Reason) -> bool {
    use Reason::{DoubtfulCell, DoubtfulMistake, LowConfidence, Repaired, RivalSolution};
    matches!(reason, DoubtfulMistake | DoubtfulCell | RivalSolution | Repaired | LowConfidence)
}

/// The grid as if the networks had been sure of these cells; `None` if one is no cell. Unless it has been answered,
/// whether a digit is a clue stays as likely as it was.
pub(crate) fn with_answers(seen: &SeenGrid, answers: &[Answer]) -> Option<SeenGrid> {
    let mut seen = seen.clone();
    for answer in answers {
        let (cell, digit) = (&mut seen.cells[answer.cell()?], Digit::new(answer.digit));
        let as_clue =
            answer.is_clue.map_or_else(|| lead_as_clue(cell), |is_clue| if is_clue { CERTAIN } else { -CERTAIN });
        let logit = |mark: Mark| match mark {
            _ if mark.digit() != digit => -CERTAIN,
            Mark::Blank => CERTAIN,
            Mark::Clue(_) => CERTAIN - (-as_clue).clamp(0.0, CERTAIN),
            Mark::Entry(_) => CERTAIN - as_clue.clamp(0.0, CERTAIN),
        };
        cell.classes = std::array::from_fn(|class| f16::from_f32(logit(Mark::from_class(class))));
        cell.hidden = f16::from_f32(-CERTAIN);
    }
    Some(seen)
}

/// `record` is of the grid as it is `seen` with these `answers`.
pub(crate) fn next(seen: &SeenGrid, &Record { ref reading, reason, .. }: &Record, answers: &[Answer]) -> Next {
    let (digits, givens) = (reading.digits.unwrap_or_default(), reading.givens.unwrap_or_default());
    let is_heeded = |answer: &Answer| {
        let has_role = |cell| answer.is_clue.is_none_or(|is_clue| is_clue == givens[cell].is_some());
        answer.cell().is_some_and(|cell| digits.number(cell) == answer.digit && has_role(cell))
    };
    if !answers.iter().all(is_heeded) || !reason.is_none_or(can_settle) {
        return Next::ShowWhole;
    }
    let doubts = reading.doubts.iter().flatten().filter(|_| reason.is_some());
    let doubts = doubts.map(|doubt| (doubt.row, doubt.col, [doubt.read, doubt.or]));
    // A digit that is misread with confidence nearly always passes for a mistake, so none is taken on trust.
    let mistakes = reading.mistakes.iter().flatten();
    let mistakes = mistakes.map(|mistake| (mistake.row, mistake.col, [mistake.written.get(), mistake.correct.get()]));
    let open = doubts.chain(mistakes).find(|&(row, col, _)| answers.iter().all(|at| (at.row, at.col) != (row, col)));
    let question = match reason {
        Some(Reason::LowConfidence) => role_question(seen, &digits, &givens),
        _ => open.map(|(row, col, candidates)| Next::Ask { row, col, candidates }),
    };
    match question {
        Some(question) if answers.len() < MAX_QUESTIONS => question,
        None if reason.is_none() && !answers.is_empty() => Next::Accept,
        _ => Next::ShowWhole,
    }
}

/// About the digit that looks least like what it has been taken for.
fn role_question(seen: &SeenGrid, digits: &Grid, givens: &Grid) -> Option<Next> {
    let lead = |cell: Cell| lead_as_clue(&seen.cells[cell]) * if givens[cell].is_some() { 1.0 } else { -1.0 };
    let (cell, digit) = digits.filled().min_by(|a, b| lead(a.0).total_cmp(&lead(b.0)))?;
    Some(Next::AskRole { row: cell.row() as u8 + 1, col: cell.col() as u8 + 1, digit: digit.get() })
}

/// Over being an entry, whichever digit it is.
fn lead_as_clue(cell: &SeenCell) -> f32 {
    let logits = cell.logits();
    let best = |role: fn(Digit) -> Mark| Digit::all().map(|digit| logits[role(digit).class()]).fold(f32::MIN, f32::max);
    best(Mark::Clue) - best(Mark::Entry)
}
