//! Walks a 7z, whose files are compressed together, as those of a tar are.

use std::io::{Read, Seek};
use std::ops::ControlFlow;

use sevenz_rust2::{ArchiveReader, EntryDecision, Error, Password};

use super::{ArchiveError, Walk, is_link};
use crate::escaped_name;

/// For the dictionary and the directory. 7-Zip's highest level takes a quarter of it.
const MAX_MEMORY_KIB: usize = 1 << 20;

impl Walk<'_> {
    pub(super) fn seven_zip(&mut self, reader: impl Read + Seek) -> Result<ControlFlow<()>, ArchiveError> {
        let mut last = Ok(ControlFlow::Continue(()));
        let walked =
            ArchiveReader::new_with_memory_limit(reader, Password::empty(), MAX_MEMORY_KIB).and_then(|mut archive| {
                archive.set_thread_count(1);
                archive.for_each_entries_with_decision(|entry, content| {
                    if !entry.is_directory && !entry.is_anti_item {
                        let name = escaped_name(entry.name.replace('\\', "/").as_bytes());
                        last = self.member(&name, entry.size, is_link(entry.windows_attributes >> 16), None, content);
                    } else if entry.size > 0 {
                        return Err(Error::Other("something that is no file has content".into()));
                    }
                    Ok(if matches!(last, Ok(ControlFlow::Continue(()))) {
                        EntryDecision::Continue
                    } else {
                        EntryDecision::Stop
                    })
                })
            });
        walked.map_err(|error| match error {
            Error::PasswordRequired => ArchiveError::Encrypted,
            Error::UnsupportedCompressionMethod(method) if method.contains("AES") => ArchiveError::Encrypted,
            Error::UnsupportedCompressionMethod(method) => {
                ArchiveError::Unsupported(format!("the compression method {method}"))
            }
            Error::MaxMemLimited { .. } => {
                ArchiveError::Unsupported("a dictionary or a directory of over 1 GiB".into())
            }
            _ if self.place == Self::AT_START => {
                self.damaged("its directory is missing or broken, as when a download is cut short")
            }
            cause => self.damaged(cause),
        })?;
        last.map_err(|cause| self.damaged(cause))
    }
}
