//! Label Studio's tasks and labelling config. `ninefold_labels` reads the annotations back.

use ninefold_labels::label_studio::{CONTROL, percent, tag};
use ninefold_sudoku::{Mark, Sheet};
use serde_json::{Value, json};

use crate::row::Row;

/// Of a task's picture, in pixels.
pub(crate) const SIDE: u32 = 760;
const IMAGE: &str = "image";
/// A box leaves this share of its cell free on each side.
const INSET: f64 = 0.08;

pub(crate) fn config() -> String {
    let label = |class| {
        let mark = Mark::from_class(class);
        let colour = if mark.is_entry() { "#2563eb" } else { "#0f766e" };
        tag(mark).map(|tag| format!("    <Label value=\"{tag}\" background=\"{colour}\"/>\n"))
    };
    let labels: String = (0..Mark::CLASSES).filter_map(label).collect();
    format!(
        "<View>\n  <Image name=\"{IMAGE}\" value=\"${IMAGE}\" zoom=\"true\"/>\n  <RectangleLabels name=\"{CONTROL}\" toName=\"{IMAGE}\" canRotate=\"false\">\n{labels}  </RectangleLabels>\n</View>\n"
    )
}

/// All regions are in one prediction, or Label Studio would show only one of them.
pub(crate) fn task(row: &Row, url: &str, side: u32) -> Value {
    let (flat, reading) = (row.flat(), &row.record.reading);
    let digits = reading.digits.unwrap_or_default();
    let sheet = Sheet::from_grids(&digits, &row.print);
    let region = |(cell, &mark): (ninefold_sudoku::Cell, &Mark)| {
        let ([x, y], size) =
            ([cell.col(), cell.row()].map(|line| percent(line as f64 + INSET)), percent(1.0 - INSET) - percent(INSET));
        Some(json!({
            "id": format!("r{}c{}", cell.row() + 1, cell.col() + 1),
            "from_name": CONTROL,
            "to_name": IMAGE,
            "type": "rectanglelabels",
            "original_width": side,
            "original_height": side,
            "image_rotation": 0,
            "value": {"x": x, "y": y, "width": size, "height": size, "rotation": 0, "rectanglelabels": [tag(mark)?]},
        }))
    };
    let regions: Vec<Value> = sheet.iter().filter_map(region).collect();
    json!({
        "data": row.own.added_to(json!({
            IMAGE: url, "source": flat.source, "file": flat.file, "sha256": flat.sha256, "page": flat.page, "grid": flat.grid,
            "corners": flat.corners, "status": flat.status, "reason": flat.reason, "labelled_by": flat.labelled_by,
            "puzzle": flat.puzzle, "split": flat.split,
        })),
        "predictions": [{"model_version": "ninefold", "score": flat.confidence, "result": regions}],
    })
}
