//! The settings that lead to the servers. They can hold passwords, so they are taken as plain text, which clap never
//! quotes back, and are parsed by code that does not either.

use ninefold_services::postgres::Store;
use ninefold_services::queue::Broker;
use ninefold_sources::s3::S3Url;

use crate::cli::exit::usage;
use crate::servers;
pub(crate) use crate::servers::{tokio, work_storage};

fn required<'a>(value: &'a Option<String>, variable: &str, meaning: &str) -> anyhow::Result<&'a str> {
    value
        .as_deref()
        .filter(|value| !value.is_empty())
        .ok_or_else(|| usage(format!("{variable} is not set; it names {meaning}")))
}

#[derive(clap::Args)]
pub(crate) struct DatabaseOption {
    /// PostgreSQL, as postgres://user:password@host/database
    #[arg(
        long,
        env = "DATABASE_URL",
        value_name = "URL",
        hide_env_values = true,
        help_heading = "Servers",
        global = true
    )]
    pub database_url: Option<String>,
}

impl DatabaseOption {
    pub(crate) fn is_set(&self) -> bool {
        self.database_url.as_ref().is_some_and(|url| !url.is_empty())
    }

    fn url(&self) -> anyhow::Result<&str> {
        required(&self.database_url, "DATABASE_URL", "the services' PostgreSQL database")
    }

    /// Reaches no server yet.
    pub(crate) fn store(&self, connections: u32) -> anyhow::Result<Store> {
        Ok(servers::store(self.url()?, connections)?)
    }

    /// Fails at once if the server is away or the tables are missing.
    pub(crate) fn connect(&self) -> anyhow::Result<Store> {
        Ok(servers::connect(self.url()?)?)
    }
}

#[derive(clap::Args)]
pub(crate) struct BrokerOptions {
    /// RabbitMQ, as amqp://user:password@host/vhost, or amqps:// for TLS
    #[arg(long, env = "AMQP_URL", value_name = "URL", hide_env_values = true, help_heading = "Servers")]
    amqp_url: Option<String>,
    /// Starts the names of the queues; each database needs its own, or its own virtual host
    #[arg(long, env = "NINEFOLD_QUEUE_PREFIX", value_name = "NAME", default_value = "ninefold", value_parser = short_name, help_heading = "Servers")]
    queue_prefix: String,
}

impl BrokerOptions {
    pub(crate) fn is_set(&self) -> bool {
        self.amqp_url.as_ref().is_some_and(|url| !url.is_empty())
    }

    pub(crate) fn broker(&self) -> anyhow::Result<Broker> {
        Ok(Broker::new(required(&self.amqp_url, "AMQP_URL", "the services' RabbitMQ broker")?, &self.queue_prefix)?)
    }
}

#[derive(clap::Args)]
pub(crate) struct WorkOption {
    /// Where uploads, staged batches, logits and models are kept, as s3://bucket/prefix
    #[arg(
        long,
        env = "NINEFOLD_WORK_URL",
        value_name = "URL",
        hide_env_values = true,
        help_heading = "Servers",
        global = true
    )]
    work_url: Option<String>,
}

impl WorkOption {
    pub(crate) fn is_set(&self) -> bool {
        self.work_url.as_ref().is_some_and(|url| !url.is_empty())
    }

    pub(crate) fn url(&self) -> anyhow::Result<S3Url> {
        let url = required(
            &self.work_url,
            "NINEFOLD_WORK_URL",
            "the s3:// prefix under which the services keep their objects",
        )?;
        url.parse().map_err(|error| usage(format!("NINEFOLD_WORK_URL is not valid: {error}")))
    }
}

/// The name of a run, or the prefix of the queues.
pub(crate) fn short_name(text: &str) -> Result<String, &'static str> {
    let is_valid = (1..=200).contains(&text.len()) && !text.contains(char::is_control) && text.trim() == text;
    is_valid
        .then(|| text.to_owned())
        .ok_or("a name has 1 to 200 bytes, no control characters, and no space at either end")
}
