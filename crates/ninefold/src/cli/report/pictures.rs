//! Finds the grids that a report names in their run, and makes their pictures.

use std::collections::{HashMap, HashSet};

use base64::Engine;
use ninefold_export::{Photos, pictures};
use ninefold_record::{Crossings, GridId, Record, StoredRun};

const SIDE: u32 = 432;

/// Leaves out whatever cannot be had, since a report is also made for a run that has been deleted.
pub(super) fn find(run: Option<&dyn StoredRun>, ids: &HashSet<GridId>) -> HashMap<GridId, (Record, Option<Crossings>)> {
    let (Some(run), false) = (run, ids.is_empty()) else { return HashMap::new() };
    let entries = [true, false].into_iter().flat_map(|solved| run.entries(solved).unwrap_or_default());
    let addresses: HashMap<_, _> =
        entries.filter(|entry| ids.contains(&entry.id())).map(|entry| (entry.id(), entry.address)).collect();
    let read = |(id, address)| {
        let (perceived, records) = run.image(address).ok()?;
        let record = records.into_iter().find(|record| record.id() == Some(id))?;
        let lattice = perceived.grid_of(&record).map(|grid| grid.lattice);
        Some((id, (record, lattice)))
    };
    addresses.into_iter().filter_map(read).collect()
}

/// As a data URL: the grid straightened, or without a lattice the whole page. `None` if the photo is gone.
pub(super) fn picture(
    run: &dyn StoredRun,
    photos: &Photos,
    record: &Record,
    lattice: Option<Crossings>,
) -> Option<String> {
    let photo = photos.of(run, record).ok()?;
    let jpeg = match lattice {
        Some(lattice) => pictures::straightened(&photo.picture().ok()?, &lattice.into(), 0.0, SIDE),
        None => pictures::jpeg(&pictures::shrunk(photo.in_colour().ok()?, SIDE)),
    };
    Some(format!("data:image/jpeg;base64,{}", base64::prelude::BASE64_STANDARD.encode(jpeg.ok()?)))
}
