"""Runs `ninefold`, alone and as services, and measures what it takes."""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parent.parent
NINEFOLD = os.environ.get("NINEFOLD", str(ROOT / "target/release/ninefold"))
MEGABYTE = 1e6


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    wall_seconds: float
    megabytes: list[float]
    """Resident memory of the process that does the work, ten times a second."""


def watch(command: list[str | Path], watched: psutil.Process | None = None) -> Cost:
    started, before, samples = time.monotonic(), os.times(), []
    child = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while child.poll() is None:
        samples.append((watched or child).memory_info().rss / MEGABYTE)
        with suppress(psutil.TimeoutExpired):
            child.wait(0.1)
    if child.returncode:
        raise SystemExit(f"{command[1]} exited with {child.returncode}")
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(cpu, time.monotonic() - started, samples)


def run(source: Path, out: Path) -> Cost:
    return watch([NINEFOLD, "run", source, "--out", out, "--device", "cpu"])


@dataclass(frozen=True)
class Services:
    """The three servers and one `worker all`."""

    launcher: psutil.Process
    worker: psutil.Process
    env: Path

    def command(self, *arguments: str | Path) -> list[str | Path]:
        return ["bash", "-c", '. "$0" && exec "$@"', self.env, NINEFOLD, *arguments]

    def cpu_seconds(self) -> float:
        """Of every process, and of those that have ended under it, as PostgreSQL's do."""
        total = 0.0
        for process in [self.launcher, *self.launcher.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])
        return total

    def job(self, source: Path, images: int) -> Cost:
        """The upload is left out: the worker is frozen until it is over."""
        submit = self.command("submit", source, "--name", source.name)
        self.worker.suspend()
        subprocess.run(submit, check=True, capture_output=True)
        before = self.cpu_seconds()
        self.worker.resume()
        waiting = watch([*submit, "--wait"], self.worker)
        cpu = self.cpu_seconds() - before + waiting.cpu_seconds
        status = json.loads(subprocess.check_output(self.command("status", source.name, "--json")))
        if status["counts"]["images"] != images:
            raise SystemExit(f"the run is incomplete: {status}")
        return Cost(cpu, waiting.wall_seconds, waiting.megabytes)


@contextmanager
def services(folder: Path) -> Iterator[Services]:
    folder.chmod(0o711)  # under root, PostgreSQL runs as another user
    log = folder / "up.log"
    with log.open("w") as stderr:
        command = [ROOT / "deploy/local/up", folder / "system"]
        launcher = psutil.Popen(command, env=os.environ | {"NINEFOLD": NINEFOLD}, stderr=stderr)
    try:
        while log.read_text().count("waiting for work") < 3:
            if launcher.poll() is not None:
                raise SystemExit(log.read_text())
            time.sleep(0.2)
        worker = next(child for child in launcher.children() if "worker" in child.cmdline())
        yield Services(launcher, worker, folder / "system/env")
    finally:
        processes = [launcher, *launcher.children(recursive=True)]
        launcher.terminate()
        psutil.wait_procs(processes, timeout=30)
