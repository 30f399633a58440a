//! A file or folder on this machine.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::UNIX_EPOCH;

use walkdir::{DirEntry, WalkDir};

use crate::{FileEntry, Listing, ReadSeek, Storage, escaped_name};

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

    /// `below` is the path from the root.
    fn name_of(&self, below: &Path) -> String {
        let name = below.iter().map(|part| escaped_name(part.as_encoded_bytes())).collect::<Vec<_>>().join("/");
        if below.to_str().is_none() {
            self.odd_paths().insert(name.clone(), self.root.join(below));
        }
        name
    }

    /// Lists each folder once, however many links lead to it, under the path that has the fewest links.
    fn walk(&self) -> io::Result<Listing> {
        let mut listing = Listing::default();
        let mut seen: HashSet<PathBuf> = self.excluded.iter().flat_map(fs::canonicalize).collect();
        seen.remove(&self.root);
        // Each tree's real path, and the path from the root that leads to it.
        let mut trees = VecDeque::from([(self.root.clone(), PathBuf::new())]);
        while let Some((top, way)) = trees.pop_front() {
            let mut is_new = |found: &DirEntry| {
                let is_passed_over = found.path() != self.root && is_kept_photos(found.path());
                !is_passed_over && seen.insert(found.path().to_owned())
            };
            let tree = WalkDir::new(&top).sort_by_file_name().into_iter();
            for found in tree.filter_entry(|found| !found.file_type().is_dir() || is_new(found)) {
                let found = match found {
                    Ok(found) if found.file_type().is_dir() => continue,
                    Ok(found) => found,
                    Err(error) if error.path() == Some(&self.root) => return Err(error.into()),
                    Err(error) => {
                        listing.problems.push(error.to_string());
                        continue;
                    }
                };
                let (path, below) = (found.path(), way.join(found.path().strip_prefix(&top).unwrap_or(found.path())));
                match path.metadata() {
                    Ok(metadata) if metadata.is_file() => listing.entries.push(entry(self.name_of(&below), &metadata)),
                    Ok(metadata) if metadata.is_dir() => trees.push_back((path.canonicalize()?, below)),
                    Ok(_) => {}
                    Err(_) if found.path_is_symlink() => {
                        listing.entries.push(FileEntry { name: self.name_of(&below), size: 0, version: String::new() })
                    }
                    Err(cause) => listing.problems.push(format!("{}: {cause}", path.display())),
                }
            }
        }
        listing.entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(listing)
    }
}

/// Another run's copies of doubtful photos are not photos of their own.
fn is_kept_photos(folder: &Path) -> bool {
    folder.ends_with("kept") && folder.with_file_name("logits.bin").exists()
}

impl Storage for LocalStorage {
    fn location(&self) -> String {
        escaped_name(self.root.as_os_str().as_encoded_bytes())
    }

    /// Follows links, since data sets are often folders of them.
    fn list(&self) -> io::Result<Listing> {
        let Some(name) = &self.file else { return self.walk() };
        Ok(Listing { entries: vec![entry(name.clone(), &self.root.metadata()?)], single: true, problems: Vec::new() })
    }

    fn open(&self, entry: &FileEntry) -> io::Result<Box<dyn ReadSeek>> {
        let path = match self.file {
            Some(_) => self.root.clone(),
            None => self.odd_paths().get(&entry.name).cloned().unwrap_or_else(|| self.root.join(&entry.name)),
        };
        match File::open(&path) {
            Ok(file) => Ok(Box::new(file)),
            // A link that points at itself, or through a file, leads nowhere just as a dangling one does.
            Err(cause) if path.is_symlink() && !path.exists() => Err(io::Error::new(io::ErrorKind::NotFound, cause)),
            Err(cause) => Err(cause),
        }
    }
}

fn entry(name: String, metadata: &Metadata) -> FileEntry {
    let modified = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    FileEntry { name, size: metadata.len(), version: format!("{}-{}", metadata.len(), modified.as_nanos()) }
}
