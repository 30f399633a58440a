//! The options that choose a model registry.

use std::path::{Path, PathBuf};

use clap::builder::BoolishValueParser;
use ninefold_model::{BUILT_IN, Bundle};

use crate::Registry;
use crate::cli::exit::say;
use crate::cli::servers::{DatabaseOption, WorkOption};

#[derive(clap::Args)]
pub(crate) struct FolderOption {
    /// This machine's model registry [default: ninefold/models in the user's data folder]
    #[arg(long, env = "NINEFOLD_REGISTRY", value_name = "DIR", global = true)]
    registry: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(crate) struct RegistryOptions {
    /// Use this machine, even if DATABASE_URL is set
    #[arg(long, env = "NINEFOLD_LOCAL", value_parser = BoolishValueParser::new(), global = true)]
    local: bool,
    #[command(flatten)]
    folder: FolderOption,
    #[command(flatten)]
    pub database: DatabaseOption,
    #[command(flatten)]
    pub work: WorkOption,
}

impl FolderOption {
    pub(crate) fn open(&self) -> Registry {
        self.registry.clone().map_or_else(Registry::of_user, Registry::Folder)
    }
}

impl RegistryOptions {
    pub(crate) fn open(&self) -> anyhow::Result<Registry> {
        Ok(if self.database.is_set() && !self.local {
            Registry::Services { store: self.database.connect()?, work: None }
        } else {
            self.folder.open()
        })
    }

    pub(crate) fn open_for_adding(&self) -> anyhow::Result<Registry> {
        let mut registry = self.open()?;
        if let Registry::Services { work, .. } = &mut registry {
            *work = Some(self.work.url()?);
        }
        Ok(registry)
    }
}

/// Without a `given` model, the promoted one, which is then named unless it is the built-in one.
pub(crate) fn choose_aloud(registry: &Registry, given: Option<&Path>) -> anyhow::Result<Bundle> {
    let (name, bundle) = registry.choose(given)?;
    if given.is_none() && name != BUILT_IN {
        say(format_args!("Using the promoted model, {name}."));
    }
    Ok(bundle)
}
