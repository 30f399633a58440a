//! Opens what a user names: sources, which are paths or `s3://` addresses, and runs, which are folders or names on the
//! services.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ninefold_record::{Decisions, Reviewed, RunFolder, SourceName, StoredRun};
use ninefold_sources::{Contents, LocalStorage, Piped, Source, Storage, escaped_name, unopened_archives};

use crate::Error;
use crate::folder_run::FolderRun;

type List = fn(&dyn Storage, &str) -> io::Result<Contents>;

/// How sources and runs are reached. By default those are files on this machine, and with the `services` feature also
/// objects in S3, by the usual `AWS_*` variables.
#[derive(Clone, Default)]
pub struct Opener {
    piped: Option<Piped>,
    #[cfg(feature = "services")]
    remote: crate::servers::Remote,
}

/// A run, wherever it is kept.
#[derive(Clone)]
pub enum AnyRun {
    Folder(RunFolder),
    #[cfg(feature = "services")]
    Services(ninefold_services::postgres::Store, ninefold_services::postgres::Run),
}

impl Opener {
    /// Makes the source `-` stand for the image or archive in `pipe`, which is copied to a temporary file now.
    pub fn with_pipe(mut self, pipe: impl Read) -> Result<Self, Error> {
        self.piped = Some(Piped::new(pipe).map_err(Error::io("copy the piped input to a temporary file"))?);
        Ok(self)
    }

    /// A run folder, or else the run of that name on the services.
    pub fn run(&self, run: impl AsRef<OsStr>) -> Result<AnyRun, Error> {
        match RunFolder::open(Path::new(&run)) {
            #[cfg(feature = "services")]
            Err(error @ ninefold_record::FolderError::NotARun(_)) => {
                self.remote.run(run.as_ref(), &error).map(|(store, run)| AnyRun::Services(store, run))
            }
            folder => Ok(AnyRun::Folder(folder?)),
        }
    }

    /// Lists each source. One that is `known` keeps the name that it had, however it is spelt now. The run's own folder
    /// `out` is left out of any source that it lies in.
    pub(crate) fn sources(
        &self,
        given: &[impl AsRef<OsStr>],
        known: &[SourceName],
        out: Option<&Path>,
    ) -> Result<Vec<Source>, Error> {
        self.sources_with(given, known, out, Contents::of)
    }

    /// The same, with as much of their contents as `list` gives.
    pub(crate) fn sources_with(
        &self,
        given: &[impl AsRef<OsStr>],
        known: &[SourceName],
        out: Option<&Path>,
        list: List,
    ) -> Result<Vec<Source>, Error> {
        let sources =
            given.iter().map(|given| self.source(given.as_ref(), known, out, list)).collect::<Result<Vec<_>, _>>()?;
        // A shell's `*` takes in the labels beside the photos, so a file that is no image only counts as skipped.
        let has_any = sources.iter().any(|source| !source.contents.is_empty());
        for (given, Source { name, contents, .. }) in given.iter().zip(&sources) {
            if contents.is_empty() && contents.problems.is_empty() && !(has_any && Path::new(given).is_file()) {
                let holds_none = || format!("{name} is not an image or an archive, and holds none");
                return Err(Error::Refused(unopened_archives(&contents.skipped).next().unwrap_or_else(holds_none)));
            }
        }
        Self::ensure_apart(&sources).map(|()| sources)
    }

    pub(crate) fn ensure_apart(sources: &[Source]) -> Result<(), Error> {
        let mut names = HashMap::new();
        for source in sources {
            if let Some(other) = names.insert(PathBuf::from(source.storage.location()), &source.name) {
                return Err(Error::Refused(format!("{other} and {} are the same source; name it once", source.name)));
            }
        }
        for (location, name) in &names {
            if let Some(folder) = location.ancestors().skip(1).find_map(|folder| names.get(folder)) {
                return Err(Error::Refused(format!("{name} lies in {folder}, which is a source too; name it once")));
            }
        }
        if sources.is_empty() { Err(Error::refused("name at least one source")) } else { Ok(()) }
    }

    pub(crate) fn source(
        &self,
        given: &OsStr,
        known: &[SourceName],
        out: Option<&Path>,
        list: List,
    ) -> Result<Source, Error> {
        let (name, storage) = (escaped_name(given.as_encoded_bytes()), self.storage(given, out)?);
        let location = storage.location();
        let name = known.iter().find(|source| source.location == location).map_or(&name, |source| &source.name).clone();
        let contents = list(&*storage, &name).map_err(|cause| unreadable(&name, cause))?;
        Ok(Source { name, storage, contents })
    }

    pub(crate) fn storage(&self, given: &OsStr, out: Option<&Path>) -> Result<Box<dyn Storage>, Error> {
        let name = escaped_name(given.as_encoded_bytes());
        match &self.piped {
            Some(piped) if name == Piped::NAME => Ok(Box::new(piped.clone())),
            #[cfg(feature = "services")]
            _ if ninefold_sources::s3::S3Url::is_meant_by(&name) => self.remote.storage(&name),
            _ => Ok(Box::new(LocalStorage::new(Path::new(given), out).map_err(|cause| unreadable(&name, cause))?)),
        }
    }
}

#[cfg(feature = "services")]
impl Opener {
    /// Reaches sources in S3 in this way, in place of the `AWS_*` variables.
    #[must_use]
    pub fn with_access(mut self, access: ninefold_sources::s3::Access) -> Self {
        (self.remote.access, self.remote.client) = (access, Default::default());
        self
    }

    /// Looks for runs in the services' database at this address too.
    #[must_use]
    pub fn with_database(mut self, url: Option<String>) -> Self {
        self.remote.database = url.filter(|url| !url.is_empty());
        self
    }

    /// Leaves the services' work storage out of any source that it lies in.
    #[must_use]
    pub fn without(mut self, work: &ninefold_sources::s3::S3Url) -> Self {
        self.remote.work = Some(work.clone());
        self
    }
}

impl AnyRun {
    /// What people have made of it. It asks nothing of S3.
    pub fn reviewed(&self) -> Result<Reviewed, Error> {
        let (log, notes, rules) = match self {
            Self::Folder(_) => {
                let run = self.clone().reader(&Opener::default());
                (run.decisions_after(0)?, run.notes()?, run.settings().rules)
            }
            #[cfg(feature = "services")]
            Self::Services(store, run) => {
                let tokio = crate::servers::tokio();
                (
                    tokio.block_on(store.decisions_after(run.id, 0))?,
                    tokio.block_on(store.notes(run.id))?,
                    run.spec.settings.rules,
                )
            }
        };
        let mut decisions = Decisions::default();
        log.into_iter().for_each(|decision| decisions.suppose(decision));
        Ok(Reviewed::of(&decisions, notes, rules))
    }

    /// Its records, logits, photos and decisions. `opener` leads to a folder's photos.
    pub fn reader(self, opener: &Opener) -> Box<dyn StoredRun> {
        let opener = opener.clone();
        match self {
            Self::Folder(folder) => {
                Box::new(FolderRun::new(folder, Box::new(move |place| Ok(opener.storage(place.as_ref(), None)?))))
            }
            #[cfg(feature = "services")]
            Self::Services(store, run) => crate::servers::reader(store, run),
        }
    }
}

fn unreadable(name: &str, cause: io::Error) -> Error {
    #[cfg(feature = "services")]
    let cause = match cause.downcast() {
        Ok(outage @ ninefold_sources::s3::S3Error::Unavailable { .. }) => return outage.into(),
        Ok(refusal) => return Error::refused(refusal),
        Err(cause) => cause,
    };
    Error::Refused(format!("cannot read {name}: {cause}"))
}
