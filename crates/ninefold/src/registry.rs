//! The model registry: a folder of this user's, or the services' database and work storage.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use chrono::{SecondsFormat, Utc};
use ninefold_model::{Bundle, Catalogue, CatalogueError, Listed};
#[cfg(feature = "services")]
use {
    crate::servers::{tokio, work_storage},
    ninefold_services::bundles,
    ninefold_services::nightly::registered,
};

use crate::Error;

const CATALOGUE: &str = "catalogue.json";

/// Keeps bundles by name, and knows which is promoted.
pub enum Registry {
    Folder(PathBuf),
    /// Adding a model takes `work` storage.
    #[cfg(feature = "services")]
    Services {
        store: ninefold_services::postgres::Store,
        work: Option<ninefold_sources::s3::S3Url>,
    },
}

impl Registry {
    /// The folder that `NINEFOLD_REGISTRY` names, or else `ninefold/models` in the user's data folder.
    pub fn of_user() -> Self {
        let named = std::env::var_os("NINEFOLD_REGISTRY").filter(|folder| !folder.is_empty());
        Self::Folder(named.map_or_else(|| dirs::data_dir().unwrap_or_default().join("ninefold/models"), PathBuf::from))
    }

    pub fn catalogue(&self) -> Result<Catalogue, Error> {
        match self {
            Self::Folder(folder) => read_catalogue(folder),
            #[cfg(feature = "services")]
            Self::Services { store, .. } => Ok(tokio().block_on(store.catalogue())?),
        }
    }

    /// Promotes, pins or rolls back, all at once. Returns the catalogue as it is then.
    pub fn change(
        &self,
        change: impl FnOnce(&mut Catalogue) -> Result<(), CatalogueError>,
    ) -> Result<Catalogue, Error> {
        match self {
            Self::Folder(folder) => change_catalogue(folder, change),
            #[cfg(feature = "services")]
            Self::Services { store, .. } => Ok(tokio().block_on(store.change_catalogue(change))?),
        }
    }

    /// Copies a bundle in.
    pub fn add(&self, name: &str, bundle: &Bundle) -> Result<Catalogue, Error> {
        let added_at = Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true);
        let listed =
            Listed { name: name.to_owned(), model: bundle.id, location: bundle.content_hash().to_string(), added_at };
        // A name that will be refused is refused before anything is copied.
        self.catalogue()?.add(listed.clone())?;
        let listed = match self {
            Self::Folder(folder) if Bundle::open(&folder.join(&listed.location)).is_ok() => listed,
            Self::Folder(folder) => bundle.save(&folder.join(&listed.location)).map(|()| listed)?,
            #[cfg(feature = "services")]
            Self::Services { work, .. } => {
                let work = work.as_ref().ok_or_else(|| Error::refused("adding a model takes work storage"))?;
                let folder = tokio().block_on(bundles::publish(&work_storage(), &work.join("models"), bundle))?;
                Listed { location: folder.to_string(), ..listed }
            }
        };
        self.change(|catalogue| catalogue.add(listed))
    }

    /// A bundle's folder, or else a name in the registry. Returns it with what to call it.
    pub fn load(&self, given: &Path) -> Result<(String, Bundle), Error> {
        let manifest = given.join("manifest.json");
        match given.to_str().filter(|name| !manifest.exists() && !name.contains(['/', '\\'])) {
            Some(name) => self.named(name).map_err(|error| match error {
                Error::Catalogue(error) => Error::Refused(format!("cannot read {}: {error}", manifest.display())),
                other => other,
            }),
            None => Ok((given.display().to_string(), Bundle::open(given)?)),
        }
    }

    /// The same, whatever folders there are of that name.
    pub fn named(&self, name: &str) -> Result<(String, Bundle), Error> {
        let catalogue = self.catalogue()?;
        let bundle = match (self, catalogue.find(name)?) {
            (_, None) => Bundle::built_in(),
            (Self::Folder(folder), Some(listed)) => Bundle::open(&folder.join(&listed.location))?,
            #[cfg(feature = "services")]
            (Self::Services { .. }, _) => tokio().block_on(registered(&work_storage(), &catalogue, name))?,
        };
        Ok((catalogue.resolve(name)?.to_owned(), bundle))
    }

    /// As [`load`](Self::load); or without a `given` model, the promoted one, which at first is the built-in one.
    pub fn choose(&self, given: Option<&Path>) -> Result<(String, Bundle), Error> {
        given.map_or_else(|| self.named(self.catalogue()?.promoted()), |given| self.load(given))
    }
}

fn read_catalogue(folder: &Path) -> Result<Catalogue, Error> {
    let path = folder.join(CATALOGUE);
    let catalogue = match fs::read(&path) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            Ok(Catalogue::default())
        }
        text => text.and_then(|text| Ok(serde_json::from_slice(&text)?)),
    };
    catalogue.map_err(Error::io(format!("read {}", path.display())))
}

fn change_catalogue(
    folder: &Path,
    change: impl FnOnce(&mut Catalogue) -> Result<(), CatalogueError>,
) -> Result<Catalogue, Error> {
    let unwritable = || Error::io(format!("write to {}", folder.display()));
    let lock = fs::create_dir_all(folder).and_then(|()| File::create(folder.join("lock"))).map_err(unwritable())?;
    lock.lock().map_err(unwritable())?;
    let mut catalogue = read_catalogue(folder)?;
    change(&mut catalogue)?;
    let save = || {
        let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        draft.write_all(&serde_json::to_vec_pretty(&catalogue)?)?;
        draft.as_file().sync_data()?;
        Ok(draft.persist(folder.join(CATALOGUE))?)
    };
    save().map_err(unwritable())?;
    Ok(catalogue)
}
