"""Splits the labelled photos into a part to train on and a part to calibrate on, whole puzzles at a time."""

import csv
import zlib
from pathlib import Path

HELD_OUT_EVERY = 6

Row = dict[str, str]


def read(path: Path) -> list[Row]:
    with path.open(newline="") as source:
        return list(csv.DictReader(source))


def is_held_out(row: Row) -> bool:
    puzzle = row.get("givens") or row["digits"]
    return zlib.crc32(puzzle.encode()) % HELD_OUT_EVERY == 0


def write_part(folder: Path, held_out: bool, out: Path) -> Path:
    """Writes one part of `folder`'s labels to `out`, with the photos' full paths."""
    rows = [
        row | {"file": str(folder / row["file"])} for row in read(folder / "labels.csv") if is_held_out(row) == held_out
    ]
    with out.open("w", newline="") as target:
        writer = csv.DictWriter(target, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return out
