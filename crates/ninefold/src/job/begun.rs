//! Goes on with a long file that a run was stopped in. That comes before all else, so that a file's records stay together.

use std::io;
use std::ops::ControlFlow;

use ninefold_pipeline::{Input, InputPage};
use ninefold_record::{Failure, ImageId, Page, Perceived, Reason};
use ninefold_sources::{ArchiveError, read_archive};

use super::feed::read_loose;
use super::plan::Plan;
use crate::Error;

/// What becomes of the pages after a run's last frame.
pub(super) enum Rest {
    Pages(Vec<InputPage>),
    /// The file has gone or changed, and one failed page says so.
    Lost(Perceived),
}

pub(super) fn rest(plan: &Plan, last: Perceived) -> Result<Rest, Error> {
    let first_page = last.first_page + last.pages.len() as u32;
    let input = |bytes| Input { image: last.image.clone(), version: last.version.clone(), bytes: Ok(bytes) };
    let mut pages = fetch(plan, &last.image)?.map(|bytes| input(bytes).pages()).unwrap_or_default();
    pages.retain(|page| page.number() >= first_page && page.sha256() == last.sha256);
    if !pages.is_empty() {
        return Ok(Rest::Pages(pages));
    }
    let detail = format!("the file was removed or changed before its last {} pages were read", last.pages_left);
    let pages = vec![Page::Failed(Failure::new(Reason::Unreadable, detail))];
    Ok(Rest::Lost(Perceived { first_page, pages_left: 0, pages, ..last }))
}

fn fetch(plan: &Plan, image: &ImageId) -> Result<Option<Vec<u8>>, Error> {
    let Some(&(source, archive)) = plan.parts.get(&image.source) else { return Ok(None) };
    let source = &plan.sources[source];
    let Some(archive) = archive.map(|index| &source.archives[index].archive) else {
        let entry = source.images.iter().map(|(entry, _)| entry).find(|entry| entry.name == image.file);
        return entry.map_or(Ok(None), |entry| read_loose(&*source.storage, entry).map(Result::ok));
    };
    let (mut found, unreadable) = (None, |cause: io::Error| Error::io(format!("read {}", archive.source))(cause));
    let walked =
        read_archive(source.storage.open(&archive.entry).map_err(unreadable)?, archive.format, &mut |member| {
            if member.item != image.position() {
                return Ok(ControlFlow::Continue(()));
            }
            found = member.read()?;
            Ok(ControlFlow::Break(()))
        });
    if let Err(ArchiveError::Io(cause)) = walked { Err(unreadable(cause)) } else { Ok(found) }
}
