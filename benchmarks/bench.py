"""Measures the cost and the memory of the main job, alone and on the services. docs/performance.md has the method."""

import argparse
import subprocess
import tarfile
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

import system


def decode_floor(photos: list[Path]) -> float:
    """CPU seconds to decode one of the photos to grey with libjpeg-turbo, on average."""
    cv2.setNumThreads(1)
    files, started, passes = [np.fromfile(photo, np.uint8) for photo in photos], time.process_time(), 0
    while time.process_time() < started + 3:
        passes += 1
        for file in files:
            cv2.imdecode(file, cv2.IMREAD_GRAYSCALE | cv2.IMREAD_IGNORE_ORIENTATION)
    return (time.process_time() - started) / passes / len(files)


def cost(folder: Path, images: int, scratch: Path) -> None:
    photos, archive = sorted(folder.glob("*.jpg")), scratch / "photos.tar"
    with tarfile.open(archive, "w", dereference=True) as tar:
        for index in range(images):
            tar.add(photos[index % len(photos)], f"{index}.jpg")
    floor, alone = decode_floor(photos), system.run(archive, scratch / "run")
    with system.services(scratch) as services:
        distributed = services.job(archive, images)
    print(f"decode floor  {floor * 1e3:6.2f} ms an image")
    for name, spent in (("run", alone), ("services", distributed)):
        each, cores = spent.cpu_seconds / images, spent.cpu_seconds / spent.wall_seconds
        print(f"{name:13} {each * 1e3:6.2f} ms an image, {each / floor:.2f} floors, on {cores:.2f} cores")
    print(f"the services add {(distributed.cpu_seconds - alone.cpu_seconds) / images / floor:.2f} floors")


def memory(images: int, on_services: bool, scratch: Path) -> None:
    archive = scratch / "photos.tar.zst"
    subprocess.run([system.NINEFOLD, "generate", f"--count={images}", "--size=360", "--out", archive], check=True)
    if on_services:
        with system.services(scratch) as services:
            spent = services.job(archive, images)
    else:
        spent = system.run(archive, scratch / "run")
    peaks = ", ".join(f"{part.max():.0f}" for part in np.array_split(np.array(spent.megabytes), 4))
    print(f"{images} images at {images / spent.wall_seconds:.0f} a second; peak MB in each quarter: {peaks}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    of_cost = commands.add_parser("cost", help="CPU time beside the decode floor")
    of_cost.add_argument("folder", type=Path, help="of JPEG photos")
    of_cost.add_argument("--images", type=int, default=4000)
    of_memory = commands.add_parser("memory", help="memory over a long job of generated photos")
    of_memory.add_argument("--images", type=int, default=100_000)
    of_memory.add_argument("--services", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if args.command == "cost":
            cost(args.folder, args.images, Path(scratch))
        else:
            memory(args.images, args.services, Path(scratch))


if __name__ == "__main__":
    main()
