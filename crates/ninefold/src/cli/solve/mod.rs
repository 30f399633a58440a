//! `ninefold solve`: text puzzles, by the exact solver or by a method to compare it with.

mod method;
mod report;

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::builder::BoolishValueParser;
use ninefold_labels::puzzles;

use self::method::MethodOptions;
use self::report::Totals;
use crate::cli::exit::{say, usage};
use crate::cli::options::{JobsOption, JsonOption};
use crate::cli::parallel::in_order;
use crate::cli::stdout::Stream;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A file of puzzles, or one puzzle [default: standard input]
    #[arg(value_name = "FILE")]
    input: Option<PathBuf>,
    /// Print each solution as nine lines
    #[arg(long, env = "NINEFOLD_GRID", value_parser = BoolishValueParser::new(), conflicts_with = "json")]
    grid: bool,
    #[command(flatten)]
    jobs: JobsOption,
    #[command(flatten)]
    format: JsonOption,
    #[command(flatten)]
    method: MethodOptions,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let path = args.input.filter(|path| path.as_os_str() != "-");
    let name = path.as_ref().map_or("standard input".to_owned(), |path| path.display().to_string());
    let unreadable = |cause| usage(format!("cannot read {name}: {cause}"));
    let input: Box<dyn Read> = match path.map(File::open) {
        None => Box::new(io::stdin()),
        Some(Ok(file)) => Box::new(file),
        Some(Err(_)) if name.matches(|letter: char| letter.is_ascii_digit() || letter == '.').count() > 60 => {
            Box::new(name.as_bytes())
        }
        Some(Err(cause)) => return Err(unreadable(cause)),
    };
    let solver = args.method.solver(args.jobs.count())?;
    let (mut out, mut totals) = (BufWriter::with_capacity(1 << 16, Stream), Totals::default());
    in_order(
        &args.jobs,
        solver.puzzles_at_a_time(),
        puzzles(input).map(|found| found.map_err(unreadable)),
        |found| {
            let report = solver.solve(found)?;
            Ok((if args.format.json { serde_json::to_string(&report)? } else { report.text(args.grid) }, report))
        },
        |reports| {
            for (text, report) in reports {
                if let Some(error) = &report.error {
                    say(format_args!("{name}, line {}: {error}", report.line));
                }
                totals.add(&report);
                writeln!(out, "{text}").context("cannot write the results")?;
            }
            out.flush().context("cannot write the results")
        },
    )?;
    let (all, invalid) = (totals.all(), totals.invalid());
    ensure!(all > 0, usage(format!("{name} holds no puzzle")));
    if all > invalid {
        say(&totals);
    }
    ensure!(invalid == 0, usage(format!("{name}: {invalid} of its {all} entries could not be used")));
    Ok(())
}
