"""Reads MNIST's files."""

import gzip
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def read(folder: Path, part: str) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """The images, of light ink on black, and the digits of the part `train` or `t10k`."""

    def numbers(name: str, header: int) -> NDArray[np.uint8]:
        return np.frombuffer(gzip.decompress((folder / f"mnist-{part}-{name}-ubyte.gz").read_bytes()), np.uint8)[
            header:
        ]

    return numbers("images-idx3", 16).reshape(-1, 28, 28), numbers("labels-idx1", 8)
