"""Makes the two sets that measure what public ones cannot, reads them, and prints `ninefold eval`'s figures.
models/README.md has the method and the results."""

import argparse
import csv
import gzip
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

import system

Pixels = NDArray[Any]

INKS = [(30, 30, 30), (150, 40, 30), (40, 40, 170), (90, 90, 90)]  # blue, green, red
COPIES = 10


def evaluated(photos: Path) -> dict[str, Any]:
    run = photos.with_name(f"{photos.name}-run")
    subprocess.run(
        [system.NINEFOLD, "run", photos, "--out", run, "--device=cpu"], check=True, stdout=subprocess.DEVNULL
    )
    figures: dict[str, Any] = json.loads(
        subprocess.check_output([system.NINEFOLD, "eval", run, "--labels", photos / "labels.csv", "--json"])
    )
    return figures


def generated(atlases: Path, count: int, wide: bool, mistakes: int, scratch: Path) -> None:
    looks = ["--size=800", "--wide", "--perspective=0.8", "--blur=0.8"] if wide else []
    fonts, hands = (
        f"--{option}={atlases / name}-held-out.png" for option, name in (("fonts", "print"), ("hands", "hand"))
    )
    command = [system.NINEFOLD, "generate", f"--count={count}", "--seed=2027", fonts, hands, *looks]
    subprocess.run([*command, f"--mistakes={mistakes}", "--out", scratch / "photos"], check=True)
    figures = evaluated(scratch / "photos")
    print(
        {name: figures[name] for name in ("labelled", "read", "styled", "solved", "wrong")},
        figures["confidence"]["ece"],
    )


def paste(photo: Pixels, clean: Pixels, corners: Pixels, cell: int, ink: Pixels, rng: np.random.Generator) -> None:
    """Puts a cell back as the clean photo has it, and writes a 28-pixel digit there."""
    grid = cv2.getPerspectiveTransform(np.array([[0, 0], [9, 0], [9, 9], [0, 9]], np.float32), corners)

    def layer(pixels: Pixels, side: float, shift: Pixels) -> Pixels:
        left, top = np.array([cell % 9, cell // 9]) + 0.5 - side / 2 + shift
        place = np.array([[side / len(pixels), 0, left], [0, side / len(pixels), top], [0, 0, 1]])
        return cv2.warpPerspective(pixels.astype(np.float32), grid @ place, photo.shape[1::-1])[..., None]

    erased = layer(np.ones((50, 50)), 1.0, np.zeros(2))
    # MNIST's digits fill 20 of their 28 pixels.
    written = layer(ink / 255, rng.uniform(0.4, 0.6) * 28 / 20, rng.uniform(-0.08, 0.08, 2))
    paper = photo * (1 - erased) + clean * erased
    photo[:] = paper * (1 - written * (1 - np.array(INKS[rng.integers(len(INKS))]) / 255))


def mistakes(filled: Path, clean: Path, mnist: Path, scratch: Path) -> None:
    def read(name: str, header: int) -> Pixels:
        return np.frombuffer(gzip.decompress((mnist / f"mnist-t10k-{name}-ubyte.gz").read_bytes()), np.uint8)[header:]

    inks, shown = read("images-idx3", 16).reshape(-1, 28, 28), read("labels-idx1", 8)
    with (filled / "labels.csv").open() as source:
        rows = list(csv.DictReader(source))
    for count in (1, 2, 5):
        rng, out, lines = np.random.default_rng(count), scratch / f"mistakes-{count}", ["file,digits,givens"]
        out.mkdir()
        for index, row in enumerate(rows * COPIES):
            stored = cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION
            photo, blank = (np.array(cv2.imread(str(folder / row["file"]), stored)) for folder in (filled, clean))
            corners, digits = np.array(row["corners"].split(), np.float32).reshape(4, 2), list(row["digits"])
            for cell in rng.choice([cell for cell in range(81) if row["givens"][cell] == "0"], count, replace=False):
                wrong = rng.choice(np.flatnonzero((shown != 0) & (shown != int(digits[cell]))))
                paste(photo, blank, corners, cell, inks[wrong], rng)
                digits[cell] = str(shown[wrong])
            cv2.imwrite(str(out / f"{index}.jpg"), photo)
            lines.append(f"{index}.jpg,{''.join(digits)},{row['givens']}")
        (out / "labels.csv").write_text("\n".join(lines))
        figures = evaluated(out)
        print(
            f"{count} mistakes:",
            {name: figures[name] for name in ("labelled", "right_solution", "solved", "wrong", "mistakes")},
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a new folder for the photos and runs")
    commands = parser.add_subparsers(dest="command", required=True)
    unseen = commands.add_parser("generated", help="photos in fonts and hands that were held out of training")
    unseen.add_argument("atlases", type=Path, help="the work folder of models/train.py")
    unseen.add_argument("--count", type=int, default=10_000)
    unseen.add_argument("--wide", action="store_true")
    unseen.add_argument("--mistakes", type=int, default=0, help="on each page")
    pasted = commands.add_parser("mistakes", help="wrong digits from MNIST's test set, pasted into filled photos")
    for name in ("filled", "clean", "mnist"):
        pasted.add_argument(name, type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = args.keep or Path(temporary)
        scratch.mkdir(exist_ok=True)
        if args.command == "generated":
            generated(args.atlases, args.count, args.wide, args.mistakes, scratch)
        else:
            mistakes(args.filled, args.clean, args.mnist, scratch)


if __name__ == "__main__":
    main()
