//! What a command's RUN stands for: a run folder, or else the name of a run on the services.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use ninefold_labels::Labels;
use ninefold_record::{FolderError, RunFolder, StoredRun};
use ninefold_store::{Run, Store};
use ninefold_stored::{FolderRun, ServiceRun};

use crate::cli::exit::usage;
use crate::cli::servers::{DatabaseOption, tokio, work_storage};
use crate::cli::sources::AccessOptions;

#[derive(Clone)]
pub(crate) enum Stored {
    Folder(RunFolder),
    Services(Store, Run),
}

impl Stored {
    pub(crate) fn open(run: &OsStr, database: &DatabaseOption) -> anyhow::Result<Self> {
        match (RunFolder::open(Path::new(run)), run.to_str()) {
            (Err(FolderError::NotARun(_)), Some(name)) if database.is_set() => {
                let store = database.connect()?;
                let run = tokio().block_on(store.run(name))?;
                Ok(Self::Services(store, run))
            }
            (Err(error @ FolderError::NotARun(_)), _) => {
                Err(usage(format!("{error}; for a run on the services, set DATABASE_URL")))
            }
            (folder, _) => Ok(Self::Folder(folder?)),
        }
    }

    /// `access` leads to a folder's photos, if they are in S3.
    pub(crate) fn reader(self, access: &AccessOptions) -> Box<dyn StoredRun> {
        let access = access.clone();
        match self {
            Self::Folder(folder) => Box::new(FolderRun::new(
                folder,
                Box::new(move |location| access.storage(location.as_ref(), None, None)),
            )),
            Self::Services(store, run) => {
                Box::new(ServiceRun::new(store, work_storage(), run, tokio().handle().clone()))
            }
        }
    }
}

/// What it takes to reach a run, its photos and its labels.
#[derive(clap::Args)]
pub(crate) struct Places {
    #[command(flatten)]
    pub database: DatabaseOption,
    #[command(flatten)]
    pub access: AccessOptions,
}

impl Places {
    pub(crate) fn run(&self, run: &OsStr) -> anyhow::Result<Box<dyn StoredRun>> {
        Ok(Stored::open(run, &self.database)?.reader(&self.access))
    }
}

#[derive(clap::Args)]
pub(crate) struct LabelsOption {
    /// CSV, JSON Lines or a Label Studio export; or a folder or archive with a label file beside each image
    #[arg(long, env = "NINEFOLD_LABELS", value_name = "FILE")]
    pub labels: PathBuf,
}

impl AccessOptions {
    pub(crate) fn labels(&self, path: &Path) -> anyhow::Result<Labels> {
        let name = path.display().to_string();
        // A pipe can be read only once, and has nothing to list.
        if path.exists() && !path.is_file() && !path.is_dir() {
            return Ok(Labels::read(std::fs::File::open(path)?, &name)?);
        }
        Ok(Labels::open(&*self.storage(path.as_os_str(), None, None)?, &name)?)
    }
}
