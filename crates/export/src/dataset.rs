//! The formats that are a folder with pictures. Each has a card, a manifest, and a list of what became of every record.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::Context;
use ninefold_record::{Decisions, Reviewed, StoredRun};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::card::card;
use crate::fetch::{AT_ONCE, Fetcher};
use crate::photos::Decoded;
use crate::render::{Files, Rendered, render};
use crate::row::{Row, each_page};
use crate::{Format, Options, Photo, Photos, Totals, label_studio};

/// Rows are rendered in parallel once there are this many, or their photos take this many bytes.
const CHUNK_ROWS: usize = 64;
const CHUNK_BYTES: usize = 32 << 20;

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
    let (fetcher, mut totals) = (Fetcher { run, options, photos: Photos::default() }, Totals::default());
    let (mut pages, mut chunk) = (Vec::new(), Vec::new());
    let mut take = |pages| {
        for (page, photo) in fetcher.with_photos(pages)? {
            totals.count(&page);
            chunk.push((page, photo));
            let bytes: usize = chunk.iter().flat_map(|(_, photo)| photo).map(Photo::size).sum();
            if chunk.iter().map(|(rows, _)| rows.len()).sum::<usize>() >= CHUNK_ROWS || bytes >= CHUNK_BYTES {
                writer.add(std::mem::take(&mut chunk))?;
            }
        }
        anyhow::Ok(())
    };
    each_page(run, decisions, options, |page| {
        pages.push(page);
        if pages.len() == AT_ONCE { take(std::mem::take(&mut pages)) } else { Ok(()) }
    })?;
    take(pages)?;
    writer.add(chunk)?;
    let review = Reviewed::of(decisions, run.notes()?, run.settings().rules);
    let manifest = json!({
        "ninefold": env!("CARGO_PKG_VERSION"),
        "run": run.name(),
        "finished": run.is_finished(),
        "model": run.settings().model,
        "mode": run.settings().mode,
        "options": options,
        "totals": totals,
        "review": review,
    });
    writer.file("manifest.json", format!("{manifest:#}\n").as_bytes())?;
    writer.file("README.md", card(&manifest, run.settings(), &review)?.as_bytes())?;
    writer.finish()?;
    Ok(totals)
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
    fn add(&mut self, chunk: Vec<(Vec<Row>, Option<Photo>)>) -> anyhow::Result<()> {
        let options = self.options;
        let rendered = chunk.into_par_iter().flat_map_iter(|(rows, photo)| {
            let page = photo.map(Decoded::new);
            rows.into_iter().map(move |row| {
                let wanted = page.as_ref().filter(|_| row.left_out.is_none());
                let files = wanted.map_or_else(|| Ok(Rendered::default()), |page| render(options, &row, page));
                files.with_context(|| format!("cannot render {}", row.record.image.file)).map(|files| (row, files))
            })
        });
        for (row, files) in rendered.collect::<anyhow::Result<Vec<_>>>()? {
            let path = row.left_out.is_none().then(|| self.store(&row, files)).transpose()?;
            let (record, image) = (&row.record, &row.record.image);
            let fate = json!({
                "source": image.source, "file": image.file, "item": image.item, "page": record.page, "grid": record.grid,
                "sha256": record.sha256, "status": row.standing, "labelled_by": row.labelled_by(), "puzzle": row.puzzle,
                "duplicate_of": row.duplicate_of, "split": row.split, "left_out": row.left_out, "path": path,
            });
            writeln!(self.list("inputs.jsonl")?, "{}", row.own.added_to(fate))?;
        }
        Ok(())
    }

    /// Returns where the row went.
    fn store(&mut self, row: &Row, Rendered { mut files, corners }: Rendered) -> anyhow::Result<String> {
        let (split, first) = (row.split_name(), files[0].0.clone());
        if self.options.format == Format::Webdataset {
            files.push((format!("{}.json", row.key()), serde_json::to_vec(&row.sample(corners)?)?));
            return Ok(self.add_to_shard(split, &files)?);
        }
        files.iter().try_for_each(|(name, bytes)| self.file(name, bytes))?;
        match self.options.format {
            Format::Imagefolder | Format::Grids => {
                let mut line = row.sample(corners)?;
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
                    &(self.options.url_prefix.as_deref().map_or_else(local, as_folder) + &first),
                    self.options.side(label_studio::SIDE),
                );
                let comma = if std::mem::replace(&mut self.has_tasks, true) { "," } else { "" };
                write!(self.list("tasks.json")?, "{comma}\n{task}")?;
            }
            Format::Crops => return Ok(format!("{split}/*/{}_*.png", row.key())),
            _ => {}
        }
        Ok(first)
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
