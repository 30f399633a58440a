"""The grids that the experiments are measured on, and their cells' probabilities."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet  # type: ignore[import-untyped]
from numpy.typing import NDArray
from PIL import Image

import labels
import mnist
from product import DEFAULT_BUNDLE, printed

Numbers = NDArray[Any]

MNIST_GIVENS = 36
CELL = 36  # pixels, around MNIST's 28


def numbers(grids: list[str]) -> Numbers:
    return np.array([list(map(int, grid)) for grid in grids])


@dataclass(frozen=True)
class Grids:
    """Each array has a row for each grid. `probs` is 81 x 19, and all blank where no grid was found."""

    digits: Numbers
    givens: Numbers
    solutions: Numbers
    probs: Numbers

    def content(self) -> Numbers:
        """Over ten classes: empty, and each digit in either style."""
        return np.concatenate([self.probs[..., :1], self.probs[..., 1:10] + self.probs[..., 10:]], axis=-1)

    def first(self, count: int) -> "Grids":
        return Grids(self.digits[:count], self.givens[:count], self.solutions[:count], self.probs[:count])

    def with_styles_told(self) -> "Grids":
        """Every digit counts as print, for grids in which the givens are handwritten too."""
        return replace(self, probs=np.pad(self.content(), ((0, 0), (0, 0), (0, 9))))

    def with_mistakes(self, count: int) -> "Grids":
        """Cells that hold no given get what the network made of a wrong handwritten digit elsewhere in the set."""
        rng, probs, written = np.random.default_rng(count), self.probs.copy(), self.digits != self.givens
        donors, shown = self.probs[written], self.digits[written]
        if not written.any():
            given = self.givens != 0
            donors, shown = self.probs[given][:, [0, *range(10, 19), *range(1, 10)]], self.givens[given]
        for grid, givens in enumerate(self.givens):
            for cell in rng.choice(np.flatnonzero(givens == 0), count, replace=False):
                probs[grid, cell] = donors[rng.choice(np.flatnonzero(shown != self.solutions[grid, cell]))]
        return replace(self, probs=probs)


def unread(photos: Path) -> Grids:
    """The labels of a folder of photos, in the order of its labels.csv."""
    rows = labels.read(photos / "labels.csv")
    digits, givens = (numbers([row[column] for row in rows]) for column in ("digits", "givens"))
    solutions = numbers(printed("solve", photos / "labels.csv").splitlines())
    return Grids(digits, givens, solutions, np.tile(np.eye(19)[0], (len(rows), 81, 1)))


def read(photos: Path, run: Path, model: Path) -> Grids:
    """With the probabilities that `model`, a calibration of the default networks, gives. `run` keeps the logits."""
    printed("run", photos, "--out", run, "--model", DEFAULT_BUNDLE)
    again = run.with_name(f"{run.name}-{model.name}")
    printed("redo", run, "--model", model, "--out", again)
    printed("export", again, "--probabilities", "--out", again.with_suffix(".parquet"))
    found = pyarrow.parquet.read_table(again.with_suffix(".parquet")).to_pylist()
    by_file = {row["file"]: row["probabilities"] for row in found if row["grid"] == 0 and row["probabilities"]}
    grids = unread(photos)
    for index, row in enumerate(labels.read(photos / "labels.csv")):
        grids.probs[index] = by_file.get(row["file"], grids.probs[index])
    return grids


def draw_mnist_grids(digits: Path, count: int, out: Path) -> None:
    """Generated puzzles, whose givens are digits from MNIST's test set."""
    (inks, shown), rng = mnist.read(digits, "t10k"), np.random.default_rng(0)
    puzzles = printed("generate", f"--count={count}", f"--clues={MNIST_GIVENS}", "--seed=2024").splitlines()
    out.mkdir(parents=True, exist_ok=True)
    for index, puzzle in enumerate(numbers(puzzles)):
        cells = [inks[rng.choice(np.flatnonzero(shown == digit))] * (digit != 0) for digit in puzzle]
        tiles = np.pad(np.array(cells), ((0, 0), (4, 4), (4, 4))).reshape(9, 9, CELL, CELL)
        page = np.pad(tiles.swapaxes(1, 2).reshape(9 * CELL, -1), CELL)
        for line in range(10):
            across, along = slice((line + 1) * CELL - (line % 3 == 0), (line + 1) * CELL + 1), slice(CELL, -CELL)
            page[across, along] = page[along, across] = 255
        Image.fromarray(255 - page).save(out / f"{index:04}.png")
    rows = [{"file": f"{index:04}.png", "digits": puzzle, "givens": puzzle} for index, puzzle in enumerate(puzzles)]
    labels.write(rows, out / "labels.csv")
