"""Results as objects. Their attributes are the fields of the library's JSON, so none can be missing here."""

import copy
import json
from collections.abc import Iterator, Mapping
from typing import Any, Literal, Self

from ._drawing import svg


class Fields(Mapping[str, Any]):
    """A result that cannot be changed. Each field is both an attribute and a key."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields

    @classmethod
    def _from_json(cls, text: str | bytes) -> Self:
        return cls(json.loads(text))

    def to_dict(self) -> dict[str, Any]:
        """The fields as plain values, just as the command prints them with `--json`."""
        return copy.deepcopy(self._fields)

    def __getitem__(self, name: str) -> Any:  # noqa: ANN401
        return wrapped(self._fields[name])

    def __getattr__(self, name: str) -> Any:  # noqa: ANN401
        if name.startswith("_") or name not in self._fields:
            raise AttributeError(f"{type(self).__name__} has no field {name!r}")
        return self[name]

    def __setattr__(self, name: str, value: object) -> None:
        if name != "_fields":
            raise AttributeError(f"a {type(self).__name__} cannot be changed; `to_dict()` gives a copy that can")
        super().__setattr__(name, value)

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self.items())})"


def wrapped(value: object) -> object:
    if isinstance(value, dict):
        return Fields(value)
    return [wrapped(item) for item in value] if isinstance(value, list) else value


class Record(Fields):
    """A grid that was found, or an image with none. A notebook shows it as a picture.

    Grids are 81 characters, row by row, with `0` for an empty cell. Rows and columns count from 1. The fields from
    `digits` on are `None` where there is no grid.
    """

    source: str
    file: str
    item: int
    page: int
    grid: int
    """Counts the grids on the page, largest first."""
    sha256: str | None
    status: Literal["solved", "review", "no_grid", "error", "accepted", "rejected"]
    """`solved` is safe to use unseen. The last two are a person's verdict, in a run that has been reviewed."""
    reason: str | None
    detail: str | None
    """Why it is not `solved`, as a sentence."""
    digits: str | None
    """All that is on the page, mistakes included."""
    givens: str | None
    """The puzzle's clues."""
    handwritten: str | None
    solution: str | None
    mistakes: list[Fields] | None
    """Each has `row`, `col`, `written` and `correct`."""
    corrections: list[Fields] | None
    doubts: list[Fields] | None
    confidence: float | None
    """The probability that the reading is entirely right."""
    corners: list[list[float]] | None
    """Four `[x, y]`, clockwise from the puzzle's own top left."""
    pencil: str | None

    def _repr_svg_(self) -> str | None:
        caption = ": ".join(filter(None, [self.file, self.status, self.reason]))
        return svg(self.digits, self.givens, self.solution, caption) if self.digits else None
