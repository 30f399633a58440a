//! The model registry: a folder of this user's, or the services' database and work storage.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use chrono::{SecondsFormat, Utc};
use ninefold_model::{BUILT_IN, Bundle, Catalogue, CatalogueError, Listed, ModelId};
#[cfg(feature = "services")]
use {
    crate::servers::{tokio, work_storage},
    ninefold_services::bundles,
    ninefold_services::nightly::registered,
};

use crate::Error;

const CATALOGUE: &str = "catalogue.json";
/// A folder with a file for each model that a night has judged, named by its id.
const VERDICTS: &str = "verdicts";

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

    /// What the latest night with this candidate has said: `pass`, `inconclusive`, `regression` or `incomplete`.
    pub fn verdict(&self, model: ModelId) -> Result<Option<String>, Error> {
        match self {
            Self::Folder(folder) => Ok(read(&folder.join(VERDICTS).join(model.to_string()))?
                .map(|verdict| String::from_utf8_lossy(&verdict).trim().to_owned())),
            #[cfg(feature = "services")]
            Self::Services { store, .. } => Ok(tokio().block_on(store.latest_verdict(model))?),
        }
    }

    /// For a night on this machine. The services know the verdicts of their own.
    #[cfg(feature = "cli")]
    pub(crate) fn keep_verdict(folder: &Path, model: ModelId, verdict: &str) -> Result<(), Error> {
        let path = folder.join(VERDICTS).join(model.to_string());
        replace(&path, verdict.as_bytes()).map_err(Error::io(format!("write {}", path.display())))
    }

    /// Makes a calibrated model the default. One whose latest [verdict](Self::verdict) is not a pass takes `force`, and
    /// even then does not become the anchor.
    pub fn promote(&self, name: &str, force: bool) -> Result<Catalogue, Error> {
        let (name, bundle) = self.named(name)?;
        if bundle.calibration.is_none() {
            let why = format!("{name} has no calibration, so it would solve nothing; see `ninefold calibrate`");
            return Err(Error::Refused(why));
        }
        let failed = self.verdict(bundle.id)?.filter(|verdict| verdict != "pass");
        if let (Some(verdict), false) = (&failed, force) {
            let why =
                format!("the latest verdict on {name} is `{verdict}`; have it pass `ninefold nightly`, or add --force");
            return Err(Error::Refused(why));
        }
        self.change(|catalogue| {
            if failed.is_some() && catalogue.anchor().is_none() {
                catalogue.pin(BUILT_IN)?;
            }
            catalogue.promote(&name)
        })
    }

    /// Changes the catalogue all at once, as to pin or to roll back. Returns the catalogue as it is then.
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

/// `None` if there is no such file.
fn read(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    match fs::read(path) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        bytes => bytes.map(Some).map_err(Error::io(format!("read {}", path.display()))),
    }
}

/// The file is seen whole or not at all.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.with_file_name("");
    fs::create_dir_all(&folder)?;
    let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    draft.write_all(bytes)?;
    draft.as_file().sync_data()?;
    draft.persist(path)?;
    Ok(())
}

fn read_catalogue(folder: &Path) -> Result<Catalogue, Error> {
    let path = folder.join(CATALOGUE);
    let Some(text) = read(&path)? else { return Ok(Catalogue::default()) };
    serde_json::from_slice(&text).map_err(io::Error::from).map_err(Error::io(format!("read {}", path.display())))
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
    let save = || replace(&folder.join(CATALOGUE), &serde_json::to_vec_pretty(&catalogue)?);
    save().map_err(unwritable())?;
    Ok(catalogue)
}
