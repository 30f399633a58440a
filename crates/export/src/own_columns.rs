//! The user's own columns, under names that take nothing away from ours.

use ninefold_labels::Metadata;
use serde_json::{Map, Value};

use crate::tables::column_names;

/// Besides the columns of CSV: those that some format has, or that its readers give a meaning.
const TAKEN: [&str; 8] = ["detail", "probabilities", "photo_corners", "path", "left_out", "image", "label", "labels"];

#[derive(Debug, Default)]
pub struct OwnColumns {
    pub(crate) names: Vec<String>,
    pub(crate) metadata: Option<Metadata>,
}

impl From<Metadata> for OwnColumns {
    fn from(metadata: Metadata) -> Self {
        let ours = column_names();
        let is_taken = |name: &str| {
            // Hugging Face would look for pictures under these.
            let names_files = name.trim_end_matches('s').ends_with("file_name");
            names_files || TAKEN.contains(&name) || ours.iter().any(|own| own == name.as_bytes())
        };
        let free = |given: &String| {
            let mut name = given.clone();
            while is_taken(&name) || name != *given && metadata.columns.contains(&name) {
                name += "_own";
            }
            name
        };
        Self { names: metadata.columns.iter().map(free).collect(), metadata: Some(metadata) }
    }
}

/// One row's values.
#[derive(Clone, Copy, Default)]
pub(crate) struct Own<'a> {
    pub names: &'a [String],
    /// `None` if the metadata has no row about the image.
    pub row: Option<&'a [String]>,
}

impl<'a> Own<'a> {
    /// One for each column, and empty where there is none.
    pub(crate) fn values(self) -> impl Iterator<Item = &'a str> {
        (0..self.names.len()).map(move |column| self.row.and_then(|row| row.get(column)).map_or("", String::as_str))
    }

    pub(crate) fn fields(self) -> Map<String, Value> {
        self.names.iter().cloned().zip(self.values().map(Value::from)).collect()
    }

    pub(crate) fn added_to(self, mut object: Value) -> Value {
        object.as_object_mut().into_iter().for_each(|object| object.extend(self.fields()));
        object
    }
}
