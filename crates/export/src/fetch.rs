//! Fetches the photos of the pages that are exported: each file once, and several at a time from a server.

use std::panic::resume_unwind;

use anyhow::Context;
use ninefold_record::{Record, StoredRun};

use crate::row::Row;
use crate::{Options, Photo, Photos};

/// Pages whose photos are asked for together. An object store takes longer to answer than a photo takes to render.
pub(crate) const AT_ONCE: usize = 16;

pub(crate) struct Fetcher<'a> {
    pub run: &'a dyn StoredRun,
    pub options: &'a Options,
    pub photos: Photos,
}

impl Fetcher<'_> {
    /// Gives each row that is exported its photo. The rows of one that may be missing, and is, are left out.
    pub(crate) fn with_photos<'r>(
        &self,
        pages: Vec<Vec<Row<'r>>>,
    ) -> anyhow::Result<Vec<(Vec<Row<'r>>, Option<Photo>)>> {
        let wanted = |page: &Vec<Row>| page.iter().find(|row| row.left_out.is_none()).map(|row| row.record.clone());
        let mut firsts: Vec<Record> = pages.iter().filter_map(wanted).collect();
        firsts.dedup_by(|a, b| a.image == b.image);
        let files = self.files(&firsts)?;
        let with_photo = |mut page: Vec<Row<'r>>| {
            let photo = wanted(&page).and_then(|record| {
                let index = firsts.iter().position(|first| first.image == record.image)?;
                Some(files[index].as_ref()?.on_page(record.page))
            });
            for row in page.iter_mut().filter(|_| photo.is_none()) {
                row.left_out.get_or_insert("missing");
            }
            (page, photo)
        };
        Ok(pages.into_iter().map(with_photo).collect())
    }

    /// Those that are remote come all at once. The others may be members of an archive, which are asked for in order.
    fn files(&self, records: &[Record]) -> anyhow::Result<Vec<Option<Photo>>> {
        let (run, photos) = (self.run, &self.photos);
        std::thread::scope(|scope| {
            let started: Vec<_> = records
                .iter()
                .map(|record| run.is_remote(record).then(|| scope.spawn(move || photos.of(run, record))))
                .collect();
            let fetched = records.iter().zip(started).map(|(record, started)| match started {
                Some(thread) => thread.join().unwrap_or_else(|panic| resume_unwind(panic)),
                None => photos.of(run, record),
            });
            let checked = fetched.map(|photo| match photo {
                Err(error) if self.options.skips.is_some_and(|skips| skips(&error)) => Ok(None),
                photo => {
                    photo.map(Some).context("a photo cannot be had (--skip-missing leaves out those that are gone)")
                }
            });
            checked.collect()
        })
    }
}
