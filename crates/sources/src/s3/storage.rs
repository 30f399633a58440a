//! An S3 prefix or object as a source, for the blocking code that reads archives.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::OnceLock;

use crate::{FileEntry, Kind, Listing, ReadSeek, Storage};
use aws_sdk_s3::primitives::ByteStream;
use bytes::{Buf, Bytes};
use futures_util::StreamExt;
use tokio::runtime::Handle;

use crate::s3::client::next_piece;
use crate::s3::{Object, S3, S3Error, S3Url};

/// Reading through this many bytes is quicker than a new request.
const SHORT_SEEK: u64 = 1 << 20;
/// A reply that breaks off is asked for again from there, this many times in a row.
const REOPENINGS: usize = 2;

/// Its methods block on `runtime`, so they must not be called from one of its tasks.
pub struct S3Storage {
    s3: S3,
    url: S3Url,
    /// Ninefold's own work storage, which may lie inside the source.
    excluded: Option<S3Url>,
    runtime: Handle,
    is_single: OnceLock<bool>,
}

impl S3Storage {
    pub fn new(s3: S3, url: S3Url, excluded: Option<S3Url>, runtime: Handle) -> Self {
        Self { s3, url, excluded, runtime, is_single: OnceLock::new() }
    }

    /// The object behind an entry that this storage has listed.
    fn object(&self, entry: &FileEntry) -> Object {
        let url = if self.is_single.get() == Some(&true) { self.url.clone() } else { self.url.join(&entry.name) };
        Object { url, etag: entry.version.clone(), size: entry.size }
    }

    /// The object that the address names, unless that is a prefix.
    fn single(&self) -> Result<Option<Listing>, S3Error> {
        if self.url.folder() == self.url.key {
            return Ok(None);
        }
        match self.runtime.block_on(self.s3.head(&self.url)) {
            // Some servers show a folder as an empty object.
            Ok(object) if object.size > 0 => {
                let name = self.url.key.rsplit('/').next().unwrap_or_default();
                Ok(Some(Listing { entries: vec![entry(name, &object)], single: true, problems: Vec::new() }))
            }
            Ok(_) | Err(S3Error::Missing(_) | S3Error::Denied { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn part(&self, objects: &[Object]) -> Listing {
        let is_own = |url: &S3Url| {
            self.excluded.iter().any(|work| ["runs", "models"].iter().any(|folder| work.join(folder).holds(url)))
        };
        let folder = self.url.folder();
        let files = objects.iter().filter(|object| !object.url.key.ends_with('/') && !is_own(&object.url));
        let mut entries: Vec<FileEntry> =
            files.filter_map(|object| Some(entry(object.url.key.strip_prefix(&folder)?, object))).collect();
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Listing { entries, ..Listing::default() }
    }
}

fn entry(name: &str, object: &Object) -> FileEntry {
    FileEntry { name: name.to_owned(), size: object.size, version: object.etag.clone() }
}

impl Storage for S3Storage {
    fn location(&self) -> String {
        self.url.to_string().trim_end_matches('/').to_owned()
    }

    fn list(&self) -> io::Result<Listing> {
        let mut whole = Listing::default();
        for part in self.list_in_parts() {
            let Listing { entries, single, .. } = part?;
            whole.entries.extend(entries);
            whole.single = single;
        }
        whole.entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(whole)
    }

    fn list_in_parts(&self) -> Box<dyn Iterator<Item = io::Result<Listing>> + '_> {
        let single = self.single().transpose();
        self.is_single.get_or_init(|| matches!(single, Some(Ok(_))));
        if let Some(single) = single {
            return Box::new(std::iter::once(single.map_err(Into::into)));
        }
        let (mut pages, mut is_empty) = (self.s3.pages(&self.url), true);
        Box::new(std::iter::from_fn(move || match self.runtime.block_on(pages.next()) {
            Some(page) => {
                is_empty &= page.as_ref().is_ok_and(Vec::is_empty);
                Some(page.map(|objects| self.part(&objects)).map_err(Into::into))
            }
            None => std::mem::take(&mut is_empty).then(|| Err(S3Error::Missing(self.url.clone()).into())),
        }))
    }

    fn open(&self, entry: &FileEntry) -> io::Result<Box<dyn ReadSeek>> {
        Ok(Box::new(ObjectReader::new(self.s3.clone(), self.object(entry), self.runtime.clone())))
    }

    fn url(&self, entry: &FileEntry) -> Option<String> {
        Some(self.object(entry).url.to_string())
    }

    /// A request for each of a million label files would take hours, so their names are believed.
    fn kind_by_name(&self, name: &str) -> Option<Kind> {
        Kind::by_name(name).or_else(|| Kind::text_by_name(name))
    }
}

/// Reads one version of an object through a single request, until a seek makes it ask again.
pub struct ObjectReader {
    s3: S3,
    object: Object,
    runtime: Handle,
    position: u64,
    reply: Option<Reply>,
}

struct Reply {
    body: ByteStream,
    /// What has arrived and not been read, and where that starts in the object.
    piece: Bytes,
    position: u64,
}

impl ObjectReader {
    pub fn new(s3: S3, object: Object, runtime: Handle) -> Self {
        Self { s3, object, runtime, position: 0, reply: None }
    }

    /// A reply whose piece starts at the reader's position.
    fn advanced(&mut self) -> Result<Reply, S3Error> {
        let mut reply = match self
            .reply
            .take()
            .filter(|reply| (reply.position..reply.position + SHORT_SEEK).contains(&self.position))
        {
            Some(reply) => reply,
            None => {
                let body = self.runtime.block_on(self.s3.open(&self.object, self.position..self.object.size))?;
                Reply { body, piece: Bytes::new(), position: self.position }
            }
        };
        while reply.position + reply.piece.len() as u64 <= self.position {
            reply.position += reply.piece.len() as u64;
            reply.piece = self.runtime.block_on(next_piece(&self.object.url, &mut reply.body))?;
        }
        reply.piece.advance((self.position - reply.position) as usize);
        reply.position = self.position;
        Ok(reply)
    }
}

impl Read for ObjectReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position >= self.object.size {
            return Ok(0);
        }
        let mut reply = self.advanced();
        for _ in 0..REOPENINGS {
            if matches!(reply, Err(S3Error::Unavailable { .. })) {
                reply = self.advanced();
            }
        }
        let count = self.reply.insert(reply?).piece.as_ref().read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for ObjectReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.object.size.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
