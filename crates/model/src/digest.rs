//! SHA-256 hashes, written as hexadecimal. They come from `ring`, which is fast also on processors that lack instructions
//! for them.

use std::fmt;
use std::io::{self, Read};

use ring::digest::{self, Context, SHA256};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest(#[serde(with = "hex")] [u8; 32]);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self::new(digest::digest(&SHA256, bytes))
    }

    fn new(digest: digest::Digest) -> Self {
        Self(digest.as_ref().try_into().expect("a digest has 32 bytes"))
    }

    /// Its first bytes, which tell a run's images apart in a quarter of the room.
    pub fn prefix(&self) -> u64 {
        u64::from_be_bytes(*self.0.first_chunk().expect("a digest has 32 bytes"))
    }

    pub fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }
}

impl std::str::FromStr for Digest {
    type Err = hex::FromHexError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        hex::FromHex::from_hex(text).map(Self)
    }
}

/// Hashes what is read through it.
pub struct Digesting<R> {
    inner: R,
    hasher: Context,
}

impl<R: Read> Digesting<R> {
    pub fn new(inner: R) -> Self {
        Self { inner, hasher: Context::new(&SHA256) }
    }

    pub fn finish(self) -> Digest {
        Digest::new(self.hasher.finish())
    }
}

impl<R: Read> Read for Digesting<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|&count| self.hasher.update(&buffer[..count]))
    }
}

/// A precision shortens it, as in `{:.12}`.
impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
