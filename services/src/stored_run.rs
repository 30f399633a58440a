//! A run on the services: records in Postgres, and logits and photos in S3.

use std::collections::HashSet;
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

use crate::bundles;
use crate::postgres::{ArchiveJob, Batch, BatchMember, Place, Run, Store};

/// Batches that are fetched while the one before is used.
const AHEAD: usize = 3;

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
}

/// The batch that an image was read in, and the archive that it was cut from.
struct Origin {
    batch: Batch,
    archive: Option<ArchiveJob>,
}

impl Origin {
    fn member(&self, image: &ImageId) -> Option<&BatchMember> {
        self.batch.members.iter().find(|member| member.item == image.item && self.batch.source == image.source)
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
        }
    }

    /// The images of one batch that have their records, or only one item of it.
    async fn batch(&self, logits: Object, item: Option<u64>) -> anyhow::Result<Vec<ImageRecords>> {
        let mut images = Perceived::frames(&self.s3.read(&logits).await?)?;
        images.dedup_by(|later, earlier| earlier.join(later));
        images.retain(|image| item.is_none_or(|item| image.image.item == item));
        let Some((first, last)) = images.first().zip(images.last()) else { return Ok(Vec::new()) };
        let mut records =
            self.store.records_of(self.run.id, &first.image.source, first.image.item..=last.image.item).await?;
        let with_records = |image: Perceived| {
            let own: Vec<Record> = records.extract_if(.., |record| record.image.item == image.image.item).collect();
            (!own.is_empty()).then_some((image, own))
        };
        Ok(images.into_iter().filter_map(with_records).collect())
    }

    fn origin(&self, image: &ImageId) -> anyhow::Result<Arc<Origin>> {
        if let Some(origin) = lock(&self.last_origin).clone().filter(|origin| origin.member(image).is_some()) {
            return Ok(origin);
        }
        let (batch, archive) = self
            .runtime
            .block_on(self.store.batch_of(self.run.id, image))?
            .context("the run no longer knows where it is")?;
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
        let Origin { batch, archive } = &*origin;
        match (origin.member(&record.image).map(|member| &member.place), &batch.container, archive) {
            (Some(Place::Loose(object)), ..) => Ok(self.runtime.block_on(self.client(object).read(object))?),
            (Some(Place::Within(_)), _, Some(ArchiveJob { object, format, .. })) if batch.staged => {
                let reader = || ObjectReader::new(self.client(object).clone(), object.clone(), self.runtime.clone());
                self.archives.member(
                    (&record.image.source, record.image.item),
                    || self.kept(record),
                    || Ok((Box::new(reader()), *format)),
                )
            }
            (Some(Place::Within(extent)), Some(container), _) => {
                let range = extent.offset..extent.offset + extent.length;
                let packed = self.runtime.block_on(self.client(container).read_range(container, range))?;
                read_limited(extent.packing.unpack(packed.as_slice()), 0)?.context("it is too large")
            }
            _ => bail!("it was never read"),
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
        // A stream that is dropped before its end hands its connection back on the runtime.
        let _within = self.runtime.enter();
        // The visitor may block on the runtime too, so it runs between the waits.
        let mut chunks = std::pin::pin!(self.store.records(self.run.id).try_ready_chunks(256));
        while let Some(records) = self.runtime.block_on(chunks.try_next()).map_err(|error| error.1)? {
            records.into_iter().try_for_each(&mut *visit)?;
        }
        Ok(())
    }

    fn each_image(&self, visit: Visit<ImageRecords>) -> anyhow::Result<()> {
        let logits = self.runtime.block_on(self.store.logits(self.run.id))?;
        for logits in logits.chunks(AHEAD) {
            let batches = stream::iter(logits).map(|(logits, _)| self.batch(logits.clone(), None)).buffered(AHEAD);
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
        let images = async { self.batch(self.store.logits_at(self.run.id, address).await?, Some(address[1])).await };
        self.runtime.block_on(images)?.pop().context("the run no longer has this image")
    }

    fn photo(&self, record: &Record) -> anyhow::Result<Vec<u8>> {
        record.verified(
            self.fetch(record)
                .with_context(|| format!("cannot read {} in {}", record.image.file, record.image.source))?,
        )
    }

    fn keep_photo(&self, record: &Record) -> anyhow::Result<()> {
        let origin = self.origin(&record.image)?;
        if let Some(sha256) = record.sha256.filter(|_| origin.batch.staged && self.kept(record).is_none()) {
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
