"""Reads the files of crops that the Rust cutter writes (crates/trainset), and draws batches from them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from layout import FIELDS
from networks import input_shape

Batch = dict[str, torch.Tensor]

ROWS_A_COPY = 1024
ROWS: dict[str, np.dtype[Any]] = {
    f".{kind}": np.dtype([(name, element, tuple(shape or input_shape(kind))) for name, element, shape in fields])
    for kind, fields in FIELDS.items()
}


def read(path: Path) -> NDArray[np.void]:
    return np.memmap(path, dtype=ROWS[path.suffix], mode="r")


class Mixture:
    """Holds the rows of several files on the device, and draws from each with its own share of a batch."""

    def __init__(self, shares: Sequence[tuple[Path, float]]) -> None:
        files = [read(path) for path, _ in shares]
        self.shares = torch.tensor([share for _, share in shares]).cumsum(0)[:-1]
        self.sizes = torch.tensor([len(file) for file in files])
        self.starts = self.sizes.cumsum(0) - self.sizes
        self.fields = {name: joined(files, name) for name in files[0].dtype.names or ()}

    def draw(self, size: int) -> Batch:
        file = torch.searchsorted(self.shares, torch.rand(size))
        rows = self.starts[file] + torch.randint(2**40, (size,)) % self.sizes[file]
        return {name: values.index_select(0, rows) for name, values in self.fields.items()}


def joined(files: list[NDArray[np.void]], name: str) -> torch.Tensor:
    """Copied piece by piece, as there may be no room for all of it twice."""
    pieces = [file[first : first + ROWS_A_COPY] for file in files for first in range(0, len(file), ROWS_A_COPY)]
    sizes, row = [len(piece) for piece in pieces], field(files[0][:1], name)
    whole = row.new_empty(sum(sizes), *row.shape[1:])
    for part, piece in zip(whole.split_with_sizes(sizes), pieces, strict=True):
        part.copy_(field(piece, name))
    return whole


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
