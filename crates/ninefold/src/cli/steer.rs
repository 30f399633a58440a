//! `ninefold cancel`, `retry` and `delete`.

use ninefold_services::postgres::{Run, RunState, Store};
use ninefold_services::runs;
use ninefold_sources::s3::S3;

use crate::cli::exit::say;
use crate::cli::options::JsonOption;
use crate::cli::servers::{DatabaseOption, tokio, work_storage};
use crate::cli::wait::WaitOption;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The name of a run on the services
    run: String,
    #[command(flatten)]
    database: DatabaseOption,
}

#[derive(clap::Args)]
pub(crate) struct RetryArgs {
    #[command(flatten)]
    target: Args,
    #[command(flatten)]
    wait: WaitOption,
    #[command(flatten)]
    format: JsonOption,
}

#[derive(clap::Args)]
pub(crate) struct DeleteArgs {
    #[command(flatten)]
    target: Args,
    /// Delete it even though people's decisions go with it
    #[arg(long)]
    with_decisions: bool,
}

impl Args {
    fn open(&self) -> anyhow::Result<(Store, S3, Run)> {
        let store = self.database.connect()?;
        let run = tokio().block_on(store.run(&self.run))?;
        Ok((store, work_storage(), run))
    }
}

pub(crate) fn cancel(args: Args) -> anyhow::Result<()> {
    let (store, s3, run) = args.open()?;
    match tokio().block_on(runs::cancel(&store, &s3, &run))? {
        RunState::Running => say(format_args!("Cancelled {:?}. Its records so far are kept.", run.name)),
        _ if run.watch_seconds.is_some() => say(format_args!("{:?} is no longer watched.", run.name)),
        state => say(format_args!("{:?} had already ended as {state}.", run.name)),
    }
    Ok(())
}

pub(crate) fn retry(args: RetryArgs) -> anyhow::Result<()> {
    let (store, s3, run) = args.target.open()?;
    if tokio().block_on(runs::retry(&store, &s3, &run))? {
        say(format_args!("Trying again what is left of {:?}.", run.name));
        tell_of_new_rules(&run);
    } else {
        say(format_args!("{:?} has nothing that another try would change.", run.name));
    }
    args.wait.conclude(&store, &run.name, args.format.json)
}

/// For a run that has just been opened again.
pub(crate) fn tell_of_new_rules(run: &Run) {
    if run.spec.settings.has_earlier_rules() {
        say("It follows the rules of an earlier version, so all its images are solved again. Decisions stay.");
    }
}

pub(crate) fn delete(args: DeleteArgs) -> anyhow::Result<()> {
    let (store, s3, run) = args.target.open()?;
    tokio().block_on(runs::delete(&store, &s3, &run, args.with_decisions))?;
    say(format_args!("Deleted {:?}.", run.name));
    Ok(())
}
