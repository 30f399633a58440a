//! The `ninefold` command.

mod exit;
mod generate;
mod options;
mod reason;
mod run;
mod status;
mod summary;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Turns archives of Sudoku photos into verified labels.
#[derive(Parser)]
#[command(version, after_help = "Exit codes: 0 done, 2 bad usage or settings, 3 the work could not be finished.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Read photos, folders and archives on this machine
    Run(run::Args),
    /// Say how far a run has come, and what it has found
    Status(status::Args),
    /// Find the most likely valid reading of anyone's cell probabilities
    Reason(reason::Args),
    /// Make puzzles with exactly one solution, or labelled photos of them
    Generate(generate::Args),
}

fn main() -> ExitCode {
    #[allow(unsafe_code, reason = "ONNX Runtime reads this from the environment alone")]
    // SAFETY: no other thread exists yet.
    unsafe {
        std::env::set_var("ORT_DISABLE_TELEMETRY", "1");
    }
    exit::report(match Cli::parse().command {
        Command::Run(args) => run::run(args),
        Command::Status(args) => status::run(args),
        Command::Reason(args) => reason::run(args),
        Command::Generate(args) => generate::run(args),
    })
}
