//! The `ninefold` command.

mod calibrate;
mod compare;
mod devices;
mod doctor;
mod eval;
mod exit;
mod export;
mod generate;
mod help;
mod migrate;
mod model;
mod nightly;
mod options;
mod outputs;
mod parallel;
mod reason;
mod redo;
mod registry;
mod relocate;
mod report;
mod review;
mod run;
mod servers;
mod signals;
mod solve;
mod sources;
mod status;
mod stdout;
mod steer;
mod stored;
mod submit;
mod summary;
mod wait;
mod worker;

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

/// Turns archives of Sudoku photos into verified labels.
#[derive(Parser)]
#[command(
    version,
    after_help = "`ninefold COMMAND --help` gives a command's options, and examples.\n\
                  Exit codes: 0 done, 1 a gate failed, 2 bad usage or settings, 3 the work could not be finished."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Read photos, folders and archives on this machine
    Run(run::Args),
    /// Hand the same job to the services
    Submit(submit::Args),
    /// Say how far a run has come and what it has found, or list the runs on the services
    Status(status::Args),
    /// Look at the doubtful grids in a browser, and decide about them
    Review(review::Args),
    /// Write a run as a table or a data set
    Export(export::Args),
    /// Rank existing labels that are probably wrong
    Audit(eval::AuditArgs),
    /// Score a run against labels
    Eval(eval::Args),
    /// Fit a new calibration to a labelled run
    Calibrate(calibrate::Args),
    /// Say whether one run is worse than another, and exit 1 unless it passes
    Compare(compare::Args),
    /// Pack, add, list, promote and roll back models
    Model(model::Args),
    /// Run a candidate model, compare it with the promoted one and the anchor, and exit 1 unless it passes
    Nightly(nightly::Args),
    /// Write the page of the nightly job's history on the services, with each night's report
    Trend(nightly::trend::Args),
    /// List the nightly job's schedules on the services, or remove one
    Schedules(nightly::ScheduleArgs),
    /// Solve a finished run again from its logits, under another mode or calibration
    Redo(redo::Args),
    /// Point a run folder at a source that has been moved or renamed
    Relocate(relocate::Args),
    /// Stop a run on the services and its watch, keeping its records so far
    Cancel(steer::Args),
    /// Do again whatever failed in a run on the services
    Retry(steer::RetryArgs),
    /// Remove a run from the services: its records, logits and uploads
    Delete(steer::DeleteArgs),
    /// Run one of the services, or all of them
    Worker(worker::Args),
    /// Create or update the services' tables
    Migrate(migrate::Args),
    /// Check the runtime, the servers and a source, and say how to mend what is wrong
    Doctor(doctor::Args),
    /// Find the most likely valid reading of anyone's cell probabilities
    Reason(reason::Args),
    /// Solve text puzzles, and tell whether each has one solution, none or several
    Solve(solve::Args),
    /// Make puzzles with exactly one solution, or labelled photos of them
    Generate(generate::Args),
    /// Print a script that completes commands and options in a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the command with these arguments, of which the first is its own name, and returns its exit code. It takes over
/// the process: it sets signal handlers, and may exit.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    // glibc would hand each photo's buffers back to the kernel, and fault them in again for the next.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code, reason = "the allocator has no other interface")]
    for threshold in [libc::M_MMAP_THRESHOLD, libc::M_TRIM_THRESHOLD] {
        // SAFETY: it takes no pointers, and locks the allocator.
        unsafe { libc::mallopt(threshold, 32 << 20) };
    }
    let matches = help::arranged(Cli::command()).get_matches_from(arguments);
    exit::report(match Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command {
        Command::Run(args) => run::run(args),
        Command::Submit(args) => submit::run(args),
        Command::Status(args) => status::run(args),
        Command::Export(args) => export::run(args),
        Command::Review(args) => review::run(args),
        Command::Audit(args) => eval::audit_labels(args),
        Command::Eval(args) => eval::eval(args),
        Command::Calibrate(args) => calibrate::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Model(args) => model::run(args),
        Command::Nightly(args) => nightly::run(args),
        Command::Trend(args) => nightly::trend::run(args),
        Command::Schedules(args) => nightly::schedules(args),
        Command::Redo(args) => redo::run(args),
        Command::Relocate(args) => relocate::run(args),
        Command::Cancel(args) => steer::cancel(args),
        Command::Retry(args) => steer::retry(args),
        Command::Delete(args) => steer::delete(args),
        Command::Worker(args) => worker::run(args),
        Command::Migrate(args) => migrate::run(&args),
        Command::Doctor(args) => doctor::run(args),
        Command::Reason(args) => reason::run(args),
        Command::Solve(args) => solve::run(args),
        Command::Generate(args) => generate::run(args),
        Command::Completions { shell } => completions(shell),
    })
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    // Straight to standard output, the generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "ninefold", &mut script);
    Ok(stdout::print(String::from_utf8(script)?)?)
}
