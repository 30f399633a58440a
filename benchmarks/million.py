"""The commands that use a run, on a million results; and how soon the review page shows the next grid."""

import hashlib
import itertools
import json
import shutil
import statistics
import struct
import subprocess
import tarfile
import time
import urllib.request
import zlib
from pathlib import Path

from playwright.sync_api import sync_playwright

import photos
import system

COUNT = 1_000_000
ENTRY = struct.Struct("<3Q8s")
# Resolves once the page has been drawn with another grid.
NEXT = """async () => {
  const [before, started] = [document.body.dataset.item, performance.now()];
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "x", bubbles: true }));
  while (document.body.dataset.item === before) await new Promise(requestAnimationFrame);
  await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
  return performance.now() - started;
}"""


def multiply(small: Path, labels: Path, large: Path) -> None:
    """Repeats a run's images under new names and hashes. docs/run-folder.md has the format."""
    images, rows = [], labels.read_text().splitlines()
    with (small / "logits.bin").open("rb") as frames, (small / "index.bin").open("rb") as index:
        for line, row in zip((small / "results.jsonl").read_bytes().splitlines(True), rows[1:], strict=True):
            mark, length, _ = struct.unpack("<4sII", frames.read(12))
            body = frames.read(length)
            # Both start with the source, the file, the item and later the hash.
            old = json.loads(line)
            images.append((old, line, body, row.split(",", 1)[1], ENTRY.unpack(index.read(ENTRY.size))[3]))
    shutil.copytree(small, large)
    with (
        (large / "results.jsonl").open("wb") as results,
        (large / "logits.bin").open("wb") as logits,
        (large / "index.bin").open("wb") as entries,
        (large / "labels.csv").open("w") as table,
    ):
        print(rows[0] + ",camera", file=table)
        for item, (old, line, body, row, rest) in zip(range(COUNT), itertools.cycle(images)):
            digest = hashlib.sha256(b"%d" % item).hexdigest()
            names = (f'"{old["file"]}","item":{old["item"]},', f'"{item}.jpg","item":{item},'), (old["sha256"], digest)
            for before, after in names:
                line, body = (text.replace(before.encode(), after.encode(), 1) for text in (line, body))
            entries.write(ENTRY.pack(results.tell(), logits.tell(), int(digest[:16], 16), rest))
            results.write(line)
            logits.write(struct.pack("<4sII", mark, len(body), zlib.crc32(body)) + body)
            print(f"{item}.jpg,{row},{item % 7}", file=table)
    manifest = json.loads((small / "run.json").read_text())
    manifest["counts"] |= {
        name: manifest["counts"][name] * COUNT // len(images)
        for name in ("images", "solved", "review", "no_grid", "error")
    }
    (large / "run.json").write_text(json.dumps(manifest))


def million(_: Path, scratch: Path) -> None:
    system.ninefold("generate", "--count=1000", "--size=400", "--out", scratch / "photos")
    system.run(scratch / "photos")
    run, labels = scratch / "run", scratch / "run/labels.csv"
    multiply(scratch / "photos-run", scratch / "photos/labels.csv", run)
    yardstick = system.watch(["sha256sum", run / "results.jsonl"]).wall_seconds
    print(f"hashing results.jsonl: {yardstick:.1f} s")
    commands: dict[str, list[str | Path]] = {
        "eval": ["eval", run, "--labels", labels],
        "export parquet": ["export", run, "--out", scratch / "run.parquet"],
        "export csv": ["export", run, "--out", scratch / "run.csv"],
    }
    for name, arguments in commands.items():
        spent = system.ninefold(*arguments)
        seconds, peak = spent.wall_seconds, max(spent.megabytes)
        print(f"{name:16}{seconds:6.1f} s, {seconds / yardstick:5.1f} times that, in {peak:.0f} MB")
    started = time.monotonic()
    with subprocess.Popen(
        [system.NINEFOLD, "review", run, "--listen=0"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        assert server.stdout
        url, get = server.stdout.readline().strip(), urllib.request.build_opener(urllib.request.ProxyHandler({})).open
        served = json.load(get(f"{url}api/run"))
        for path in ("progress", "items?count=1"):
            get(f"{url}api/{served}/{path}").close()
        print(f"review has its first grid after {time.monotonic() - started:.2f} s")
        server.kill()


def next_grid(data: Path, scratch: Path) -> None:
    """Every grid is for review, and comes from a compressed tar. The reviewer decides twice a second."""
    for name in ("eval/rule-breaking", "timing/12-megapixel"):
        folder, bundle = scratch / Path(name).name, scratch / "uncalibrated"
        shutil.copytree(
            system.ROOT / "models/default", bundle, ignore=lambda *_: ["calibration.json"], dirs_exist_ok=True
        )
        with tarfile.open(photos.write_tar(photos.read(data / name), 40, scratch / "photos.tar")) as tar:
            tar.extractall(folder, filter="data")
        archive = shutil.make_archive(str(folder), "gztar", folder)
        system.ninefold("run", archive, "--model", bundle, "--out", f"{folder}-run")
        command = [system.NINEFOLD, "review", f"{folder}-run", "--listen=0"]
        with (
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server,
            sync_playwright() as playwright,
        ):
            assert server.stdout
            quiet = [
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-quic",
            ]
            page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet).new_page()
            page.goto(server.stdout.readline().strip())
            waits = []
            for _ in range(25):
                time.sleep(0.5)
                page.wait_for_selector(".reject[aria-disabled=false]")
                waits.append(page.evaluate(NEXT))
            print(
                f"{name}: the next grid is drawn after {statistics.median(waits):.0f} ms, and at most {max(waits):.0f}"
            )
            server.kill()
