//! The model registry: a folder of this user's, or the services' database and work storage.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use chrono::{SecondsFormat, Utc};
use clap::builder::BoolishValueParser;
use ninefold_bundle::{BUILT_IN, Bundle, Catalogue, CatalogueError, Listed};
use ninefold_services::nightly::registered;
use ninefold_store::Store;
use ninefold_stored::bundles;

use crate::cli::exit::say;
use crate::cli::servers::{DatabaseOption, WorkOption, tokio, work_storage};

const CATALOGUE: &str = "catalogue.json";

pub(crate) enum Registry {
    Folder(PathBuf),
    Services(Store),
}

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
        Registry::Folder(
            self.registry.clone().unwrap_or_else(|| dirs::data_dir().unwrap_or_default().join("ninefold/models")),
        )
    }
}

impl RegistryOptions {
    pub(crate) fn open(&self) -> anyhow::Result<Registry> {
        Ok(if self.database.is_set() && !self.local {
            Registry::Services(self.database.connect()?)
        } else {
            self.folder.open()
        })
    }
}

impl Registry {
    pub(crate) fn catalogue(&self) -> anyhow::Result<Catalogue> {
        let path = match self {
            Self::Services(store) => return Ok(tokio().block_on(store.catalogue())?),
            Self::Folder(folder) => folder.join(CATALOGUE),
        };
        let read = || match fs::read(&path) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                Ok(Catalogue::default())
            }
            text => anyhow::Ok(serde_json::from_slice(&text?)?),
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    pub(crate) fn change(
        &self,
        change: impl FnOnce(&mut Catalogue) -> Result<(), CatalogueError>,
    ) -> anyhow::Result<Catalogue> {
        let folder = match self {
            Self::Services(store) => return Ok(tokio().block_on(store.change_catalogue(change))?),
            Self::Folder(folder) => folder,
        };
        let lock = fs::create_dir_all(folder)
            .and_then(|()| File::create(folder.join("lock")))
            .and_then(|file| file.lock().map(|()| file));
        let _lock = lock.with_context(|| format!("cannot write to {}", folder.display()))?;
        let mut catalogue = self.catalogue()?;
        change(&mut catalogue)?;
        let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        draft.write_all(&serde_json::to_vec_pretty(&catalogue)?)?;
        draft.as_file().sync_data()?;
        draft.persist(folder.join(CATALOGUE))?;
        Ok(catalogue)
    }

    pub(crate) fn add(&self, name: &str, bundle: &Bundle, work: &WorkOption) -> anyhow::Result<Catalogue> {
        let added_at = Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true);
        let mut listed =
            Listed { name: name.to_owned(), model: bundle.id, location: bundle.content_hash().to_string(), added_at };
        // A name that will be refused is refused before anything is copied.
        self.catalogue()?.add(listed.clone())?;
        match self {
            Self::Folder(folder) if Bundle::open(&folder.join(&listed.location)).is_ok() => {}
            Self::Folder(folder) => bundle.save(&folder.join(&listed.location))?,
            Self::Services(_) => {
                listed.location = tokio()
                    .block_on(bundles::publish(&work_storage(), &work.url()?.join("models"), bundle))?
                    .to_string();
            }
        }
        self.change(|catalogue| catalogue.add(listed))
    }

    /// A bundle's folder, or else a name in the registry. Returns it with what to call it.
    pub(crate) fn load(&self, given: &Path) -> anyhow::Result<(String, Bundle)> {
        let manifest = given.join("manifest.json");
        match given.to_str().filter(|name| !manifest.exists() && !name.contains(['/', '\\'])) {
            Some(name) => self.named(name).with_context(|| format!("cannot read {}", manifest.display())),
            None => Ok((given.display().to_string(), Bundle::open(given)?)),
        }
    }

    /// Whatever folders there are of that name.
    pub(crate) fn named(&self, name: &str) -> anyhow::Result<(String, Bundle)> {
        let catalogue = self.catalogue()?;
        let bundle = match (self, catalogue.find(name)?) {
            (_, None) => Bundle::built_in(),
            (Self::Folder(folder), Some(listed)) => Bundle::open(&folder.join(&listed.location))?,
            (Self::Services(_), _) => tokio().block_on(registered(&work_storage(), &catalogue, name))?,
        };
        Ok((catalogue.resolve(name)?.to_owned(), bundle))
    }

    /// Without a `given` model, the promoted one.
    pub(crate) fn choose(&self, given: Option<&Path>) -> anyhow::Result<Bundle> {
        let (name, bundle) =
            given.map_or_else(|| self.named(self.catalogue()?.promoted()), |given| self.load(given))?;
        if given.is_none() && name != BUILT_IN {
            say(format_args!("Using the promoted model, {name}."));
        }
        Ok(bundle)
    }
}
