//! Checks that the streams which a page draws are whole, and do not expand past the limits.

use std::collections::HashMap;
use std::io::{self, Read};

use flate2::bufread::{DeflateDecoder, ZlibDecoder};
use hayro::hayro_syntax::Filter;
use hayro::hayro_syntax::content::TypedIter;
use hayro::hayro_syntax::content::ops::TypedInstruction;
use hayro::hayro_syntax::object::dict::keys::{CONTENTS, FORM, RESOURCES, SUBTYPE};
use hayro::hayro_syntax::object::{Name, Object, ObjectIdentifier, Stream};
use hayro::hayro_syntax::page::{Page, Resources};

use super::{damaged, endless};
use crate::DecodeError;
use crate::decode::jpeg;

/// Of a page's instructions, counting a form each time that it is drawn. A dense map has a third as many.
const MAX_CONTENT: u64 = 32 << 20;
/// Starting a form takes about as long as this many bytes of instructions.
const FORM_BYTES: u64 = 256;
const MAX_DEPTH: usize = 32;

/// Returns the bytes of the page's own instructions.
pub(super) fn check_content(page: &Page) -> Result<u64, DecodeError> {
    let (streams, listed) = match page.raw().get::<Object>(CONTENTS) {
        Some(Object::Stream(stream)) => (vec![stream], 1),
        Some(Object::Array(parts)) => (parts.filter_iter::<Stream>().collect(), parts.raw_iter().count()),
        _ => (Vec::new(), usize::from(page.raw().get_ref(CONTENTS).is_some())),
    };
    if streams.len() < listed {
        return Err(damaged("some of this page's content is missing"));
    }
    streams.iter().try_fold(0, |bytes, stream| Ok(bytes + instructions(stream, MAX_CONTENT - bytes)?.len() as u64))
}

/// Forms can draw each other over and over, so that a few bytes take years. `content` is the page's own bytes.
pub(super) fn check_forms(page: &Page, content: u64) -> Result<(), DecodeError> {
    Forms::default().weigh(page.page_stream().unwrap_or_default(), content, page.resources(), 0).map(drop)
}

/// The weights that are known.
#[derive(Default)]
struct Forms(HashMap<ObjectIdentifier, u64>);

impl Forms {
    /// Adds to `bytes` those of the forms that `content` draws.
    fn weigh(
        &mut self,
        content: &[u8],
        mut bytes: u64,
        resources: &Resources,
        depth: usize,
    ) -> Result<u64, DecodeError> {
        let mut operations = TypedIter::new(if resources.x_objects.is_empty() { &[] } else { content });
        while let Some(operation) = operations.next() {
            let TypedInstruction::XObject(name) = operation else { continue };
            match resources.get_x_object(name.0) {
                Some(form) if form.dict().get::<Name>(SUBTYPE).as_deref() == Some(FORM) => {
                    bytes += self.weigh_form(&form, resources, depth + 1)?;
                }
                None if resources.x_objects.contains_key(&**name.0) => {
                    return Err(damaged("a part of this page is missing"));
                }
                _ => {}
            }
            if bytes > MAX_CONTENT {
                return Err(endless());
            }
        }
        Ok(bytes)
    }

    fn weigh_form(&mut self, form: &Stream, inherited: &Resources, depth: usize) -> Result<u64, DecodeError> {
        if depth > MAX_DEPTH {
            return Err(endless());
        } else if let Some(&known) = self.0.get(&form.obj_id()) {
            return Ok(known);
        }
        let (content, own) = (instructions(form, MAX_CONTENT)?, form.dict().get(RESOURCES).map(Resources::new));
        let bytes = FORM_BYTES + content.len() as u64;
        let bytes = match &own {
            Some(own) => self.weigh(&content, bytes, own, depth),
            None => self.weigh(&content, bytes, inherited, depth),
        };
        bytes.inspect(|&bytes| _ = self.0.insert(form.obj_id(), bytes))
    }
}

fn instructions(stream: &Stream, most: u64) -> Result<Vec<u8>, DecodeError> {
    check_stream(stream, most)?;
    let content = stream.decoded_data().map_err(|_| damaged("this page's content cannot be unpacked"))?;
    if content.len() as u64 > most { Err(endless()) } else { Ok(content.into_owned()) }
}

/// Inflates a stream without keeping it, and checks that a JPEG in it is whole. The library would keep any amount, and would
/// make do with a damaged stream.
pub(super) fn check_stream(stream: &Stream, most: u64) -> Result<(), DecodeError> {
    let (filters, mut data) = (stream.filters(), stream.raw_data());
    for (index, filter) in filters.iter().enumerate() {
        match filter {
            Filter::Crypt => {}
            Filter::Ascii85Decode => data = from_ascii85(&data).into(),
            Filter::FlateDecode if index + 1 == filters.len() => _ = inflated_length(&data, most)?,
            Filter::FlateDecode => {
                let mut inflated = Vec::with_capacity(inflated_length(&data, most)? as usize);
                DeflateDecoder::new(data.get(2..).unwrap_or_default()).read_to_end(&mut inflated).ok();
                data = inflated.into();
            }
            Filter::DctDecode if jpeg::is_cut(&data) => return Err(damaged("a picture on this page is cut short")),
            _ => break,
        }
    }
    Ok(())
}

fn inflated_length(data: &[u8], most: u64) -> Result<u64, DecodeError> {
    let length = |inflated: &mut dyn Read| io::copy(&mut inflated.take(most + 1), &mut io::sink());
    let length = match length(&mut ZlibDecoder::new(data)) {
        _ if data.len() <= 2 => Ok(0),
        // Some programs leave out the checksum.
        Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => length(&mut DeflateDecoder::new(&data[2..])),
        length => length,
    };
    match length {
        Ok(length) if length > most => Err(endless()),
        length => length.map_err(|_| damaged("a part of this page cannot be unpacked")),
    }
}

/// The library does not offer its filters one by one.
fn from_ascii85(text: &[u8]) -> Vec<u8> {
    let letters = text.iter().take_while(|&&letter| letter != b'~').filter(|letter| letter.is_ascii_graphic());
    let spelt_out = letters.flat_map(|letter| if *letter == b'z' { b"!!!!!" } else { std::slice::from_ref(letter) });
    let digits: Vec<u8> = spelt_out.map(|letter| letter - b'!').collect();
    let bytes = |group: &[u8]| {
        let padded = group.iter().copied().chain([84; 4]).take(5);
        let number = padded.fold(0_u32, |sum, digit| sum.wrapping_mul(85).wrapping_add(digit.into()));
        number.to_be_bytes().into_iter().take(group.len() - 1)
    };
    digits.chunks(5).flat_map(bytes).collect()
}
