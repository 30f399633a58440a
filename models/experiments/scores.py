"""How well a set's probabilities do: by themselves, and through `ninefold reason`."""

import json
import resource
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from experiments.sets import Grids
from product import printed


@dataclass(frozen=True)
class Score:
    accuracy: float
    """The share of grids that get their true solution, which is the paper's grid accuracy."""
    seconds: float
    """Of CPU, for a grid."""

    def __str__(self) -> str:
        return f"{self.accuracy:.1%}"

    def timed(self) -> str:
        return f"{self}, {self.seconds * 1e3:.2f} ms"


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def reasoned(grids: Grids, mode: str, *options: str) -> Score:
    with tempfile.TemporaryDirectory() as scratch:
        cases = Path(scratch) / "cases.jsonl"
        cases.write_text("".join(json.dumps({"probs": probs.round(8).tolist()}) + "\n" for probs in grids.probs))
        started = children_seconds()
        answers = [
            json.loads(line)["solution"] for line in printed("reason", cases, "--mode", mode, *options).splitlines()
        ]
    right = [answer == "".join(map(str, solution)) for answer, solution in zip(answers, grids.solutions, strict=True)]
    return Score(float(np.mean(right)), (children_seconds() - started) / len(right))


def cell_accuracy(grids: Grids) -> str:
    return f"{(grids.content().argmax(-1) == grids.digits).mean():.2%}"


def style_accuracy(grids: Grids) -> str:
    """Over the cells that hold a digit."""
    seems_written = grids.probs[..., 10:].sum(-1) > grids.probs[..., 1:10].sum(-1)
    return f"{(seems_written == (grids.givens == 0))[grids.digits != 0].mean():.2%}"


def log_loss(grids: Grids) -> str:
    """In nats, for a grid."""
    true = np.take_along_axis(grids.content(), grids.digits[..., None], axis=-1)
    return f"{-np.log(true.clip(1e-7)).sum() / len(true):.3f}"


def table(headings: list[str], rows: dict[str, list[str]]) -> None:
    lines = [headings, ["---"] * len(headings), *([name, *cells] for name, cells in rows.items())]
    print("".join(f"| {' | '.join(line)} |\n" for line in lines), flush=True)
