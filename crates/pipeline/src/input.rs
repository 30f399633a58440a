//! What perception takes: image files, cut into pages. A page is the unit of work, so that a long file is shared among
//! threads, and can be left and taken up again anywhere.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use ninefold_model::Digest;
use ninefold_record::{Failure, ImageId, Page, Perceived, Reason};
use ninefold_vision::{DecodeError, Document, EncodedPage};

use crate::surviving;

/// An image file, or the reason why its bytes could not be had.
pub struct Input {
    pub image: ImageId,
    pub version: String,
    pub bytes: Result<Vec<u8>, Failure>,
}

/// One page of an input. A file that cannot be opened has one, which fails.
#[derive(Clone)]
pub struct InputPage {
    file: Arc<OpenFile>,
    number: u32,
}

struct OpenFile {
    image: ImageId,
    version: String,
    bytes: Option<Arc<Vec<u8>>>,
    document: Result<Document, Failure>,
    /// Left to the threads that perceive, since only one reads the files.
    sha256: OnceLock<Digest>,
    is_kept: AtomicBool,
}

impl Input {
    /// A photo that the binary carries, for checking that perception works.
    pub const SAMPLE: &[u8] = include_bytes!("../../../examples/printed.jpg");

    pub fn size(&self) -> usize {
        self.bytes.as_ref().map_or(0, Vec::len)
    }

    pub fn sample() -> Self {
        let image = ImageId { source: "built in".to_owned(), file: "sample.jpg".to_owned(), item: 0 };
        Self { image, version: String::new(), bytes: Ok(Self::SAMPLE.to_vec()) }
    }

    /// At least one. They share the file, and none is decoded yet.
    pub fn pages(self) -> Vec<InputPage> {
        let Self { image, version, bytes } = self;
        let bytes = bytes.map(Arc::new);
        let document = bytes.clone().and_then(|bytes| decoding(|| Document::open(bytes)));
        let file = Arc::new(OpenFile {
            image,
            version,
            bytes: bytes.ok(),
            document,
            sha256: OnceLock::new(),
            is_kept: AtomicBool::new(false),
        });
        (0..file.page_count()).map(|number| InputPage { file: Arc::clone(&file), number }).collect()
    }
}

impl OpenFile {
    fn page_count(&self) -> u32 {
        self.document.as_ref().map_or(1, Document::page_count)
    }
}

impl InputPage {
    pub fn image(&self) -> &ImageId {
        &self.file.image
    }

    pub fn number(&self) -> u32 {
        self.number
    }

    /// Its share of the file's bytes.
    pub fn size(&self) -> usize {
        let whole = || self.file.bytes.as_ref().map_or(0, |bytes| bytes.len());
        self.file.document.as_ref().map_or_else(|_| whole(), Document::page_size)
    }

    /// Of the whole file.
    pub fn sha256(&self) -> Option<Digest> {
        self.file.bytes.as_ref().map(|bytes| *self.file.sha256.get_or_init(|| Digest::of(bytes)))
    }

    /// The whole file with its hash, for the first of its pages to ask, so that one copy is kept of it.
    pub fn file_to_keep(&self) -> Option<(Digest, Arc<Vec<u8>>)> {
        self.sha256().zip(self.file.bytes.clone()).filter(|_| !self.file.is_kept.swap(true, Ordering::Relaxed))
    }

    /// The result that says `page` of it.
    pub fn perceived_as(&self, page: Page) -> Perceived {
        Perceived {
            image: self.file.image.clone(),
            version: self.file.version.clone(),
            sha256: self.sha256(),
            first_page: self.number,
            pages_left: self.file.page_count() - self.number - 1,
            pages: vec![page],
        }
    }

    pub(crate) fn encoded(&self) -> Result<EncodedPage<'_>, Failure> {
        let document = self.file.document.as_ref().map_err(Failure::clone)?;
        decoding(|| document.page(self.number))
    }
}

/// Whatever goes wrong in a decoder is the failure of one page.
pub(crate) fn decoding<T>(work: impl FnOnce() -> Result<T, DecodeError>) -> Result<T, Failure> {
    surviving(work)?.map_err(|error| {
        let reason = match error {
            DecodeError::Empty => Reason::EmptyFile,
            DecodeError::Unsupported(_) => Reason::UnsupportedFormat,
            DecodeError::Truncated | DecodeError::TruncatedPdf => Reason::Truncated,
            DecodeError::Corrupt(_) | DecodeError::CorruptPdf(_) => Reason::Corrupt,
            DecodeError::TooLarge(_) => Reason::TooLarge,
        };
        Failure::new(reason, error)
    })
}
