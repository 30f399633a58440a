//! `ninefold relocate`: tells a run folder where a source has gone.

use std::ffi::OsString;
use std::path::PathBuf;

use ninefold_record::RunFolder;

use crate::cli::exit::say;
use crate::cli::sources::AccessOptions;
use crate::cli::stdout::counted;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A run folder
    run: PathBuf,
    /// Where the folder or archive is now: a path, or an s3:// address
    to: OsString,
    /// Which of the run's sources it is, if it has several
    #[arg(long, env = "NINEFOLD_MOVED_SOURCE", value_name = "NAME")]
    source: Option<String>,
    #[command(flatten)]
    access: AccessOptions,
}

pub(crate) fn run(Args { run, to, source, access }: Args) -> anyhow::Result<()> {
    let found = access.opener().relocate(&RunFolder::open(&run)?, source.as_deref(), &to)?;
    say(format_args!(
        "{} now reads {}. The hash of {} there was checked.",
        run.display(),
        to.display(),
        counted(found, "image")
    ));
    Ok(())
}
