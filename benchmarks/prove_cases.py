"""Prints tests/proved-optima.jsonl: invented probabilities, with the optima that CP-SAT proves for them."""

import json
import subprocess

import numpy as np
from numpy.typing import NDArray

import system
from solvers import optimum

# For each kind of case: the share of empty cells that are filled in, the player's mistakes, the misread cells, and the
# clues that look blank.
KINDS = {"misread": (0.0, 0, 6, 0), "faint": (0.0, 0, 1, 8), "mistakes": (0.7, 4, 2, 0), "all": (0.3, 2, 6, 5)}
# The kinds take turns. Seeds 5 and 9 take CP-SAT minutes, and Pumpkin more than its default budget.
SEEDS = [0, 1, 2, 3, 4, 6, 7, 8, 10, 11]


def digits(*arguments: str) -> NDArray[np.int64]:
    return np.array(list(subprocess.check_output([system.NINEFOLD, *arguments], text=True).strip()), dtype=np.int64)


def probabilities(seed: int, filled: float, mistakes: int, misread: int, faint: int) -> list[list[float]]:
    rng, classes = np.random.default_rng(seed), digits("generate", f"--seed={seed}", "--clues=27")
    solution = digits("solve", "".join(map(str, classes)))
    clues, written = np.flatnonzero(classes), np.flatnonzero((classes == 0) & (rng.random(81) < filled))
    classes[written] = 9 + solution[written]
    wrong = rng.choice(written, mistakes, replace=False)
    classes[wrong] = 10 + (solution[wrong] + rng.integers(8, size=mistakes)) % 9
    logits = rng.normal(0, 1.5, (81, 19)) + 12 * np.eye(19)[classes]
    for cell in rng.choice(81, misread, replace=False):
        logits[cell, rng.integers(1, 19)] = logits[cell].max() + rng.uniform(0.2, 2)
    for cell in rng.choice(clues, faint, replace=False):
        logits[cell, 0] = logits[cell].max() + rng.uniform(0.2, 2)
    rows = np.exp(logits) / np.exp(logits).sum(1, keepdims=True)
    return [[float(f"{share:.3g}") if share > 1e-4 else 0 for share in row] for row in rows]


def main() -> None:
    for seed in SEEDS:
        kind = list(KINDS)[seed % len(KINDS)]
        rows = probabilities(seed, *KINDS[kind])
        optima = {mode: optimum(rows, mode) for mode in ("joint", "unique", "wildcard")}
        print(json.dumps({"id": f"{kind}-{seed}", "optimum": optima, "probs": rows}, separators=(",", ":")))


if __name__ == "__main__":
    main()
