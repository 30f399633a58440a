"""Runs the binary that `cargo test` has built, and the servers that it needs, all on loopback."""

import json
import os
import random
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("NINEFOLD", str(ROOT / "target/debug/ninefold"))
PASSWORD = "s3cr3tOfTheTests"
OWN_SETTINGS = ("NINEFOLD_", "AWS_", "AMQP_", "DATABASE_", "PG")


def public_data(name):
    path = Path(os.environ.get("NINEFOLD_TEST_DATA", ROOT / "../shared/data")) / name
    if not path.exists():
        pytest.skip(f"{path} is absent")
    return path.resolve()


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def wait_until(what, holds):
    """The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + 240
    while time.monotonic() < deadline:
        with suppress(OSError):
            if result := holds():
                return result
        time.sleep(0.2)
    pytest.fail(f"gave up waiting until {what}")


def free_ports(count):
    """The first of a block, below those that the system hands out by itself."""
    while True:
        first = random.randrange(20_000, 32_000)
        with suppress(OSError), ExitStack() as held:
            for port in range(first, first + count):
                held.enter_context(socket.create_server(("127.0.0.1", port)))
            return first


class Ninefold:
    def __init__(self, folder, **settings):
        self.folder = folder
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(OWN_SETTINGS)}
        own = {
            "AWS_EC2_METADATA_DISABLED": "true",
            "ORT_DISABLE_TELEMETRY": "1",
            "NINEFOLD_REGISTRY": str(folder / "registry"),
        }
        self.env = inherited | own | settings

    def attempt(self, *arguments):
        return subprocess.run([BINARY, *arguments], cwd=self.folder, env=self.env, capture_output=True, text=True)

    def __call__(self, *arguments):
        ran = self.attempt(*arguments)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return ran.stdout

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    @contextmanager
    def started(self, *arguments):
        with subprocess.Popen(
            [BINARY, *arguments], cwd=self.folder, env=self.env, stdout=subprocess.PIPE, text=True
        ) as child:
            try:
                yield child
            finally:
                child.kill()


@contextmanager
def servers(folder):
    """Yields the port of each by its name. They end when their input closes."""
    (folder / "password").write_text(PASSWORD)
    first = free_ports(30)
    ports = {"postgres": first, "rabbitmq": first + 10, "s3": first + 20}
    with ExitStack() as running:
        for name, port in ports.items():
            running.enter_context(
                subprocess.Popen([ROOT / "deploy/local/serve", name, folder, str(port)], stdin=subprocess.PIPE)
            )
        yield ports
