"""Reading images that a program holds."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, TypeAlias

from . import _native
from ._images import Given, Image, given
from ._records import Record

Mode: TypeAlias = Literal["baseline", "joint", "unique", "wildcard"]
Device: TypeAlias = Literal["auto", "cpu", "cuda", "webgpu"] | str  # Or one of several GPUs: "cuda:1".
StrPath: TypeAlias = str | os.PathLike[str]

# `read_many` hands over this many images at a time, or fewer once they take this many bytes. More keeps the cores
# busier at the end of each lot, and holds more copies of arrays in memory.
LOT_IMAGES = 8192
LOT_BYTES = 256 << 20


class Reader:
    """Reads images. Threads may share one, and it can be pickled, or used after a fork.

    `model` is a bundle's folder or a name in the registry; by default it is the promoted model, or else the built-in
    one. `mode` says how the rules may change the network's reading, `device` where the networks run, and `jobs` how
    many threads `read_many` takes, by default one for each core. Bad settings raise `ValueError`.
    """

    def __init__(
        self, model: StrPath | None = None, mode: Mode = "wildcard", device: Device = "auto", jobs: int | None = None
    ) -> None:
        reader = _native.Reader(None if model is None else os.fspath(model), mode, device, jobs)
        is_folder = model is not None and Path(model, "manifest.json").exists()
        self._settings = (str(Path(reader.model).resolve()) if is_folder else reader.model, mode, device, jobs)
        self._readers = {os.getpid(): reader}

    def read(self, image: Image) -> list[Record]:
        """One record for each grid, or one that says why there is none. A bad image gives an `error` record.

        `image` is a path, the bytes of an image or PDF file, a PIL image, or a NumPy array of grey, RGB or RGBA pixels.
        """
        return [Record(fields) for fields in json.loads(self._reader().read(given(image)))]

    def read_many(self, images: Iterable[Image]) -> list[list[Record]]:
        """What `read` gives for each image, in order. It uses all cores, and Ctrl-C interrupts it."""
        if isinstance(images, str | bytes):
            raise TypeError("`read_many` takes several images; for one, use `read`")
        results = (json.loads(self._reader().read_many(lot)) for lot in lots(images))
        return [[Record(fields) for fields in image] for lot in results for image in lot]

    def _reader(self) -> _native.Reader:
        # A child of a fork lacks the threads that may have been using its parent's.
        if (process := os.getpid()) not in self._readers:
            self._readers[process] = _native.Reader(*self._settings)
        return self._readers[process]

    def __reduce__(self) -> tuple[type["Reader"], tuple[object, ...]]:
        return type(self), self._settings

    def __repr__(self) -> str:
        return "Reader(model={!r}, mode={!r}, device={!r}, jobs={!r})".format(*self._settings)


def lots(images: Iterable[Image]) -> Iterator[list[Given]]:
    lot: list[Given] = []
    size = 0
    for image in images:
        lot.append(given(image))
        size += len(lot[-1])
        if len(lot) == LOT_IMAGES or size >= LOT_BYTES:
            yield lot
            lot, size = [], 0
    if lot:
        yield lot
