//! Opens the archives inside an archive. They are read after all its own files, in a second pass, so that each of those
//! has its position as its item whatever the others hold.

use std::collections::BTreeMap;
use std::io::{self, Read, Seek};
use std::ops::ControlFlow;

use tempfile::SpooledTempFile;

use super::{ArchiveError, Count, Member, Visit, is_split_zip, read_level};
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
        let has_seen_all = matches!(own, Ok(ControlFlow::Continue(())) | Err(ArchiveError::DamagedMembers { .. }));
        if inner.is_empty() || !has_seen_all {
            return own;
        }

        let (mut flow, mut fault) = (ControlFlow::Continue(()), own.err());
        let mut again = Count { room: Some(u64::MAX), next_item: first_item };
        let passed = read_level(&mut reader, format, &mut again, &mut |member| {
            let Some(format) = inner.remove(&member.item) else { return Ok(ControlFlow::Continue(())) };
            let (name, mut copy) = (member.name.clone(), SpooledTempFile::new(IN_MEMORY));
            let most = member.size.saturating_add(1);
            io::copy(&mut member.reader().take(most), &mut copy)?;
            let member = member.within(around);
            let around = Around { path: member.name.clone(), depth: depth + 1, progress: member.progress };
            if format == ArchiveFormat::Zip && is_split_zip(&mut copy)? {
                member.skipped = Some(Skipped::SplitArchive);
                flow = (self.visit)(member)?;
            } else {
                match self.read_within(Some(&around), copy, format) {
                    Ok(within) => flow = within,
                    Err(cause) => _ = fault.get_or_insert(ArchiveError::Within { name, cause: cause.into() }),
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
}

impl Member<'_> {
    /// Its format, if it is an archive. It may read some of the member.
    fn archive(&mut self) -> Option<ArchiveFormat> {
        let (name, kind) = (self.name.clone(), Kind::Archive(self.format?));
        let format = self.format.filter(|_| kind.confirmed(&name, self.reader()).is_ok_and(|found| found == kind));
        self.skipped = Some(if format.is_some() { Skipped::NestedArchive } else { Skipped::Other });
        format
    }

    /// As a member of the outermost archive.
    fn within(&mut self, around: Option<&Around>) -> &mut Self {
        if let Some(Around { path, progress, .. }) = around {
            (self.name, self.progress, self.extent) = (format!("{path}/{}", self.name), *progress, None);
        }
        self
    }
}
