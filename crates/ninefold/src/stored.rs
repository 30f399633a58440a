//! What a command's RUN stands for: a run folder, or else the name of a run on the services.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use futures_util::TryStreamExt;
use ninefold_record::{FolderError, Record, RunFolder, Settings, State};
use ninefold_store::{Run, Store};

use crate::exit::usage;
use crate::servers::{DatabaseOption, tokio};

pub(crate) enum Stored {
    Folder(PathBuf, RunFolder),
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
            (folder, _) => Ok(Self::Folder(run.into(), folder?)),
        }
    }

    pub(crate) fn settings(&self) -> &Settings {
        match self {
            Self::Folder(_, folder) => &folder.manifest.settings,
            Self::Services(_, run) => &run.spec.settings,
        }
    }

    /// Whether every image has its records.
    pub(crate) fn is_finished(&self) -> bool {
        match self {
            Self::Folder(_, folder) => folder.manifest.state == State::Finished,
            Self::Services(_, run) => run.state.is_finished(),
        }
    }

    /// Streams the records.
    pub(crate) fn each_record(&self, mut each: impl FnMut(Record) -> anyhow::Result<()>) -> anyhow::Result<()> {
        match self {
            Self::Folder(_, folder) => folder.read(|_, records| records.into_iter().try_for_each(&mut each)).map(drop),
            Self::Services(store, run) => tokio()
                .block_on(store.records(run.id).err_into().try_for_each(|record| std::future::ready(each(record)))),
        }
    }
}
