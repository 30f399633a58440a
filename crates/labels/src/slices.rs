//! The extra columns of the labels, which results are sliced by.

use crate::Labels;

/// A column with more values than this names images, not kinds of them.
pub const MAX_VALUES: usize = 100;
const MAX_COLUMNS: usize = 32;

#[derive(Debug)]
pub struct Column {
    pub name: String,
    /// The empty value comes first. `None` once there are too many.
    values: Option<Vec<String>>,
    /// The value of each label, up to the last that has one.
    codes: Vec<u8>,
}

impl Column {
    /// `None` if the column has too many values to slice by.
    pub fn value(&self, label: usize) -> Option<&str> {
        Some(&self.values.as_ref()?[usize::from(self.codes.get(label).copied().unwrap_or(0))])
    }

    fn set(&mut self, label: usize, value: &str) {
        let Some(values) = &mut self.values else { return };
        let code = values.iter().position(|known| known == value).unwrap_or_else(|| {
            values.push(value.to_owned());
            values.len() - 1
        });
        self.codes.resize(label, 0);
        self.codes.push(code as u8);
        if code > MAX_VALUES {
            (self.values, self.codes) = (None, Vec::new());
        }
    }
}

impl Labels {
    /// Gives the next label these values.
    pub(crate) fn tag(&mut self, values: Vec<(&str, &str)>) {
        for (name, value) in values {
            if self.columns.len() < MAX_COLUMNS && self.columns.iter().all(|column| column.name != name) {
                self.columns.push(Column {
                    name: name.to_owned(),
                    values: Some(vec![String::new()]),
                    codes: Vec::new(),
                });
            }
            let next = self.all.len();
            self.columns.iter_mut().filter(|column| column.name == name).for_each(|column| column.set(next, value));
        }
    }
}
