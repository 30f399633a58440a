//! The options that name sources, and the way to those in S3.

use std::ffi::OsString;
use std::io::ErrorKind;

use ninefold_record::SourceName;
use ninefold_sources::s3::{Access, S3Url};
use ninefold_sources::{Contents, Source};

use crate::Opener;
use crate::cli::exit::{say, usage};

#[derive(clap::Args)]
pub(crate) struct SourceArgs {
    /// Images, PDFs, folders, and tar (plain, gz, bz2, xz, zst), zip or 7z archives; local, or as s3://bucket/key
    #[arg(required = true, value_name = "SOURCE")]
    pub sources: Vec<OsString>,
    #[command(flatten)]
    pub access: AccessOptions,
}

#[derive(clap::Args)]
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
}

impl SourceArgs {
    /// Lists just enough of them to know that each holds something. Those that are `known` keep their names.
    pub(crate) fn for_the_services(&self, known: &[SourceName], work: &S3Url) -> anyhow::Result<Vec<Source>> {
        let sources =
            self.access.opener().without(work).sources_with(&self.sources, known, None, Contents::first_of)?;
        sources.iter().try_for_each(Source::ensure_listed)?;
        Ok(sources)
    }

    /// The same for sources in S3, which may be empty so far.
    pub(crate) fn to_watch(&self, known: &[SourceName], work: &S3Url) -> anyhow::Result<Vec<Source>> {
        let (opener, mut sources) = (self.access.opener().without(work), Vec::new());
        for given in &self.sources {
            if !S3Url::is_meant_by(&given.to_string_lossy()) {
                return Err(usage(format!("{} is not in S3, so the coordinators cannot watch it", given.display())));
            }
            let source =
                opener.source(given, known, None, |storage, name| match Contents::first_of(storage, name) {
                    Err(empty) if empty.kind() == ErrorKind::NotFound => Ok(Contents::default()),
                    contents => contents,
                })?;
            if source.contents.is_empty() {
                say(format_args!("warning: {} holds no image so far", source.name));
            }
            sources.push(source);
        }
        Opener::ensure_apart(&sources)?;
        Ok(sources)
    }
}

impl AccessOptions {
    fn access(&self) -> Access {
        Access {
            profile: self.source_profile.clone(),
            region: self.source_region.clone(),
            endpoint: self.source_endpoint.clone(),
        }
    }

    /// As a run on the services stores it.
    pub(crate) fn get(&self) -> anyhow::Result<Access> {
        let access = self.access();
        access.validate().map_err(usage)?;
        Ok(access)
    }

    pub(crate) fn opener(&self) -> Opener {
        Opener::default().with_access(self.access())
    }
}
