"""Running a job into a folder, and opening any run."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from . import _native
from ._reader import Device, Mode, StrPath
from ._records import Fields, Record

if TYPE_CHECKING:
    import pandas  # type: ignore[import-untyped,unused-ignore]
    import pyarrow  # type: ignore[import-untyped,unused-ignore]


class Progress(Fields):
    """How far a job has come."""

    counts: Fields
    """`images`, and records by status: `solved`, `review`, `no_grid` and `error`. Those of earlier starts count."""
    resumed: int
    """The images that the folder had at this start."""
    bytes_read: int
    bytes: int
    """Of all sources. A compressed archive does not say how many images it holds, so a bar has to measure these."""


class Run:
    """A run folder, or a run on the services. People's decisions take the place of the machine's readings."""

    def __init__(self, run: StrPath, database_url: str | None = None) -> None:
        self.name = os.fspath(run)
        self._database = database_url or os.environ.get("DATABASE_URL")
        self.status()

    def status(self) -> Fields:
        """What `ninefold status --json` prints, such as `state` and `counts`."""
        return Fields._from_json(_native.status(self.name, self._database))

    def __iter__(self) -> Iterator[Record]:
        """Its records so far."""
        return map(Record._from_json, _native.export(self.name, self._database, "jsonl", False).splitlines())

    def to_arrow(self, probabilities: bool = False) -> "pyarrow.Table":
        """The table that `ninefold export --format parquet` writes, if asked with each cell's `probabilities`."""
        import pyarrow.parquet  # type: ignore[import-untyped,unused-ignore]

        table = _native.export(self.name, self._database, "parquet", probabilities)
        return pyarrow.parquet.read_table(pyarrow.BufferReader(table))

    def to_pandas(self, probabilities: bool = False) -> "pandas.DataFrame":
        """The same, as a data frame."""
        return self.to_arrow(probabilities).to_pandas()

    def __repr__(self) -> str:
        return f"Run({self.name!r})"


def open_run(run: StrPath, database_url: str | None = None) -> Run:
    """Opens a run folder, or else the run of that name on the services. `database_url` defaults to `DATABASE_URL`."""
    return Run(run, database_url)


def run(
    sources: StrPath | Iterable[StrPath],
    out: StrPath,
    *,
    model: StrPath | None = None,
    mode: Mode = "wildcard",
    device: Device = "auto",
    jobs: int | None = None,
    progress: Callable[[Progress], object] | None = None,
) -> Run:
    """Reads images, folders, archives and `s3://` addresses into the run folder `out`, as `ninefold run` does.

    `progress` is called up to ten times a second. Ctrl-C, or an exception from `progress`, stops the job in good order,
    and the same call resumes it. The other options are those of `Reader`. It raises `ValueError` for bad sources or
    settings, and `ninefold.Error` if not everything could be read.
    """
    names = [os.fspath(source) for source in ([sources] if isinstance(sources, str | os.PathLike) else sources)]

    def tell(news: str) -> None:
        if progress:
            progress(Progress._from_json(news))

    _native.run(names, os.fspath(out), None if model is None else os.fspath(model), mode, device, jobs, tell)
    return Run(out)
