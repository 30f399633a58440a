//! Turns a command's outcome into a message and an exit code.

use std::fmt::Display;
use std::io::Write;

use ninefold_bundle::{BundleError, CatalogueError};
use ninefold_evaluate::Verdict;
use ninefold_export::Refused;
use ninefold_labels::LabelError;
use ninefold_queue::QueueError;
use ninefold_record::FolderError;
use ninefold_s3::S3Error;
use ninefold_store::StoreError;
use ninefold_vision::runtime::RuntimeError;

use crate::cli::stdout::Stream;

const GATE_FAILED: u8 = 1;
const BAD_USAGE: u8 = 2;
const NOT_FINISHED: u8 = 3;

/// An error in what the user asked for, which trying again will not mend.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

/// The report has said why.
#[derive(Debug, thiserror::Error)]
#[error("the candidate does not pass: {0}")]
pub(crate) struct GateFailed(pub Verdict);

pub(crate) fn usage(message: impl Display) -> anyhow::Error {
    Usage(message.to_string()).into()
}

/// Returns the exit code.
pub(crate) fn report(outcome: anyhow::Result<()>) -> u8 {
    let (Err(error), false) = (outcome, Stream::has_broken_off()) else { return 0 };
    if error.is::<GateFailed>() {
        return GATE_FAILED;
    }
    say(format_args!("error: {error:#}"));
    if is_usage(&error) { BAD_USAGE } else { NOT_FINISHED }
}

/// Writes a line to standard error. If that is closed, there is nobody left to tell.
pub(crate) fn say(line: impl Display) {
    writeln!(std::io::stderr(), "{}", printable(&line.to_string())).ok();
}

/// Keeps a file's name from moving the cursor or retitling the terminal.
pub(crate) fn printable(text: &str) -> String {
    text.chars()
        .map(|character| if character.is_control() && character != '\n' { '\u{fffd}' } else { character })
        .collect()
}

fn is_usage(error: &anyhow::Error) -> bool {
    error.is::<Usage>()
        || error.is::<Refused>()
        || error.downcast_ref().is_some_and(|error| !is_outage(error))
        || error.is::<CatalogueError>()
        || error.downcast_ref::<BundleError>().is_some_and(|error| !matches!(error, BundleError::Write { .. }))
        || matches!(error.downcast_ref(), Some(QueueError::InvalidUrl))
        || matches!(
            error.downcast_ref(),
            Some(StoreError::InvalidUrl | StoreError::NoSuchRun(_) | StoreError::Refused(_))
        )
        || error.downcast_ref::<FolderError>().is_some_and(|error| !matches!(error, FolderError::Io { .. }))
        || error.downcast_ref::<RuntimeError>().is_some_and(|error| !matches!(error, RuntimeError::Fetch { .. }))
}

fn is_outage(error: &LabelError) -> bool {
    matches!(error, LabelError::Read { cause, .. } if matches!(S3Error::behind(cause), Some(S3Error::Unavailable { .. })))
}
