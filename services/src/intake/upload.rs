//! Puts new files where the workers can reach them. Those in S3 stay where they are.

use std::io::{self, Read};

use anyhow::Context;
use futures_util::{StreamExt, TryStreamExt, stream};
use ninefold_model::{Digest, Digesting};
use ninefold_record::Failure;
use ninefold_sources::s3::{Object, S3, S3Url};
use ninefold_sources::{Kind, MAX_FILE_BYTES};

use super::news::NewFile;
use crate::postgres::{Listed, Place, Run};
use crate::runs::new_folder;

const UPLOADS_AT_ONCE: usize = 8;

pub(super) struct Placed<'a> {
    pub file: &'a NewFile<'a>,
    pub place: Place,
    /// If it was uploaded.
    pub sha256: Option<Digest>,
}

impl Placed<'_> {
    pub(super) fn listed(&self) -> Listed {
        let NewFile { entry, kind, known, .. } = self.file;
        Listed {
            name: entry.name.clone(),
            version: entry.version.clone(),
            sha256: self.sha256.map(|digest| digest.to_string()),
            is_image: *kind == Kind::Image,
            skipped: if let Kind::Skipped(kind) = kind { Some(kind.to_string()) } else { None },
            joined: known.as_ref().map_or(1, |known| known.joined + 1),
            unreadable: false,
        }
    }
}

pub(super) async fn place<'a>(s3: &S3, run: &Run, files: &'a [NewFile<'a>]) -> anyhow::Result<Vec<Placed<'a>>> {
    let uploads = new_folder(&run.spec.folder.join("uploads"));
    let place = |(number, file)| {
        let url = uploads.join(number);
        async move { place_one(s3, file, url).await.map(|(place, sha256)| Placed { file, place, sha256 }) }
    };
    stream::iter(files.iter().enumerate()).map(place).buffered(UPLOADS_AT_ONCE).try_collect().await
}

async fn place_one(s3: &S3, file: &NewFile<'_>, url: S3Url) -> anyhow::Result<(Place, Option<Digest>)> {
    let NewFile { source, entry, kind, .. } = file;
    if matches!(kind, Kind::Skipped(_)) || *kind == Kind::Image && entry.size > MAX_FILE_BYTES {
        return Ok((Place::TooLarge, None));
    }
    if let Some(url) = source.storage.url(entry) {
        return Ok((Place::Loose(Object { url: url.parse()?, etag: entry.version.clone(), size: entry.size }), None));
    }
    let upload = async {
        let mut file = match source.storage.open(entry) {
            Err(cause) => return Ok((Place::Unreadable(Failure::of_opening(cause)?), None)),
            Ok(opened) => Digesting::new(opened),
        };
        io::Result::Ok((Place::Loose(s3.upload(&url, file.by_ref(), entry.size).await?), Some(file.finish())))
    };
    upload.await.with_context(|| format!("cannot upload {} from {}", entry.name, source.name))
}
