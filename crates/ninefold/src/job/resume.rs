//! Matches the images that a run folder already has against the sources as they are now.
//!
//! A file whose version is unchanged is not opened. Any other is hashed, though never decoded, and the run is
//! refused if it differs: records of two versions of a source must not mix.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::ControlFlow;

use ninefold_model::Digest;
use ninefold_record::{Perceived, RunManifest};
use ninefold_sources::{ArchiveError, Change, Storage, read_archive, read_limited};

use super::plan::{Finished, Plan, PlannedArchive};
use crate::Error;

fn fingerprint(name: &str, sha256: Option<Digest>) -> u64 {
    let mut hasher = DefaultHasher::new();
    (name, sha256).hash(&mut hasher);
    hasher.finish()
}

/// Marks an image of the folder's as done. One that has since left its source keeps its records and its item.
pub(super) fn note(plan: &mut Plan, perceived: &Perceived) {
    let Perceived { image, version, sha256, .. } = perceived;
    plan.begun = (perceived.pages_left > 0).then(|| perceived.clone());
    let Some(&(source, archive)) = plan.parts.get(&image.source) else { return };
    let source = &mut plan.sources[source];
    let finished = |suspect| {
        Some(Finished { fingerprint: fingerprint(&image.file, *sha256), suspect, failed: perceived.has_failed() })
    };
    if let Some(planned) = archive.map(|index| &mut source.archives[index]) {
        let item = image.item as usize;
        planned.finished.resize(planned.finished.len().max(item + 1), None);
        planned.finished[item] = finished(*version != planned.archive.entry.version);
        return;
    }
    source.next_item = source.next_item.max(image.item + 1);
    if let Ok(index) = source.images.binary_search_by(|(entry, _)| entry.name.cmp(&image.file)) {
        let (entry, slot) = &mut source.images[index];
        *slot = finished(*version != entry.version || sha256.is_none());
    }
}

/// A loose file that failed and has changed since, as when it was caught half copied, joins the run again.
pub(super) fn verify(plan: &mut Plan, manifest: &RunManifest) -> Result<(), Error> {
    for source in &mut plan.sources {
        for (entry, slot) in &mut source.images {
            let Some(finished) = slot.filter(|finished| finished.suspect) else { continue };
            let change = Change::of(&*source.storage, entry, finished.failed, |file| {
                let sha256 = read_limited(file, entry.size)?.map(|bytes| Digest::of(&bytes));
                Ok(fingerprint(&entry.name, sha256) == finished.fingerprint)
            });
            match change.map_err(Error::io(format!("read {} in {}", entry.name, source.name)))? {
                Change::None => {}
                Change::Mended => *slot = None,
                Change::Replaced => return Err(changed(&entry.name, &source.name)),
            }
        }
        for planned in &mut source.archives {
            let read = manifest
                .archives
                .get(&planned.archive.source)
                .filter(|read| read.version == planned.archive.entry.version);
            planned.read = read.map(|read| read.skipped.clone());
            if planned.read.is_none() && planned.finished.iter().flatten().any(|finished| finished.suspect) {
                verify_archive(&*source.storage, planned)?;
            }
        }
    }
    Ok(())
}

/// An archive may have been copied, mended or added to, as long as what was read of it is still there.
fn verify_archive(storage: &dyn Storage, planned: &PlannedArchive) -> Result<(), Error> {
    let mut expected =
        planned.finished.iter().enumerate().filter_map(|(item, finished)| Some((item as u64, (*finished)?))).peekable();
    let (mut different, unreadable) = (None, || Error::io(format!("read {}", planned.archive.source)));
    let file = storage.open(&planned.archive.entry).map_err(unreadable())?;
    let walked = read_archive(file, planned.archive.format, &mut |member| {
        if let Some(&(_, finished)) = expected.peek().filter(|(item, _)| *item == member.item) {
            if fingerprint(&member.name.clone(), member.read()?.map(|bytes| Digest::of(&bytes))) == finished.fingerprint
            {
                expected.next();
            } else {
                different = Some(member.name.clone());
            }
        }
        Ok(if different.is_some() || expected.peek().is_none() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        })
    });
    // Damage shows here as images that are missing, or else when the rest of the archive is read.
    if let Err(ArchiveError::Io(cause)) = walked {
        return Err(unreadable()(cause));
    }
    match expected.next() {
        Some((item, _)) => Err(changed(&different.unwrap_or(format!("item {item}")), &planned.archive.source)),
        None => Ok(()),
    }
}

fn changed(file: &str, source: &str) -> Error {
    Error::Refused(format!(
        "{file} in {source} is not the image that the run read, so the folder holds a different run; choose another"
    ))
}
