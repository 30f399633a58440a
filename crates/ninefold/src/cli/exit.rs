//! Turns a command's outcome into a message and an exit code.

use std::fmt::Display;
use std::io::Write;

use ninefold_evaluate::GateVerdict;
use ninefold_export::Refused;
use ninefold_labels::LabelError;
use ninefold_services::queue::QueueError;
use ninefold_sources::s3::S3Error;

use crate::Error;
use crate::cli::stdout::Stream;

const GATE_FAILED: u8 = 1;
const BAD_USAGE: u8 = 2;
const NOT_FINISHED: u8 = 3;

/// The report has said why.
#[derive(Debug, thiserror::Error)]
#[error("the candidate does not pass: {0}")]
pub(crate) struct GateFailed(pub GateVerdict);

/// An error in what the user asked for, which trying again will not mend.
pub(crate) fn usage(message: impl Display) -> anyhow::Error {
    Error::refused(message).into()
}

/// Returns the exit code.
pub(crate) fn report(outcome: anyhow::Result<()>) -> u8 {
    let (Err(error), false) = (outcome, Stream::has_broken_off()) else { return 0 };
    if error.is::<GateFailed>() {
        return GATE_FAILED;
    }
    say(format_args!("error: {error:#}"));
    if is_usage(error) { BAD_USAGE } else { NOT_FINISHED }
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

fn is_usage(error: anyhow::Error) -> bool {
    error.is::<Refused>()
        || error.downcast_ref().is_some_and(|error| !is_outage(error))
        || matches!(error.downcast_ref(), Some(QueueError::InvalidUrl))
        || Error::from(error).is_usage()
}

fn is_outage(error: &LabelError) -> bool {
    matches!(error, LabelError::Read { cause, .. } if matches!(S3Error::behind(cause), Some(S3Error::Unavailable { .. })))
}
