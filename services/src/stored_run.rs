//! A run on the services: records in Postgres, and logits and photos in S3.

use std::collections::{HashSet, VecDeque};
use std::io::Cursor;
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Context, bail};
use futures_util::{StreamExt, TryStreamExt, stream};
use ninefold_model::{Bundle, Digest};
use ninefold_record::{
    Address, Decision, Effort, Entry, ImageId, ImageRecords, Notes, Perceived, Record, Settings, StoredRun, Visit,
};
use ninefold_sources::s3::{Object, ObjectReader, S3, S3Url};
use ninefold_sources::{Archives, read_limited};
use tokio::runtime::Handle;
use tokio::sync::OnceCell;

use crate::bundles;
use crate::postgres::{ArchiveJob, Batch, BatchMember, Place, Run, Store, address_in_batch};

/// Batches that are fetched while the one before is used.
const AHEAD: usize = 3;
/// Batches of logits, of about a megabyte each, that stay at hand for a reviewer. It is more than a gallery shows.
const RECENT: usize = 64;

/// Where a run keeps a photo that was in a compressed archive.
pub fn kept_url(run: &Run, sha256: Digest) -> S3Url {
    run.photos().join(format_args!("kept/{sha256}"))
}

/// It blocks on `runtime`, so it must not be used from one of its tasks.
pub struct ServiceRun {
    pub store: Store,
    pub run: Run,
    s3: S3,
    runtime: Handle,
    source_s3: OnceLock<S3>,
    archives: Archives,
    last_origin: Mutex<Option<Arc<Origin>>>,
    /// The latest first.
    recent: Mutex<VecDeque<(S3Url, Logits)>>,
}

/// Those of one batch, once they have been fetched.
type Logits = Arc<OnceCell<Vec<Perceived>>>;

/// The batch that an image was read in, unless small archives shared that; and the archive that it is from.
struct Origin {
    batch: Option<Batch>,
    archive: Option<ArchiveJob>,
}

impl Origin {
    fn member(&self, image: &ImageId) -> Option<&BatchMember> {
        let batch = self.batch.as_ref().filter(|batch| batch.source == image.source)?;
        batch.members.iter().find(|member| member.item == image.item)
    }

    fn is_staged(&self) -> bool {
        self.batch.as_ref().is_some_and(|batch| batch.staged)
    }
}

impl ServiceRun {
    pub fn new(store: Store, s3: S3, run: Run, runtime: Handle) -> Self {
        Self {
            store,
            run,
            s3,
            runtime,
            source_s3: OnceLock::new(),
            archives: Archives::default(),
            last_origin: Mutex::default(),
            recent: Mutex::default(),
        }
    }

    /// A batch's files, each with all its pages.
    async fn frames(&self, logits: &Object) -> anyhow::Result<Vec<Perceived>> {
        let mut files = Perceived::frames(&self.s3.read(logits).await?)?;
        files.dedup_by(|later, earlier| earlier.join(later));
        Ok(files)
    }

    /// Those of these images that have their records, and are not outdated.
    async fn with_records(&self, images: Vec<Perceived>) -> anyhow::Result<Vec<ImageRecords>> {
        let ids: Vec<&ImageId> = images.iter().map(|image| &image.image).collect();
        let mut records = self.store.records_of(self.run.id, &ids).await?.into_iter().peekable();
        let with_records = |image: Perceived| {
            let own: Vec<Record> =
                std::iter::from_fn(|| records.next_if(|record| record.image == image.image)).collect();
            (!own.is_empty()).then_some((image, own))
        };
        Ok(images.into_iter().filter_map(with_records).collect())
    }

    /// The place of a batch among the recent ones. Requests that come together share one fetch.
    fn recent(&self, logits: &S3Url) -> Logits {
        let mut recent = lock(&self.recent);
        let known = recent.iter().position(|(url, _)| url == logits).and_then(|index| recent.remove(index));
        let (url, batch) = known.unwrap_or_else(|| (logits.clone(), Arc::default()));
        recent.truncate(RECENT - 1);
        recent.push_front((url, Arc::clone(&batch)));
        batch
    }

    fn origin(&self, image: &ImageId) -> anyhow::Result<Arc<Origin>> {
        if let Some(origin) = lock(&self.last_origin).clone().filter(|origin| origin.member(image).is_some()) {
            return Ok(origin);
        }
        let (batch, archive) = self.runtime.block_on(self.store.origin_of(self.run.id, image))?;
        Ok(Arc::clone(lock(&self.last_origin).insert(Arc::new(Origin { batch, archive }))))
    }

    fn client(&self, object: &Object) -> &S3 {
        if self.run.photos().holds(&object.url) {
            &self.s3
        } else {
            self.source_s3.get_or_init(|| self.runtime.block_on(S3::new(&self.run.spec.access)))
        }
    }

    fn kept(&self, record: &Record) -> Option<Vec<u8>> {
        let url = kept_url(&self.run, record.sha256?);
        self.runtime.block_on(async { self.s3.read(&self.s3.head(&url).await?).await }).ok()
    }

    fn fetch(&self, record: &Record) -> anyhow::Result<Vec<u8>> {
        let origin = self.origin(&record.image)?;
        let container = origin.batch.as_ref().and_then(|batch| batch.container.as_ref());
        match (origin.member(&record.image).map(|member| &member.place), container, &origin.archive) {
            (Some(Place::Loose(object)), ..) => Ok(self.runtime.block_on(self.client(object).read(object))?),
            (Some(Place::Within(_)), _, Some(ArchiveJob { object, format, .. })) if origin.is_staged() => {
                let reader = || ObjectReader::new(self.client(object).clone(), object.clone(), self.runtime.clone());
                self.archives.member(
                    (&record.image.source, record.image.position()),
                    || self.kept(record),
                    || Ok((Box::new(reader()), *format)),
                )
            }
            // It is small, so it is fetched whole.
            (None, _, Some(ArchiveJob { object, format, .. })) => {
                let whole = Cursor::new(self.runtime.block_on(self.client(object).read(object))?);
                let member = (record.image.source.as_str(), record.image.position());
                Archives::default().member(member, || None, || Ok((Box::new(whole), *format)))
            }
            (Some(Place::Within(extent)), Some(container), _) => {
                let range = extent.offset..extent.offset + extent.length;
                let packed = self.runtime.block_on(self.client(container).read_range(container, range))?;
                read_limited(extent.packing.unpack(packed.as_slice()), 0)?.context("it is too large")
            }
            _ => bail!("the run does not know where it is"),
        }
    }
}

impl StoredRun for ServiceRun {
    fn name(&self) -> String {
        self.run.name.clone()
    }

    fn place(&self) -> String {
        self.run.spec.folder.to_string()
    }

    fn settings(&self) -> &Settings {
        &self.run.spec.settings
    }

    fn is_finished(&self) -> bool {
        self.run.state.is_finished()
    }

    fn effort(&self) -> anyhow::Result<Effort> {
        Ok(self.runtime.block_on(self.store.effort(self.run.id))?)
    }

    fn bundle(&self) -> anyhow::Result<Bundle> {
        self.runtime.block_on(bundles::fetch(&self.s3, &self.run.spec.bundle, self.settings().model.networks))
    }

    fn each_record(&self, visit: Visit<Record>) -> anyhow::Result<()> {
        let after = |last: Option<&Record>| self.runtime.block_on(self.store.records_after(self.run.id, last));
        let mut records = after(None)?;
        while let Some(last) = records.last().cloned() {
            records.into_iter().try_for_each(&mut *visit)?;
            records = after(Some(&last))?;
        }
        Ok(())
    }

    fn each_image(&self, visit: Visit<ImageRecords>) -> anyhow::Result<()> {
        let logits = self.runtime.block_on(self.store.logits(self.run.id))?;
        for logits in logits.chunks(AHEAD) {
            let batch = async |(logits, _): &(Object, usize)| self.with_records(self.frames(logits).await?).await;
            let batches = stream::iter(logits).map(&batch).buffered(AHEAD);
            self.runtime.block_on(batches.try_concat())?.into_iter().try_for_each(&mut *visit)?;
        }
        Ok(())
    }

    fn entries(&self, solved: bool) -> anyhow::Result<Vec<Entry>> {
        Ok(self.runtime.block_on(self.store.entries(self.run.id, solved))?)
    }

    fn images_named(&self, part: &str) -> anyhow::Result<HashSet<u64>> {
        Ok(self.runtime.block_on(self.store.images_named(self.run.id, part))?)
    }

    fn image(&self, address: Address) -> anyhow::Result<ImageRecords> {
        let images = self.runtime.block_on(async {
            let logits = self.store.logits_at(self.run.id, address).await?;
            let batch = self.recent(&logits.url);
            let frames = batch.get_or_try_init(|| self.frames(&logits)).await?;
            self.with_records(
                frames.iter().filter(|frame| address_in_batch(&frame.image) == address[1]).cloned().collect(),
            )
            .await
        });
        images?.pop().context("the run no longer has this image")
    }

    fn photo(&self, record: &Record) -> anyhow::Result<Vec<u8>> {
        record.verified(
            self.fetch(record)
                .with_context(|| format!("cannot read {} in {}", record.image.file, record.image.source))?,
        )
    }

    fn is_remote(&self, record: &Record) -> bool {
        self.origin(&record.image).is_ok_and(|origin| !origin.is_staged())
    }

    fn keep_photo(&self, record: &Record) -> anyhow::Result<()> {
        let origin = self.origin(&record.image)?;
        if let Some(sha256) = record.sha256.filter(|_| origin.is_staged() && self.kept(record).is_none()) {
            let photo = self.photo(record)?;
            self.runtime.block_on(self.s3.put(&kept_url(&self.run, sha256), photo))?;
        }
        Ok(())
    }

    fn decisions_after(&self, known: usize) -> anyhow::Result<Vec<Decision>> {
        Ok(self.runtime.block_on(self.store.decisions_after(self.run.id, known))?)
    }

    fn add_decisions(&self, known: usize, decisions: &[Decision]) -> anyhow::Result<bool> {
        Ok(self.runtime.block_on(self.store.add_decisions(self.run.id, known, decisions))?)
    }

    fn notes(&self) -> anyhow::Result<Notes> {
        Ok(self.runtime.block_on(self.store.notes(self.run.id))?)
    }

    fn amend_notes(&self, change: &mut dyn FnMut(&mut Notes)) -> anyhow::Result<()> {
        Ok(self.runtime.block_on(self.store.amend_notes(self.run.id, change))?)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics while it holds the lock")
}
