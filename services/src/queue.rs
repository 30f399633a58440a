//! The queues in RabbitMQ. A message carries only a task's id, and Postgres knows the rest, so a message may be
//! lost or come twice without harm.
//!
//! A connection that fails is dropped and made anew by its owner, because lapin's own recovery can hang.

use std::time::Duration;

use futures_util::StreamExt;
use lapin::options::{BasicConsumeOptions, BasicPublishOptions, QueueDeclareOptions};
use lapin::types::{AMQPValue, FieldTable};
use lapin::{Acker, BasicProperties, Channel, Confirmation, Connection, ConnectionProperties, Consumer};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
const DEAD_LETTERS: &str = "dead";
/// Dead letters are kept for someone to look at. Beyond this many, the oldest go.
const MAX_DEAD_LETTERS: i64 = 10_000;
/// A broker that is out of memory or disk stops reading from whoever publishes.
const TIMEOUT: Duration = Duration::from_secs(15);
/// Heartbeats this often, in seconds, notice a broker that has vanished.
const HEARTBEAT: u16 = 20;
const PERSISTENT: u8 = 2;

#[derive(Debug, thiserror::Error)]
pub enum QueueError {
    #[error(
        "AMQP_URL is not valid; it looks like amqp://user:password@host:5672/vhost, with special characters percent-encoded"
    )]
    InvalidUrl,
    #[error("RabbitMQ at {server}: {cause}")]
    Unavailable { server: String, cause: String },
}

/// Where the broker is. It shows itself without its password.
#[derive(Clone)]
pub struct Broker {
    url: String,
    server: String,
    /// Starts the name of each queue.
    prefix: String,
}

impl Broker {
    pub fn new(url: &str, prefix: &str) -> Result<Self, QueueError> {
        let mut url = url::Url::parse(url).map_err(|_| QueueError::InvalidUrl)?;
        if !url.query_pairs().any(|(name, _)| name == "heartbeat") {
            url.query_pairs_mut().append_pair("heartbeat", &HEARTBEAT.to_string());
        }
        // A bare slash is how most people write the default virtual host, but the standard reads it as an empty name.
        if url.path() == "/" {
            url.set_path("/%2f");
        }
        let parsed: lapin::uri::AMQPUri = url.as_str().parse().map_err(|_| QueueError::InvalidUrl)?;
        if url.path().contains('@') || url.fragment().is_some() {
            return Err(QueueError::InvalidUrl);
        }
        let server = format!("{}:{}", parsed.authority.host, parsed.authority.port);
        Ok(Self { url: url.into(), server, prefix: prefix.to_owned() })
    }

    pub fn server(&self) -> &str {
        &self.server
    }

    pub async fn connect(&self) -> Result<Session, QueueError> {
        self.guarded(async {
            let connection =
                Connection::connect(&self.url, ConnectionProperties::default().with_connection_name("ninefold".into()))
                    .await?;
            let channel = connection.create_channel().await?;
            channel.confirm_select(Default::default()).await?;
            let session = Session { broker: self.clone(), channel, connection };
            session.declare(DEAD_LETTERS, [("x-max-length", AMQPValue::LongLongInt(MAX_DEAD_LETTERS))]).await?;
            Ok(session)
        })
        .await
    }

    async fn guarded<T>(&self, request: impl Future<Output = lapin::Result<T>>) -> Result<T, QueueError> {
        let reply = tokio::time::timeout(TIMEOUT, request).await.map_err(|_| self.unavailable("it does not answer"))?;
        reply.map_err(|error| self.unavailable(error))
    }

    fn unavailable(&self, cause: impl ToString) -> QueueError {
        QueueError::Unavailable { server: self.server.clone(), cause: cause.to_string() }
    }

    /// A queue that lasts just as long as a worker's connection. A message for it comes back if it is gone.
    fn lifeline(&self, worker: i64) -> String {
        self.full_name(&format!("worker.{worker:016x}"))
    }

    fn full_name(&self, queue: &str) -> String {
        format!("{}.{queue}", self.prefix)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Depth {
    /// Messages that no consumer holds.
    pub ready: u32,
    pub consumers: u32,
}

/// One connection.
pub struct Session {
    broker: Broker,
    channel: Channel,
    connection: Connection,
}

#[derive(Serialize, Deserialize)]
struct Message {
    version: u32,
    task: Option<i64>,
}

impl Session {
    /// Whether the broker has stopped reading from it. Such a connection cannot even be closed, so it is best kept.
    pub fn is_blocked(&self) -> bool {
        self.connection.status().connected() && self.connection.status().blocked()
    }

    /// Creates the queue if it is missing.
    pub async fn depth(&self, queue: &str) -> Result<Depth, QueueError> {
        if self.is_blocked() {
            return Err(self.broker.unavailable("it takes no messages, for lack of memory or disk"));
        }
        let dead_letters = [
            ("x-dead-letter-exchange", AMQPValue::LongString("".into())),
            ("x-dead-letter-routing-key", AMQPValue::LongString(self.broker.full_name(DEAD_LETTERS).into())),
            // Attempts are counted in Postgres, and the broker's default differs between its versions.
            ("x-delivery-limit", AMQPValue::LongLongInt(1_000_000)),
        ];
        self.broker.guarded(self.declare(queue, dead_letters)).await
    }

    /// Returns once the broker has confirmed every message.
    pub async fn publish(&self, queue: &str, tasks: &[i64]) -> Result<(), QueueError> {
        let publish = async {
            let mut confirmations = Vec::new();
            for &task in tasks {
                let body = serde_json::to_vec(&Message { version: VERSION, task: Some(task) })
                    .expect("a message is valid JSON");
                let options = BasicPublishOptions { mandatory: true, ..Default::default() };
                let properties = BasicProperties::default()
                    .with_delivery_mode(PERSISTENT)
                    .with_content_type("application/json".into());
                confirmations.push(
                    self.channel
                        .basic_publish("".into(), self.broker.full_name(queue).into(), options, &body, properties)
                        .await?,
                );
            }
            futures_util::future::try_join_all(confirmations).await
        };
        // A message that no queue took comes back inside an `Ack`.
        let all_taken =
            self.broker.guarded(publish).await?.iter().all(|reply| matches!(reply, Confirmation::Ack(None)));
        if all_taken { Ok(()) } else { Err(self.broker.unavailable("it refused a message")) }
    }

    /// Whether the connection on which this worker has subscribed is still open.
    pub async fn is_connected(&self, worker: i64) -> Result<bool, QueueError> {
        let (queue, options) =
            (self.broker.lifeline(worker), BasicPublishOptions { mandatory: true, ..Default::default() });
        let ask = async {
            self.channel.basic_publish("".into(), queue.into(), options, &[], Default::default()).await?.await
        };
        Ok(!matches!(self.broker.guarded(ask).await?, Confirmation::Ack(Some(_))))
    }

    /// The broker hands out at most `at_once` messages that have not been settled.
    pub async fn subscribe(self, queue: &str, at_once: u16, worker: i64) -> Result<Subscription, QueueError> {
        self.depth(queue).await?;
        let consume = async {
            let mut holds_nothing = FieldTable::default();
            holds_nothing.insert("x-queue-type".into(), AMQPValue::LongString("classic".into()));
            holds_nothing.insert("x-max-length".into(), AMQPValue::LongLongInt(0));
            let own = QueueDeclareOptions { exclusive: true, ..Default::default() };
            self.channel.queue_declare(self.broker.lifeline(worker).into(), own, holds_nothing).await?;
            self.channel.basic_qos(at_once, Default::default()).await?;
            self.channel
                .basic_consume(
                    self.broker.full_name(queue).into(),
                    "".into(),
                    BasicConsumeOptions::default(),
                    FieldTable::default(),
                )
                .await
        };
        Ok(Subscription { consumer: self.broker.guarded(consume).await?, session: self })
    }

    async fn declare(
        &self,
        queue: &str,
        arguments: impl IntoIterator<Item = (&str, AMQPValue)>,
    ) -> lapin::Result<Depth> {
        let mut table = FieldTable::default();
        table.insert("x-queue-type".into(), AMQPValue::LongString("quorum".into()));
        for (name, value) in arguments {
            table.insert(name.into(), value);
        }
        let options = QueueDeclareOptions { durable: true, ..Default::default() };
        let queue = self.channel.queue_declare(self.broker.full_name(queue).into(), options, table).await?;
        Ok(Depth { ready: queue.message_count(), consumers: queue.consumer_count() })
    }
}

pub struct Subscription {
    consumer: Consumer,
    session: Session,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Task(i64),
    /// From a later version of Ninefold.
    Unknown,
    Malformed,
}

pub struct Delivery {
    pub content: Content,
    acker: Acker,
}

impl Subscription {
    pub async fn next(&mut self) -> Result<Delivery, QueueError> {
        let broker = &self.session.broker;
        let delivery = self.consumer.next().await.ok_or_else(|| broker.unavailable("it ended the subscription"))?;
        let delivery = delivery.map_err(|error| broker.unavailable(error))?;
        let content = match serde_json::from_slice(&delivery.data) {
            Ok(Message { version: VERSION, task: Some(task) }) => Content::Task(task),
            Ok(Message { version, .. }) if version > VERSION => Content::Unknown,
            _ => Content::Malformed,
        };
        Ok(Delivery { content, acker: delivery.acker })
    }
}

impl Delivery {
    /// Removes the message: a malformed one to the dead letters. If the connection is gone, the message comes again,
    /// which does no harm.
    pub async fn settle(&self) {
        let settled = async {
            match self.content {
                Content::Malformed => self.acker.reject(Default::default()).await,
                Content::Task(_) | Content::Unknown => self.acker.ack(Default::default()).await,
            }
        };
        tokio::time::timeout(TIMEOUT, settled).await.ok();
    }
}
