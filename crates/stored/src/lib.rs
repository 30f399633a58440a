//! The two kinds of [`StoredRun`](ninefold_record::StoredRun): a run folder, and a run on the services.

mod archives;
pub mod bundles;
mod folder;
mod log;
mod notes;
mod services;

pub use folder::{FolderRun, OpenStorage};
pub use services::{ServiceRun, kept_url};
