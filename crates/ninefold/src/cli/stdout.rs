//! Standard output, whose reader may leave at any time, as `head` does. That is never an error.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::HumanCount;

static HAS_BROKEN_OFF: AtomicBool = AtomicBool::new(false);

/// Prints a report. If nobody reads it, the command still does the rest of its work, and has its usual exit code.
pub(crate) fn print(text: impl Display) -> io::Result<()> {
    match write!(io::stdout(), "{text}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// As in "1 image" and "1,200 images".
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or_default() {
        1 => format!("1 {noun}"),
        count => format!("{} {noun}s", HumanCount(count)),
    }
}

/// Prints one line of JSON.
pub(crate) fn print_json(report: &impl serde::Serialize) -> io::Result<()> {
    print(serde_json::to_string(report)? + "\n")
}

/// For a command whose whole work is what it prints. Writing fails once nobody reads, which ends that work.
pub(crate) struct Stream;

impl Stream {
    /// Whether that has happened. Libraries wrap a writer's error past recognition, so it is noted here.
    pub(crate) fn has_broken_off() -> bool {
        HAS_BROKEN_OFF.load(Ordering::Relaxed)
    }

    fn note(error: &io::Error) {
        HAS_BROKEN_OFF.fetch_or(error.kind() == ErrorKind::BrokenPipe, Ordering::Relaxed);
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        io::stdout().write(bytes).inspect_err(Self::note)
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush().inspect_err(Self::note)
    }
}
