//! The vocabulary of our Label Studio projects, and reading their annotations back. A task shows one straightened
//! grid, with a box on each digit.

use ninefold_sudoku::{Cell, Mark, Sheet};
use serde::Deserialize;
use serde_json::{Map, Value};

/// The name of the control that draws the boxes.
pub const CONTROL: &str = "cells";
/// A task's picture shows this many cells' width around the grid.
pub const MARGIN: f64 = 0.25;

/// `None` for an empty cell, which has no box.
pub fn tag(mark: Mark) -> Option<String> {
    mark.digit().map(|digit| format!("{} {}", if mark.is_entry() { "handwritten" } else { "printed" }, digit.get()))
}

/// Where a line of the grid lies in a task's picture, in percent.
pub fn percent(line: f64) -> f64 {
    100.0 * (line + MARGIN) / (9.0 + 2.0 * MARGIN)
}

#[derive(Deserialize)]
struct Task {
    data: Map<String, Value>,
    #[serde(default)]
    annotations: Vec<Annotation>,
}

#[derive(Deserialize)]
struct Annotation {
    result: Vec<Region>,
    #[serde(default)]
    was_cancelled: bool,
    /// In UTC. An export lists annotations in no fixed order, and one that is edited keeps its place.
    updated_at: Option<String>,
}

#[derive(Deserialize)]
struct Region {
    value: Rectangle,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Rectangle {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    rectanglelabels: Vec<String>,
}

/// The fields of a label, from a task's latest annotation. A task without any box has no digits, and anything that is no
/// task is returned as it is.
pub(crate) fn as_label(entry: Map<String, Value>) -> Result<Map<String, Value>, String> {
    if !entry.get("data").is_some_and(Value::is_object) {
        return Ok(entry);
    }
    let Task { mut data, annotations } = serde_json::from_value(entry.into()).map_err(|error| error.to_string())?;
    data.retain(|field, _| ["file", "source", "sha256", "page", "grid", "corners"].contains(&field.as_str()));
    let submitted = annotations.iter().filter(|annotation| !annotation.was_cancelled);
    let Some(annotation) = submitted.max_by_key(|annotation| &annotation.updated_at) else { return Ok(data) };
    let mut sheet = Sheet::default();
    for Region { value: area } in &annotation.result {
        let Some(name) = area.rectanglelabels.first() else { continue };
        let mark = (0..Mark::CLASSES).map(Mark::from_class).find(|&mark| tag(mark).as_ref() == Some(name));
        let mark = mark.ok_or_else(|| format!("{name:?} is not one of the labels in config.xml"))?;
        let index = |middle: f64| (1..9).take_while(|&line| percent(line.into()) <= middle).count();
        let cell = Cell::at(index(area.y + area.height / 2.0), index(area.x + area.width / 2.0));
        if ![Mark::Blank, mark].contains(&std::mem::replace(&mut sheet[cell], mark)) {
            return Err(format!("the cell at {cell} has two boxes with different labels"));
        }
    }
    if sheet == Sheet::default() {
        return Ok(data);
    }
    data.extend(
        [("digits", sheet.digits()), ("givens", sheet.givens())]
            .map(|(name, grid)| (name.to_owned(), grid.to_string().into())),
    );
    Ok(data)
}
