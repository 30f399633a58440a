"""The services, with their three servers, beside `run`."""

import json
import os
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

import photos
import system

# What each process counts toward, by its name.
PARTS = {"postgres": "PostgreSQL", "beam.smp": "RabbitMQ", "weed": "S3", "ninefold": "workers"}


@dataclass(frozen=True)
class Services:
    """The three servers and one `worker all`."""

    launcher: psutil.Process
    worker: psutil.Process
    env: Path

    def command(self, *arguments: str | Path, program: str = system.NINEFOLD) -> list[str | Path]:
        return ["bash", "-c", '. "$0" && exec "$@"', self.env, program, *arguments]

    def sql(self, query: str) -> str:
        prefix = subprocess.check_output([system.ROOT / "deploy/local/install"], text=True).strip()
        psql = self.command("-c", f'{prefix}/bin/psql -XAt "$DATABASE_URL" -c "$0"', query, program="bash")
        return subprocess.check_output(psql, text=True).strip()

    def cpu_seconds(self, others: list[psutil.Process]) -> Counter[str]:
        """Of every process, and of those that have ended under it, as PostgreSQL's do."""
        spent: Counter[str] = Counter()
        for process in [*self.launcher.children(recursive=True), *others]:
            with suppress(psutil.NoSuchProcess):
                spent.update({PARTS.get(process.name(), "RabbitMQ"): sum(process.cpu_times()[:4])})
        return spent

    def job(self, sources: list[Path], name: str, others: list[psutil.Process]) -> tuple[system.Cost, Counter[str]]:
        """The upload is left out: the workers are frozen until it is over."""
        submit, workers = self.command("submit", *sources, "--name", name), [self.worker, *others]
        for worker in workers:
            worker.suspend()
        subprocess.run(submit, check=True, capture_output=True)
        before = self.cpu_seconds(others)
        for worker in workers:
            worker.resume()
        waiting = system.watch([*submit, "--wait"], self.worker)
        parts = self.cpu_seconds(others) - before
        return system.Cost(parts.total() + waiting.cpu_seconds, waiting.wall_seconds, waiting.megabytes), parts


@contextmanager
def started(folder: Path) -> Iterator[Services]:
    folder.chmod(0o711)  # under root, PostgreSQL runs as another user
    log = folder / "up.log"
    with log.open("w") as stderr:
        command = [system.ROOT / "deploy/local/up", folder / "system"]
        launcher = psutil.Popen(command, env=os.environ | {"NINEFOLD": system.NINEFOLD}, stderr=stderr)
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


def each(parts: Counter[str], count: int) -> str:
    return ", ".join(f"{name} {seconds / count * 1e3:.3f} ms" for name, seconds in parts.most_common())


def cost(data: Path, scratch: Path) -> None:
    originals, count = photos.read(data / "eval/newspaper"), 4000
    archive, floor = photos.write_tar(originals, count, scratch / "photos.tar"), photos.decode_floor(originals)
    photos.report("run", system.run(archive), count, floor)
    with started(scratch) as services:
        spent, parts = services.job([archive], "job", [])
        photos.report("the services", spent, count, floor)
        print(f"for an image: {each(parts, count)}")
        stored = "pg_total_relation_size('records') + pg_total_relation_size('tasks'), sum((logits->>'size')::bigint)"
        rows, logits = (int(size) // count for size in services.sql(f"SELECT {stored} FROM tasks").split("|"))
        print(f"stored for an image: {rows} bytes in PostgreSQL, {logits} in S3")
        uploaded = json.loads(services.sql("SELECT work FROM tasks WHERE stage = 'ingest'"))["archive"]["object"]["url"]
        photos.report(
            "run on S3", system.watch(services.command("run", uploaded, "--out", scratch / "from-s3")), count, floor
        )


def coordination(_: Path, scratch: Path) -> None:
    """Each source is a batch of one file that is no image, so nothing is left but passing it through two stages."""
    sources = [scratch / f"{number}.jpg" for number in range(1500)]
    for source in sources:
        source.write_text("no image")
    with started(scratch) as services, ExitStack() as running:
        others: list[psutil.Process] = []
        for workers in (1, 6):
            while len(others) < workers - 1:
                others.append(
                    psutil.Popen(services.command("worker", "all", "--log-level=error"), stderr=subprocess.DEVNULL)
                )
                running.callback(others[-1].kill)
            time.sleep(2)
            count = 250 * workers
            spent, parts = services.job(sources[:count], f"job-{workers}", others)
            cores = spent.cpu_seconds / spent.wall_seconds
            print(f"{workers} workers: {count / spent.wall_seconds:.0f} batches a second on {cores:.2f} cores")
            print(f"for a batch: {each(parts, count)}")


def memory(_: Path, scratch: Path) -> None:
    system.ninefold("generate", "--count=100000", "--size=360", "--out", scratch / "photos.tar.zst")
    with started(scratch) as services:
        spent, _parts = services.job([scratch / "photos.tar.zst"], "job", [])
        print(f"worker all, 100000 images: peak MB in each quarter: {spent.peaks()}")
