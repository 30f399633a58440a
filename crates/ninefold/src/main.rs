//! The `ninefold` command.

mod doctor;
mod exit;
mod export;
mod generate;
mod options;
mod reason;
mod redo;
mod run;
mod servers;
mod sources;
mod status;
mod steer;
mod stored;
mod submit;
mod summary;
mod worker;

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
    /// Hand the same job to the services
    Submit(submit::Args),
    /// Say how far a run has come and what it has found, or list the runs on the services
    Status(status::Args),
    /// Write a run's records to a file
    Export(export::Args),
    /// Solve a finished run again from its logits, under another mode or calibration
    Redo(redo::Args),
    /// Stop a run on the services, keeping its records so far
    Cancel(steer::Args),
    /// Do again whatever failed in a run on the services
    Retry(steer::RetryArgs),
    /// Remove a run from the services: its records, logits and uploads
    Delete(steer::Args),
    /// Run one of the services, or all of them
    Worker(worker::Args),
    /// Create or update the services' tables
    Migrate(servers::DatabaseOption),
    /// Check the runtime, the servers and a source, and say how to mend what is wrong
    Doctor(doctor::Args),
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
        Command::Submit(args) => submit::run(args),
        Command::Status(args) => status::run(args),
        Command::Export(args) => export::run(args),
        Command::Redo(args) => redo::run(args),
        Command::Cancel(args) => steer::cancel(args),
        Command::Retry(args) => steer::retry(args),
        Command::Delete(args) => steer::delete(args),
        Command::Worker(args) => worker::run(args),
        Command::Migrate(database) => servers::migrate(&database),
        Command::Doctor(args) => doctor::run(args),
        Command::Reason(args) => reason::run(args),
        Command::Generate(args) => generate::run(args),
    })
    .into()
}
