//! The way to S3 and to the services' database. Their clients are asynchronous, and the library blocks on them, so it
//! must not be called from a Tokio task for anything that is kept there.

use std::ffi::OsStr;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use ninefold_record::{FolderError, StoredRun};
use ninefold_services::postgres::{Run, Store};
use ninefold_services::stored_run::ServiceRun;
use ninefold_sources::Storage;
use ninefold_sources::s3::{Access, S3, S3Storage, S3Url};
use tokio::runtime::Runtime;

use crate::Error;

/// For a command, at most. Only the review page, with several reviewers, opens more than two.
const CONNECTIONS: u32 = 4;

/// Started on first use, so that a local run has no threads that it does not need; and again in the child of a fork,
/// which has none of its parent's.
pub fn tokio() -> &'static Runtime {
    static STARTED: Mutex<Option<(u32, &Runtime)>> = Mutex::new(None);
    let (mut started, process) = (STARTED.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    started.take_if(|(owner, _)| *owner != process);
    started.get_or_insert_with(|| (process, Box::leak(Runtime::new().expect("threads can be started").into()))).1
}

/// The client for Ninefold's own objects.
pub(crate) fn work_storage() -> S3 {
    tokio().block_on(S3::new(&Access::default()))
}

/// Reaches no server yet.
pub(crate) fn store(url: &str, connections: u32) -> Result<Store, Error> {
    let _within = tokio().enter();
    Ok(Store::new(url, connections)?)
}

/// Fails at once if the server is away or the tables are missing.
pub fn connect(url: &str) -> Result<Store, Error> {
    let store = store(url, CONNECTIONS)?;
    tokio().block_on(async {
        store.ping().await?;
        store.check_schema().await
    })?;
    Ok(store)
}

pub(crate) fn reader(store: Store, run: Run) -> Box<dyn StoredRun> {
    Box::new(ServiceRun::new(store, work_storage(), run, tokio().handle().clone()))
}

/// An [`Opener`](crate::Opener)'s settings for what is not on this machine.
#[derive(Clone, Default)]
pub(crate) struct Remote {
    pub access: Access,
    pub client: Arc<OnceLock<S3>>,
    pub work: Option<S3Url>,
    pub database: Option<String>,
}

impl Remote {
    pub(crate) fn storage(&self, address: &str) -> Result<Box<dyn Storage>, Error> {
        let url = address.parse().map_err(Error::refused)?;
        self.access.validate().map_err(Error::refused)?;
        let s3 = self.client.get_or_init(|| tokio().block_on(S3::new(&self.access)));
        Ok(Box::new(S3Storage::new(s3.clone(), url, self.work.clone(), tokio().handle().clone())))
    }

    /// For a name that is `no_folder`.
    pub(crate) fn run(&self, name: &OsStr, no_folder: &FolderError) -> Result<(Store, Run), Error> {
        let Some((url, name)) = self.database.as_ref().zip(name.to_str()) else {
            return Err(Error::Refused(format!("{no_folder}; for a run on the services, set DATABASE_URL")));
        };
        let store = connect(url)?;
        let run = tokio().block_on(store.run(name))?;
        Ok((store, run))
    }
}
