//! The formats that are a folder with pictures. Each has a manifest, and a list of what became of every record.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Cursor, Write};
use std::path::Path;

use anyhow::Context;
use image::{GrayImage, ImageFormat};
use ninefold_labels::label_studio::MARGIN;
use ninefold_record::{Decisions, StoredRun};
use ninefold_sudoku::{Cell, Sheet};
use ninefold_vision::{CellScores, decode};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::row::{Row, each_row};
use crate::{Format, Options, Totals, label_studio, overlay, pictures};

/// Rows are rendered in parallel once there are this many, or their photos take this many bytes.
const CHUNK_ROWS: usize = 64;
const CHUNK_BYTES: usize = 32 << 20;
const CROP_SIDE: usize = 48;
/// Where there is no split, everything is for training, which is what the readers of these formats assume.
const NO_SPLIT: &str = "train";

/// Names and contents.
type Files = Vec<(String, Vec<u8>)>;

type Shard = tar::Builder<BufWriter<File>>;

pub(crate) fn write(
    run: &dyn StoredRun,
    decisions: &Decisions,
    options: &Options,
    folder: &Path,
) -> anyhow::Result<Totals> {
    let mut writer = Writer { folder, options, lists: BTreeMap::new(), shards: BTreeMap::new(), has_tasks: false };
    if options.format == Format::LabelStudio {
        writer.file("config.xml", label_studio::config().as_bytes())?;
        writer.list("tasks.json")?.write_all(b"[")?;
    }
    let mut chunk: Vec<(Row, Vec<u8>)> = Vec::new();
    let totals = each_row(run, decisions, options, |row| {
        let photo = if row.left_out.is_none() { run.photo(&row.record)? } else { Vec::new() };
        chunk.push((row, photo));
        let is_full =
            chunk.len() == CHUNK_ROWS || chunk.iter().map(|(_, photo)| photo.len()).sum::<usize>() >= CHUNK_BYTES;
        if is_full { writer.add(std::mem::take(&mut chunk)) } else { Ok(()) }
    })?;
    writer.add(chunk)?;
    let manifest = json!({
        "ninefold": env!("CARGO_PKG_VERSION"),
        "run": run.name(),
        "finished": run.is_finished(),
        "model": run.settings().model,
        "mode": run.settings().mode,
        "options": options,
        "totals": totals,
    });
    writer.file("manifest.json", format!("{manifest:#}\n").as_bytes())?;
    writer.finish()?;
    Ok(totals)
}

fn render(format: Format, row: &Row, photo: Vec<u8>) -> anyhow::Result<Files> {
    let (key, page, split) = (row.key(), row.record.page, row.split.unwrap_or(NO_SPLIT));
    let (lattice, place) = (row.lattice().context("it has no corners")?, format!("{}/{key}", &key[..2]));
    // Each grid follows its own puzzle's split, so its picture must not show the page's other puzzles.
    let own = |whole| if row.shares_page { pictures::own_part(whole, lattice.corners()) } else { whole };
    let portable = |photo: Vec<u8>| {
        if row.shares_page {
            Ok((pictures::jpeg(&own(pictures::in_colour(&photo, page)?))?, "jpg"))
        } else {
            pictures::portable(photo, page)
        }
    };
    Ok(match format {
        Format::Webdataset => {
            let (bytes, ending) = portable(photo)?;
            // Readers take the fields of the first samples for those of all.
            let bytes = if ending == "jpg" { bytes } else { pictures::jpeg(&pictures::in_colour(&bytes, 0)?)? };
            vec![(format!("{key}.jpg"), bytes), (format!("{key}.json"), serde_json::to_vec(&row.flat())?)]
        }
        Format::LabelStudio => {
            let grid = pictures::straightened(
                &pictures::in_colour(&photo, page)?,
                &lattice,
                MARGIN as f32,
                label_studio::SIDE,
            );
            vec![(format!("images/{place}.jpg"), pictures::jpeg(&grid)?)]
        }
        Format::Overlay => {
            let mut image = own(pictures::in_colour(&photo, page)?);
            overlay::draw(&mut image, &lattice, &row.record.reading);
            vec![(
                format!("{}/{}-{key}.jpg", row.split.unwrap_or("photos"), plain_stem(&row.record.image.file)),
                pictures::jpeg(&image)?,
            )]
        }
        Format::Crops => {
            let (picture, reading) = (decode(&pictures::page(&photo, page)?)?, &row.record.reading);
            let sheet = Sheet::from_grids(&reading.digits.unwrap_or_default(), &reading.givens.unwrap_or_default());
            let crop = |cell: Cell| {
                let (mut pixels, mut png) = (Vec::new(), Cursor::new(Vec::new()));
                picture.cut(&CellScores::view(&lattice, cell), CROP_SIDE, &mut pixels);
                GrayImage::from_vec(CROP_SIDE as u32, CROP_SIDE as u32, pixels)
                    .context("it is square")?
                    .write_to(&mut png, ImageFormat::Png)?;
                let is_handwritten = reading.is_handwritten(cell).or(reading.givens.map(|_| sheet[cell].is_entry()));
                let class = match (sheet[cell].digit(), is_handwritten) {
                    (None, _) => "blank".to_owned(),
                    (Some(digit), None) => format!("digit_{}", digit.get()),
                    (Some(digit), Some(false)) => format!("printed_{}", digit.get()),
                    (Some(digit), Some(true)) => format!("handwritten_{}", digit.get()),
                };
                Ok((format!("{split}/{class}/{key}_r{}c{}.png", cell.row() + 1, cell.col() + 1), png.into_inner()))
            };
            Cell::all().map(crop).collect::<anyhow::Result<_>>()?
        }
        _ => {
            let (bytes, ending) = portable(photo)?;
            vec![(format!("{split}/{place}.{ending}"), bytes)]
        }
    })
}

/// As much of a file's name as is safe in a name of ours.
fn plain_stem(file: &str) -> String {
    let stem = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
    stem.chars().take(40).map(|letter| if letter.is_alphanumeric() { letter } else { '_' }).collect()
}

struct Writer<'a> {
    folder: &'a Path,
    options: &'a Options,
    /// The files that grow by a line for each row.
    lists: BTreeMap<String, BufWriter<File>>,
    /// For each split: its samples so far, and its open shard.
    shards: BTreeMap<String, (usize, Option<Shard>)>,
    has_tasks: bool,
}

impl Writer<'_> {
    fn add(&mut self, chunk: Vec<(Row, Vec<u8>)>) -> anyhow::Result<()> {
        let format = self.options.format;
        let rendered = chunk.into_par_iter().map(|(row, photo)| {
            let files = if row.left_out.is_none() { render(format, &row, photo) } else { Ok(Files::new()) };
            files.with_context(|| format!("cannot render {}", row.record.image.file)).map(|files| (row, files))
        });
        for (row, files) in rendered.collect::<anyhow::Result<Vec<_>>>()? {
            let path = row.left_out.is_none().then(|| self.store(&row, &files)).transpose()?;
            let (record, image) = (&row.record, &row.record.image);
            let fate = json!({
                "source": image.source, "file": image.file, "item": image.item, "page": record.page, "grid": record.grid,
                "sha256": record.sha256, "status": row.standing, "labelled_by": row.labelled_by(), "puzzle": row.puzzle,
                "duplicate_of": row.duplicate_of, "split": row.split, "left_out": row.left_out, "path": path,
            });
            writeln!(self.list("inputs.jsonl")?, "{fate}")?;
        }
        Ok(())
    }

    /// Returns where the row went.
    fn store(&mut self, row: &Row, files: &Files) -> anyhow::Result<String> {
        let (split, first) = (row.split.unwrap_or(NO_SPLIT), &files[0].0);
        if self.options.format == Format::Webdataset {
            return Ok(self.add_to_shard(split, files)?);
        }
        files.iter().try_for_each(|(name, bytes)| self.file(name, bytes))?;
        match self.options.format {
            Format::Imagefolder => {
                let mut line = serde_json::to_value(row.flat())?;
                line["file_name"] = Value::from(&first[split.len() + 1..]);
                writeln!(self.list(&format!("{split}/metadata.jsonl"))?, "{line}")?;
            }
            Format::LabelStudio => {
                let as_folder = |url: &str| if url.ends_with(['/', '=']) { url.to_owned() } else { format!("{url}/") };
                let local = || {
                    let name = self.folder.file_name().unwrap_or_default().as_encoded_bytes();
                    format!("/data/local-files/?d={}/", url::form_urlencoded::byte_serialize(name).collect::<String>())
                };
                let task = label_studio::task(
                    row,
                    &(self.options.url_prefix.as_deref().map_or_else(local, as_folder) + first),
                );
                let comma = if std::mem::replace(&mut self.has_tasks, true) { "," } else { "" };
                write!(self.list("tasks.json")?, "{comma}\n{task}")?;
            }
            Format::Crops => return Ok(format!("{split}/*/{}_*.png", row.key())),
            _ => {}
        }
        Ok(first.clone())
    }

    fn add_to_shard(&mut self, split: &str, files: &Files) -> io::Result<String> {
        let (samples, open) = self.shards.entry(split.to_owned()).or_default();
        let name = format!("{split}-{:06}.tar", *samples / self.options.shard_size);
        let mut shard = match open.take() {
            Some(shard) => shard,
            None => tar::Builder::new(BufWriter::new(create(&self.folder.join(&name))?)),
        };
        for (member, bytes) in files {
            let mut header = tar::Header::new_ustar();
            header.set_size(bytes.len() as u64);
            header.set_mode(0o644);
            shard.append_data(&mut header, member, bytes.as_slice())?;
        }
        *samples += 1;
        if *samples % self.options.shard_size == 0 {
            shard.into_inner()?.flush()?
        } else {
            *open = Some(shard)
        }
        Ok(name)
    }

    fn file(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        create(&self.folder.join(name))?.write_all(bytes)
    }

    fn list(&mut self, name: &str) -> io::Result<&mut BufWriter<File>> {
        if !self.lists.contains_key(name) {
            self.lists.insert(name.to_owned(), BufWriter::new(create(&self.folder.join(name))?));
        }
        Ok(self.lists.get_mut(name).expect("it has just been added"))
    }

    fn finish(mut self) -> io::Result<()> {
        self.lists.get_mut("tasks.json").map_or(Ok(()), |tasks| tasks.write_all(b"\n]\n"))?;
        self.shards.into_values().filter_map(|(_, shard)| shard).try_for_each(|shard| shard.into_inner()?.flush())?;
        self.lists.values_mut().try_for_each(Write::flush)
    }
}

fn create(path: &Path) -> io::Result<File> {
    File::create(path).or_else(|_| fs::create_dir_all(path.with_file_name("")).and_then(|()| File::create(path)))
}
