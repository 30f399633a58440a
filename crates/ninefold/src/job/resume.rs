//! Matches the images that a run folder already has against the sources as they are now.
//!
//! A file whose version is unchanged is not opened. Any other is hashed, though never decoded. If it differs, it
//! joins the run again, and what was read of it before is outdated.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::ControlFlow;

use ninefold_model::Digest;
use ninefold_record::{ImageId, Perceived, Replacement, RunManifest};
use ninefold_sources::{ArchiveError, Piped, Storage, has_changed, read_archive, read_limited};

use super::plan::{Finished, Plan, PlannedArchive};
use crate::Error;

fn fingerprint(name: &str, sha256: Option<Digest>) -> u64 {
    let mut hasher = DefaultHasher::new();
    (name, sha256).hash(&mut hasher);
    hasher.finish()
}

/// Marks an image of the folder's as done. One that has since left its source keeps its records and its item.
pub(super) fn note(plan: &mut Plan, perceived: &Perceived, is_outdated: bool) {
    let Perceived { image, version, sha256, .. } = perceived;
    plan.begun = (perceived.pages_left > 0).then(|| perceived.clone());
    let Some(&(source, archive)) = plan.parts.get(&image.source) else { return };
    let source = &mut plan.sources[source];
    let finished = |now: &String| {
        let suspect = version != now || sha256.is_none();
        (!is_outdated).then(|| Finished { fingerprint: fingerprint(&image.file, *sha256), suspect })
    };
    if let Some(planned) = archive.map(|index| &mut source.archives[index]) {
        if !is_outdated {
            let position = image.position() as usize;
            planned.finished.resize(planned.finished.len().max(position + 1), None);
            planned.finished[position] = finished(&planned.archive.entry.version);
        }
        return;
    }
    source.next_item = source.next_item.max(image.item + 1);
    if let Ok(index) = source.images.binary_search_by(|(entry, _)| entry.name.cmp(&image.file)) {
        let (entry, slot) = &mut source.images[index];
        *slot = finished(&entry.version);
    }
}

/// Puts the files that have changed back on the plan, and returns them.
pub(super) fn verify(plan: &mut Plan, manifest: &RunManifest) -> Result<Vec<Replacement>, Error> {
    let mut replacements = Vec::new();
    for source in &mut plan.sources {
        for (entry, slot) in &mut source.images {
            let Some(finished) = slot.filter(|finished| finished.suspect) else { continue };
            let changed = has_changed(&*source.storage, entry, |file| {
                let sha256 = read_limited(file, entry.size)?.map(|bytes| Digest::of(&bytes));
                Ok(fingerprint(&entry.name, sha256) == finished.fingerprint)
            });
            if changed.map_err(Error::io(format!("read {} in {}", entry.name, source.name)))? {
                *slot = None;
                let (source, file, item) = (source.name.clone(), entry.name.clone(), source.next_item);
                replacements.push(Replacement { source, file, item });
            }
        }
        for planned in &mut source.archives {
            let name = planned.archive.source.clone();
            let read = manifest.archives.get(&name).filter(|read| read.version == planned.archive.entry.version);
            planned.read = read.map(|read| read.skipped.clone());
            planned.first_item = manifest.outdated.first_item(&name, "");
            let is_suspect = planned.read.is_none() && planned.finished.iter().flatten().any(|image| image.suspect);
            if is_suspect && is_another_archive(&*source.storage, planned)? {
                planned.finished.clear();
                planned.first_item += ImageId::ITEMS_OF_ARCHIVE;
                replacements.push(Replacement { source: name, file: String::new(), item: planned.first_item });
            }
        }
    }
    // What comes down a pipe has no name, so other content is another file, and no new version.
    if replacements.iter().any(|replacement| replacement.source == Piped::NAME) {
        return Err(Error::refused(
            "the piped input is not the image that the run read, so the folder holds a different run; choose another",
        ));
    }
    Ok(replacements)
}

/// An archive may have been copied, mended or added to, as long as what was read of it is still there.
fn is_another_archive(storage: &dyn Storage, planned: &PlannedArchive) -> Result<bool, Error> {
    let mut expected =
        planned.finished.iter().enumerate().filter_map(|(item, finished)| Some((item as u64, (*finished)?))).peekable();
    let (mut different, unreadable) = (false, || Error::io(format!("read {}", planned.archive.source)));
    let file = storage.open(&planned.archive.entry).map_err(unreadable())?;
    let walked = read_archive(file, planned.archive.format, &mut |member| {
        if let Some(&(_, finished)) = expected.peek().filter(|(item, _)| *item == member.item) {
            if fingerprint(&member.name.clone(), member.read()?.map(|bytes| Digest::of(&bytes))) == finished.fingerprint
            {
                expected.next();
            } else {
                different = true;
            }
        }
        Ok(if different || expected.peek().is_none() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    });
    match walked {
        Err(ArchiveError::Io(cause)) => Err(unreadable()(cause)),
        // It may be half copied. Reading it names the damage, and its records stand until it is whole.
        Err(_) => Ok(different),
        Ok(_) => Ok(expected.next().is_some()),
    }
}
