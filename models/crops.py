"""Reads the files of crops that the Rust cutter writes (crates/trainset), and draws batches from them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from networks import input_shape

PLACES = 16
UNKNOWN = 255

_VIEW = ("pixels", np.uint8, input_shape("finder")[1:])
ROWS: dict[str, np.dtype[Any]] = {
    ".finder": np.dtype([_VIEW, ("corners", "<f4", (6, 4, 2))]),
    ".tracer": np.dtype([_VIEW, ("coordinates", "<f4", (PLACES, PLACES, 2))]),
    ".quick": np.dtype(
        [("pixels", np.uint8, input_shape("quick")), ("labels", np.uint8, (3,)), ("spot", np.uint8, (3,))]
    ),
    ".careful": np.dtype([("pixels", np.uint8, input_shape("careful")), ("labels", np.uint8, (3,))]),
    ".page": np.dtype([("cells", "<f2", input_shape("page")), ("labels", np.uint8, (81, 2))]),
    ".grid": np.dtype([("tiles", np.uint8, (10, 10, 24, 24)), ("classes", np.uint8, (81,))]),
}


def read(path: Path) -> NDArray[np.void]:
    return np.memmap(path, dtype=ROWS[path.suffix], mode="r")


class Mixture:
    """Draws rows from several files, each with its own share of a batch."""

    def __init__(self, shares: Sequence[tuple[Path, float]], rng: np.random.Generator) -> None:
        self.files = [read(path) for path, _ in shares]
        self.shares = np.array([share for _, share in shares]) / sum(share for _, share in shares)
        self.rng = rng

    def draw(self, size: int) -> NDArray[np.void]:
        counts = self.rng.multinomial(size, self.shares)
        rows = [file[self.rng.integers(len(file), size=count)] for file, count in zip(self.files, counts, strict=True)]
        return self.rng.permutation(np.concatenate(rows))


def field(rows: NDArray[np.void], name: str) -> torch.Tensor:
    return torch.as_tensor(np.array(rows[name]), device=torch.get_default_device())


def relit(pixels: torch.Tensor, inverted: float) -> torch.Tensor:
    """A batch of views under other light, some as negatives, which is how dark themes look."""

    def each(low: float, high: float) -> torch.Tensor:
        return torch.empty(len(pixels), 1, 1, 1).uniform_(low, high)

    tones = (pixels.reshape(len(pixels), -1, *pixels.shape[-2:]).float() / 255 + 1e-3) ** each(-0.4, 0.4).exp() * each(
        0.6, 1.1
    )
    tones = tones + torch.randn_like(tones[:1]) * 0.015 * each(0, 1) ** 3
    return torch.where(each(0, 1) < inverted, 1.1 - tones, tones) * 255


def relit_cells(pixels: torch.Tensor) -> torch.Tensor:
    """The same for views that have a plane of ink after each grey one. Ink has no negative."""
    planes = pixels.float()
    planes[:, 0::2] = relit(pixels[:, 0::2], inverted=0.03)
    planes[:, 1::2] *= torch.empty(len(pixels), 1, 1, 1).uniform_(0.6, 1.2)
    return planes
