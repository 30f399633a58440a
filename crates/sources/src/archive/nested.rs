//! Opens the archives inside an archive. They are read after all its own files, in a second pass, so that each of those
//! has its position as its item whatever the others hold.

use std::collections::BTreeMap;
use std::io::{self, Read, Seek};
use std::ops::ControlFlow;

use tempfile::SpooledTempFile;

use super::{ArchiveError, Count, Guarded, Member, Visit, is_split_zip, read_level};
use crate::{ArchiveFormat, Kind, Skipped};

/// Archives around an archive that is still opened.
const MAX_DEPTH: usize = 3;
/// A zip and a 7z are read from their ends, so an inner archive is copied: past this size, to a temporary file.
const IN_MEMORY: usize = 32 << 20;

/// The member that an inner archive is.
struct Around {
    /// From the outermost archive.
    path: String,
    depth: usize,
    progress: u64,
}

pub(super) struct Nest<'a> {
    pub visit: Visit<'a>,
    pub count: Count,
}

impl Nest<'_> {
    pub(super) fn read(
        &mut self,
        reader: impl Read + Seek,
        format: ArchiveFormat,
    ) -> Result<ControlFlow<()>, ArchiveError> {
        self.read_within(None, reader, format)
    }

    /// A fault in an inner archive costs only that one. The first is returned at the end.
    fn read_within(
        &mut self,
        around: Option<&Around>,
        mut reader: impl Read + Seek,
        format: ArchiveFormat,
    ) -> Result<ControlFlow<()>, ArchiveError> {
        let (depth, first_item) = (around.map_or(0, |around| around.depth), self.count.next_item);
        let mut inner = BTreeMap::new();
        let own = read_level(&mut reader, format, &mut self.count, &mut |member| {
            if let Some(format) = member.archive().filter(|_| depth < MAX_DEPTH) {
                inner.insert(member.item, format);
                return Ok(ControlFlow::Continue(()));
            }
            (self.visit)(member.within(around))
        });
        // Mending an archive that has lost its end would change the items of the inner ones.
        let has_seen_all = match own {
            Ok(ControlFlow::Continue(())) | Err(ArchiveError::DamagedMembers { .. }) => true,
            Err(ArchiveError::Encrypted | ArchiveError::Unsupported(_)) => format == ArchiveFormat::Zip,
            _ => false,
        };
        if inner.is_empty() || !has_seen_all {
            return own;
        }

        let (mut flow, mut fault) = (ControlFlow::Continue(()), own.err());
        let mut again = Count { room: Some(u64::MAX), next_item: first_item, faults: 0 };
        let passed = read_level(&mut reader, format, &mut again, &mut |member| {
            let Some(format) = inner.remove(&member.item) else { return Ok(ControlFlow::Continue(())) };
            let name = member.name.clone();
            match self.read_inner(member.within(around), format, depth + 1) {
                Ok(within) => flow = within,
                // It may be read another time, and must then have the items that the next one would take now.
                Err(passing @ ArchiveError::Io(_)) => {
                    fault = Some(passing);
                    return Ok(ControlFlow::Break(()));
                }
                Err(cause) => {
                    self.count.faults += 1;
                    fault.get_or_insert(ArchiveError::Within { name, cause: cause.into() });
                }
            }
            Ok(if inner.is_empty() || self.count.room.is_none() { ControlFlow::Break(()) } else { flow })
        });
        match (passed, fault) {
            _ if flow.is_break() => Ok(flow),
            _ if self.count.room.is_none() => Err(ArchiveError::Expands),
            (Err(fault @ ArchiveError::Io(_)), _) | (_, Some(fault)) | (Err(fault), None) => Err(fault),
            (Ok(_), None) => Ok(flow),
        }
    }

    fn read_inner(
        &mut self,
        member: &mut Member,
        format: ArchiveFormat,
        depth: usize,
    ) -> Result<ControlFlow<()>, ArchiveError> {
        let mut copy = member.copy()?;
        if format == ArchiveFormat::Zip && is_split_zip(&mut copy).map_err(ArchiveError::Io)? {
            member.skipped = Some(Skipped::SplitArchive);
            return (self.visit)(member).map_err(ArchiveError::Io);
        }
        self.read_within(Some(&Around { path: member.name.clone(), depth, progress: member.progress }), copy, format)
    }
}

impl Member<'_> {
    /// Its format, if it is an archive. It may read some of the member.
    fn archive(&mut self) -> Option<ArchiveFormat> {
        let (name, kind) = (self.name.clone(), Kind::Archive(self.format?));
        self.skipped = Some(match kind.confirmed(&name, self.reader()) {
            Ok(Kind::Archive(_)) => return self.format,
            Ok(Kind::Skipped(skipped)) => skipped,
            _ => Skipped::OtherArchive,
        });
        None
    }

    fn copy(&mut self) -> Result<SpooledTempFile, ArchiveError> {
        let (most, mut copy, mut damage) = (self.size.saturating_add(1), SpooledTempFile::new(IN_MEMORY), None);
        let copied = io::copy(&mut Guarded { inner: self.reader().take(most), fault: &mut damage }, &mut copy);
        match (copied, damage) {
            (Ok(_), _) => Ok(copy),
            (_, Some(cause)) => Err(ArchiveError::Damaged { place: "somewhere".to_owned(), cause: cause.to_string() }),
            (Err(cause), None) => {
                Err(ArchiveError::Io(io::Error::other(format!("cannot copy {:?} to TMPDIR: {cause}", self.name))))
            }
        }
    }

    /// As a member of the outermost archive.
    fn within(&mut self, around: Option<&Around>) -> &mut Self {
        if let Some(Around { path, progress, .. }) = around {
            (self.name, self.progress, self.extent) = (format!("{path}/{}", self.name), *progress, None);
        }
        self
    }
}
