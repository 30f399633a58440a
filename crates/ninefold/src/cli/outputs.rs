//! Keeps a command from writing over anything that it reads.

use std::fs;
use std::path::{Path, PathBuf};

use ninefold_labels::Labels;
use ninefold_model::Bundle;
use ninefold_record::RunFolder;
use ninefold_sources::{Kind, LocalStorage, Storage};
use same_file::is_same_file;

use crate::cli::exit::usage;

/// Refuses, before any work is done, each of the `outputs` that is one of the `inputs` or a label file in one of them.
/// Runs, models, photos and archives are never written over, whether the command reads them or not.
pub(crate) fn ensure_apart<'a>(
    outputs: impl IntoIterator<Item = &'a PathBuf>,
    inputs: &[Option<&Path>],
) -> anyhow::Result<()> {
    let mut taken = Vec::new();
    for output in outputs {
        let file = fs::canonicalize(output).or_else(|_| std::path::absolute(output)).unwrap_or(output.clone());
        let why = match file.is_file() {
            _ if RunFolder::owns(&file) => "is part of a run",
            true if inputs.iter().flatten().any(|input| is_read_from(input, &file)) => {
                "is one of this command's inputs"
            }
            true if is_part_of_a_model(&file) => "is part of a model",
            true if holds_photos(&file) => "is a photo or an archive",
            is_file if taken.contains(&file) && (is_file || !file.exists()) => "is named for two outputs",
            _ => {
                taken.push(file);
                continue;
            }
        };
        return Err(usage(format!("{} {why}; choose another file", output.display())));
    }
    Ok(())
}

fn is_read_from(input: &Path, file: &Path) -> bool {
    if input.is_file() {
        return is_same_file(input, file).unwrap_or(false);
    }
    input.canonicalize().is_ok_and(|folder| file.starts_with(folder)) && Labels::may_be_in(&name_of(file))
}

fn is_part_of_a_model(file: &Path) -> bool {
    Bundle::open(&file.with_file_name("")).is_ok_and(|bundle| bundle.files().contains_key(&name_of(file)))
}

fn holds_photos(file: &Path) -> bool {
    let kind = LocalStorage::new(file, None).and_then(|storage| storage.kind_by_content(&storage.list()?.entries[0]));
    matches!(kind, Ok(Kind::Image | Kind::Archive(_)))
}

fn name_of(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
