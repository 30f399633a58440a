//! Labels with all that training can use of them.

use std::io::Read;

use ninefold_sudoku::Grid;

use crate::{LabelError, Labels, parse_grid, table};

pub struct TrainingLabel {
    /// As the table has it.
    pub file: String,
    pub digits: Grid,
    pub givens: Option<Grid>,
    pub corners: Option<[[f32; 2]; 4]>,
    /// These two have a 1 in each cell of which that is true.
    pub pencil: Option<Grid>,
    pub handwritten: Option<Grid>,
}

impl TrainingLabel {
    /// From any table that [`Labels::read`] takes.
    pub fn read(input: impl Read, name: &str) -> Result<Vec<Self>, LabelError> {
        let mut all = Vec::new();
        table::read(input, name, &["digits"], &mut |fields| {
            let field = |wanted: &str| {
                fields.iter().find(|(name, value)| *name == wanted && !value.is_empty()).map(|&(_, value)| value)
            };
            let mut row = Labels::default();
            row.add_row(fields.iter().copied())?;
            for label in row.all {
                all.push(Self {
                    file: field("file").ok_or("it has no `file`")?.to_owned(),
                    digits: label.digits,
                    givens: label.givens,
                    corners: label.corners,
                    pencil: field("pencil").map(parse_grid).transpose()?,
                    handwritten: field("handwritten").map(parse_grid).transpose()?,
                });
            }
            Ok(())
        })?;
        Ok(all)
    }
}
