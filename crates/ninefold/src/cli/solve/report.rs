//! What `solve` says of each puzzle, and of all of them.

use std::collections::BTreeMap;
use std::fmt;

use ninefold_sudoku::{Cell, Grid};
use serde::Serialize;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(super) enum Outcome {
    One,
    None,
    Several,
    /// A network's answer breaks the rules.
    Failed,
    OutOfBudget,
    #[default]
    Invalid,
}

#[derive(Default, Serialize)]
pub(super) struct Report {
    pub line: u64,
    pub outcome: Outcome,
    pub puzzle: Option<Grid>,
    pub solution: Option<Grid>,
    /// The answer that has failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attempt: Option<Grid>,
    pub guesses: u64,
    pub seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Report {
    pub(super) fn text(&self, as_grid: bool) -> String {
        match (self.solution, as_grid) {
            (None, false) => self.outcome.to_string(),
            (None, true) => format!("{}\n", self.outcome),
            (Some(solution), false) => solution.into(),
            (Some(solution), true) => {
                let triad =
                    |row, first: usize| [0, 1, 2].map(|col| solution.number(Cell::at(row, first + col)).to_string());
                let line = |row| [0, 3, 6].map(|first| triad(row, first).join(" ")).join(" | ") + "\n";
                [0..3, 3..6, 6..9].map(|band| band.map(line).collect::<String>()).join("------+-------+------\n")
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Totals {
    outcomes: BTreeMap<Outcome, u64>,
    guesses: u64,
    seconds: f64,
}

impl Totals {
    pub(super) fn add(&mut self, report: &Report) {
        *self.outcomes.entry(report.outcome).or_default() += 1;
        self.guesses += report.guesses;
        self.seconds += report.seconds;
    }

    pub(super) fn all(&self) -> u64 {
        self.outcomes.values().sum()
    }

    pub(super) fn invalid(&self) -> u64 {
        self.outcomes.get(&Outcome::Invalid).copied().unwrap_or(0)
    }
}

impl fmt::Display for Totals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outcomes: Vec<String> =
            self.outcomes.iter().map(|(outcome, count)| format!("{outcome}: {count}")).collect();
        let puzzles = (self.all() - self.invalid()) as f64;
        let (guesses, time) =
            (self.guesses as f64 / puzzles, std::time::Duration::from_secs_f64(self.seconds / puzzles));
        write!(f, "{}; {guesses:.1} guesses and {time:.1?} a puzzle", outcomes.join(", "))
    }
}
