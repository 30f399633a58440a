//! Walks a zip by its directory, which is streamed too: names may repeat, and memory does not grow with them.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::ControlFlow;

use oem_cp::code_table::DECODING_TABLE_CP437;
use rawzip::extra_fields::{ExtraFieldId, ExtraFields};
use rawzip::{CompressionMethod, ReaderAt, ZipArchive, ZipFileHeaderRecord};

use super::{ArchiveError, Extent, Packing, Walk, decompressed, is_link};
use crate::{Compression, MAX_FILE_BYTES, escaped_name};

/// Damaged members are passed over, up to this many.
const MAX_DAMAGED: usize = 20;
const DESCRIPTOR: &[u8] = b"PK\x07\x08";
const END_RECORD: &[u8] = b"PK\x05\x06";
/// With its longest comment.
const MAX_END_RECORD: u64 = 22 + 0xffff;

impl Walk<'_> {
    pub(super) fn zip(&mut self, mut reader: impl Read + Seek) -> Result<ControlFlow<()>, ArchiveError> {
        let mut buffer = vec![0; rawzip::MAX_CENTRAL_DIRECTORY_RECORD_SIZE];
        let Ok(archive) = ZipArchive::from_seekable(&mut reader, &mut buffer) else {
            return match reader.rewind().and_then(|()| self.zip_from_the_front(BufReader::new(reader))) {
                Ok(ControlFlow::Break(())) => Ok(ControlFlow::Break(())),
                _ => Err(self.damaged("its directory is missing, as when a download is cut short")),
            };
        };
        let (mut entries, mut damaged, mut unreadable) = (archive.entries(&mut buffer), Vec::new(), None);
        while let Some(header) = entries.next_entry().map_err(|cause| self.damaged(cause))? {
            let (name, item) = (name(header.file_path().as_bytes(), header.extra_fields()), self.count.next_item);
            if name.ends_with('/') {
                continue;
            }
            match (!header.flags().is_encrypted()).then(|| self.zip_member(&archive, &header, &name)) {
                Some(Ok(ControlFlow::Continue(()))) => continue,
                Some(Ok(ControlFlow::Break(()))) => return Ok(ControlFlow::Break(())),
                Some(Err(cause)) if cause.kind() == io::ErrorKind::Unsupported => {
                    unreadable.get_or_insert(ArchiveError::Unsupported(cause.to_string()));
                }
                Some(Err(cause)) => damaged.push((format!("{name:?}"), cause)),
                None => unreadable = Some(ArchiveError::Encrypted),
            }
            (self.count.next_item, self.count.faults) = (item + 1, self.count.faults + 1);
            if damaged.len() == MAX_DAMAGED {
                break;
            }
        }
        let Some((_, cause)) = damaged.first() else { return unreadable.map_or(Ok(ControlFlow::Continue(())), Err) };
        let names = damaged.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ");
        if damaged.len() < MAX_DAMAGED {
            return Err(ArchiveError::DamagedMembers { names, cause: cause.to_string() });
        }
        self.place = format!("at {names} and perhaps beyond");
        Err(self.damaged(cause))
    }

    fn zip_member(
        &mut self,
        archive: &ZipArchive<impl ReaderAt>,
        header: &ZipFileHeaderRecord,
        name: &str,
    ) -> io::Result<ControlFlow<()>> {
        let entry = archive.get_entry(header.wayfinder()).map_err(io::Error::other)?;
        let (offset, end) = entry.compressed_data_range();
        let in_place =
            |packing: Packing| (Some(Extent { offset, length: end - offset, packing }), packing.unpack(entry.reader()));
        let (extent, unpacked) = match header.compression_method() {
            CompressionMethod::STORE => in_place(Packing::Stored),
            CompressionMethod::DEFLATE => in_place(Packing::Deflate),
            CompressionMethod::DEFLATE64 => in_place(Packing::Deflate64),
            CompressionMethod::BZIP2 => (None, decompressed(entry.reader(), Compression::Bzip2)?),
            CompressionMethod::XZ => (None, decompressed(entry.reader(), Compression::Xz)?),
            CompressionMethod::ZSTD => (None, decompressed(entry.reader(), Compression::Zstd)?),
            other => return Err(io::Error::new(io::ErrorKind::Unsupported, format!("the compression method {other}"))),
        };
        let is_link = is_link(header.mode().value());
        self.member(name, header.uncompressed_size_hint(), is_link, extent, &mut entry.verifying_reader(unpacked))
    }

    /// A zip that was cut short has lost its directory, but each member still has a header of its own. Goes on for
    /// as long as those headers tell where a member ends, and its checksum agrees.
    fn zip_from_the_front(&mut self, mut reader: impl BufRead) -> io::Result<ControlFlow<()>> {
        let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte));
        let mut header = [0; 30];
        while reader.read_exact(&mut header).is_ok() && header.starts_with(b"PK\x03\x04") {
            let [flags, method, mut crc, length, name_length, extra_length] =
                [6..8, 8..10, 14..18, 18..22, 26..28, 28..30].map(|field| number(&header[field]));
            let (mut names, mut bytes) = (vec![0; (name_length + extra_length) as usize], Vec::new());
            reader.read_exact(&mut names)?;
            // A zip that was written as a stream has the checksum and the sizes after the data.
            let is_streamed = flags & 8 != 0;
            match method {
                0 if is_streamed => read_to_descriptor(&mut reader, &mut bytes)?,
                0 => (&mut reader).take(length.min(MAX_FILE_BYTES)).read_to_end(&mut bytes)?,
                8 => flate2::bufread::DeflateDecoder::new(&mut reader).take(MAX_FILE_BYTES).read_to_end(&mut bytes)?,
                9 => deflate64::Deflate64Decoder::with_buffer(&mut reader)
                    .take(MAX_FILE_BYTES)
                    .read_to_end(&mut bytes)?,
                _ => break,
            };
            if is_streamed {
                let mut descriptor = [0; 16];
                reader.read_exact(&mut descriptor[if method == 0 { DESCRIPTOR.len() } else { 0 }..])?;
                crc = number(&descriptor[4..8]);
            }
            if crc != u64::from(crc32fast::hash(&bytes)) {
                break;
            }
            let (raw, extra) = names.split_at(name_length as usize);
            let name = name(raw, ExtraFields::new(extra));
            if !name.ends_with('/')
                && self.member(&name, bytes.len() as u64, false, None, &mut bytes.as_slice())?.is_break()
            {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}

/// Reads up to and past the next descriptor's signature, and keeps what came before it.
fn read_to_descriptor(reader: impl BufRead, bytes: &mut Vec<u8>) -> io::Result<usize> {
    let mut reader = reader.take(MAX_FILE_BYTES);
    while !bytes.ends_with(DESCRIPTOR) {
        if reader.read_until(DESCRIPTOR[3], bytes)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    bytes.truncate(bytes.len() - DESCRIPTOR.len());
    Ok(bytes.len())
}

/// A name that is not UTF-8 is in the code page of DOS, unless a field beside it gives it in Unicode. Some Windows tools
/// write backslashes.
fn name(raw: &[u8], mut extra: ExtraFields) -> String {
    // The field has a version, and the checksum of the name that it was made for.
    let stamp = [&[1][..], &crc32fast::hash(raw).to_le_bytes()].concat();
    let unicode = extra.find(|(id, _)| *id == ExtraFieldId::INFO_ZIP_UNICODE_PATH);
    let unicode = unicode.and_then(|(_, field)| field.strip_prefix(stamp.as_slice())).filter(|name| !name.is_empty());
    let name = match str::from_utf8(unicode.unwrap_or(raw)) {
        Ok(name) => name.to_owned(),
        Err(_) => oem_cp::decode_string_complete_table(raw, &DECODING_TABLE_CP437),
    };
    escaped_name(name.replace('\\', "/").as_bytes())
}

/// The last part of a split zip is named as a whole one is, and only its end tells that it is not the first.
pub(crate) fn is_split_zip(file: &mut (impl Read + Seek)) -> io::Result<bool> {
    let (length, mut tail) = (file.seek(SeekFrom::End(0))?, Vec::new());
    file.seek(SeekFrom::Start(length.saturating_sub(MAX_END_RECORD)))?;
    file.read_to_end(&mut tail)?;
    let is_the_end = |&(at, record): &(usize, &[u8])| {
        record.starts_with(END_RECORD)
            && at + 22 + usize::from(u16::from_le_bytes([record[20], record[21]])) == tail.len()
    };
    // A zip64 may keep the part's number elsewhere, and have all bits set here.
    Ok(tail
        .windows(22)
        .enumerate()
        .rfind(is_the_end)
        .is_some_and(|(_, record)| !matches!(record[4..6], [0, 0] | [255, 255])))
}
