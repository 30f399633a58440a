//! Fetches the pages that a run's records were made from. A file of several pages stays open, so that it is fetched and
//! checked once, and not for each of its records.

use std::cell::OnceCell;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::anyhow;
use image::RgbImage;
use ninefold_model::Digest;
use ninefold_record::{Record, StoredRun};
use ninefold_vision::{Document, Picture, is_shown_as_stored};

use crate::pictures::jpeg;

/// Reviewers go to and fro between books. More keeps more of them at hand, and each may take 256 MiB.
const OPEN_FILES: usize = 4;

/// Threads may share it.
#[derive(Default)]
pub struct Photos {
    /// Most recently used last.
    open: Mutex<Vec<(Digest, Arc<Document>)>>,
}

/// One page of a file.
#[derive(Clone)]
pub struct Photo {
    document: Arc<Document>,
    page: u32,
}

impl Photos {
    pub fn of(&self, run: &dyn StoredRun, record: &Record) -> anyhow::Result<Photo> {
        let open = || self.open.lock().unwrap_or_else(PoisonError::into_inner);
        let known = open().iter().find(|(sha256, _)| Some(*sha256) == record.sha256).cloned();
        let document = match known {
            Some((_, document)) => document,
            None => Arc::new(Document::open(run.photo(record)?.into())?),
        };
        if let Some(sha256) = record.sha256.filter(|_| document.page_count() > 1) {
            let mut open = open();
            open.retain(|(other, _)| *other != sha256);
            if open.len() == OPEN_FILES {
                open.remove(0);
            }
            open.push((sha256, Arc::clone(&document)));
        }
        Ok(Photo { document, page: record.page })
    }
}

impl Photo {
    /// Another page of the same file.
    pub(crate) fn on_page(&self, page: u32) -> Self {
        Self { page, ..self.clone() }
    }

    /// All of it, whichever page this is.
    pub fn file(&self) -> &[u8] {
        self.document.file()
    }

    /// Its share of the file's bytes.
    pub(crate) fn size(&self) -> usize {
        self.document.page_size()
    }

    /// As the networks see it.
    pub fn picture(&self) -> anyhow::Result<Picture> {
        Ok(self.document.page(self.page)?.picture()?)
    }

    pub fn in_colour(&self) -> anyhow::Result<RgbImage> {
        Ok(self.document.page(self.page)?.in_colour()?)
    }

    /// Upright, in a format that everything reads, and with its ending. A plain JPEG or PNG stays as it is, byte for byte.
    pub fn portable(&self) -> anyhow::Result<(Vec<u8>, &'static str)> {
        match is_shown_as_stored(self.file()) {
            Some(ending) => Ok((self.file().to_vec(), ending)),
            None => Ok((jpeg(&self.in_colour()?)?, "jpg")),
        }
    }
}

/// A page that is decoded once, however many grids it has.
pub(crate) struct Decoded {
    pub photo: Photo,
    picture: OnceCell<anyhow::Result<Picture>>,
    in_colour: OnceCell<anyhow::Result<RgbImage>>,
}

impl Decoded {
    pub(crate) fn new(photo: Photo) -> Self {
        Self { photo, picture: OnceCell::new(), in_colour: OnceCell::new() }
    }

    pub(crate) fn picture(&self) -> anyhow::Result<&Picture> {
        self.picture.get_or_init(|| self.photo.picture()).as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    pub(crate) fn in_colour(&self) -> anyhow::Result<&RgbImage> {
        self.in_colour.get_or_init(|| self.photo.in_colour()).as_ref().map_err(|error| anyhow!("{error:#}"))
    }
}
