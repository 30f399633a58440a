//! Submitting a run: freezes the list of its objects, uploads those that are local, and adds its first tasks.

use std::io::{self, Read};

use anyhow::Context;
use futures_util::{StreamExt, TryStreamExt, stream};
use ninefold_labels::Labels;
use ninefold_model::{Bundle, Digest, Digesting};
use ninefold_record::{Failure, Settings};
use ninefold_sources::s3::{Access, Object, S3, S3Url};
use ninefold_sources::{Archive, Change, FileEntry, MAX_FILE_BYTES, SkipCounts, Source, add_skips};

use crate::bundles;
use crate::evaluations::upload_labels;
use crate::postgres::{
    ArchiveJob, Batch, BatchMember, Frozen, Place, Run, RunSpec, Store, StoreError, Submission, Work,
};
use crate::{BATCH_BYTES, BATCH_IMAGES, runs};

const UPLOADS_AT_ONCE: usize = 8;

pub struct Request<'a> {
    pub name: &'a str,
    pub sources: &'a [Source],
    pub settings: Settings,
    pub access: Access,
    pub bundle: &'a Bundle,
    pub work: &'a S3Url,
    pub labels: Option<&'a Labels>,
    pub append: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Submitted {
    Created,
    /// The run was there already. It lacks this many of the files that the sources have now.
    Joined {
        left_out: usize,
    },
    Appended {
        files: usize,
    },
}

/// A file that is not in the run's list yet: a loose image, or an archive.
struct NewFile<'a> {
    entry: &'a FileEntry,
    archive: Option<&'a Archive>,
}

pub async fn submit(store: &Store, s3: &S3, request: &Request<'_>) -> anyhow::Result<Submitted> {
    loop {
        // If another submission takes the name first, the next round joins it.
        if let Some(submitted) = attempt(store, s3, request).await? {
            return Ok(submitted);
        }
    }
}

async fn attempt(store: &Store, s3: &S3, request: &Request<'_>) -> anyhow::Result<Option<Submitted>> {
    let existing = store.find(request.name).await?;
    if let Some(run) = &existing {
        let difference = run.spec.settings.difference(&request.settings);
        let difference = difference.or_else(|| run.spec.redo_of.as_ref().map(|old| format!("it solves {old:?} again")));
        let difference = difference
            .or_else(|| (run.spec.access != request.access).then(|| "it reaches its sources another way".to_owned()));
        difference.map_or(Ok(()), |difference| Err(different_run(run, &difference)))?;
    }
    let mut new_files = Vec::new();
    for source in request.sources {
        new_files.push(unlisted(store, existing.as_ref(), source).await?);
    }
    let bundle = bundles::publish(s3, &request.work.join("models"), request.bundle).await?;
    let files = new_files.iter().map(Vec::len).sum();
    if let Some(run) = existing.as_ref().filter(|_| files == 0 || !request.append) {
        if let Some(labels) = request.labels {
            store.set_labels(run.id, &upload_labels(s3, &run.spec.folder, labels).await?).await?;
        }
        return Ok(Some(Submitted::Joined { left_out: files }));
    }

    let folder =
        existing.as_ref().map_or_else(|| runs::new_folder(&request.work.join("runs")), |run| run.spec.folder.clone());
    let uploads = runs::new_folder(&folder.join("uploads"));
    let prepared = async {
        let mut placed = Vec::new();
        for (index, (source, files)) in request.sources.iter().zip(&new_files).enumerate() {
            let place = |(number, file)| place(s3, source, file, uploads.join(format_args!("{index}-{number}")));
            placed.push(
                stream::iter(files.iter().enumerate())
                    .map(place)
                    .buffered(UPLOADS_AT_ONCE)
                    .try_collect::<Vec<_>>()
                    .await?,
            );
        }
        let labels = match request.labels {
            Some(labels) => Some(upload_labels(s3, &folder, labels).await?),
            None => None,
        };
        let spec = RunSpec {
            settings: request.settings.clone(),
            access: request.access.clone(),
            folder,
            bundle,
            redo_of: None,
            photos: None,
        };
        let submission = match &existing {
            Some(run) => Some(store.append(run).await?),
            None => store.create(request.name, &spec).await?,
        };
        let Some(mut submission) = submission else { return Ok(None) };
        for ((source, files), placed) in request.sources.iter().zip(&new_files).zip(placed) {
            add(&mut submission, &source.name, files, placed).await?;
        }
        if let Some(labels) = &labels {
            submission.set_labels(labels).await?;
        }
        anyhow::Ok(Some(submission))
    };
    let submission = match prepared.await {
        Ok(Some(submission)) => submission,
        abandoned => {
            s3.delete_folder(&uploads).await.ok();
            return abandoned.map(|_| None);
        }
    };
    let mut skipped = SkipCounts::new();
    request.sources.iter().for_each(|source| add_skips(&mut skipped, &source.contents.skipped));
    submission.commit(&skipped).await?;
    Ok(Some(if existing.is_some() { Submitted::Appended { files } } else { Submitted::Created }))
}

fn different_run(run: &Run, difference: &str) -> anyhow::Error {
    StoreError::Refused(format!("the name {:?} belongs to a different run ({difference}); choose another", run.name))
        .into()
}

/// The source's files that the run does not have. Those that it has must be unchanged.
async fn unlisted<'a>(store: &Store, run: Option<&Run>, source: &'a Source) -> anyhow::Result<Vec<NewFile<'a>>> {
    let images = source.contents.images.iter().map(|entry| NewFile { entry, archive: None });
    let files = images.chain(
        source.contents.archives.iter().map(|archive| NewFile { entry: &archive.entry, archive: Some(archive) }),
    );
    let Some(run) = run else { return Ok(files.collect()) };
    let (frozen, mut new_files) = (store.frozen(run.id, &source.name).await?, Vec::new());
    for file in files {
        let change = match frozen.get(&file.entry.name) {
            Some(known) if known.version == file.entry.version && !known.unreadable => continue,
            Some(known) => {
                Change::of(&*source.storage, file.entry, known.unreadable, |content| has_hash(content, known))?
            }
            None => {
                new_files.push(file);
                continue;
            }
        };
        match change {
            Change::None => {}
            Change::Mended => new_files.push(file),
            Change::Replaced => {
                return Err(different_run(run, &format!("{} in {} has changed since", file.entry.name, source.name)));
            }
        }
    }
    Ok(new_files)
}

/// Only an uploaded file has a hash to hold it to.
fn has_hash(content: &mut dyn Read, known: &Frozen) -> io::Result<bool> {
    let Some(known) = &known.sha256 else { return Ok(false) };
    let mut content = Digesting::new(content);
    io::copy(&mut content, &mut io::sink())?;
    Ok(content.finish().to_string() == *known)
}

/// Where the workers will find a file, which is uploaded to `url` if it is local; and its hash if it was.
async fn place(s3: &S3, source: &Source, file: &NewFile<'_>, url: S3Url) -> anyhow::Result<(Place, Option<Digest>)> {
    let entry = file.entry;
    if file.archive.is_none() && entry.size > MAX_FILE_BYTES {
        return Ok((Place::TooLarge, None));
    }
    if let Some(url) = source.storage.url(entry) {
        return Ok((Place::Loose(Object { url: url.parse()?, etag: entry.version.clone(), size: entry.size }), None));
    }
    let upload = async {
        let mut file = match source.storage.open(entry) {
            Err(cause) if file.archive.is_none() => return Ok((Place::Unreadable(Failure::of_opening(cause)?), None)),
            opened => Digesting::new(opened?),
        };
        io::Result::Ok((Place::Loose(s3.upload(&url, file.by_ref(), entry.size).await?), Some(file.finish())))
    };
    upload.await.with_context(|| format!("cannot upload {} from {}", entry.name, source.name))
}

/// Adds a task for each archive, and batches of the loose images.
async fn add(
    submission: &mut Submission,
    source: &str,
    files: &[NewFile<'_>],
    placed: Vec<(Place, Option<Digest>)>,
) -> anyhow::Result<()> {
    let frozen = |(file, (place, sha256)): (&NewFile, &(Place, Option<Digest>))| Frozen {
        name: file.entry.name.clone(),
        version: file.entry.version.clone(),
        sha256: sha256.map(|digest| digest.to_string()),
        is_image: file.archive.is_none(),
        unreadable: matches!(place, Place::Unreadable(_)),
    };
    let addition = submission.freeze(source, &files.iter().zip(&placed).map(frozen).collect::<Vec<_>>()).await?;
    let (mut work, mut item, mut room) = (Vec::new(), addition.next_item, 0);
    for (file, (place, _)) in files.iter().zip(placed).filter(|(file, _)| addition.names.contains(&file.entry.name)) {
        if let (Some(Archive { source, format, .. }), Place::Loose(object)) = (file.archive, &place) {
            work.push(Work::Archive(ArchiveJob { source: source.clone(), object: object.clone(), format: *format }));
            continue;
        }
        let member = BatchMember { item, file: file.entry.name.clone(), place };
        match work.last_mut() {
            Some(Work::Batch(batch)) if batch.members.len() < BATCH_IMAGES && room > 0 => batch.members.push(member),
            _ => {
                work.push(Work::Batch(Batch {
                    struck_pages: Vec::new(),
                    source: source.to_owned(),
                    container: None,
                    staged: false,
                    members: vec![member],
                }));
                room = BATCH_BYTES;
            }
        }
        (item, room) = (item + 1, room.saturating_sub(file.entry.size));
    }
    Ok(submission.add(&work).await?)
}
