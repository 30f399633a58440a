"""Puzzles to learn from: generated ones with no given to spare, made easier by giving more of their solution."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from product import printed

PUZZLES = 100_000
SEED = 1


def grids(path: Path) -> Tensor:
    return torch.as_tensor(np.array([list(map(int, line[:81])) for line in path.read_text().splitlines()]))


class Curriculum:
    def __init__(self, work: Path) -> None:
        puzzles, solutions = work / "puzzles.txt", work / "solutions.txt"
        if not solutions.exists():
            puzzles.write_text(printed("generate", f"--count={PUZZLES}", "--clues=17", f"--seed={SEED}"))
            solutions.write_text(printed("solve", puzzles))
        device = torch.get_default_device()
        self.puzzles, self.solutions = grids(puzzles).to(device), grids(solutions).to(device)

    def draw(self, count: int, rigour: float) -> tuple[Tensor, Tensor]:
        """Puzzles and their solutions. On average, one empty cell in `rigour + 1` is given as well."""
        chosen = torch.randint(len(self.puzzles), (count,))
        names = torch.cat([torch.zeros(count, 1, dtype=torch.long), torch.rand(count, 9).argsort() + 1], dim=1)
        puzzles, solutions = names.gather(1, self.puzzles[chosen]), names.gather(1, self.solutions[chosen])
        return torch.where(torch.rand(count, 81) < torch.rand(count, 1) ** rigour, solutions, puzzles), solutions
