//! Labels in files beside their images: `NAME.dat`, `NAME.txt` or `NAME.json`, in a folder or in archives. A lone
//! archive's own table goes before them, and so does a subfolder's.

use std::io::{self, Read};
use std::ops::ControlFlow;

use ninefold_sources::{ArchiveError, ArchiveFormat, FileEntry, Kind, Storage, read_archive};
use serde_json::{Map, Value};

use crate::text::{MAX_LINE, decoded};
use crate::{Label, LabelError, Labels, TABLE, parse_grid};

pub(crate) fn read(storage: &dyn Storage, name: &str, entries: &[FileEntry]) -> Result<Labels, LabelError> {
    let mut labels = Labels::default();
    let tabled: Vec<&str> = entries.iter().filter_map(|entry| folder_of_table(&entry.name)).collect();
    for entry in entries {
        let unreadable = |cause| LabelError::Read { file: format!("{name} ({})", entry.name), cause };
        let open = || storage.open(entry).map_err(unreadable);
        let format = match storage.kind_by_content(entry) {
            _ if stem(&entry.name).is_some() || Kind::by_name(&entry.name).is_some() => None,
            Ok(Kind::Archive(format)) => Some(format),
            _ => ArchiveFormat::by_name(&entry.name),
        };
        if let Some(folder) = folder_of_table(&entry.name) {
            labels.add_table_of(folder, open()?, name)?;
        } else if tabled.iter().any(|folder| entry.name.starts_with(folder)) {
            // That table speaks for it.
        } else if let Some(format) = format {
            // Among several archives, a member is known by its archive too.
            let folder = if entries.len() > 1 { entry.name.as_str() } else { "" };
            let mut tables = Vec::new();
            let walked = read_archive(open()?, format, &mut |member| {
                // An archive is often made of a folder, and then has everything below that folder's name.
                let path = member.name.trim_start_matches("./");
                if entries.len() == 1 && path == TABLE {
                    tables = vec![(String::new(), member.read()?.unwrap_or_default())];
                    return Ok(ControlFlow::Break(()));
                } else if let Some(within) = folder_of_table(path).filter(|_| entries.len() == 1).map(str::to_owned) {
                    tables.push((within, member.read()?.unwrap_or_default()));
                }
                if stem(&member.name).is_some() && member.size <= MAX_LINE as u64 {
                    labels.add_sidecar(&format!("{folder}/{}", member.name), &*member.read()?.unwrap_or_default())?;
                }
                Ok(ControlFlow::Continue(()))
            });
            walked.map(drop).map_err(|cause| match cause {
                ArchiveError::Io(cause) => unreadable(cause),
                damage => unreadable(io::Error::other(damage)),
            })?;
            if let [(_, table)] = tables.as_slice() {
                return Labels::read(table.as_slice(), name);
            } else if !tables.is_empty() {
                labels = Labels::default();
            }
            tables.iter().try_for_each(|(within, table)| labels.add_table_of(within, table.as_slice(), name))?;
        } else if stem(&entry.name).is_some() && entry.size <= MAX_LINE as u64 {
            labels.add_sidecar(&entry.name, open()?).map_err(unreadable)?;
        }
    }
    Ok(labels)
}

/// With its last slash, if this is a subfolder's table.
fn folder_of_table(name: &str) -> Option<&str> {
    name.strip_suffix(TABLE).filter(|folder| folder.ends_with('/'))
}

pub(crate) fn stem(name: &str) -> Option<&str> {
    let (stem, ending) = name.rsplit_once('.').filter(|_| Kind::by_name(name).is_none())?;
    ["dat", "txt", "json"].iter().any(|known| known.eq_ignore_ascii_case(ending)).then_some(stem)
}

impl Labels {
    /// Its paths start from its own folder, unless they name their source or that folder.
    fn add_table_of(&mut self, folder: &str, table: impl Read, name: &str) -> Result<(), LabelError> {
        let first = self.all.len();
        self.add_table(table, &format!("{name} ({folder}{TABLE})"))?;
        let is_relative =
            |label: &&mut Label| label.source_length == 0 && !label.path.is_empty() && !label.path.contains(folder);
        self.all[first..]
            .iter_mut()
            .filter(is_relative)
            .for_each(|label| label.path = format!("{folder}{}", label.path).into());
        Ok(())
    }

    /// A folder may hold other text too, so a file that is no label is only noted.
    fn add_sidecar(&mut self, name: &str, file: impl Read) -> io::Result<()> {
        let (stem, mut bytes) = (stem(name).unwrap_or(name), Vec::new());
        decoded(file).read_to_end(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes);
        let mut object = match serde_json::from_str(&text) {
            Ok(Value::Object(object)) => object,
            _ => Map::from_iter([("digits".to_owned(), grid_lines(&text).into())]),
        };
        object.retain(|field, _| !["file", "file_name", "filename", "source"].contains(&field.as_str()));
        object.insert(if Kind::by_name(stem) == Some(Kind::Image) { "file" } else { "stem" }.to_owned(), stem.into());
        match self.add_object(&object) {
            Ok(true) => {}
            Ok(false) => self.ignored.push(format!("{}: it has no digits", name.trim_start_matches('/'))),
            Err(problem) => self.ignored.push(format!("{}: {problem}", name.trim_start_matches('/'))),
        }
        Ok(())
    }
}

/// The lines that hold the grid, without any heading, such as the phone and the size in a `.dat` file.
fn grid_lines(text: &str) -> String {
    let is_row = |line: &&str| {
        !line.contains(char::is_alphabetic)
            && line.matches(|cell: char| cell.is_ascii_digit() || cell == '.').count() == 9
    };
    let whole = text.lines().find(|line| parse_grid(line).is_ok());
    let rows: String = text.lines().filter(is_row).collect();
    whole.map_or(if rows.is_empty() { text.to_owned() } else { rows }, str::to_owned)
}
