//! Which faults in opening a file are that file's own.

use std::io;

use crate::{Failure, Reason};

impl Failure {
    /// A file that is gone or forbidden fails on its own. Any other fault may pass, so it is handed back to stop the job.
    pub fn of_opening(cause: io::Error) -> io::Result<Self> {
        match cause.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied => Ok(Self::unreadable(&cause)),
            _ => Err(cause),
        }
    }

    pub fn unreadable(cause: &io::Error) -> Self {
        Self::new(Reason::Unreadable, format!("the file cannot be opened: {cause}"))
    }
}
