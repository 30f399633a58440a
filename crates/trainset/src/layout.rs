//! What Python has to know of the crops, the networks' outputs and the atlases. It reads that from `models/layout.json`,
//! which a test holds equal to this.

use ninefold_model::PageInput;
use ninefold_sudoku::{Cell, Mark};
use ninefold_synth::{INK_HEIGHT, ROWS_A_HAND, TILE};
use ninefold_vision::{POSES, TRACER_MARGIN, TRACER_STRIDE, page_part_width};
use serde_json::{Value, json};

use crate::locating::{LOCATOR_SIDE, MAX_GRIDS};
use crate::reading::{GRID_TILE, SPOT_SCALE, UNKNOWN};

/// A row's fields are given as NumPy takes them. `null` stands for the shape of the network's input.
pub fn layout() -> Value {
    let (places, view) = (LOCATOR_SIDE / TRACER_STRIDE, json!(["pixels", "u1", [LOCATOR_SIDE, LOCATOR_SIDE]]));
    let page_parts = [PageInput::Summary, PageInput::Digits, PageInput::Colours, PageInput::Solution];
    let page_parts = page_parts.map(|part| page_part_width(part, 0));
    json!({
        "classes": Mark::CLASSES,
        "poses": POSES,
        "unknown": UNKNOWN,
        "places": places,
        "locator_side": LOCATOR_SIDE,
        "tracer_margin": (f64::from(TRACER_MARGIN) * 1e3).round() / 1e3,
        "spot_scale": SPOT_SCALE,
        "grid_tile": GRID_TILE,
        "page_parts": page_parts,
        "atlas": {"tile": TILE, "ink_height": INK_HEIGHT, "rows_a_hand": ROWS_A_HAND},
        "rows": {
            "finder": [view, ["corners", "<f4", [MAX_GRIDS, 4, 2]]],
            "tracer": [view, ["coordinates", "<f4", [places, places, 2]]],
            "quick": [["pixels", "u1", null], ["labels", "u1", [3]], ["spot", "u1", [3]]],
            "careful": [["pixels", "u1", null], ["labels", "u1", [3]]],
            "page": [["cells", "<f2", null], ["labels", "u1", [Cell::COUNT, 3]]],
            "grid": [["tiles", "u1", [10, 10, GRID_TILE, GRID_TILE]], ["classes", "u1", [Cell::COUNT]]],
        },
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn python_reads_the_layout_that_is_cut() {
        let read: serde_json::Value = serde_json::from_str(include_str!("../../../models/layout.json")).unwrap();
        assert!(read == super::layout(), "models/layout.json should hold {}", super::layout());
    }
}
