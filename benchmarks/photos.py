"""The main job on one machine, beside the decode floor."""

import io
import itertools
import json
import shutil
import statistics
import subprocess
import tarfile
import time
import zipfile
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_sample_images  # type: ignore[import-untyped]

import system

SETS = {
    "eval/newspaper": 2000,
    "eval/newspaper-filled": 1000,
    "eval/wild": 1000,
    "eval/assistant": 3000,
    "eval/rule-breaking": 400,
    "timing/12-megapixel": 120,
}


def read(folder: Path) -> list[bytes]:
    return [path.read_bytes() for path in sorted(folder.glob("*.jpg"))]


def decode_floor(photos: list[bytes]) -> float:
    """CPU seconds to decode one of the photos to grey with libjpeg-turbo, on average."""
    cv2.setNumThreads(1)
    started, passes = time.process_time(), 0
    while time.process_time() < started + 1.5:
        passes += 1
        for photo in photos:
            cv2.imdecode(np.frombuffer(photo, np.uint8), cv2.IMREAD_GRAYSCALE | cv2.IMREAD_IGNORE_ORIENTATION)
    return (time.process_time() - started) / passes / len(photos)


def recoding(photos: list[bytes], exported: Path) -> float:
    """CPU seconds to decode one of the photos in colour, and to encode the pictures that were `exported` of each."""
    started = time.process_time()
    for photo in photos:
        cv2.imdecode(np.frombuffer(photo, np.uint8), cv2.IMREAD_COLOR)
    spent = time.process_time() - started
    for path in exported.rglob("*.[jp][pn]g"):
        picture = np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED))
        started = time.process_time()
        cv2.imencode(path.suffix, picture)
        spent += time.process_time() - started
    return spent / len(photos)


def without_a_grid() -> list[bytes]:
    """Parts of scikit-learn's two sample photos, a temple and a flower, four to a picture."""
    rng, samples = np.random.default_rng(0), load_sample_images().images

    def quarter() -> NDArray[np.uint8]:
        turned = samples[rng.integers(2)][:, :: rng.choice([-1, 1]), ::-1]
        return np.asarray(cv2.resize(turned[rng.integers(40) :, rng.integers(60) :], (640, 480)))

    pages = (np.vstack([np.hstack([quarter(), quarter()]) for _ in range(2)]) for _ in range(40))
    return [cv2.imencode(".jpg", page, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes() for page in pages]


def write_tar(photos: list[bytes], count: int, path: Path) -> Path:
    """Repeats the photos, each copy with bytes of its own after its end."""
    with tarfile.open(path, "w") as tar:
        for number, photo in zip(range(count), itertools.cycle(photos)):
            member, copy = tarfile.TarInfo(f"{number}.jpg"), photo + b"%d" % number
            member.size = len(copy)
            tar.addfile(member, io.BytesIO(copy))
    return path


def report(name: str, spent: system.Cost, count: int, floor: float) -> None:
    each, cores = spent.cpu_seconds / count, spent.cpu_seconds / spent.wall_seconds
    print(f"{name:24}{each * 1e3:8.2f} ms an image, {each / floor:6.2f} floors of {floor * 1e3:.2f}, {cores:.2f} cores")


def kinds(data: Path, scratch: Path) -> None:
    system.ninefold("generate", "--count=300", "--seed=77", "--size=1200", "--wide", "--out", scratch / "generated")
    noise = np.random.default_rng(0).integers(256, size=(20, 960, 1280), dtype=np.uint8)
    sets = {name: (read(data / name), count) for name, count in SETS.items()}
    sets["generated, wide"] = read(scratch / "generated"), 900
    sets["no grid"] = without_a_grid(), 400
    sets["noise"] = [cv2.imencode(".jpg", page)[1].tobytes() for page in noise], 200
    for index, (name, (photos, count)) in enumerate(sets.items()):
        report(name, system.run(write_tar(photos, count, scratch / f"{index}.tar")), count, decode_floor(photos))
    alone = [system.ninefold("run", path).wall_seconds for path in sorted((data / "eval/newspaper").glob("*.jpg"))]
    print(
        f"one photo, from start to answer: {statistics.median(alone) * 1e3:.0f} ms, and at most {max(alone) * 1e3:.0f}"
    )


def sources(data: Path, scratch: Path) -> None:
    photos, count = read(data / "eval/newspaper"), 1000
    with tarfile.open(write_tar(photos, count, scratch / "photos.tar")) as tar:
        tar.extractall(scratch / "folder", filter="data")
    with zipfile.ZipFile(scratch / "photos.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in (scratch / "folder").iterdir():
            archive.writestr(path.name, path.read_bytes())
    shutil.make_archive(str(scratch / "photos"), "gztar", scratch / "folder")
    floor = decode_floor(photos)
    for name in ("folder", "photos.tar", "photos.tar.gz", "photos.zip"):
        report(name, system.run(scratch / name), count, floor)


def exports(data: Path, scratch: Path) -> None:
    cv2.setNumThreads(1)
    for name in ("eval/newspaper", "eval/wild", "eval/assistant", "timing/12-megapixel"):
        photos, archive = read(data / name), scratch / f"{Path(name).name}.tar"
        system.run(write_tar(photos, len(photos), archive))
        for form in ("imagefolder", "webdataset", "grids", "label-studio", "crops", "overlay"):
            out = scratch / f"{archive.stem}-{form}"
            spent = system.ninefold("export", f"{archive}-run", "--format", form, "--out", out)
            each, yardstick = spent.cpu_seconds / len(photos), recoding(photos, out)
            print(f"{name:24}{form:16}{each * 1e3:8.2f} ms an image, {each / yardstick:6.2f} times recoding")


def feeding(data: Path, _: Path) -> None:
    feed = ["cargo", "run", "--quiet", "--release", "--example=feed", "--", "stand-in"]
    for name in ("eval/newspaper", "eval/newspaper-filled", "timing/12-megapixel"):
        command = [*feed, str(SETS[name]), *map(str, (data / name).glob("*.jpg"))]
        fed = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, cwd=system.ROOT).stdout)
        fill = ", ".join(
            f"{network} {calls['items'] / calls['room']:.0%}" for network, calls in fed["networks"].items()
        )
        print(f"{name:24}{fed['speed']:8.0f} images a second, {fed['speed'] / fed['yardstick']:.0%} of the cores'")
        print(f"{'':24}batches are this full: {fill}")


def memory(_: Path, scratch: Path) -> None:
    for count in (2000, 20_000):
        system.ninefold("generate", f"--count={count}", "--size=360", "--out", scratch / f"{count}.tar.zst")
        print(f"run, {count} images: peak MB in each quarter: {system.run(scratch / f'{count}.tar.zst').peaks()}")
