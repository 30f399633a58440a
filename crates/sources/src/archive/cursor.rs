//! Fetches single photos out of archives, which can only be read from the front. The archive that was asked of last
//! stays open on a thread of its own, so that asking in order reads it once.

use std::io;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use crate::{ArchiveFormat, ReadSeek, read_archive};

/// Reading on through this many members is quicker than looking for a kept copy of each.
const NEAR: u64 = 64;

type Opened = (Box<dyn ReadSeek>, ArchiveFormat);

#[derive(Default)]
pub struct Archives(Mutex<Option<Cursor>>);

struct Cursor {
    source: String,
    /// The member that was fetched last. An image with several records is asked for several times.
    last: Option<(u64, Vec<u8>)>,
    wanted: SyncSender<u64>,
    found: Receiver<io::Result<Vec<u8>>>,
}

impl Archives {
    /// The member `item` of the archive `source`: from a `kept` copy, or else by reading what `open` gives.
    pub fn member<E: From<io::Error>>(
        &self,
        (source, item): (&str, u64),
        kept: impl FnOnce() -> Option<Vec<u8>>,
        open: impl FnOnce() -> Result<Opened, E>,
    ) -> Result<Vec<u8>, E> {
        let distance = |cursor: &Option<Cursor>| {
            let cursor = cursor.as_ref().filter(|cursor| cursor.source == source)?;
            item.checked_sub(cursor.last.as_ref()?.0)
        };
        let is_near = self.0.try_lock().is_ok_and(|cursor| distance(&cursor).is_some_and(|distance| distance <= NEAR));
        if !is_near && let Some(photo) = kept() {
            return Ok(photo);
        }
        let mut slot = self.0.lock().map_err(|_| io::Error::other("reading an archive has crashed"))?;
        let mut cursor = match (distance(&slot), slot.take()) {
            (Some(_), Some(cursor)) => cursor,
            _ => Cursor::start(source, open()?),
        };
        let photo = match cursor.last.take() {
            Some((last, photo)) if last == item => photo,
            _ => {
                cursor.wanted.send(item).ok();
                cursor.found.recv().map_err(|_| io::Error::other("the archive no longer has it"))??
            }
        };
        *slot = Some(Cursor { last: Some((item, photo.clone())), ..cursor });
        Ok(photo)
    }
}

impl Cursor {
    fn start(source: &str, (reader, format): Opened) -> Self {
        let ((wanted, asked), (answer, found)) = (sync_channel(1), sync_channel(1));
        std::thread::spawn(move || {
            let mut item = asked.recv().ok();
            let walked = read_archive(reader, format, &mut |member| {
                if item == Some(member.item) {
                    answer.send(member.read()?.ok_or_else(|| io::Error::other("it is too large"))).ok();
                    item = asked.recv().ok();
                }
                Ok(if item.is_some() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
            });
            walked.map_err(|damage| answer.send(Err(io::Error::other(damage)))).ok();
        });
        Self { source: source.to_owned(), last: None, wanted, found }
    }
}
