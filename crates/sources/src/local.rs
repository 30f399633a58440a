//! A file or folder on this machine.

use std::collections::HashMap;
use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::UNIX_EPOCH;

use walkdir::WalkDir;

use crate::{Entry, Listing, ReadSeek, Storage, escaped_name};

pub struct LocalStorage {
    /// With links resolved.
    root: PathBuf,
    /// The name of the file, where the source is one.
    file: Option<String>,
    /// The run's own folder, which may lie inside the source.
    excluded: Option<PathBuf>,
    /// The paths that their entries' names do not spell.
    odd_paths: Mutex<HashMap<String, PathBuf>>,
}

impl LocalStorage {
    pub fn new(path: &Path, excluded: Option<&Path>) -> io::Result<Self> {
        let metadata = path.metadata()?;
        if !metadata.is_dir() && !metadata.is_file() {
            return Err(io::Error::other("it is neither a file nor a folder; a pipe cannot be read again on resuming"));
        }
        let file = path.file_name().filter(|_| metadata.is_file()).map(|name| escaped_name(name.as_encoded_bytes()));
        Ok(Self {
            root: path.canonicalize()?,
            file,
            excluded: excluded.map(Path::to_owned),
            odd_paths: Mutex::default(),
        })
    }

    fn odd_paths(&self) -> std::sync::MutexGuard<'_, HashMap<String, PathBuf>> {
        self.odd_paths.lock().expect("nothing panics while it holds the lock")
    }

    fn name_of(&self, path: &Path) -> String {
        let below = path.strip_prefix(&self.root).unwrap_or(path);
        let name = below.iter().map(|part| escaped_name(part.as_encoded_bytes())).collect::<Vec<_>>().join("/");
        if below.to_str().is_none() {
            self.odd_paths().insert(name.clone(), path.to_owned());
        }
        name
    }
}

impl Storage for LocalStorage {
    fn location(&self) -> String {
        escaped_name(self.root.as_os_str().as_encoded_bytes())
    }

    /// Follows links, since data sets are often folders of them.
    fn list(&self) -> io::Result<Listing> {
        if let Some(name) = &self.file {
            return Ok(Listing {
                entries: vec![entry(name.clone(), &self.root.metadata()?)],
                single: true,
                problems: Vec::new(),
            });
        }
        let excluded = self.excluded.as_ref().and_then(|path| path.canonicalize().ok());
        let mut listing = Listing::default();
        let walk = WalkDir::new(&self.root).follow_links(true).into_iter();
        // Another run's copies of doubtful photos are not photos of their own.
        let is_kept = |path: &Path| path.ends_with("kept") && path.with_file_name("logits.bin").exists();
        let is_own = |path: &Path| Some(path) == excluded.as_deref() || is_kept(path);
        for found in walk.filter_entry(|found| found.depth() == 0 || !is_own(found.path())) {
            match found.and_then(|found| Ok((found.metadata()?, found))) {
                Ok((metadata, found)) if metadata.is_file() => {
                    listing.entries.push(entry(self.name_of(found.path()), &metadata))
                }
                Ok(_) => {}
                Err(error) if error.depth() == 0 => return Err(error.into()),
                // Whatever lies behind a link to a parent is listed anyway.
                Err(error) if error.loop_ancestor().is_some() => {}
                Err(error) => match error.path().filter(|path| path.is_symlink() && !path.exists()) {
                    Some(dangling) => {
                        listing.entries.push(Entry { name: self.name_of(dangling), size: 0, version: String::new() })
                    }
                    None => listing.problems.push(error.to_string()),
                },
            }
        }
        listing.entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(listing)
    }

    fn open(&self, entry: &Entry) -> io::Result<Box<dyn ReadSeek>> {
        let path = match self.file {
            Some(_) => self.root.clone(),
            None => self.odd_paths().get(&entry.name).cloned().unwrap_or_else(|| self.root.join(&entry.name)),
        };
        Ok(Box::new(File::open(path)?))
    }
}

fn entry(name: String, metadata: &Metadata) -> Entry {
    let modified = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    Entry { name, size: metadata.len(), version: format!("{}-{}", metadata.len(), modified.as_nanos()) }
}
