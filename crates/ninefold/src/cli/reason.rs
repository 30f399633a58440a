//! `ninefold reason`: reasoning alone, from JSON lines of probabilities to JSON lines of optima.

use std::fs::File;
use std::io::{self, BufRead, BufWriter, Read, Write};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::value_parser;
use ninefold_labels::text::{MAX_LINE, decoded};
use ninefold_reason::{Limits, Objective};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::cli::exit::{say, usage};
use crate::cli::options::{JobsOption, ModeOption, share};
use crate::cli::parallel::in_order;
use crate::cli::stdout::Stream;
use crate::{Optimum, reason, usual_gamma};

/// Lines that are solved in parallel, for each thread, before they are written in order.
const LINES_A_JOB: usize = 64;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// JSON lines of {"id": ..., "probs": 81 rows of 19 or 10}, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    mode: ModeOption,
    /// The wildcard's γ: how much of a cell's probability of being handwritten counts toward leaving it free
    #[arg(long, env = "NINEFOLD_GAMMA", default_value_t = usual_gamma(), value_parser = share::<f32>)]
    gamma: f32,
    /// Use the style-aware cost, which weighs print and blanks by α and handwriting by 1 - α; the paper's is 0.614
    #[arg(long, env = "NINEFOLD_ALPHA", value_parser = share::<f32>)]
    alpha: Option<f32>,
    /// Allow only each cell's K likeliest choices, of nine digits and free
    #[arg(long, env = "NINEFOLD_TOP_K", value_name = "K", default_value_t = 10, value_parser = value_parser!(u8).range(1..=10))]
    top_k: u8,
    /// Allow only choices of at least this probability, and each cell's likeliest
    #[arg(long, env = "NINEFOLD_THRESHOLD", value_name = "P", default_value_t = 0.0, value_parser = share::<f32>)]
    threshold: f32,
    /// Decisions and conflicts that Pumpkin may spend on one grid
    #[arg(long, env = "NINEFOLD_BUDGET", value_name = "STEPS", default_value_t = Limits::default().steps)]
    budget: u64,
    #[command(flatten)]
    jobs: JobsOption,
}

#[derive(Deserialize)]
struct Case {
    #[serde(default)]
    id: Value,
    probs: Vec<Vec<f32>>,
}

#[derive(Serialize)]
struct Report {
    id: Value,
    #[serde(flatten)]
    optimum: Optimum,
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
    let lines = (1_u64..).map_while(|number| {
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

    let (objective, limits) = (args.objective(), Limits { steps: args.budget, ..Limits::default() });
    let (mut out, mut invalid) = (BufWriter::new(Stream), 0);
    in_order(
        &args.jobs,
        LINES_A_JOB,
        lines.filter(|line| !line.as_ref().is_ok_and(|(_, line)| line.trim_ascii().is_empty())),
        |(number, line)| Ok(report(number, &line, &objective, &limits)),
        |reports| {
            for report in reports {
                if let Some(error) = &report.error {
                    say(format_args!("{name}, {error}"));
                    invalid += 1;
                }
                writeln!(out, "{}", serde_json::to_string(&report)?).context("cannot write the results")?;
            }
            out.flush().context("cannot write the results")
        },
    )?;
    ensure!(invalid == 0, usage(format!("{name}: {invalid} of its lines could not be used")));
    Ok(())
}

impl Args {
    fn objective(&self) -> Objective {
        let &Self { gamma, alpha, top_k, threshold, .. } = self;
        Objective { mode: self.mode.mode, wildcard: gamma, style: alpha, top_k: top_k.into(), threshold }
    }
}

fn report(number: u64, line: &[u8], objective: &Objective, limits: &Limits) -> Report {
    let invalid =
        |id, error: String| Report { id, optimum: Optimum::default(), error: Some(format!("line {number}: {error}")) };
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
    match reason(&probs, objective, limits) {
        Ok(optimum) => Report { id, optimum, error: None },
        Err(error) => invalid(id, error.to_string()),
    }
}
