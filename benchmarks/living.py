"""The services on sources of other shapes, and when a run is urgent or a worker dies."""

import json
import subprocess
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import psutil

import photos
import services
import system

# SeaweedFS's filer, as `deploy/local/up` places it. It takes empty objects sooner than S3 does.
FILER_PORT = 15457


def small_archives(_: Path, scratch: Path) -> None:
    """Each holds one file that is no image, so nothing is left but the cost of the archive."""
    folder, count = scratch / "archives", 2000
    folder.mkdir()
    for number in range(count):
        photos.write_tar([b"no image"], 1, folder / f"{number}.tar")
    print(f"run, {count} archives: {system.run(folder).cpu_seconds:.2f} CPU seconds")
    with services.started(scratch) as running:
        _spent, parts = running.job([folder], "job", [])
        print("the services:", ", ".join(f"{name} {seconds:.2f}" for name, seconds in parts.most_common()))


def listing(_: Path, scratch: Path) -> None:
    with services.started(scratch) as running, closing(HTTPConnection("127.0.0.1", FILER_PORT)) as filer:
        running.worker.suspend()
        try:
            for first, count in ((0, 30_000), (30_000, 300_000)):
                for number in range(first, count):
                    filer.request("PUT", f"/buckets/ninefold/in/{number:08}.jpg", b"")
                    filer.getresponse().read()
                spent = system.watch(running.command("submit", "s3://ninefold/in", "--name", str(count)))
                found = running.sql(f"SELECT found FROM run_progress WHERE run = '{count}'")
                print(f"submit, {found} objects: peak MB in each quarter: {spent.peaks()}", flush=True)
        finally:
            running.worker.resume()


def urgency(data: Path, scratch: Path) -> None:
    archive = photos.write_tar(photos.read(data / "eval/newspaper"), 4000, scratch / "photos.tar")
    with services.started(scratch) as running:

        def seconds(name: str, priority: int) -> float:
            options = ["--name", name, "--priority", str(priority), "--wait"]
            return system.watch(running.command("submit", system.ROOT / "examples/printed.jpg", *options)).wall_seconds

        seconds("first", 0)
        print(f"one photo alone: {seconds('alone', 0):.1f} s")
        for number in range(4):
            system.watch(running.command("submit", archive, "--name", f"large-{number}"))
        for priority in (0, 1):
            waits = ", ".join(f"{seconds(f'behind-{priority}-{number}', priority):.1f}" for number in range(3))
            print(f"behind four large runs, with priority {priority}: {waits} s")


def takeover(data: Path, scratch: Path) -> None:
    """The photos make two batches, one for each worker, so the survivor has a slot free."""
    archive = photos.write_tar(photos.read(data / "eval/newspaper"), 300, scratch / "photos.tar")
    with services.started(scratch) as running:
        victim = psutil.Popen(running.command("worker", "perception"), stderr=subprocess.PIPE, text=True)
        log = map(json.loads, victim.stderr)
        next(line for line in log if line["message"] == "waiting for work")
        system.watch(running.command("submit", archive, "--name", "job"))
        batch = next(line for line in log if line["message"] == "claimed")["span"]["batch"]
        victim.kill()
        killed = time.monotonic()
        while running.sql(f"SELECT token FROM tasks WHERE id = {batch}") == "1":
            time.sleep(0.2)
        print(f"a killed worker's batch was claimed again after {time.monotonic() - killed:.1f} s")
