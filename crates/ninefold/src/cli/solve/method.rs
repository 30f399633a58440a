//! The methods of `solve`: choosing one, and running it on a puzzle.

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Instant;

use anyhow::{Context, ensure};
use ninefold_baselines::{Attempt, Network, RELATIONAL, ac3, backtracking, guided, iterative, one_pass, pumpkin};
use ninefold_labels::Found;
use ninefold_sudoku::{Candidates, Grid, Solutions, check};

use super::report::{Outcome, Report};
use crate::cli::exit::usage;
use crate::cli::options::RuntimeOptions;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Method {
    /// The fast solver that the rest of Ninefold uses
    Exact,
    /// Plain backtracking
    Backtracking,
    /// AC-3, with minimum remaining values, least constraining value and forward checking
    Ac3,
    /// The Pumpkin constraint solver
    Pumpkin,
    /// A network's first answer
    OnePass,
    /// A network fills its surest cell, and is asked again
    Iterative,
    /// A beam search that a network guides and the rules filter
    Guided,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Methods")]
pub(super) struct MethodOptions {
    /// How to solve them
    #[arg(long, env = "NINEFOLD_METHOD", default_value = "exact")]
    method: Method,
    /// Guesses that one puzzle may take [default: 10,000,000; for pumpkin 1,000,000; for a network 10,000]
    #[arg(long, env = "NINEFOLD_GUESSES", value_name = "N")]
    guesses: Option<u64>,
    /// A network that models/train_solver.py has trained [default: the built-in relational one]
    #[arg(long, env = "NINEFOLD_NETWORK", value_name = "FILE.onnx")]
    network: Option<PathBuf>,
    /// Rounds of 16 steps that the relational network may take over one answer
    #[arg(long, env = "NINEFOLD_ROUNDS", value_name = "N", default_value = "4")]
    rounds: NonZeroU16,
    /// The partial grids that guided search follows at once
    #[arg(long, env = "NINEFOLD_BEAM", value_name = "N", default_value = "2")]
    beam: NonZeroU16,
    #[command(flatten)]
    runtime: RuntimeOptions,
}

pub(super) struct Solver {
    method: Method,
    budget: u64,
    beam: usize,
    /// One for each thread, or none.
    networks: Vec<Mutex<Network>>,
}

impl MethodOptions {
    pub(super) fn solver(&self, threads: usize) -> anyhow::Result<Solver> {
        let (budget, networks) = match self.method {
            Method::Exact | Method::Backtracking | Method::Ac3 => (10_000_000, Vec::new()),
            Method::Pumpkin => (1_000_000, Vec::new()),
            Method::OnePass | Method::Iterative | Method::Guided => (10_000, self.networks(threads)?),
        };
        ensure!(
            self.network.is_none() || !networks.is_empty(),
            usage("--network takes a --method that uses one: one-pass, iterative or guided")
        );
        Ok(Solver {
            method: self.method,
            budget: self.guesses.unwrap_or(budget),
            beam: self.beam.get().into(),
            networks,
        })
    }

    fn networks(&self, count: usize) -> anyhow::Result<Vec<Mutex<Network>>> {
        let name = self.network.as_ref().map_or("that is built in".to_owned(), |path| path.display().to_string());
        let unfit = |cause: &dyn std::fmt::Display| usage(format!("cannot use the network {name}: {cause}"));
        let file = self.network.as_ref().map(std::fs::read).transpose().map_err(|cause| unfit(&cause))?;
        let runtime = self.runtime.load()?;
        let load = |_| Network::load(&runtime, file.as_deref().unwrap_or(RELATIONAL), self.rounds.get());
        (0..count).map(load).map(|network| network.map(Mutex::new).map_err(|cause| unfit(&cause))).collect()
    }
}

impl Solver {
    /// For each thread: enough to keep it busy, and few enough that output keeps coming.
    pub(super) fn puzzles_at_a_time(&self) -> usize {
        if self.method == Method::Exact { 4096 } else { 64 }
    }

    pub(super) fn solve(&self, Found { line, puzzle }: Found) -> anyhow::Result<Report> {
        let puzzle = match puzzle {
            Ok(puzzle) => puzzle,
            Err(error) => return Ok(Report { line, error: Some(error), ..Report::default() }),
        };
        let (started, mut left) = (Instant::now(), self.budget);
        let report = self.attempt(&puzzle, &mut left).with_context(|| format!("line {line}: the network failed"))?;
        let seconds = started.elapsed().as_secs_f64();
        let checked = report.solution.map_or(Ok(()), |solution| check::solution(&solution, &puzzle));
        checked.with_context(|| format!("line {line}: the checker rejected the solution"))?;
        Ok(Report { line, puzzle: Some(puzzle), guesses: self.budget - left, seconds, ..report })
    }

    fn attempt(&self, puzzle: &Grid, guesses: &mut u64) -> anyhow::Result<Report> {
        let network =
            || self.networks[rayon::current_thread_index().unwrap_or(0)].lock().expect("no thread has panicked");
        Ok(match self.method {
            Method::Exact => counted(Candidates::from(puzzle).solve_spending(guesses)),
            Method::Backtracking => counted(backtracking(puzzle, guesses)),
            Method::Ac3 => counted(ac3(puzzle, guesses)),
            Method::Pumpkin => counted(pumpkin(puzzle, guesses)),
            Method::OnePass => judged(puzzle, one_pass(&mut network(), puzzle)?),
            Method::Iterative => judged(puzzle, iterative(&mut network(), puzzle, guesses)?),
            Method::Guided => judged(puzzle, guided(&mut network(), puzzle, self.beam, guesses)?),
        })
    }
}

fn counted(solutions: Option<Solutions>) -> Report {
    let outcome = match solutions {
        Some(Solutions::One(_)) => Outcome::One,
        Some(Solutions::None) => Outcome::None,
        Some(Solutions::Several(..)) => Outcome::Several,
        None => Outcome::OutOfBudget,
    };
    Report { outcome, solution: solutions.and_then(Solutions::unique), ..Report::default() }
}

/// A network cannot tell whether its solution is the only one, so the exact solver is asked that.
fn judged(puzzle: &Grid, verdict: Attempt) -> Report {
    match verdict {
        Attempt::Solution(_) if puzzle.solve().are_several() => {
            Report { outcome: Outcome::Several, ..Report::default() }
        }
        Attempt::Solution(solution) => counted(Some(Solutions::One(solution))),
        Attempt::Failed(attempt) => Report { outcome: Outcome::Failed, attempt: Some(attempt), ..Report::default() },
        Attempt::Unsolvable => counted(Some(Solutions::None)),
        Attempt::OutOfBudget => counted(None),
    }
}
