//! The options that lead to a command's RUN, and to its labels.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use ninefold_labels::Labels;
use ninefold_record::StoredRun;

use crate::cli::servers::DatabaseOption;
use crate::cli::sources::AccessOptions;
use crate::{AnyRun, Opener};

impl DatabaseOption {
    /// A run folder, or else the name of a run on the services.
    pub(crate) fn run(&self, run: &OsStr) -> anyhow::Result<AnyRun> {
        Ok(Opener::default().with_database(self.database_url.clone()).run(run)?)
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
        Ok(self.database.run(run)?.reader(&self.access.opener()))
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
        Ok(Labels::open(&*self.opener().storage(path.as_os_str(), None)?, &name)?)
    }
}
