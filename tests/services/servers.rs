//! Throwaway servers, run by `deploy/local/serve`. Each ends when its standard input closes, as it does when the
//! test process ends in any way.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, LazyLock, Mutex};

use aws_sdk_s3::config::{Credentials, Region, RequestChecksumCalculation};
use sqlx::{Connection, PgConnection};

use crate::harness::{repository, wait_until};

pub(crate) const PASSWORD: &str = "s3cr3tOfTheTests";
pub(crate) const BUCKET: &str = "tests";

pub(crate) fn block_on<T>(future: impl Future<Output = T>) -> T {
    static RUNTIME: LazyLock<tokio::runtime::Runtime> = LazyLock::new(|| tokio::runtime::Runtime::new().unwrap());
    RUNTIME.block_on(future)
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Server {
    Postgres,
    RabbitMq,
    S3,
}

pub(crate) const ALL: [Server; 3] = [Server::Postgres, Server::RabbitMq, Server::S3];

pub(crate) struct Servers {
    pub folder: PathBuf,
    first_port: u16,
    running: Mutex<[Option<Child>; 3]>,
    /// Holds the block of ports, and removes the folder once its input closes.
    _reservation: (TcpListener, Child),
}

impl Servers {
    /// For the tests that leave the servers running. Each has its own database, queues and prefix there.
    pub(crate) fn shared() -> Arc<Self> {
        static SHARED: LazyLock<Arc<Servers>> = LazyLock::new(|| {
            let servers = Servers::stopped();
            servers.start(&ALL);
            servers
        });
        Arc::clone(&SHARED)
    }

    pub(crate) fn stopped() -> Arc<Self> {
        let installed =
            Command::new(repository().join("deploy/local/install")).stderr(Stdio::inherit()).output().unwrap();
        assert!(installed.status.success(), "the servers could not be installed");
        let folder = tempfile::tempdir().unwrap().keep();
        let janitor = Command::new("sh")
            .args(["-c", "cat; sleep 10; rm -rf \"$0\""])
            .arg(&folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn();
        fs::write(folder.join("password"), PASSWORD).unwrap();

        let openssl = format!("{}/bin/openssl", String::from_utf8(installed.stdout).unwrap().trim());
        for request in [
            "-keyout ca.key -out ca.pem -subj /CN=ninefold-tests",
            "-keyout key.pem -out cert.pem -subj /CN=localhost -CA ca.pem -CAkey ca.key -addext basicConstraints=CA:false -addext subjectAltName=IP:127.0.0.1",
        ] {
            let arguments = format!("req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 {request}");
            assert!(
                Command::new(&openssl)
                    .args(arguments.split(' '))
                    .current_dir(&folder)
                    .output()
                    .unwrap()
                    .status
                    .success()
            );
        }

        // Below the ports that the system hands out by itself, so that none is taken while a server is down.
        let is_free = |port: u16| TcpListener::bind(("127.0.0.1", port)).ok();
        let block = |_| {
            Some(fastrand::u16(500..800) * 40).filter(|&first| (first..first + 30).all(|port| is_free(port).is_some()))
        };
        let (first_port, held) =
            (0..100).filter_map(block).find_map(|first| Some((first, is_free(first + 39)?))).unwrap();
        Arc::new(Self { folder, first_port, running: Mutex::default(), _reservation: (held, janitor.unwrap()) })
    }

    pub(crate) fn port(&self, server: Server) -> u16 {
        self.first_port + 10 * server as u16
    }

    /// Returns once they all answer.
    pub(crate) fn start(&self, servers: &[Server]) {
        for &server in servers {
            let mut serve = Command::new(repository().join("deploy/local/serve"));
            serve.arg(format!("{server:?}").to_lowercase()).arg(&self.folder).arg(self.port(server).to_string());
            self.running.lock().unwrap()[server as usize] =
                Some(serve.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        }
        for &server in servers {
            wait_until(&format!("{server:?} answers (its log is in {})", self.folder.display()), || {
                self.answers(server)
            });
        }
    }

    pub(crate) fn stop(&self, server: Server) {
        let mut child = self.running.lock().unwrap()[server as usize].take().unwrap();
        drop(child.stdin.take());
        child.wait().unwrap();
    }

    fn answers(&self, server: Server) -> bool {
        let probe = || self.s3().put_object().bucket(BUCKET).key("probe").body(vec![0; 1 << 16].into()).send();
        TcpStream::connect(("127.0.0.1", self.port(server))).is_ok()
            && match server {
                Server::Postgres => block_on(PgConnection::connect(&self.database_url("postgres"))).is_ok(),
                Server::RabbitMq => block_on(lapin::Connection::connect(&self.amqp_url(), Default::default())).is_ok(),
                Server::S3 => block_on(probe()).is_ok(),
            }
    }

    pub(crate) fn database_url(&self, database: &str) -> String {
        format!("postgres://ninefold:{PASSWORD}@127.0.0.1:{}/{database}", self.port(Server::Postgres))
    }

    pub(crate) fn amqp_url(&self) -> String {
        format!("amqp://ninefold:{PASSWORD}@127.0.0.1:{}", self.port(Server::RabbitMq))
    }

    pub(crate) fn s3_url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port(Server::S3))
    }

    pub(crate) fn s3(&self) -> aws_sdk_s3::Client {
        let config = aws_sdk_s3::Config::builder()
            .http_client(aws_smithy_http_client::Builder::new().build_http())
            .credentials_provider(Credentials::new("ninefold", PASSWORD, None, None, "tests"))
            .region(Region::new("us-east-1"))
            .endpoint_url(self.s3_url())
            .force_path_style(true)
            .request_checksum_calculation(RequestChecksumCalculation::WhenRequired);
        aws_sdk_s3::Client::from_conf(config.build())
    }
}
