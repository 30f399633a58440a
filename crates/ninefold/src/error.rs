//! All that the library can fail with. A bad image is never an error: it gives a record.

use std::io;

use ninefold_model::runtime::RuntimeError;
use ninefold_model::{BundleError, CatalogueError};
use ninefold_record::FolderError;
use ninefold_vision::NetworkError;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// What was asked cannot be done, however often it is tried.
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Runtime(#[from] RuntimeError),
    #[error(transparent)]
    Bundle(#[from] BundleError),
    /// A bundle's networks do not load, or do not fit its manifest.
    #[error(transparent)]
    UnfitModel(NetworkError),
    /// A network that has loaded fails.
    #[error(transparent)]
    Network(#[from] NetworkError),
    #[error(transparent)]
    Catalogue(#[from] CatalogueError),
    #[error(transparent)]
    Folder(#[from] FolderError),
    #[error("cannot {action}: {cause}")]
    Io { action: String, cause: io::Error },
    /// A job has failed half way, for this cause.
    #[error("the run is unfinished; the same command resumes it")]
    Unfinished(#[source] Box<Self>),
    #[error("the run was interrupted and is unfinished; the same command resumes it")]
    Interrupted,
    /// These parts of a job's sources are damaged or out of reach.
    #[error("not everything could be read; the results so far are kept\n  {}", .0.join("\n  "))]
    Incomplete(Vec<String>),
    /// From a run's or a registry's own storage.
    #[error(transparent)]
    Storage(Box<dyn std::error::Error + Send + Sync>),
    #[cfg(feature = "services")]
    #[error(transparent)]
    S3(#[from] ninefold_sources::s3::S3Error),
    #[cfg(feature = "services")]
    #[error(transparent)]
    Database(#[from] ninefold_services::postgres::StoreError),
}

impl Error {
    /// Whether the fault is in what was asked, so that trying again will not mend it. The command exits 2 for these,
    /// and 3 for the rest.
    pub fn is_usage(&self) -> bool {
        match self {
            Self::Refused(_) | Self::UnfitModel(_) | Self::Catalogue(_) => true,
            Self::Runtime(error) => !matches!(error, RuntimeError::Fetch { .. }),
            Self::Bundle(error) => !matches!(error, BundleError::Write { .. }),
            Self::Folder(error) => !matches!(error, FolderError::Io { .. }),
            Self::Unfinished(cause) => cause.is_usage(),
            #[cfg(feature = "services")]
            Self::Database(error) => error.is_refusal(),
            _ => false,
        }
    }

    pub(crate) fn refused(why: impl ToString) -> Self {
        Self::Refused(why.to_string())
    }

    /// `action` follows "cannot".
    pub(crate) fn io(action: impl ToString) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action: action.to_string(), cause }
    }
}

/// For the crates below that pass on whatever a run's storage has said.
impl From<anyhow::Error> for Error {
    fn from(error: anyhow::Error) -> Self {
        let typed = error.downcast::<Self>();
        let typed = typed.or_else(|error| error.downcast().map(Self::Folder));
        let typed = typed.or_else(|error| error.downcast().map(Self::Bundle));
        let typed = typed.or_else(|error| error.downcast().map(Self::Catalogue));
        let typed = typed.or_else(|error| error.downcast().map(Self::Runtime));
        #[cfg(feature = "services")]
        let typed = typed.or_else(|error| error.downcast().map(Self::Database));
        typed.unwrap_or_else(|error| Self::Storage(error.into()))
    }
}
