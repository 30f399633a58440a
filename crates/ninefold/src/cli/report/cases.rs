//! The worst cases of a report, each with its picture inside the page.

use base64::Engine;
use image::imageops;
use ninefold_evaluate::Case;
use ninefold_export::pictures;
use ninefold_record::{Record, StoredRun};
use ninefold_sudoku::Cell;
use serde::Serialize;

const SIDE: u32 = 432;

#[derive(Serialize)]
pub(super) struct Pictured<'a> {
    record: &'a Record,
    wrong: bool,
    /// As a data URL. The report does without it if the photo is gone.
    picture: Option<String>,
    /// Row and column from 0, the label, and the reading.
    cells: Vec<[usize; 4]>,
}

pub(super) fn pictured<'a>(run: &dyn StoredRun, cases: &'a [Case]) -> Vec<Pictured<'a>> {
    // Fetching in the order of the sources reads each archive once.
    let mut in_order: Vec<(usize, &Case)> = cases.iter().enumerate().collect();
    in_order.sort_by_key(|(_, case)| (&case.record.image.source, case.record.image.item));
    let mut pictured: Vec<_> = in_order.into_iter().map(|(rank, case)| (rank, picture_case(run, case))).collect();
    pictured.sort_by_key(|&(rank, _)| rank);
    pictured.into_iter().map(|(_, case)| case).collect()
}

fn picture_case<'a>(run: &dyn StoredRun, Case { record, lattice, label, wrong, .. }: &'a Case) -> Pictured<'a> {
    let picture = || {
        let photo = pictures::in_colour(&run.photo(record)?, record.page)?;
        let fitted = |length: u32| {
            (u64::from(length) * u64::from(SIDE) / u64::from(photo.width().max(photo.height()))).max(1) as u32
        };
        pictures::jpeg(&match lattice {
            Some(lattice) => pictures::straightened(&photo, &(*lattice).into(), 0.0, SIDE),
            None => imageops::resize(&photo, fitted(photo.width()), fitted(photo.height()), imageops::Triangle),
        })
    };
    let differing = |cell: Cell| {
        let read = record.reading.digits?;
        (read[cell] != label[cell])
            .then(|| [cell.row(), cell.col(), label.number(cell).into(), read.number(cell).into()])
    };
    let picture =
        picture().ok().map(|jpeg| format!("data:image/jpeg;base64,{}", base64::prelude::BASE64_STANDARD.encode(jpeg)));
    Pictured { record, wrong: *wrong, picture, cells: Cell::all().filter_map(differing).collect() }
}
