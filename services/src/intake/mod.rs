//! Takes into a run the files of its sources that it lacks. Each part of a listing commits by itself, so memory does not
//! grow with the listing, the workers start at once, and an intake that is cut short goes on when it is repeated.

mod batches;
mod news;
mod upload;

use std::io::ErrorKind;

use anyhow::ensure;
use chrono::{DateTime, Utc};
use ninefold_record::Replacement;
use ninefold_sources::s3::S3;
use ninefold_sources::{Listing, SkipCounts, Source};
use tokio::runtime::Handle;

use self::batches::Batches;
use self::news::{NewFile, Sorter};
use self::upload::Placed;
use crate::postgres::{Listed, Place, Run, Store, StoreError};

/// Files that are looked up, and added, together.
const AT_ONCE: usize = 1024;
/// Changed files that are remembered by name.
const NAMED: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Only to count what the run lacks.
    Count,
    Submit,
    Watch,
}

#[derive(Debug, Default)]
pub struct Taken {
    pub new: u64,
    /// Files that the run had in another version, and the first of them.
    pub changed: u64,
    pub first_changed: Vec<Replacement>,
}

/// It blocks on `runtime`.
pub(crate) struct Intake<'a> {
    pub store: &'a Store,
    pub s3: &'a S3,
    pub runtime: &'a Handle,
    pub run: &'a Run,
    pub purpose: Purpose,
}

impl Intake<'_> {
    /// The first sources are not listed again if there are `listings` of them.
    ///
    /// What cannot be listed or opened makes it fail, but only once the rest has been taken in.
    pub(crate) fn take(&self, sources: &[Source], listings: &[Listing]) -> anyhow::Result<Taken> {
        let mut sorter = Sorter { intake: self, skipped: SkipCounts::new(), problems: Vec::new() };
        let (arrived_at, mut taken, mut news) = (Utc::now(), Taken::default(), Vec::new());
        for (index, source) in sources.iter().enumerate() {
            let parts = match listings.get(index) {
                Some(listing) => Box::new(std::iter::once(Ok(listing.clone()))),
                None => source.storage.list_in_parts(),
            };
            for part in parts {
                let Listing { entries, single, problems } = match part {
                    Ok(part) => part,
                    // It holds nothing at present.
                    Err(cause) if cause.kind() == ErrorKind::NotFound => break,
                    Err(cause) => Listing { problems: vec![cause.to_string()], ..Listing::default() },
                };
                sorter.problems.extend(problems);
                for entries in entries.chunks(AT_ONCE) {
                    news.extend(sorter.news(source, single, entries)?);
                    if news.len() >= AT_ONCE {
                        self.add(&std::mem::take(&mut news), arrived_at, &mut taken)?;
                    }
                }
            }
        }
        self.add(&news, arrived_at, &mut taken)?;
        ensure!(sorter.problems.is_empty(), "not all of the sources can be read: {}", sorter.problems[0]);
        if self.purpose != Purpose::Count {
            self.ask(self.store.mark_listed(self.run.id, &sorter.skipped))?;
        }
        Ok(taken)
    }

    fn add(&self, files: &[NewFile], arrived_at: DateTime<Utc>, taken: &mut Taken) -> anyhow::Result<()> {
        if self.purpose == Purpose::Count || files.is_empty() {
            let changed = files.iter().filter(|file| file.replaces().is_some()).count() as u64;
            taken.changed += changed;
            taken.new += files.iter().filter(|file| file.is_new()).count() as u64;
            return Ok(());
        }
        let placed = self.runtime.block_on(upload::place(self.s3, self.run, files))?;
        for Placed { place, sha256, .. } in self.ask(self.commit(&placed, arrived_at, taken))? {
            if let (Place::Loose(upload), Some(_)) = (place, sha256) {
                self.runtime.block_on(self.s3.delete(&upload.url)).ok();
            }
        }
        Ok(())
    }

    /// Returns the files that someone else has added meanwhile.
    async fn commit<'a>(
        &self,
        files: &'a [Placed<'a>],
        arrived_at: DateTime<Utc>,
        taken: &mut Taken,
    ) -> Result<Vec<&'a Placed<'a>>, StoreError> {
        let mut addition = self.store.append(self.run, self.purpose == Purpose::Watch).await?;
        let (mut batches, mut needless) = (Batches::default(), Vec::new());
        for files in files.chunk_by(|a, b| a.file.source.name == b.file.source.name) {
            let source = &files[0].file.source.name;
            let mut item = addition.next_item(source).await?;
            let names = addition.list(source, &files.iter().map(Placed::listed).collect::<Vec<Listed>>()).await?;
            for placed in files {
                if names.contains(&placed.file.entry.name) {
                    taken.new += u64::from(placed.file.is_new());
                    batches.add(placed, &mut item);
                } else {
                    needless.push(placed);
                }
            }
            addition.set_next_item(source, item).await?;
        }
        let (work, replacements) = batches.finish();
        addition.commit(&work, &replacements, arrived_at).await?;
        taken.changed += replacements.len() as u64;
        taken.first_changed.extend(replacements.into_iter().take(NAMED - taken.first_changed.len()));
        Ok(needless)
    }

    fn ask<T>(&self, request: impl Future<Output = Result<T, StoreError>>) -> Result<T, StoreError> {
        self.runtime.block_on(StoreError::unless_answered(request))
    }
}
