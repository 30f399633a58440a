"""The services behind PgBouncer, in transaction mode and otherwise as it comes."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest

from conftest import System
from product import PASSWORD, ROOT, Ninefold, free_ports, lines, wait_until


@pytest.fixture
def pooled(system: System, tmp_path: Path) -> Iterator[Ninefold]:
    """Two connections to the server serve all clients in turn, so that no client can rely on keeping its own."""
    assert system.sql("CREATE DATABASE pooled").returncode == 0
    port = free_ports(1)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        folder.chmod(0o755)
        (folder / "users").write_text(f'"ninefold" "{PASSWORD}"\n')
        (folder / "pooler.ini").write_text(
            f"[databases]\npooled = host=127.0.0.1 port={system.ports['postgres']}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = scram-sha-256\nauth_file = users\n"
            "pool_mode = transaction\ndefault_pool_size = 2\nserver_round_robin = 1\n"
        )
        as_user = ["--user=nobody"] if os.geteuid() == 0 else []
        with subprocess.Popen(["pgbouncer", "--quiet", *as_user, "pooler.ini"], cwd=folder) as pooler:
            client = Ninefold(tmp_path)
            client.env = system.client.env | {
                "DATABASE_URL": f"postgres://ninefold:{PASSWORD}@127.0.0.1:{port}/pooled",
                "NINEFOLD_QUEUE_PREFIX": "pooled",
            }
            try:
                wait_until("the tables are made", lambda: client.attempt("migrate").returncode == 0)
                yield client
            finally:
                pooler.kill()


def test_a_run_goes_through_pgbouncer_without_one_failed_query(
    pooled: Ninefold, capfd: pytest.CaptureFixture[str]
) -> None:
    pooled("generate", "-n", "8", "--size=400", "--out", "in/photos.tar.gz")
    with ExitStack() as running:
        for role in ("all", "coordinator", "perception", "solver"):
            running.enter_context(pooled.started("worker", role, "--log-level=warn"))
        pooled("submit", "in", ROOT / "examples", "--name", "job", "--wait")
        pooled("redo", "job", "--name", "again", "--wait")
        pooled("migrate")
        pooled("delete", "job")
        assert len(lines(pooled("export", "again"))) == 11
        assert pooled.json("export", "again", "--format=grids", "--out=set")["exported"] >= 3
    assert "PostgreSQL" not in capfd.readouterr().err
