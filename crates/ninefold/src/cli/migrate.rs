//! `ninefold migrate`: creates or updates the services' tables.

use crate::cli::exit::say;
use crate::cli::servers::{DatabaseOption, tokio};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Also create a role with this password that may only read the documented tables and views, as Grafana does
    #[arg(long, env = "NINEFOLD_READER_PASSWORD", value_name = "PASSWORD", hide_env_values = true)]
    reader_password: Option<String>,
    /// The name of that role
    #[arg(long, env = "NINEFOLD_READER", value_name = "NAME", default_value = "ninefold_reader")]
    reader: String,
    #[command(flatten)]
    database: DatabaseOption,
}

pub(crate) fn run(Args { reader_password, reader, database }: &Args) -> anyhow::Result<()> {
    let store = database.store(1)?;
    tokio().block_on(async {
        store.ping().await?;
        store.migrate().await?;
        match reader_password.as_ref().filter(|password| !password.is_empty()) {
            Some(password) => store.admit_reader(reader, password).await,
            None => Ok(()),
        }
    })?;
    say(format_args!("The tables at {} are up to date.", store.server()));
    Ok(())
}
