//! The services, against real PostgreSQL, RabbitMQ and S3 servers that the tests install and start on loopback.
#![cfg(unix)]

#[allow(dead_code, reason = "each test binary uses a part of it")]
#[path = "../harness/mod.rs"]
mod harness;

mod bounds;
mod crashes;
mod living;
mod outages;
mod pages;
mod progress;
mod quality;
mod released;
mod security;
mod servers;
mod sources;
mod steering;
mod system;
mod upgrades;
