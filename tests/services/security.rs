//! TLS, secrets and listeners.

use std::io::{Read, Write};
use std::net::TcpStream;

use crate::harness::{column, example, json_lines, wait_until};
use crate::servers::{PASSWORD, Server};
use crate::system::System;

#[test]
fn all_three_servers_are_reached_over_tls_and_only_if_they_are_trusted() {
    let mut system = System::new();
    let servers = system.servers.clone();
    system.set("DATABASE_URL", servers.database_url(&system.id) + "?sslmode=verify-full");
    system.set("AMQP_URL", format!("amqps://ninefold:{PASSWORD}@127.0.0.1:{}", servers.port(Server::RabbitMq) + 1));
    system.set("AWS_ENDPOINT_URL", format!("https://127.0.0.1:{}", servers.port(Server::S3) + 1));
    system.run("doctor").assert_fails(3, "these checks failed: database, broker, storage");

    system.set("SSL_CERT_FILE", servers.folder.join("ca.pem").display());
    let _worker = system.worker("all");
    system.write("a.jpg", example("printed.jpg"));
    system.ok("submit a.jpg --name job --wait");
    assert_eq!(column(&system.ends("job", "finished"), "status"), ["solved"]);
}

#[test]
fn no_secret_appears_in_output_logs_or_the_database() {
    let mut system = System::new();
    system.write("a.jpg", example("printed.jpg"));
    let worker = system.worker("all --log-level trace");
    let (mut said, commands) = (
        String::new(),
        [
            "submit a.jpg --name job --wait",
            "status",
            "status job --json",
            "doctor",
            "migrate",
            "worker --help",
            "submit --help",
        ],
    );
    let mut listen = |system: &System, command: &str| {
        let ran = system.run(command);
        said += &(ran.stdout + &ran.stderr);
        ran.code
    };
    assert!(commands.iter().all(|command| listen(&system, command) == Some(0)));
    assert_eq!(
        listen(&system, &format!("submit s3://b/k --name x --source-endpoint http://key:{PASSWORD}@127.0.0.1:1")),
        Some(2)
    );
    assert_eq!(listen(&system, &format!("submit s3://key:{PASSWORD}@b/k --name x")), Some(2));
    let rows = "SELECT to_jsonb(runs) FROM runs UNION ALL SELECT to_jsonb(tasks) FROM tasks UNION ALL SELECT to_jsonb(objects) FROM objects";
    assert_eq!(
        system.count(&format!("SELECT count(*) FROM ({rows}) AS all_rows WHERE to_jsonb::text LIKE '%{PASSWORD}%'")),
        0
    );

    // Wrong passwords, which servers refuse, and addresses that do not parse.
    let sound = [("DATABASE_URL", system.servers.database_url(&system.id)), ("AMQP_URL", system.servers.amqp_url())];
    for spoilt in [format!("{PASSWORD}x"), format!("x/{PASSWORD}"), format!("[x]#{PASSWORD}")] {
        sound.iter().for_each(|(name, url)| system.set(name, url.replace(PASSWORD, &spoilt)));
        system.set("AWS_SECRET_ACCESS_KEY", &spoilt);
        assert!(["doctor", "status", "migrate"].iter().all(|command| listen(&system, command) != Some(0)));
        let refused = system.worker("solver --log-level trace");
        wait_until("the worker has complained", || {
            ["trying again", "is not valid"].iter().any(|text| refused.log().contains(text))
        });
    }
    assert!(!(said.clone() + &system.logs()).contains(PASSWORD), "{said}");

    let claimed = json_lines(&worker.log()).into_iter().find(|line| line["message"] == "claimed").unwrap();
    assert_eq!((&claimed["span"]["run"], &claimed["span"]["batch"]), (&"job".into(), &1.into()));
}

#[test]
fn a_port_alone_listens_on_loopback_and_readiness_follows_the_servers() {
    let system = System::unprepared(crate::servers::Servers::shared());
    let worker = system.worker("solver --listen :0");
    worker.wait_for_log("serving health checks");
    let address = column(&json_lines(worker.log().lines().next().unwrap()), "address").remove(0);
    assert!(address.starts_with("127.0.0.1:"));
    let code = |path: &str| {
        let (mut stream, mut reply) = (TcpStream::connect(&address).unwrap(), String::new());
        write!(stream, "GET {path} HTTP/1.0\r\n\r\n").unwrap();
        stream.read_to_string(&mut reply).unwrap();
        reply[9..12].to_owned()
    };
    assert_eq!([code("/healthz"), code("/readyz")], ["200", "503"]);
    system.prepare();
    wait_until("the worker is ready", || code("/readyz") == "200");
}
