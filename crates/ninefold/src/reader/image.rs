//! An image, as a program hands it over.

use std::fs::File;
use std::path::{Path, PathBuf};

use ninefold_pipeline::{Input, InputPage};
use ninefold_record::{Failure, ImageId};
use ninefold_sources::{MAX_FILE_BYTES, escaped_name, read_limited};

/// Paths and bytes convert into it.
pub enum Image {
    /// Its records have this path as their `source`, and its name as their `file`.
    File(PathBuf),
    /// The content of an image file. Its records have an empty `source` and `file`.
    Bytes(Vec<u8>),
    /// One that the caller could not get. It has an `error` record, in its place among the others.
    Failed(Failure),
}

impl Image {
    pub(super) fn pages(self) -> Vec<InputPage> {
        let path = if let Self::File(path) = &self { path.as_path() } else { Path::new("") };
        let [source, file] =
            [path.as_os_str(), path.file_name().unwrap_or_default()].map(|name| escaped_name(name.as_encoded_bytes()));
        let bytes = match self {
            Self::File(path) => File::open(path)
                .and_then(|file| read_limited(&file, file.metadata()?.len()))
                .map_err(|cause| Failure::unreadable(&cause))
                .and_then(|bytes| bytes.ok_or_else(Failure::file_too_large)),
            Self::Bytes(bytes) if bytes.len() as u64 > MAX_FILE_BYTES => Err(Failure::file_too_large()),
            Self::Bytes(bytes) => Ok(bytes),
            Self::Failed(failure) => Err(failure),
        };
        Input { image: ImageId { source, file, item: 0 }, version: String::new(), bytes }.pages()
    }
}

macro_rules! converts {
    ($variant:ident: $($from:ty),*) => {$(
        impl From<$from> for Image {
            fn from(image: $from) -> Self {
                Self::$variant(image.to_owned().into())
            }
        }
    )*};
}

converts!(File: &str, &String, &Path, &PathBuf);
converts!(Bytes: &[u8], &Vec<u8>);

impl From<PathBuf> for Image {
    fn from(path: PathBuf) -> Self {
        Self::File(path)
    }
}

impl From<Vec<u8>> for Image {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Bytes(bytes)
    }
}
