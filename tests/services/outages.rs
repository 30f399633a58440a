//! Servers go away, and messages are lost, doubled or garbled.

use crate::harness::wait_until;
use crate::servers::{ALL, Server, Servers};
use crate::system::System;

#[test]
fn workers_start_before_their_servers_and_outlive_a_restart_of_each() {
    let servers = Servers::stopped();
    let system = System::unprepared(servers.clone());
    let mut worker = system.worker("all --staging-limit 1");
    worker.wait_for_log("cannot reach PostgreSQL");
    servers.start(&ALL);
    system.prepare();

    for server in [Server::RabbitMq, Server::Postgres, Server::S3] {
        system.submit_photos("tar.gz");
        system.wait_for_task("stage = 'perception' AND state = 'working'");
        // Frozen, so that the run is still under way when the server has gone.
        worker.signal("STOP");
        servers.stop(server);
        let before = worker.log().len();
        worker.signal("CONT");
        wait_until("the worker misses the server", || {
            worker.log()[before..]
                .contains(&format!("{server:?}").replace("Mq", "MQ").replace("Postgres", "PostgreSQL"))
        });
        servers.start(&[server]);
        system.finishes_as_run_does();
        system.ok("delete job");
    }
    assert!(!worker.has_exited());
}

#[test]
fn purging_the_queues_loses_nothing() {
    let system = System::new();
    let mut workers = system.workers(&["coordinator --lease 8s"]);
    system.submit_photos("tar");
    for stage in ["ingest", "perception", "solver"] {
        system.wait_for_task(&format!("stage = '{stage}' AND state = 'queued'"));
        wait_until("messages have been purged", || {
            system.with_queue(stage, async |channel, name| channel.queue_purge(name.into(), Default::default()).await)
                > 0
        });
        workers.push(system.worker(stage));
    }
    system.finishes_as_run_does();
}

#[test]
fn a_message_that_comes_twice_has_its_effect_once() {
    let system = System::new();
    let mut workers = system.workers(&["coordinator"]);
    system.submit_photos("zip");
    for stage in ["ingest", "perception", "solver"] {
        system.wait_for_task(&format!("stage = '{stage}' AND state = 'queued'"));
        for task in [1, 2, 3, 4, 1, 2, 3, 4, 99] {
            system.publish(stage, &format!(r#"{{"version": 1, "task": {task}}}"#));
        }
        workers.extend(system.workers(&[stage, stage]));
    }
    system.finishes_as_run_does();
    assert_eq!(system.logs().matches("claimed").count(), 1 + 3 + 3);
}

#[test]
fn a_malformed_message_is_dead_lettered_and_counted() {
    let system = System::new();
    let _worker = system.worker("all");
    system.submit_photos("tar");
    system.wait_for_task("stage = 'perception'");
    for body in ["not JSON", r#"{"version": 1}"#, r#"{"version": 2, "from": "a later release"}"#] {
        system.publish("perception", body);
    }
    system.finishes_as_run_does();
    wait_until("both have arrived", || system.queue_length("dead") == 2);
    assert_eq!(system.status("")["dead_letters"], 2);
}
