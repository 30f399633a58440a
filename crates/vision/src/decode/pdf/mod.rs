//! PDF files, whose pages are drawn. A page is first checked and surveyed, since the renderer has no limits of its own,
//! and leaves out in silence whatever it cannot read. A grid that lacks some digits could still pass for solved.

mod streams;
mod survey;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use hayro::hayro_interpret::{InterpreterSettings, InterpreterWarning};
use hayro::hayro_syntax::object::Dict;
use hayro::hayro_syntax::object::dict::keys::{COUNT, PAGES};
use hayro::hayro_syntax::{DecryptionError, LoadPdfError};
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache, RenderSettings, hayro_syntax};
use image::{DynamicImage, GrayImage, RgbImage};

use self::survey::Survey;
use super::DecodeError;

/// The library keeps the content of every page that it has drawn, so a file is opened afresh after this many bytes.
const KEPT_CONTENT: u64 = 64 << 20;

pub(super) struct Pdf {
    /// With the bytes of content that it holds.
    open: Mutex<(Arc<hayro_syntax::Pdf>, u64)>,
    found: usize,
    /// Pages that the file counts, and does not have.
    missing: usize,
}

/// A page that is ready to be drawn.
pub(super) struct PdfPage {
    pdf: Arc<hayro_syntax::Pdf>,
    number: usize,
    /// In pixels.
    size: [u16; 2],
    /// About the most bytes that drawing it holds.
    pub memory: u64,
}

impl Pdf {
    pub(super) fn open(file: Arc<Vec<u8>>) -> Result<Self, DecodeError> {
        let last_mark = file.windows(5).rev().find(|&mark| mark == b"%%EOF" || mark == b"endob");
        if last_mark != Some(b"%%EOF") {
            return Err(DecodeError::TruncatedPdf);
        }
        let pdf = hayro_syntax::Pdf::new(file)?;
        let (found, xref) = (pdf.pages().len(), pdf.xref());
        let counted = || xref.get::<Dict>(xref.root_id())?.get::<Dict>(PAGES)?.get::<usize>(COUNT);
        match (found, counted().unwrap_or(0).saturating_sub(found)) {
            (0, _) => Err(damaged("it has no pages")),
            (found, missing) => Ok(Self { open: Mutex::new((Arc::new(pdf), 0)), found, missing }),
        }
    }

    /// One page that fails stands for those that are missing.
    pub(super) fn page_count(&self) -> usize {
        self.found + usize::from(self.missing > 0)
    }

    pub(super) fn page(&self, number: usize) -> Result<PdfPage, DecodeError> {
        let open = || self.open.lock().unwrap_or_else(PoisonError::into_inner);
        let pdf = {
            let mut open = open();
            if open.1 > KEPT_CONTENT {
                *open = (Arc::new(hayro_syntax::Pdf::new(open.0.data().clone())?), 0);
            }
            Arc::clone(&open.0)
        };
        let missing = || damaged(&format!("it lacks {} of its pages, so the others' numbers may be off", self.missing));
        let page = pdf.pages().get(number).ok_or_else(missing)?;
        let content = streams::check_content(page)?;
        open().1 += content;
        streams::check_forms(page, content)?;
        let survey = Survey::of(page)?;
        let size = survey.size()?;
        let memory = 10 * u64::from(size[0]) * u64::from(size[1]) + 4 * survey.image_pixels;
        Ok(PdfPage { pdf, number, size, memory })
    }
}

impl PdfPage {
    /// On white, as a viewer shows it.
    pub(super) fn draw(&self) -> Result<DynamicImage, DecodeError> {
        let (page, lacking) = (&self.pdf.pages()[self.number], Arc::new(OnceLock::new()));
        let noted = Arc::clone(&lacking);
        let warning_sink = Arc::new(move |warning| match warning {
            InterpreterWarning::UnsupportedFont => _ = noted.set("a font of this page cannot be read"),
            InterpreterWarning::ImageDecodeFailure => _ = noted.set("a picture on this page cannot be read"),
            _ => {}
        });
        // The renderer rounds the size down.
        let scale = |pixels: u16, points: f32| (f32::from(pixels) / points).next_up().next_up();
        let (across, down) = page.render_dimensions();
        let pixmap = hayro::render(
            page,
            &RenderCache::new(),
            &InterpreterSettings { warning_sink, ..InterpreterSettings::default() },
            &RenderSettings::default(),
            &PixmapSettings {
                x_scale: scale(self.size[0], across),
                y_scale: scale(self.size[1], down),
                bg_color: WHITE,
            },
        );
        if let Some(what) = lacking.get() {
            return Err(damaged(what));
        }
        let (width, height) = (u32::from(pixmap.width()), u32::from(pixmap.height()));
        let pixels = pixmap.data_as_u8_slice().as_chunks::<4>().0;
        let image = if pixels.iter().all(|&[red, green, blue, _]| (red ^ green) | (green ^ blue) == 0) {
            GrayImage::from_vec(width, height, pixels.iter().map(|pixel| pixel[0]).collect()).map(Into::into)
        } else {
            let colours: Vec<[u8; 3]> = pixels.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect();
            RgbImage::from_vec(width, height, colours.into_flattened()).map(Into::into)
        };
        Ok(image.expect("a pixmap has all its pixels"))
    }
}

fn damaged(how: &str) -> DecodeError {
    DecodeError::CorruptPdf(how.to_owned())
}

fn endless() -> DecodeError {
    DecodeError::TooLarge("the page has more to draw than the limits allow, and may be endless".into())
}

impl From<LoadPdfError> for DecodeError {
    fn from(error: LoadPdfError) -> Self {
        match error {
            LoadPdfError::Invalid => damaged("its pages cannot be found"),
            LoadPdfError::Decryption(DecryptionError::PasswordProtected) => {
                Self::Unsupported("the PDF is encrypted; save a copy without its password".into())
            }
            LoadPdfError::Decryption(_) => Self::Unsupported(
                "the PDF is encrypted in a way that is not read; save a copy without encryption".into(),
            ),
        }
    }
}
