//! `ninefold solve`: text puzzles, by the exact solver.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::PathBuf;

use anyhow::Context;
use clap::builder::BoolishValueParser;
use ninefold_labels::{Found, puzzles};
use ninefold_sudoku::{Candidates, Grid, Solutions, check};
use rayon::prelude::*;
use serde::Serialize;

use crate::exit::{say, usage};
use crate::options::{JobsOption, JsonOption};

/// Puzzles that are solved in parallel, for each thread, before they are written in order.
const CHUNK_A_JOB: usize = 1024;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A file of puzzles, or one puzzle [default: standard input]
    #[arg(value_name = "FILE")]
    input: Option<PathBuf>,
    /// Print each solution as nine lines
    #[arg(long, env = "NINEFOLD_GRID", value_parser = BoolishValueParser::new(), conflicts_with = "json")]
    grid: bool,
    /// Guesses that one puzzle may take
    #[arg(long, env = "NINEFOLD_GUESSES", value_name = "N", default_value_t = 10_000_000)]
    guesses: u64,
    #[command(flatten)]
    jobs: JobsOption,
    #[command(flatten)]
    format: JsonOption,
}

#[derive(Serialize)]
struct Report {
    line: u64,
    outcome: &'static str,
    puzzle: Option<Grid>,
    solution: Option<Grid>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let path = args.input.filter(|path| path.as_os_str() != "-");
    let name = path.as_ref().map_or("standard input".to_owned(), |path| path.display().to_string());
    let input: Box<dyn Read> = match path.map(File::open) {
        None => Box::new(io::stdin()),
        Some(Ok(file)) => Box::new(file),
        Some(Err(_)) if name.matches(|letter: char| letter.is_ascii_digit() || letter == '.').count() > 60 => {
            Box::new(name.as_bytes())
        }
        Some(Err(cause)) => return Err(usage(format!("cannot read {name}: {cause}"))),
    };
    let (pool, mut found, mut out) = (args.jobs.pool()?, puzzles(input), BufWriter::new(io::stdout().lock()));
    let (mut all, mut invalid) = (0, 0);
    loop {
        let (mut chunk, mut fault) = (Vec::new(), None);
        chunk.extend(
            found
                .by_ref()
                .take(CHUNK_A_JOB * args.jobs.count())
                .map_while(|found| found.map_err(|error| fault = Some(error)).ok()),
        );
        let reports = pool.install(|| {
            chunk.into_par_iter().map(|found| solve(found, args.guesses)).collect::<anyhow::Result<Vec<_>>>()
        })?;
        for report in &reports {
            if let Some(error) = &report.error {
                say(format_args!("{name}, line {}: {error}", report.line));
                invalid += 1;
            }
            let text = if args.format.json { serde_json::to_string(report)? } else { report.text(args.grid) };
            writeln!(out, "{text}").context("cannot write the results")?;
        }
        out.flush().context("cannot write the results")?;
        all += reports.len();
        match fault {
            Some(cause) => return Err(usage(format!("cannot read {name}: {cause}"))),
            None if !reports.is_empty() => {}
            None if all == 0 => return Err(usage(format!("{name} holds no puzzle"))),
            None if invalid > 0 => {
                return Err(usage(format!("{name}: {invalid} of its {all} entries could not be used")));
            }
            None => return Ok(()),
        }
    }
}

fn solve(Found { line, puzzle }: Found, guesses: u64) -> anyhow::Result<Report> {
    let puzzle = match puzzle {
        Ok(puzzle) => puzzle,
        Err(error) => return Ok(Report { line, outcome: "invalid", puzzle: None, solution: None, error: Some(error) }),
    };
    let (outcome, solution) = match Candidates::from(&puzzle).solve_within(guesses) {
        Some(Solutions::One(solution)) => ("one", Some(solution)),
        Some(Solutions::None) => ("none", None),
        Some(Solutions::Several(..)) => ("several", None),
        None => ("out_of_budget", None),
    };
    let checked = solution.map_or(Ok(()), |solution| check::solution(&solution, &puzzle));
    checked.with_context(|| format!("line {line}: the checker rejected the solution"))?;
    Ok(Report { line, outcome, puzzle: Some(puzzle), solution, error: None })
}

impl Report {
    fn text(&self, as_grid: bool) -> String {
        let text = self.solution.map_or(self.outcome.to_owned(), String::from);
        match self.solution {
            _ if !as_grid => text,
            None => text + "\n",
            Some(_) => {
                let row = |row: usize| {
                    [0, 3, 6]
                        .map(|col| text[9 * row + col..][..3].chars().map(String::from).collect::<Vec<_>>().join(" "))
                        .join(" | ")
                };
                [0, 3, 6]
                    .map(|first| (first..first + 3).map(|index| row(index) + "\n").collect::<String>())
                    .join("------+-------+------\n")
            }
        }
    }
}
