//! From the named fields of one row, in any of the formats, to a label.

use std::borrow::Cow;

use ninefold_sudoku::{Cell, Grid, ParseGridError};
use serde_json::{Map, Value};

use crate::text::column_name;
use crate::{Label, Labels, Origin, reading_hash};

/// Fields that say which image a row is about.
pub(crate) const KEYS: [&str; 5] = ["file", "sha256", "stem", "file_name", "filename"];
/// Fields that describe a record or a grid, and are nothing to slice by.
const NOT_SLICES: [&str; 11] = [
    "item",
    "solution",
    "pencil",
    "handwritten",
    "doubts",
    "mistakes",
    "corrections",
    "detail",
    "puzzle",
    "duplicate_of",
    "reason",
];
/// A spreadsheet keeps this many digits of a number, and writes zeros for the rest.
const SPREADSHEET_DIGITS: usize = 17;

/// 81 digits, with `0` or a dot for an empty cell. Spaces and drawn rules may lie between them.
pub fn parse_grid(text: &str) -> Result<Grid, String> {
    const REMEDY: &str = "and the digits cannot be had back; import the column as text";
    let text = text.trim().trim_start_matches(['\'', '=']).trim_matches('"');
    let is_number = text.contains(['e', 'E']) && text.replace(',', ".").parse::<f64>().is_ok();
    if is_number {
        return Err(format!("a spreadsheet has turned the 81 digits into the number {text}, {REMEDY}"));
    }
    let cells = text.replace(
        |letter: char| letter.is_whitespace() || matches!(letter, '|' | '+' | '-' | ',' | ';' | '[' | ']'),
        "",
    );
    let significant = cells.trim_matches('0').len();
    if cells.len() > 70
        && !cells.contains('.')
        && (10..=SPREADSHEET_DIGITS).contains(&significant)
        && cells.ends_with(&"0".repeat(50))
    {
        return Err(format!("a spreadsheet has rounded the 81 digits as a number, {REMEDY}"));
    }
    cells.parse().map_err(|error| match error {
        ParseGridError::Length(60..81) if !cells.starts_with(['0', '.']) => {
            format!("{error}; if a spreadsheet has dropped leading zeros, import the column as text")
        }
        _ => error.to_string(),
    })
}

impl Labels {
    /// Names are as [`column_name`] gives them. Returns whether the row had digits.
    pub(crate) fn add_row<'a>(&mut self, fields: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<bool, String> {
        let (mut file, mut source, mut hash, mut digits, mut extras) = ("", "", "", None, Vec::new());
        let (mut author, mut is_machines, mut confidence) = (None, false, None);
        let mut label = Label {
            path: Box::default(),
            source_length: 0,
            is_stem: false,
            sha256: None,
            page: 0,
            grid: None,
            corners: None,
            origin: Origin::Person,
            digits: Grid::default(),
            givens: None,
        };
        for (name, value) in
            fields.into_iter().map(|(name, value)| (name, value.trim())).filter(|(_, value)| !value.is_empty())
        {
            let bad = |problem: &str| format!("`{name}`: {problem}");
            let whole = || value.trim_end_matches(".0").parse::<u16>().map_err(|_| bad("it is not a whole number"));
            match name {
                _ if value.contains('\0') || name.contains('\0') => return Err(bad("it holds a NUL character")),
                "file" | "stem" => (file, label.is_stem) = (value, name == "stem"),
                "file_name" | "filename" => file = if file.is_empty() { value } else { file },
                "source" => source = value,
                "sha256" => label.sha256 = Some(value.parse().map_err(|_| bad("it is not 64 hexadecimal digits"))?),
                "digits" => digits = Some(parse_grid(value).map_err(|problem| bad(&problem))?),
                "givens" => label.givens = Some(parse_grid(value).map_err(|problem| bad(&problem))?),
                "page" => label.page = whole()?,
                "grid" => label.grid = Some(whole()? as u8),
                "corners" => label.corners = label.corners.or_else(|| corners(value)),
                "photo_corners" => label.corners = corners(value),
                "labelled_by" => author = Some(value),
                "status" => is_machines = ["solved", "review"].contains(&value),
                "confidence" => confidence = value.replace(',', ".").parse().ok(),
                "reading_hash" => hash = value,
                _ if NOT_SLICES.contains(&name) || name.is_empty() => {}
                _ => extras.push((name, value)),
            }
        }
        let Some(digits) = digits else { return Ok(false) };
        if file.is_empty() && label.sha256.is_none() {
            return Err("it has neither a `file` nor a `sha256`".to_owned());
        }
        let differs = |givens: Grid| Cell::all().find(|&cell| givens[cell].is_some() && givens[cell] != digits[cell]);
        if let Some(cell) = label.givens.and_then(differs) {
            return Err(format!("`givens` has a digit at {cell} that `digits` does not"));
        }
        if author.map_or(is_machines, |author| author == "machine") {
            label.origin = match label.givens.filter(|_| !hash.is_empty()) {
                Some(givens) if hash == reading_hash(&digits, Some(&givens)) => Origin::Machine,
                Some(_) => Origin::Person,
                None => Origin::Record { confidence },
            };
        }
        // A source that is one image has that image's name already.
        if source.rsplit(['/', '\\']).next() == Some(file) {
            file = std::mem::take(&mut source);
        }
        let source = if file.is_empty() { String::new() } else { normal_path(source) };
        label.source_length = source.len().try_into().map_err(|_| "its `source` is too long")?;
        label.path = normal_path(&format!("{source}/{file}")).into();
        self.tag(extras);
        self.all.push(Label { digits, ..label });
        Ok(true)
    }

    pub(crate) fn add_object(&mut self, object: &Map<String, Value>) -> Result<bool, String> {
        as_fields(object, |fields| self.add_row(fields.iter().copied()))
    }
}

/// Shows `take` an object as a row of text.
pub(crate) fn as_fields<T>(object: &Map<String, Value>, take: impl FnOnce(&[(&str, &str)]) -> T) -> T {
    let fields: Vec<(String, Cow<str>)> =
        object.iter().map(|(name, value)| (column_name(name), as_text(value))).collect();
    take(&fields.iter().map(|(name, value)| (name.as_str(), value.as_ref())).collect::<Vec<_>>())
}

/// Arrays, such as nine rows of nine, are flattened.
fn as_text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) => text.into(),
        Value::Array(items) => items.iter().map(as_text).collect::<Vec<_>>().join(" ").into(),
        other => other.to_string().into(),
    }
}

/// A label is of use without corners, so any that are not eight finite numbers are done without.
fn corners(corners: &str) -> Option<[[f32; 2]; 4]> {
    let parts = corners.split([' ', ',', ';', '[', ']']).filter(|part| !part.is_empty());
    let numbers = parts.map(str::parse).collect::<Result<Vec<f32>, _>>().ok()?;
    let is_sound = numbers.len() == 8 && numbers.iter().all(|number| number.is_finite());
    numbers.as_chunks().0.try_into().ok().filter(|_| is_sound)
}

/// With single forward slashes between its parts, and without `.` and `..`.
pub(crate) fn normal_path(path: &str) -> String {
    path.split(['/', '\\']).map(str::trim).filter(|part| !["", ".", ".."].contains(part)).collect::<Vec<_>>().join("/")
}
