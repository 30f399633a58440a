//! Walks a zip by its directory, which is streamed too: names may repeat, and memory does not grow with them.

use std::io::{self, BufRead, BufReader, Read, Seek};
use std::ops::ControlFlow;

use rawzip::{CompressionMethod, ReaderAt, ZipArchive, ZipFileHeaderRecord};

use super::{ArchiveError, Extent, Packing, Walk, decompressed};
use crate::{Compression, MAX_FILE_BYTES, escaped_name};

/// Damaged members are passed over, up to this many.
const MAX_DAMAGED: usize = 20;
const DESCRIPTOR: &[u8] = b"PK\x07\x08";
const FILE_TYPE: u32 = 0o170_000;
const SYMBOLIC_LINK: u32 = 0o120_000;

impl Walk<'_> {
    pub(super) fn zip(&mut self, mut reader: impl Read + Seek) -> Result<ControlFlow<()>, ArchiveError> {
        let mut buffer = vec![0; rawzip::MAX_CENTRAL_DIRECTORY_RECORD_SIZE];
        let Ok(archive) = ZipArchive::from_seekable(&mut reader, &mut buffer) else {
            return match reader.rewind().and_then(|()| self.zip_from_the_front(BufReader::new(reader))) {
                Ok(ControlFlow::Break(())) => Ok(ControlFlow::Break(())),
                _ => Err(self.damaged("its directory is missing, as when a download is cut short")),
            };
        };
        let (mut entries, mut damaged) = (archive.entries(&mut buffer), Vec::new());
        while let Some(header) = entries.next_entry().map_err(|cause| self.damaged(cause))? {
            let (name, item) = (name(header.file_path().as_bytes()), self.next_item);
            if name.ends_with('/') {
                continue;
            }
            if header.flags().is_encrypted() {
                return Err(ArchiveError::Encrypted);
            }
            match self.zip_member(&archive, &header, &name) {
                Ok(ControlFlow::Continue(())) => {}
                Ok(ControlFlow::Break(())) => return Ok(ControlFlow::Break(())),
                Err(cause) if cause.kind() == io::ErrorKind::Unsupported => {
                    return Err(ArchiveError::Unsupported(cause.to_string()));
                }
                Err(cause) => damaged.push((format!("{name:?}"), cause)),
            }
            self.next_item = item + 1;
            if damaged.len() == MAX_DAMAGED {
                break;
            }
        }
        let Some((_, cause)) = damaged.first() else { return Ok(ControlFlow::Continue(())) };
        let names: Vec<&str> = damaged.iter().map(|(name, _)| name.as_str()).collect();
        self.place =
            format!("at {}{}", names.join(", "), if names.len() == MAX_DAMAGED { " and perhaps beyond" } else { "" });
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
            CompressionMethod::BZIP2 => (None, decompressed(entry.reader(), Compression::Bzip2)?),
            CompressionMethod::XZ => (None, decompressed(entry.reader(), Compression::Xz)?),
            CompressionMethod::ZSTD => (None, decompressed(entry.reader(), Compression::Zstd)?),
            other => return Err(io::Error::new(io::ErrorKind::Unsupported, format!("the compression method {other}"))),
        };
        let is_link = header.mode().value() & FILE_TYPE == SYMBOLIC_LINK;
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
            let name = name(&names[..name_length as usize]);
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

/// Some Windows tools write backslashes.
fn name(raw: &[u8]) -> String {
    escaped_name(&raw.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect::<Vec<_>>())
}
