import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.sync_api import Browser, sync_playwright

from product import PASSWORD, ROOT, Ninefold, free_ports, servers, wait_until

os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1")
WORKERS = ["ingest", "perception", "solver", "coordinator", "coordinator"]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def ninefold(tmp_path):
    return Ninefold(tmp_path)


@pytest.fixture(scope="session")
def compose():
    """The services of docker-compose.yml, as Compose itself resolves them."""
    env = os.environ | {"NINEFOLD_PASSWORD": PASSWORD, "NINEFOLD_READER_PASSWORD": "reader's own"}
    config = subprocess.check_output(["docker-compose", "--profile=*", "config", "--format=json"], cwd=ROOT, env=env)
    return json.loads(config)["services"]


@dataclass
class System:
    client: Ninefold
    ports: dict
    workers: list
    """The role and the address of each."""

    def sql(self, query, user="ninefold", password=PASSWORD):
        prefix = subprocess.check_output([ROOT / "deploy/local/install"], text=True).strip()
        command = [
            f"{prefix}/bin/psql",
            "-XAt",
            "-h",
            "127.0.0.1",
            "-p",
            str(self.ports["postgres"]),
            "-U",
            user,
            "postgres",
        ]
        return subprocess.run([*command, "-c", query], env={"PGPASSWORD": password}, capture_output=True, text=True)


@pytest.fixture(scope="session")
def system(compose):
    """Our services, with the commands and the environment of docker-compose.yml. Only the addresses differ."""
    with tempfile.TemporaryDirectory() as temporary, ExitStack() as running:
        folder = Path(temporary)
        ports = running.enter_context(servers(folder))
        moved = {
            "postgres:5432/ninefold": f"127.0.0.1:{ports['postgres']}/postgres",
            "rabbitmq:5672": f"127.0.0.1:{ports['rabbitmq']}",
            "s3:8333": f"127.0.0.1:{ports['s3']}",
        }

        def container(name):
            settings = json.dumps(compose[name]["environment"])
            for address, local in moved.items():
                settings = settings.replace(address, local)
            return Ninefold(folder, **json.loads(settings))

        for name in ("migrate", "check"):
            wait_until(
                f"{name} succeeds", lambda name=name: container(name).attempt(*compose[name]["command"]).returncode == 0
            )
        first = free_ports(len(WORKERS))
        workers = [(role, f"127.0.0.1:{first + index}") for index, role in enumerate(WORKERS)]
        for role, address in workers:
            command = [part.replace("0.0.0.0:9464", address) for part in compose[role]["command"]]
            running.enter_context(container(role).started(*command))
        for role, address in workers:
            probe = [part.replace("127.0.0.1:9464", address) for part in compose[role]["healthcheck"]["test"][1:]]
            wait_until(
                f"{role} is healthy", lambda probe=probe: subprocess.run([*probe, "--noproxy", "*"]).returncode == 0
            )
        yield System(container("ninefold"), ports, workers)
