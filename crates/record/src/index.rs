//! The little that it takes to sort and filter a run's records, and to find each again.

use std::io::{self, Write};

use strum::VariantArray;

use crate::{Reason, Record, Status};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    pub address: Address,
    /// The [prefix](ninefold_bundle::Digest::prefix) of its image's hash.
    pub image: u64,
    pub page: u16,
    pub grid: u8,
    pub reason: Option<Reason>,
    /// 0 where there is no grid.
    pub confidence: f32,
}

/// Where a run keeps an image: offsets into a folder's results and logits, or a batch and an item on the services.
pub type Address = [u64; 2];

impl Entry {
    pub(crate) const BYTES: usize = 32;

    pub fn status(&self) -> Status {
        self.reason.map_or(Status::Solved, Reason::status)
    }

    pub fn is_of(&self, record: &Record) -> bool {
        (record.page, record.grid) == (self.page.into(), self.grid.into())
    }

    pub(crate) fn write(record: &Record, address: Address, out: &mut impl Write) -> io::Result<()> {
        let image = record.sha256.map_or(0, |digest| digest.prefix());
        out.write_all([address[0], address[1], image].map(u64::to_le_bytes).as_flattened())?;
        out.write_all(&(record.reading.confidence.unwrap_or(0.0) as f32).to_le_bytes())?;
        out.write_all(&(record.page as u16).to_le_bytes())?;
        out.write_all(&[record.grid as u8, record.reason.map_or(u8::MAX, |reason| reason as u8)])
    }

    pub(crate) fn from_bytes(bytes: &[u8; Self::BYTES]) -> Self {
        let &[results, logits, image, [a, b, c, d, low, high, grid, reason]] = bytes.as_chunks().0 else {
            unreachable!("an entry is four words")
        };
        Self {
            address: [results, logits].map(u64::from_le_bytes),
            image: u64::from_le_bytes(image),
            page: u16::from_le_bytes([low, high]),
            grid,
            reason: Reason::VARIANTS.get(usize::from(reason)).copied(),
            confidence: f32::from_le_bytes([a, b, c, d]),
        }
    }
}
