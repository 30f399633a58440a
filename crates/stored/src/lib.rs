//! A run on the services as a [`StoredRun`](ninefold_record::StoredRun), and bundles in work storage.

pub mod bundles;
mod services;

pub use services::{ServiceRun, kept_url};
