//! The commands that need no server, tested through the binary.

#[path = "../harness/mod.rs"]
mod harness;

mod archives;
mod bad_images;
mod generate;
mod labels;
mod reading;
mod reason;
mod reference_data;
mod resume;
mod settings;
mod stored_runs;
