//! The doubts of a record that 0.1.0 stored without them.

use ninefold_record::{CellDoubt, Reading, Record, SeenGrid};
use ninefold_sudoku::{Cell, Mark};

/// The cell that the record's reason names comes first, and then those that today's verdict, `anew`, reads otherwise or
/// doubts.
pub(crate) fn worked_out(record: &Record, seen: &SeenGrid, anew: &Reading) -> Vec<CellDoubt> {
    let (stored, today) = (record.reading.digits.unwrap_or_default(), anew.digits.unwrap_or_default());
    let listed = anew.doubts.as_deref().unwrap_or_default();
    let cell_of = |doubt: &CellDoubt| Cell::at(usize::from(doubt.row) - 1, usize::from(doubt.col) - 1);
    let named = Cell::all().filter(|cell| record.detail.iter().any(|detail| detail.contains(&cell.to_string())));
    let differing = Cell::all().filter(|&cell| stored[cell] != today[cell]);
    let mut doubts: Vec<CellDoubt> = Vec::new();
    for cell in named.chain(differing).chain(listed.iter().map(cell_of)) {
        let own = listed.iter().find(|doubt| cell_of(doubt) == cell);
        let chance = own.map_or(0.0, |doubt| doubt.probability);
        let (or, probability) = match own {
            _ if stored[cell] != today[cell] => (today.number(cell), 1.0 - chance),
            Some(doubt) => (doubt.or, chance),
            None => (runner_up(seen, cell, stored.number(cell)), chance),
        };
        let (row, col) = (cell.row() as u8 + 1, cell.col() as u8 + 1);
        if doubts.iter().all(|earlier| cell_of(earlier) != cell) {
            doubts.push(CellDoubt { row, col, read: stored.number(cell), or, probability });
        }
    }
    doubts
}

/// What the network likes best for the cell, other than `read`.
fn runner_up(seen: &SeenGrid, cell: Cell, read: u8) -> u8 {
    let (logits, number) = (seen.cells[cell].logits(), |mark: Mark| mark.digit().map_or(0, |digit| digit.get()));
    let others = Mark::all().filter(|&mark| number(mark) != read);
    others.max_by(|a, b| logits[a.class()].total_cmp(&logits[b.class()])).map_or(0, number)
}
