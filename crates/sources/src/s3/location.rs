//! `s3://bucket/key` addresses.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const SCHEME: &str = "s3://";

/// An object, or a prefix that is treated as a folder. Keys are taken as they are, never percent-decoded.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct S3Url {
    pub bucket: String,
    pub key: String,
}

/// It does not quote the address, which may hold keys that were put there by mistake.
#[derive(Debug, thiserror::Error)]
#[error("an S3 address looks like s3://bucket/prefix; credentials go in the AWS_* variables or a profile")]
pub struct InvalidUrl;

impl S3Url {
    pub fn is_meant_by(text: &str) -> bool {
        text.starts_with(SCHEME)
    }

    /// The key as the prefix of a folder.
    pub fn folder(&self) -> String {
        if self.key.is_empty() || self.key.ends_with('/') { self.key.clone() } else { format!("{}/", self.key) }
    }

    pub fn join(&self, name: impl fmt::Display) -> Self {
        Self { bucket: self.bucket.clone(), key: format!("{}{name}", self.folder()) }
    }

    pub fn parent(&self) -> Self {
        Self { bucket: self.bucket.clone(), key: self.key.rsplit_once('/').map_or("", |(parent, _)| parent).to_owned() }
    }

    /// Whether `other` lies in this folder.
    pub fn holds(&self, other: &Self) -> bool {
        self.bucket == other.bucket && other.key.starts_with(&self.folder())
    }
}

impl FromStr for S3Url {
    type Err = InvalidUrl;

    fn from_str(text: &str) -> Result<Self, InvalidUrl> {
        let rest = text.strip_prefix(SCHEME).ok_or(InvalidUrl)?;
        let (bucket, key) = rest.split_once('/').unwrap_or((rest, ""));
        let is_bucket =
            !bucket.is_empty() && bucket.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte));
        is_bucket.then(|| Self { bucket: bucket.to_owned(), key: key.to_owned() }).ok_or(InvalidUrl)
    }
}

impl fmt::Display for S3Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{SCHEME}{}/{}", self.bucket, self.key)
    }
}

impl TryFrom<String> for S3Url {
    type Error = InvalidUrl;

    fn try_from(text: String) -> Result<Self, InvalidUrl> {
        text.parse()
    }
}

impl From<S3Url> for String {
    fn from(url: S3Url) -> String {
        url.to_string()
    }
}
