//! Objects in S3, or in any server that speaks its protocol. Every read is pinned to the version that was listed.

mod client;
mod error;
mod location;
mod storage;
mod upload;

pub use client::{Access, Object, S3};
pub use error::S3Error;
pub use location::{InvalidUrl, S3Url};
pub use storage::{ObjectReader, S3Storage};
