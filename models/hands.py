"""Reads the public sets of handwritten digits, writer by writer, as light ink on black."""

import gzip
from collections import defaultdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

import mnist
from layout import ROWS_A_HAND

Pixels = NDArray[np.uint8]
Hand = list[list[Pixels]]  # one writer's samples of each digit from 1 to 9

DIGITS = range(1, 10)
NIBS = (0.045, 0.07, 0.095, 0.125)  # the widths at which pen strokes are drawn, in heights of the digit
# European scans that plainly show another digit than their label: a 6 filed under 8, and an 8 under 9.
MISLABELLED = [2067, 2122]


def european(folder: Path) -> list[Hand]:
    scans = np.load(folder / "european-handwriting.npz")
    inks = scans["images"].astype(np.float32)
    inks = np.abs(inks - np.median(inks, axis=(1, 2), keepdims=True))
    inks = (np.clip(inks / (inks.max(axis=(1, 2), keepdims=True) + 1) * 1.35 - 0.1, 0, 1) * 255).astype(np.uint8)
    digits, writers = scans["digits"], scans["writers"]
    digits[MISLABELLED] = 0
    return [[list(inks[(writers == writer) & (digits == digit)]) for digit in DIGITS] for writer in np.unique(writers)]


def pendigits(folder: Path, nib: float) -> list[Hand]:
    writers: dict[tuple[str, int], Hand] = defaultdict(lambda: [[] for _ in DIGITS])
    for part in ("train", "test"):
        text = gzip.decompress((folder / f"pendigits/pendigits-{part}.gz").read_bytes()).decode()
        for sample in text.split(".COMMENT")[1:]:
            heading, *strokes = sample.split(".PEN_DOWN")
            digit, writer = map(int, heading.split()[:2])
            points = [np.array(stroke.split(".PEN_UP")[0].split(), float).reshape(-1, 2) for stroke in strokes]
            if digit:
                writers[part, writer][digit - 1].append(drawn([stroke * [1, -1] for stroke in points], nib))
    return [writers[writer] for writer in sorted(writers)]


def drawn(strokes: list[NDArray[np.float64]], nib: float) -> Pixels:
    side, height = 160, 120
    points = np.concatenate(strokes)
    middle, extent = (points.min(0) + points.max(0)) / 2, np.ptp(points, axis=0).max()
    image = Image.new("L", (side, side))
    for stroke in strokes:
        line = ((stroke - middle) * height / extent + side / 2).flatten().tolist()
        ImageDraw.Draw(image).line(line, fill=255, width=round(nib * height), joint="curve")
    return np.asarray(image.reduce(2))


def mnist_hands(folder: Path, rng: np.random.Generator) -> list[Hand]:
    return look_alikes(*mnist.read(folder, "train"), rng)


def optdigits(folder: Path, rng: np.random.Generator) -> list[Hand]:
    files = (gzip.decompress(path.read_bytes()).split()[1:] for path in sorted(folder.glob("optdigits/*.gz")))
    samples = np.array([word for words in files for word in words]).reshape(-1, 33)
    inks = np.frombuffer(b"".join(samples[:, :32].flat), np.uint8).reshape(-1, 32, 32) == ord("1")
    return look_alikes(inks.astype(np.uint8) * 255, samples[:, 32].astype(np.uint8), rng)


def look_alikes(inks: Pixels, digits: NDArray[np.uint8], rng: np.random.Generator) -> list[Hand]:
    """Makes up writers for a set that names none. Each has, for every digit, a few samples that resemble each other."""
    side = inks.shape[1] // 4
    shapes = inks.reshape(-1, side, 4, side, 4).mean(axis=(2, 4)).reshape(len(inks), -1)

    def groups(members: NDArray[np.intp]) -> list[NDArray[np.intp]]:
        if len(members) < 2 * ROWS_A_HAND:
            return [members]
        centred = shapes[members] - shapes[members].mean(0)
        along = members[np.argsort(centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1])]
        half = len(members) // (2 * ROWS_A_HAND) * ROWS_A_HAND
        return groups(along[:half]) + groups(along[half:])

    grouped = [groups(np.flatnonzero(digits == digit)) for digit in DIGITS]
    shuffled = [[list(inks[found[index]]) for index in rng.permutation(len(found))] for found in grouped]
    return [list(hand) for hand in zip(*shuffled, strict=False)]
