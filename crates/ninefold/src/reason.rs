//! `ninefold reason`: reasoning alone, from JSON lines of probabilities to JSON lines of optima.

use std::fs::File;
use std::io::{self, BufRead, BufWriter, Read, Write};
use std::path::PathBuf;

use anyhow::Context;
use ninefold_bundle::Calibration;
use ninefold_labels::text::{MAX_LINE, decoded};
use ninefold_reason::{Limits, Mode, Outcome, Probabilities, optimise};
use ninefold_sudoku::{Grid, check};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::exit::{say, usage};
use crate::options::{JobsOption, ModeOption};

/// Lines that are solved in parallel, for each thread, before they are written in order.
const LINES_A_JOB: usize = 64;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// JSON lines of {"id": ..., "probs": 81 rows of 19 or 10}, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    mode: ModeOption,
    /// Decisions and conflicts that Pumpkin may spend on one grid
    #[arg(long, env = "NINEFOLD_BUDGET", value_name = "STEPS", default_value_t = Limits::default().steps)]
    budget: u64,
    #[command(flatten)]
    jobs: JobsOption,
    /// Accepted for symmetry: the output is always JSON
    #[arg(long, hide = true)]
    json: bool,
}

#[derive(Deserialize)]
struct Case {
    #[serde(default)]
    id: Value,
    probs: Vec<Vec<f32>>,
}

#[derive(Default, Serialize)]
struct Report {
    id: Value,
    outcome: &'static str,
    cost: Option<f64>,
    solution: Option<Grid>,
    unique: Option<bool>,
    reading: Option<Grid>,
    path: Option<ninefold_reason::Path>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let name = args.file.display();
    let unreadable = |cause| usage(format!("cannot read {name}: {cause}"));
    let input: Box<dyn Read> = if args.file.as_os_str() == "-" {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(&args.file).map_err(unreadable)?)
    };
    let mut input = decoded(input);
    let mut lines = (1_u64..).map_while(|number| {
        let mut line = Vec::new();
        match input.by_ref().take(MAX_LINE as u64).read_until(b'\n', &mut line) {
            Ok(0) => None,
            Ok(length) if length == MAX_LINE => {
                Some(Err(usage(format!("{name}, line {number}: it is over 1 MiB; each grid takes a line of its own"))))
            }
            Ok(_) => Some(Ok((number, line))),
            Err(cause) => Some(Err(unreadable(cause))),
        }
    });

    let (pool, limits) = (args.jobs.pool()?, Limits { steps: args.budget, ..Limits::default() });
    let (mut out, mut invalid) = (BufWriter::new(io::stdout().lock()), 0);
    loop {
        let (mut chunk, mut fault) = (Vec::new(), None);
        chunk.extend(
            lines
                .by_ref()
                .take(LINES_A_JOB * args.jobs.count())
                .map_while(|line| line.map_err(|error| fault = Some(error)).ok()),
        );
        let cases = chunk.par_iter().filter(|(_, line)| !line.trim_ascii().is_empty());
        let reports = pool.install(|| {
            cases
                .map(|(number, line)| report(*number, line, args.mode.mode, &limits))
                .collect::<anyhow::Result<Vec<_>>>()
        })?;
        for report in reports {
            if let Some(error) = &report.error {
                say(format_args!("{name}, {error}"));
                invalid += 1;
            }
            writeln!(out, "{}", serde_json::to_string(&report)?).context("cannot write the results")?;
        }
        out.flush().context("cannot write the results")?;
        match fault {
            Some(error) => return Err(error),
            None if !chunk.is_empty() => {}
            None if invalid == 0 => return Ok(()),
            None => return Err(usage(format!("{name}: {invalid} of its lines could not be used"))),
        }
    }
}

fn report(number: u64, line: &[u8], mode: Mode, limits: &Limits) -> anyhow::Result<Report> {
    let invalid = |id, error: String| {
        Ok(Report { id, outcome: "invalid", error: Some(format!("line {number}: {error}")), ..Report::default() })
    };
    let Case { id, probs } = match serde_json::from_slice(line) {
        Ok(case) => case,
        Err(error) => {
            let id = serde_json::from_slice::<Value>(line).ok().and_then(|line| line.get("id").cloned());
            let cause = error.to_string().replace(" at line 1 column ", " at column ");
            return invalid(
                id.unwrap_or_default(),
                format!("expected one JSON object with `probs` on each line ({cause})"),
            );
        }
    };
    let probabilities = match Probabilities::from_rows(&probs) {
        Ok(probabilities) => probabilities,
        Err(error) => return invalid(id, error.to_string()),
    };
    let answer = match optimise(&probabilities, mode, Calibration::default().wildcard, limits) {
        Outcome::Optimal(answer) => answer,
        Outcome::TooCostly => return Ok(Report { id, outcome: "no_solution", ..Report::default() }),
        Outcome::OutOfBudget => return Ok(Report { id, outcome: "out_of_budget", ..Report::default() }),
    };
    let solution = answer.solutions.any();
    if let Some(solution) = &solution {
        check::solution(solution, &answer.reading)
            .with_context(|| format!("line {number}: the checker rejected the solution"))?;
    }
    Ok(Report {
        id,
        outcome: if solution.is_some() { "optimal" } else { "no_solution" },
        cost: Some(answer.cost),
        solution,
        unique: Some(answer.solutions.unique().is_some()),
        reading: Some(answer.reading),
        path: Some(answer.path),
        error: None,
    })
}
