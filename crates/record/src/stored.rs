//! What every command that takes a RUN can do with it, be it a folder or on the services.

use std::collections::HashSet;

use ninefold_model::{Bundle, Calibration, Digest};

use crate::{Address, Decision, Effort, Entry, Notes, Perceived, Record, Settings};

/// The logits of a file or of some of its pages, and their records.
pub type ImageRecords = (Perceived, Vec<Record>);

pub type Visit<'a, T> = &'a mut dyn FnMut(T) -> anyhow::Result<()>;

/// Every method may block. None offers an image that a later version of its file has replaced.
pub trait StoredRun: Send + Sync {
    /// As the user knows it.
    fn name(&self) -> String;

    /// Where it is kept, in the same words however the user has named it.
    fn place(&self) -> String;

    fn settings(&self) -> &Settings;

    /// Whether every image has its records.
    fn is_finished(&self) -> bool;

    fn effort(&self) -> anyhow::Result<Effort>;

    fn bundle(&self) -> anyhow::Result<Bundle>;

    fn each_record(&self, visit: Visit<Record>) -> anyhow::Result<()>;

    /// Each file, with all its pages.
    fn each_image(&self, visit: Visit<ImageRecords>) -> anyhow::Result<()>;

    /// The entries of the records that are solved, or of all the others.
    fn entries(&self, solved: bool) -> anyhow::Result<Vec<Entry>>;

    /// The [prefixes](Digest::prefix) of the hashes of the files that have `part` in their name, in either case.
    fn images_named(&self, part: &str) -> anyhow::Result<HashSet<u64>>;

    /// At least the page that an entry lies on.
    fn image(&self, address: Address) -> anyhow::Result<ImageRecords>;

    /// The file that a record was made from, checked against its hash. Asking for an archive's members in their order
    /// reads it once.
    fn photo(&self, record: &Record) -> anyhow::Result<Vec<u8>>;

    /// Whether its photo takes a request of its own to a server, so that several are best asked for at once.
    fn is_remote(&self, record: &Record) -> bool;

    /// Makes sure that [`photo`](Self::photo) will not have to search an archive for it.
    fn keep_photo(&self, record: &Record) -> anyhow::Result<()>;

    /// People's decisions in the order in which they were made, without the first `known`.
    fn decisions_after(&self, known: usize) -> anyhow::Result<Vec<Decision>>;

    /// Stores decisions durably and all together, unless there are more than `known` by now. Returns whether it did.
    fn add_decisions(&self, known: usize, decisions: &[Decision]) -> anyhow::Result<bool>;

    fn notes(&self) -> anyhow::Result<Notes>;

    /// Changes the reviewers' notes, while nobody else can.
    fn amend_notes(&self, change: &mut dyn FnMut(&mut Notes)) -> anyhow::Result<()>;

    /// What its logits were turned into probabilities with.
    fn calibration(&self) -> Calibration {
        self.settings().calibration.clone().unwrap_or_default()
    }
}

impl Record {
    /// Fails unless `photo` is the file that this record was made from.
    pub fn verified(&self, photo: Vec<u8>) -> anyhow::Result<Vec<u8>> {
        let (file, source) = (&self.image.file, &self.image.source);
        anyhow::ensure!(
            Some(Digest::of(&photo)) == self.sha256,
            "{file} in {source} has changed since the run read it"
        );
        Ok(photo)
    }
}
