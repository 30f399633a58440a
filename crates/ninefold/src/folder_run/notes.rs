//! A run folder's `review.json`.

use std::fs::{self, File};
use std::io::{self, Write};

use anyhow::Context;
use ninefold_record::{Notes, RunFolder};

pub(crate) fn read(folder: &RunFolder) -> anyhow::Result<Notes> {
    let read = || match fs::read(folder.notes_path()) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => anyhow::Ok(Notes::default()),
        bytes => Ok(serde_json::from_slice(&bytes?)?),
    };
    read().with_context(|| format!("cannot read {}", folder.notes_path().display()))
}

pub(crate) fn amend(folder: &RunFolder, change: &mut dyn FnMut(&mut Notes)) -> anyhow::Result<()> {
    let (path, draft_path) = (folder.notes_path(), folder.notes_path().with_extension("new"));
    let mut amend = || {
        // The file itself is replaced, so it cannot carry the lock.
        let log = File::options().create(true).append(true).open(folder.decisions_path())?;
        log.lock()?;
        let mut notes = read(folder)?;
        change(&mut notes);
        let mut draft = File::create(&draft_path)?;
        draft.write_all(&serde_json::to_vec(&notes)?)?;
        draft.sync_data()?;
        anyhow::Ok(fs::rename(&draft_path, &path)?)
    };
    amend().with_context(|| format!("cannot save to {}", path.display()))
}
