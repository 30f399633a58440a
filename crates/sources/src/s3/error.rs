//! What can go wrong with an object, told apart by whether trying again can help.

use std::error::Error;
use std::io;

use aws_sdk_s3::error::{ProvideErrorMetadata, SdkError};

use crate::s3::S3Url;

#[derive(Debug, thiserror::Error)]
pub enum S3Error {
    #[error("{0} does not exist, or was deleted")]
    Missing(S3Url),
    #[error("{0} was replaced or deleted after it was listed")]
    Replaced(S3Url),
    #[error("{0} is in an archive tier; restore it, and then retry the run")]
    Archived(S3Url),
    #[error("access to {url} was denied ({code}); check the AWS credentials and the bucket's policy")]
    Denied { url: S3Url, code: String },
    #[error("S3 failed on {url}: {cause}")]
    Unavailable { url: S3Url, cause: String },
}

impl S3Error {
    /// A denial is not: it may be one worker's credentials that are wrong, or that have just expired.
    pub fn is_permanent(&self) -> bool {
        matches!(self, Self::Missing(_) | Self::Replaced(_) | Self::Archived(_))
    }

    /// Whether the version that was asked for no longer exists.
    pub fn is_gone(&self) -> bool {
        matches!(self, Self::Missing(_) | Self::Replaced(_))
    }

    /// The one that an I/O error stands for, if any.
    pub fn behind(error: &io::Error) -> Option<&Self> {
        error.get_ref()?.downcast_ref()
    }

    /// Takes only the server's code from a reply, whose text can repeat the request's credentials.
    pub(crate) fn from_sdk<E: Error + ProvideErrorMetadata + 'static>(url: &S3Url, error: &SdkError<E>) -> Self {
        let (url, status) = (url.clone(), error.raw_response().map(|response| response.status().as_u16()));
        let code = error.code().map_or_else(|| format!("HTTP {}", status.unwrap_or_default()), str::to_owned);
        match status {
            Some(_) if code == "InvalidObjectState" => Self::Archived(url),
            Some(404) if code == "NoSuchBucket" => {
                Self::Unavailable { url, cause: "the bucket does not exist".to_owned() }
            }
            Some(404) => Self::Missing(url),
            Some(412 | 416) => Self::Replaced(url),
            Some(401 | 403) => Self::Denied { url, code },
            Some(status) if status == 301 || code == "IllegalLocationConstraintException" => Self::Unavailable {
                url,
                cause: "the bucket is in another region; set AWS_REGION, or --source-region for a source".to_owned(),
            },
            Some(_) => Self::Unavailable { url, cause: code },
            None => Self::unavailable(&url, error),
        }
    }

    pub(crate) fn unavailable(url: &S3Url, error: &(dyn Error + 'static)) -> Self {
        let root = std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
        Self::Unavailable { url: url.clone(), cause: root.to_string() }
    }
}

impl From<S3Error> for io::Error {
    fn from(error: S3Error) -> Self {
        Self::new(if error.is_gone() { io::ErrorKind::NotFound } else { io::ErrorKind::Other }, error)
    }
}
