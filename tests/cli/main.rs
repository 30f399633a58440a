//! The commands that need no server, tested through the binary.

#[path = "../harness/mod.rs"]
mod harness;

mod archives;
mod bad_images;
mod evaluation;
mod exports;
mod generate;
mod label_files;
mod labels;
mod limits;
#[cfg(unix)]
mod links;
mod models;
#[cfg(unix)]
mod outputs;
mod pages;
mod pdf;
mod played;
mod reading;
mod reason;
mod reference_data;
mod released;
mod resume;
mod review;
mod settings;
mod solve;
mod stored_runs;
mod writing_pdf;
