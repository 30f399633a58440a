"""Runs `ninefold`, and measures what it takes."""

import os
import subprocess
import time
from contextlib import suppress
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
    """Resident memory of the process that does the work, about ten times a second."""

    def peaks(self) -> str:
        quarter = len(self.megabytes) // 4 + 1
        return ", ".join(
            f"{max(self.megabytes[at : at + quarter]):.0f}" for at in range(0, len(self.megabytes), quarter)
        )


def watch(command: list[str | Path], watched: psutil.Process | None = None) -> Cost:
    started, samples = time.monotonic(), []
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while True:
        ended, status, usage = os.wait4(child.pid, os.WNOHANG)
        if ended:
            break
        with suppress(psutil.NoSuchProcess):
            samples.append((watched or psutil.Process(child.pid)).memory_info().rss / MEGABYTE)
        time.sleep(min(0.1, (time.monotonic() - started) / 50))
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise SystemExit(f"{command} exited with {child.returncode}")
    return Cost(usage.ru_utime + usage.ru_stime, time.monotonic() - started, samples)


def ninefold(*arguments: str | Path) -> Cost:
    return watch([NINEFOLD, *arguments])


def run(source: Path) -> Cost:
    """Into the folder `SOURCE-run`."""
    return ninefold("run", source, "--out", f"{source}-run", "--device=cpu")
