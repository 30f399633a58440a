//! What a task is to do, as it is stored, and adding tasks.

use ninefold_record::Failure;
use ninefold_sources::s3::Object;
use ninefold_sources::{ArchiveFormat, Extent};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use sqlx::types::Json;

use crate::postgres::{Run, RunId, StoreError};

/// Tasks that are added by one statement.
const AT_ONCE: usize = 64;
/// Wide splits find a deadly image in few deaths.
const SPLIT_INTO: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, sqlx::Type)]
#[sqlx(transparent)]
pub struct TaskId(pub i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Stage {
    Ingest,
    Perception,
    Solver,
}

impl Stage {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Work {
    Archive(ArchiveJob),
    Batch(Batch),
    /// Small archives that share a batch. They need no ingest, since perception unpacks them itself.
    Archives(Vec<ArchiveJob>),
    /// Logits that another run made, to be solved again.
    Logits {
        object: Object,
        images: usize,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ArchiveJob {
    pub source: String,
    pub object: Object,
    pub format: ArchiveFormat,
    /// The `item` of its first file, which is not 0 if it replaces another version.
    #[serde(default)]
    pub first_item: u64,
}

impl ArchiveJob {
    /// Whether the user has named the archive itself, and not a folder that holds it.
    pub(crate) fn is_named_in(&self, run: &Run) -> bool {
        run.spec.settings.sources.iter().any(|source| source.name == self.source)
    }
}

impl Work {
    /// The smaller tasks that it is split into, if it can be.
    pub(crate) fn parts(&self) -> Option<Vec<Self>> {
        match self {
            Self::Batch(batch) if batch.members.len() > 1 => {
                let parts = batch.members.chunks(batch.members.len().div_ceil(SPLIT_INTO));
                Some(parts.map(|members| Self::Batch(batch.part(members))).collect())
            }
            Self::Archives(archives) => Some(archives.iter().cloned().map(Self::Archive).collect()),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Batch {
    pub source: String,
    /// What the members' extents lie in: the archive itself, or a staged copy of just these members.
    pub container: Option<Object>,
    pub staged: bool,
    /// In the order of their items.
    pub members: Vec<BatchMember>,
    /// For a long file on trial: the page that a healthy worker was at, each time that one never came back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub struck_pages: Vec<u32>,
}

impl Batch {
    /// The batch of just these of its members.
    pub fn part(&self, members: &[BatchMember]) -> Self {
        Self {
            source: self.source.clone(),
            container: self.container.clone(),
            staged: self.staged,
            members: members.to_vec(),
            struck_pages: Vec::new(),
        }
    }

    pub fn strikes_of(&self, page: u32) -> u32 {
        self.struck_pages.iter().filter(|&&struck| struck == page).count() as u32
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BatchMember {
    pub item: u64,
    pub file: String,
    pub place: Place,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    Loose(Object),
    Within(Extent),
    /// Past the limit on a file's size, so it is not fetched.
    TooLarge,
    /// It could not be opened to be uploaded, or stands for the rest of an archive that is gone.
    Unreadable(Failure),
}

/// The columns of a new row of `tasks`.
#[derive(Serialize)]
struct NewTask<'a> {
    stage: Stage,
    work: &'a Work,
    first_item: Option<u64>,
    last_item: Option<u64>,
    images: usize,
    bytes: u64,
    staged: Option<String>,
    logits: Option<&'a Object>,
    shared: bool,
}

impl<'a> From<&'a Work> for NewTask<'a> {
    fn from(work: &'a Work) -> Self {
        let task = Self {
            stage: Stage::Ingest,
            work,
            first_item: None,
            last_item: None,
            images: 0,
            bytes: 0,
            staged: None,
            logits: None,
            shared: false,
        };
        match work {
            Work::Archive(job) => Self { bytes: job.object.size, ..task },
            Work::Archives(jobs) => {
                let bytes = jobs.iter().map(|job| job.object.size).sum();
                Self { stage: Stage::Perception, bytes, shared: true, ..task }
            }
            Work::Logits { object, images } => {
                Self { stage: Stage::Solver, images: *images, logits: Some(object), ..task }
            }
            Work::Batch(Batch { container, staged, members, .. }) => {
                let staged = container.as_ref().filter(|_| *staged);
                Self {
                    stage: Stage::Perception,
                    first_item: members.first().map(|member| member.item),
                    last_item: members.last().map(|member| member.item),
                    images: members.len(),
                    bytes: staged.map_or(0, |copy| copy.size),
                    staged: staged.map(|copy| copy.url.to_string()),
                    ..task
                }
            }
        }
    }
}

/// What new tasks have from the task or the listing that they come of.
#[derive(sqlx::FromRow)]
pub(crate) struct Lineage {
    pub run: RunId,
    /// The archive that they are cut from.
    pub parent: Option<TaskId>,
    pub arrived_at: Option<String>,
}

impl Lineage {
    pub(crate) async fn of(connection: &mut PgConnection, task: TaskId) -> Result<Self, StoreError> {
        let query = sqlx::query_as("SELECT run_id AS run, parent, arrived_at::text FROM tasks WHERE id = $1");
        Ok(query.bind(task).fetch_one(connection).await?)
    }
}

/// A batch that its parent has added before is not added twice.
pub(crate) async fn add_tasks(
    connection: &mut PgConnection,
    lineage: &Lineage,
    attempts: i32,
    work: &[Work],
) -> Result<(), StoreError> {
    for work in work.chunks(AT_ONCE) {
        sqlx::query(
            "INSERT INTO tasks (run_id, parent, arrived_at, attempts, stage, work, first_item, last_item, images, bytes, staged, logits, shared)
             SELECT $1, $2, $3::timestamptz, $4, stage, work, first_item, last_item, images, bytes, staged, logits, shared
             FROM jsonb_populate_recordset(NULL::tasks, $5)
             ON CONFLICT (parent, first_item) DO NOTHING",
        )
        .bind(lineage.run)
        .bind(lineage.parent)
        .bind(&lineage.arrived_at)
        .bind(attempts)
        .bind(Json(work.iter().map(NewTask::from).collect::<Vec<_>>()))
        .execute(&mut *connection)
        .await?;
    }
    Ok(())
}

/// Replaces a task by its parts, each of which starts with this many attempts.
pub(crate) async fn split(
    connection: &mut PgConnection,
    task: TaskId,
    parts: &[Work],
    attempts: i32,
) -> Result<(), StoreError> {
    let lineage = Lineage::of(connection, task).await?;
    sqlx::query("DELETE FROM tasks WHERE id = $1").bind(task).execute(&mut *connection).await?;
    add_tasks(connection, &lineage, attempts, parts).await
}
