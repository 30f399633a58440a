from collections.abc import Callable, Sequence
from typing import final

from ._images import Given

__all__ = ["VERSION", "Error", "Reader", "check", "export", "main", "reason", "run", "solve", "status"]

VERSION: str

class Error(Exception): ...

@final
class Reader:
    def __new__(cls, model: str | None, mode: str, device: str, jobs: int | None) -> Reader: ...
    @property
    def model(self) -> str: ...
    def read(self, image: Given) -> str: ...
    def read_many(self, images: Sequence[Given]) -> str: ...

def main(arguments: Sequence[str]) -> int: ...
def run(
    sources: Sequence[str],
    out: str,
    model: str | None,
    mode: str,
    device: str,
    jobs: int | None,
    progress: Callable[[str], object],
) -> None: ...
def status(run: str, database: str | None) -> str: ...
def export(run: str, database: str | None, format: str, probabilities: bool) -> bytes: ...
def reason(
    rows: Sequence[Sequence[float]],
    mode: str,
    gamma: float | None,
    alpha: float | None,
    top_k: int,
    threshold: float,
    budget: int | None,
) -> str: ...
def solve(puzzle: str) -> str: ...
def check(digits: str, givens: str) -> str: ...
