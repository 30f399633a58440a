//! `ninefold export`: a run's records, in a format for other tools.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::exit::{say, usage};
use crate::servers::DatabaseOption;
use crate::stored::Stored;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A run folder, or the name of a run on the services
    run: OsString,
    #[arg(long, env = "NINEFOLD_FORMAT", value_enum, default_value_t = Format::Jsonl)]
    format: Format,
    /// The file to write, which appears only once it is complete [default: standard output]
    #[arg(long, short, env = "NINEFOLD_EXPORT_OUT", value_name = "PATH")]
    out: Option<PathBuf>,
    #[command(flatten)]
    database: DatabaseOption,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// One record a line, as in results.jsonl
    Jsonl,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let run = Stored::open(&args.run, &args.database)?;
    if !run.is_finished() {
        say(format_args!("warning: {} is unfinished, so these are only its records so far", args.run.display()));
    }
    let Some(path) = args.out.filter(|path| path.as_os_str() != "-") else {
        return write(&run, args.format, io::stdout().lock());
    };
    to_file(&run, args.format, &path).with_context(|| format!("cannot export to {}", path.display()))
}

fn to_file(run: &Stored, format: Format, path: &Path) -> anyhow::Result<()> {
    // A link is written through, and a device or a pipe is written to; neither is replaced.
    let path = std::path::absolute(path.canonicalize().as_deref().unwrap_or(path))?;
    if path.exists() && !path.is_file() {
        return write(run, format, File::options().write(true).open(path).map_err(usage)?);
    }
    if ninefold_record::RunFolder::owns(&path) {
        return Err(usage("that file is part of a run"));
    }
    let folder = path.parent().unwrap_or(&path);
    let draft =
        tempfile::Builder::new().make_in(folder, |path| File::create_new(path)).map_err(|error| usage(error.kind()))?;
    write(run, format, &draft)?;
    draft.as_file().sync_data()?;
    draft.persist(&path)?;
    Ok(())
}

fn write(run: &Stored, Format::Jsonl: Format, out: impl Write) -> anyhow::Result<()> {
    let (mut out, mut line) = (BufWriter::with_capacity(1 << 16, out), Vec::new());
    run.each_record(|record| {
        line.clear();
        record.write_line(&mut line);
        Ok(out.write_all(&line)?)
    })?;
    Ok(out.flush()?)
}
