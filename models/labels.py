"""Splits the labelled photos into a part to train on and a part to calibrate on, whole puzzles at a time."""

import csv
import zlib
from pathlib import Path

HELD_OUT_EVERY = 6
COLUMNS = ["file", "digits", "givens", "pencil", "handwritten", "corners", "set"]

Row = dict[str, str]


def read(path: Path) -> list[Row]:
    with path.open(newline="") as source:
        return list(csv.DictReader(source))


def is_held_out(row: Row) -> bool:
    puzzle = row.get("givens") or row["digits"]
    return zlib.crc32(puzzle.encode()) % HELD_OUT_EVERY == 0


def write(rows: list[Row], out: Path) -> Path:
    with out.open("w", newline="") as target:
        writer = csv.DictWriter(target, COLUMNS, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return out


def write_training_part(folder: Path, out: Path) -> Path:
    """With the photos' full paths."""
    rows = [row for row in read(folder / "labels.csv") if not is_held_out(row)]
    return write([row | {"file": str(folder / row["file"])} for row in rows], out)
