"""What needs no image: solving, checking, and reasoning from probabilities."""

from typing import TYPE_CHECKING, Literal, TypeAlias

from . import _native
from ._reader import Mode
from ._records import Fields

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Grid: TypeAlias = "str | ArrayLike"
"""81 characters with `0` or `.` for an empty cell, or 81 numbers in any shape."""


class Solved(Fields):
    """What solving a puzzle has found."""

    outcome: Literal["one", "none", "several", "out_of_budget"]
    solution: str | None
    """Only where there is exactly one."""


class Check(Solved):
    """What is wrong with a page. `outcome` and `solution` are those of its clues."""

    conflicts: list[Fields]
    """The `row` and `col`, from 1, of each digit that its row, column or box holds twice."""
    mistakes: list[Fields]
    """The digits that differ from the solution, as in a record."""


class Optimum(Fields):
    """The likeliest reading that a mode allows."""

    outcome: Literal["optimal", "no_solution", "out_of_budget"]
    cost: float | None
    solution: str | None
    unique: bool | None
    reading: str | None
    path: str | None


def solve(puzzle: Grid) -> Solved:
    """Solves a puzzle, and tells whether it has one solution, none or several."""
    return Solved._from_json(_native.solve(text(puzzle)))


def check(digits: Grid, givens: Grid) -> Check:
    """Holds all the `digits` on a page against its clues, as after a person has corrected a cell of a record."""
    return Check._from_json(_native.check(text(digits), text(givens)))


def reason(
    probabilities: "ArrayLike",
    mode: Mode = "wildcard",
    *,
    gamma: float | None = None,
    alpha: float | None = None,
    top_k: int = 10,
    threshold: float = 0.0,
    budget: int | None = None,
) -> Optimum:
    """Finds the likeliest reading that obeys the rules, with the options of `ninefold reason`.

    `probabilities` has 81 cells, or 9 by 9, of 19 classes (blank, printed 1-9, handwritten 1-9) or of the first 10.
    """
    import numpy as np

    cells = np.asarray(probabilities, dtype=np.float32)
    if cells.ndim < 2:
        raise ValueError(f"expected 81 rows of probabilities, found an array of shape {cells.shape}")
    rows = cells.reshape(-1, cells.shape[-1]).tolist()
    return Optimum._from_json(_native.reason(rows, mode, gamma, alpha, top_k, threshold, budget))


def text(grid: Grid) -> str:
    if isinstance(grid, str):
        return "".join(grid.split())
    import numpy as np

    numbers = np.ravel(grid)
    if not np.isin(numbers, range(10)).all():
        raise ValueError("the cells of a grid are numbers from 0 to 9")
    return "".join(map(str, numbers.astype(int)))
