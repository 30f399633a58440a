//! The little that it takes to sort and filter a run's records, and to find each again.

use std::fmt;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::{Reason, Record, Status};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    pub address: Address,
    /// The [prefix](ninefold_model::Digest::prefix) of its image's hash.
    pub image: u64,
    pub page: u16,
    pub grid: u8,
    pub reason: Option<Reason>,
    /// 0 where there is no grid.
    pub confidence: f32,
}

/// Where a run keeps an image: offsets into a folder's results and logits, or a batch and an image of it on the services.
pub type Address = [u64; 2];

/// Names a grid by what it is, so copies of a file share it. As text it is `HASH-PAGE-GRID`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct GridId {
    /// The [prefix](ninefold_model::Digest::prefix) of its image's hash.
    pub image: u64,
    pub page: u16,
    pub grid: u8,
}

impl GridId {
    pub fn shares_page(self, other: Self) -> bool {
        (self.image, self.page) == (other.image, other.page)
    }
}

impl fmt::Display for GridId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}-{}-{}", self.image, self.page, self.grid)
    }
}

impl From<GridId> for String {
    fn from(id: GridId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for GridId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let parse = || {
            let [image, page, grid]: [&str; 3] = text.split('-').collect::<Vec<_>>().try_into().ok()?;
            Some(Self {
                image: u64::from_str_radix(image, 16).ok()?,
                page: page.parse().ok()?,
                grid: grid.parse().ok()?,
            })
        };
        parse().ok_or("a grid is named as HASH-PAGE-GRID")
    }
}

impl Record {
    /// `None` for a file that could not be read.
    pub fn id(&self) -> Option<GridId> {
        Some(GridId { image: self.sha256?.prefix(), page: self.page as u16, grid: self.grid as u8 })
    }
}

impl Entry {
    pub(crate) const BYTES: usize = 32;

    pub fn status(&self) -> Status {
        self.reason.map_or(Status::Solved, Reason::status)
    }

    pub fn id(&self) -> GridId {
        GridId { image: self.image, page: self.page, grid: self.grid }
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
