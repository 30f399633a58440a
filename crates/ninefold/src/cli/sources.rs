//! Opens the sources that a user names: local paths and `s3://` addresses.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use ninefold_record::SourceName;
use ninefold_s3::{Access, S3, S3Error, S3Storage, S3Url};
use ninefold_sources::{Contents, LocalStorage, Source, Storage, escaped_name};

use crate::cli::exit::usage;
use crate::cli::servers::tokio;

#[derive(clap::Args)]
pub(crate) struct SourceArgs {
    /// Images, folders, and tar (plain, gz, bz2, xz, zst) or zip archives; local, or as s3://bucket/key
    #[arg(required = true, value_name = "SOURCE")]
    sources: Vec<OsString>,
    #[command(flatten)]
    pub access: AccessOptions,
}

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Sources in S3")]
pub(crate) struct AccessOptions {
    /// The AWS profile that reads the sources [default: the usual AWS_* variables]
    #[arg(long, env = "NINEFOLD_SOURCE_PROFILE", value_name = "NAME")]
    source_profile: Option<String>,
    /// The region of the sources
    #[arg(long, env = "NINEFOLD_SOURCE_REGION", value_name = "REGION")]
    source_region: Option<String>,
    /// The S3 server of the sources
    #[arg(long, env = "NINEFOLD_SOURCE_ENDPOINT", value_name = "URL", hide_env_values = true)]
    source_endpoint: Option<String>,
    #[arg(skip)]
    client: OnceLock<S3>,
}

impl SourceArgs {
    /// Lists each source. One that is `known` keeps the name that it had, however it is spelt now. The run's own
    /// folder `out` and the services' `work` storage are left out of any source that they lie in.
    pub(crate) fn open(
        &self,
        known: &[SourceName],
        out: Option<&Path>,
        work: Option<&S3Url>,
    ) -> anyhow::Result<Vec<Source>> {
        let sources = self
            .sources
            .iter()
            .map(|given| self.access.open(given, known, out, work))
            .collect::<anyhow::Result<Vec<_>>>()?;
        // A shell's `*` takes in the labels beside the photos, so a file that is no image only counts as skipped.
        let has_any = sources.iter().any(|source| !source.contents.is_empty());
        for (given, source) in self.sources.iter().zip(&sources) {
            if !(has_any && Path::new(given).is_file()) {
                has_images(source)?;
            }
        }
        let mut names = HashMap::new();
        for source in &sources {
            if let Some(other) = names.insert(PathBuf::from(source.storage.location()), &source.name) {
                return Err(usage(format!("{other} and {} are the same source; name it once", source.name)));
            }
        }
        for (location, name) in &names {
            if let Some(folder) = location.ancestors().skip(1).find_map(|folder| names.get(folder)) {
                return Err(usage(format!("{name} lies in {folder}, which is a source too; name it once")));
            }
        }
        Ok(sources)
    }
}

impl AccessOptions {
    pub(crate) fn get(&self) -> anyhow::Result<Access> {
        let access = Access {
            profile: self.source_profile.clone(),
            region: self.source_region.clone(),
            endpoint: self.source_endpoint.clone(),
        };
        access.validate().map_err(usage)?;
        Ok(access)
    }

    pub(crate) fn open(
        &self,
        given: &OsStr,
        known: &[SourceName],
        out: Option<&Path>,
        work: Option<&S3Url>,
    ) -> anyhow::Result<Source> {
        let (name, storage) = (escaped_name(given.as_encoded_bytes()), self.storage(given, out, work)?);
        let location = storage.location();
        let name = known.iter().find(|source| source.location == location).map_or(&name, |source| &source.name).clone();
        let contents = Contents::of(&*storage, &name).map_err(|cause| unreadable(&name, cause))?;
        Ok(Source { name, storage, contents })
    }

    pub(crate) fn storage(
        &self,
        given: &OsStr,
        out: Option<&Path>,
        work: Option<&S3Url>,
    ) -> anyhow::Result<Box<dyn Storage>> {
        let name = escaped_name(given.as_encoded_bytes());
        if !S3Url::is_meant_by(&name) {
            return Ok(Box::new(LocalStorage::new(Path::new(given), out).map_err(|cause| unreadable(&name, cause))?));
        }
        let url = name.parse().map_err(usage)?;
        let access = self.get()?;
        let s3 = self.client.get_or_init(|| tokio().block_on(S3::new(&access)));
        Ok(Box::new(S3Storage::new(s3.clone(), url, work.cloned(), tokio().handle().clone())))
    }
}

fn unreadable(name: &str, cause: io::Error) -> anyhow::Error {
    match cause.downcast::<S3Error>() {
        Ok(outage @ S3Error::Unavailable { .. }) => outage.into(),
        Ok(refusal) => usage(refusal),
        Err(cause) => usage(format!("cannot read {name}: {cause}")),
    }
}

pub(crate) fn has_images(Source { name, contents, .. }: &Source) -> anyhow::Result<()> {
    if contents.is_empty() && contents.problems.is_empty() {
        return Err(usage(format!("{name} is not an image or an archive, and holds none")));
    }
    Ok(())
}
