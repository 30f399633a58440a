//! Points a run folder at a source that has been moved or renamed.

use std::ffi::OsStr;

use ninefold_record::{Record, RunFolder, RunWriter, SourceName};

use crate::folder_run::FolderRun;
use crate::{Error, Opener};

/// Images whose hashes are checked at once. Each of the others is checked when it is used.
const CHECKED: usize = 100;

impl Opener {
    /// `source` is the name or the old place of one of the run's sources, and may be left out if it has only one. Records
    /// keep their `source`. Returns how many images have been found at `to` with the right hash.
    pub fn relocate(&self, folder: &RunFolder, source: Option<&str>, to: &OsStr) -> Result<usize, Error> {
        let (mut moved, location) = (folder.clone(), self.storage(to, None)?.location());
        let sources = &mut moved.manifest.settings.sources;
        let is_meant = |own: &SourceName| match source.map(|name| name.trim_end_matches('/')) {
            Some(name) => [&own.name, &own.location].iter().any(|known| known.trim_end_matches('/') == name),
            None => sources.len() == 1,
        };
        let Some(index) = sources.iter().position(is_meant) else {
            let names: Vec<&str> = sources.iter().map(|source| source.name.as_str()).collect();
            return Err(Error::Refused(format!("say which source has moved, with --source: {}", names.join(", "))));
        };
        sources[index].location.clone_from(&location);

        let opener = self.clone();
        // Nothing but the new place may vouch for it.
        let only_there = move |place: &str| {
            anyhow::ensure!(place.starts_with(&location), "it lies elsewhere");
            Ok(opener.storage(place.as_ref(), None)?)
        };
        let run = FolderRun::new(moved.clone(), Box::new(only_there));
        let mut found = 0;
        for record in first_images(&moved, index)? {
            // A file that has been removed keeps its records, as it does where the source was.
            let Ok(photo) = run.fetch(&record, || None) else { continue };
            let other = || format!("{} holds another {} than the run read", to.display(), record.image.file);
            record.verified(photo).map_err(|_| Error::Refused(other()))?;
            found += 1;
        }
        if found == 0 {
            return Err(Error::Refused(format!("{} holds none of the first images of that source", to.display())));
        }
        let mut writer = RunWriter::open(&folder.path, folder.manifest.settings.clone(), &folder.bundle()?, |_, _| {})?;
        writer.manifest.settings.sources = moved.manifest.settings.sources;
        let state = writer.manifest.state;
        writer.close(state)?;
        Ok(found)
    }
}

/// A record of each of a source's first images. They lie at the front of an archive.
fn first_images(folder: &RunFolder, source: usize) -> Result<Vec<Record>, Error> {
    let (settings, mut records) = (&folder.manifest.settings, Vec::new());
    folder.records(|record| {
        let is_own =
            settings.source_of(&record.image).is_some_and(|(own, _)| own.name == settings.sources[source].name);
        let is_current = !folder.manifest.outdated.contains(&record.image);
        if records.len() < CHECKED && is_own && is_current && record.is_first_of_image() && record.sha256.is_some() {
            records.push(record);
        }
        Ok::<_, Error>(())
    })?;
    Ok(records)
}
