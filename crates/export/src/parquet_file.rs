//! Parquet, written a row group at a time. Lists are shredded into Parquet's levels here, which spares us Arrow.

use std::io::Write;
use std::sync::Arc;

use ninefold_model::Calibration;
use ninefold_sudoku::{Cell, Mark};
use parquet::basic::{Compression, LogicalType, Type as PhysicalType};
use parquet::data_type::{ByteArray, ByteArrayType, DataType, DoubleType, FloatType, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::Type;

use crate::row::Row;

/// Rows in a group, without probabilities and with them. They bound the memory.
const GROUP_ROWS: [usize; 2] = [32_768, 2048];

const TEXTS: [&str; 18] = [
    "source",
    "file",
    "sha256",
    "status",
    "reason",
    "detail",
    "labelled_by",
    "reviewer",
    "digits",
    "givens",
    "solution",
    "pencil",
    "puzzle",
    "duplicate_of",
    "split",
    "reading_hash",
    "handwritten",
    "checked",
];
const NUMBERS: [&str; 3] = ["item", "page", "grid"];
/// Lists of cells. Each element has four whole numbers, and may have a probability.
const LISTS: [(&str, [&str; 4], Option<&str>); 3] = [
    ("mistakes", ["row", "col", "written", "correct"], Some("confidence")),
    ("corrections", ["row", "col", "seen", "read"], None),
    ("doubts", ["row", "col", "read", "or"], Some("probability")),
];

type Element = ([u8; 4], Option<f64>);

/// The values of one column, each with how much of its path is there and at which depth it repeats.
struct Leaf<T: DataType> {
    values: Vec<T::T>,
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
}

impl<T: DataType> Default for Leaf<T> {
    fn default() -> Self {
        Self { values: Vec::new(), definitions: Vec::new(), repetitions: Vec::new() }
    }
}

impl<T: DataType> Leaf<T> {
    fn push(&mut self, value: Option<T::T>, definition: i16, repetition: i16) {
        self.values.extend(value);
        self.definitions.push(definition);
        self.repetitions.push(repetition);
    }

    fn optional(&mut self, value: Option<T::T>) {
        let definition = value.is_some().into();
        self.push(value, definition, 0);
    }

    /// A field of a list's elements. `present` is how much of its path is there when it has a value.
    fn list(&mut self, values: Option<impl ExactSizeIterator<Item = Option<T::T>>>, present: i16) {
        match values {
            Some(values) if values.len() > 0 => values.enumerate().for_each(|(index, value)| {
                let definition = if value.is_some() { present } else { 2 };
                self.push(value, definition, (index > 0).into())
            }),
            empty => self.push(None, empty.is_some().into(), 0),
        }
    }

    /// A list of lists of `width`.
    fn table(&mut self, values: Option<impl Iterator<Item = T::T>>, width: usize) {
        let Some(values) = values else { return self.push(None, 0, 0) };
        for (index, value) in values.enumerate() {
            self.push(Some(value), 3, i16::from(index > 0) + i16::from(index % width > 0));
        }
    }

    fn write(&mut self, group: &mut SerializedRowGroupWriter<impl Write + Send>) -> parquet::errors::Result<()> {
        let Self { values, definitions, repetitions } = std::mem::take(self);
        let mut column = group.next_column()?.expect("the schema has a column for each leaf");
        column.typed::<T>().write_batch(&values, Some(&definitions), Some(&repetitions))?;
        column.close()
    }
}

pub(crate) struct ParquetFile<W: Write + Send> {
    writer: SerializedFileWriter<W>,
    /// Set if the probabilities are wanted.
    calibration: Option<Calibration>,
    texts: [Leaf<ByteArrayType>; TEXTS.len()],
    numbers: [Leaf<Int64Type>; NUMBERS.len()],
    confidence: Leaf<DoubleType>,
    lists: [([Leaf<Int64Type>; 4], Leaf<DoubleType>); LISTS.len()],
    corners: Leaf<DoubleType>,
    probabilities: Leaf<FloatType>,
    own: Vec<Leaf<ByteArrayType>>,
}

impl<W: Write + Send> ParquetFile<W> {
    pub(crate) fn new(out: W, calibration: Option<Calibration>, own_names: &[String]) -> anyhow::Result<Self> {
        let list = |presence: &str, name: &str, element: &str| {
            format!("{presence} group {name} (LIST) {{ repeated group list {{ {element} }} }}")
        };
        let table =
            |name, kind| list("optional", name, &list("required", "element", &format!("required {kind} element;")));
        let of_cells = |(name, fields, probability): (&str, [&str; 4], Option<&str>)| {
            let numbers = fields.map(|field| format!("required int64 {field};")).concat();
            let probability = probability.map(|field| format!("optional double {field};")).unwrap_or_default();
            list("optional", name, &format!("required group element {{ {numbers} {probability} }}"))
        };
        let columns = [
            TEXTS.map(|name| format!("optional binary {name} (STRING);")).concat(),
            NUMBERS.map(|name| format!("optional int64 {name};")).concat(),
            "optional double confidence;".to_owned(),
            LISTS.map(of_cells).concat(),
            table("corners", "double"),
            calibration.as_ref().map(|_| table("probabilities", "float")).unwrap_or_default(),
        ];
        let mut fields =
            parse_message_type(&format!("message record {{ {} }}", columns.concat()))?.get_fields().to_vec();
        // The user's names may hold anything, so they do not go through the parser.
        for name in own_names {
            let text = Type::primitive_type_builder(name, PhysicalType::BYTE_ARRAY);
            fields.push(text.with_logical_type(Some(LogicalType::String)).build()?.into());
        }
        let schema = Type::group_type_builder("record").with_fields(fields).build()?;
        let properties =
            WriterProperties::builder().set_compression(Compression::SNAPPY).set_dictionary_page_size_limit(1 << 16);
        Ok(Self {
            writer: SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties.build()))?,
            calibration,
            texts: Default::default(),
            numbers: Default::default(),
            confidence: Leaf::default(),
            lists: Default::default(),
            corners: Leaf::default(),
            probabilities: Leaf::default(),
            own: own_names.iter().map(|_| Leaf::default()).collect(),
        })
    }

    pub(crate) fn add(&mut self, row: &Row) -> anyhow::Result<()> {
        let (record, reading) = (&row.record, &row.record.reading);
        let texts: [Option<String>; TEXTS.len()] = [
            Some(record.image.source.clone()),
            Some(record.image.file.clone()),
            record.sha256.map(|digest| digest.to_string()),
            Some(<&str>::from(row.standing).to_owned()),
            record.reason.map(|reason| reason.to_string()),
            record.detail.clone(),
            Some(row.labelled_by().to_owned()),
            row.decision.map(|decision| decision.reviewer.clone()),
            reading.digits.map(String::from),
            reading.givens.map(String::from),
            reading.solution.map(String::from),
            reading.pencil.clone(),
            row.puzzle.map(|puzzle| puzzle.to_string()),
            row.duplicate_of.clone(),
            row.split.map(str::to_owned),
            row.reading_hash(),
            reading.handwritten.clone(),
            row.checked().map(str::to_owned),
        ];
        self.texts
            .iter_mut()
            .zip(texts)
            .for_each(|(leaf, text)| leaf.optional(text.map(|text| ByteArray::from(text.into_bytes()))));
        let numbers = [record.image.item as i64, record.page.into(), record.grid.into()];
        self.numbers.iter_mut().zip(numbers).for_each(|(leaf, number)| leaf.optional(Some(number)));
        for (leaf, text) in self.own.iter_mut().zip(row.own.values()) {
            leaf.optional((!text.is_empty()).then(|| text.into()));
        }
        self.confidence.optional(reading.confidence);
        let lists = [
            elements(&reading.mistakes, |at| ([at.row, at.col, at.written.get(), at.correct.get()], at.confidence)),
            elements(&reading.corrections, |at| ([at.row, at.col, at.seen, at.read], None)),
            elements(&reading.doubts, |at| ([at.row, at.col, at.read, at.or], Some(at.probability))),
        ];
        for ((numbers, probability), list) in self.lists.iter_mut().zip(&lists) {
            for (field, leaf) in numbers.iter_mut().enumerate() {
                leaf.list(list.as_ref().map(|all| all.iter().map(|element| Some(element.0[field].into()))), 2);
            }
            probability.list(list.as_ref().map(|all| all.iter().map(|element| element.1)), 3);
        }
        self.corners.table(reading.corners.map(|corners| corners.0.into_iter().flatten()), 2);
        if let Some(calibration) = &self.calibration {
            let cells = row.seen.as_ref().map(|seen| seen.probabilities(calibration));
            self.probabilities
                .table(cells.as_ref().map(|cells| Cell::all().flat_map(|cell| *cells.row(cell))), Mark::CLASSES);
        }
        if self.confidence.definitions.len() == GROUP_ROWS[usize::from(self.calibration.is_some())] {
            self.flush()
        } else {
            Ok(())
        }
    }

    pub(crate) fn finish(mut self) -> anyhow::Result<()> {
        if !self.confidence.definitions.is_empty() {
            self.flush()?;
        }
        Ok(self.writer.close().map(drop)?)
    }

    fn flush(&mut self) -> anyhow::Result<()> {
        let mut group = self.writer.next_row_group()?;
        self.texts.iter_mut().try_for_each(|leaf| leaf.write(&mut group))?;
        self.numbers.iter_mut().try_for_each(|leaf| leaf.write(&mut group))?;
        self.confidence.write(&mut group)?;
        for ((mut numbers, mut probability), (.., name)) in std::mem::take(&mut self.lists).into_iter().zip(LISTS) {
            numbers.iter_mut().try_for_each(|leaf| leaf.write(&mut group))?;
            name.map(|_| probability.write(&mut group)).transpose()?;
        }
        self.corners.write(&mut group)?;
        if self.calibration.is_some() {
            self.probabilities.write(&mut group)?;
        }
        self.own.iter_mut().try_for_each(|leaf| leaf.write(&mut group))?;
        Ok(group.close().map(drop)?)
    }
}

fn elements<T>(list: &Option<Vec<T>>, element: fn(&T) -> Element) -> Option<Vec<Element>> {
    list.as_ref().map(|all| all.iter().map(element).collect())
}
