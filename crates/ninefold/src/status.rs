//! `ninefold status`: how far a run has come.

use std::io::Write;
use std::path::PathBuf;

use ninefold_record::{FolderError, RunFolder, State, Tally};

use crate::options::JsonOption;
use crate::summary::Summary;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A run folder
    run: PathBuf,
    #[command(flatten)]
    format: JsonOption,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let mut folder = RunFolder::open(&args.run)?;
    if folder.manifest.state == State::Unfinished {
        let mut counts = Tally::default();
        folder.read(|_, records| {
            records.iter().for_each(|record| counts.count(record));
            Ok::<_, FolderError>(())
        })?;
        folder.manifest.counts = counts;
    }
    let (manifest, mut out) = (&folder.manifest, std::io::stdout().lock());
    if args.format.json {
        return Ok(writeln!(out, "{}", serde_json::to_string(manifest)?)?);
    }
    let (mode, model) = (manifest.settings.mode, manifest.settings.model.networks);
    writeln!(out, "{}: {} (mode {mode}, model {model:.12})", args.run.display(), manifest.state)?;
    write!(out, "{}", Summary { counts: &manifest.counts, skipped: &manifest.skipped, problems: &manifest.problems })?;
    if manifest.state == State::Unfinished {
        writeln!(out, "Unless it is still going, the command that started it will finish it.")?;
    }
    Ok(())
}
