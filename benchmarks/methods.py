"""Prints the tables of docs/solvers.md: what each method of `ninefold solve` gets right, and in what time."""

import argparse
import json
import random
import subprocess
from pathlib import Path
from typing import Any

import numpy as np

import system

Report = dict[str, Any]

LISTS = ["easy50", "top95", "17-clue", "top1465", "hardest-375", "many-solutions"]
SEARCHES = ["exact", "backtracking", "ac3", "pumpkin"]
# Puzzles of each list that a network gets, by the way in which it is used.
SAMPLES = {"one-pass": 2000, "iterative": 40, "guided": 40}


def puzzle_list(data: Path, name: str) -> list[str]:
    lines = (data / f"puzzles/{name}.txt").read_text().splitlines()
    return [line[:81] for line in lines if len(line) >= 81 and line[0] != "#"]


def solved(puzzles: list[str], *options: str) -> list[Report]:
    command = [system.NINEFOLD, "solve", "--json", "--device=cpu", *options]
    ended = subprocess.run(command, input="\n".join(puzzles), capture_output=True, text=True, check=True)
    return [json.loads(line) for line in ended.stdout.splitlines()]


def sample(puzzles: list[str], count: int) -> list[str]:
    return random.Random(0).sample(puzzles, min(count, len(puzzles)))


def summary(reports: list[Report], truths: list[Report]) -> str:
    """The share that is answered, and the mean guesses and time. An answer that differs from the truth is fatal."""
    pairs = [
        pair for pair in zip(reports, truths, strict=True) if pair[0]["outcome"] not in ("failed", "out_of_budget")
    ]
    for report, truth in pairs:
        if (report["outcome"], report["solution"]) != (truth["outcome"], truth["solution"]):
            raise SystemExit(f"{report} differs from {truth}")
    guesses, seconds = (float(np.mean([report[field] for report in reports])) for field in ("guesses", "seconds"))
    time = f"{seconds * 1e6:.3g} µs" if seconds < 1e-3 else f"{seconds * 1e3:,.{seconds < 0.01:d}f} ms"
    return f"{len(pairs) / len(reports):.1%}; {guesses:,.{guesses < 10:d}f}; {time}"


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def searches(data: Path, most: int) -> None:
    row("List", *(f"`{method}`" for method in SEARCHES))
    for name in LISTS:
        puzzles = puzzle_list(data, name)
        truths, some = solved(puzzles), sample(puzzles, most)
        others = [summary(solved(some, f"--method={method}"), solved(some)) for method in SEARCHES[1:]]
        row(name, summary(truths, truths), *others)


def easy_and_hard(data: Path, count: int) -> list[str]:
    """Three generated puzzles of 29 to 37 givens to each one of 17."""
    easy = []
    for clues in range(29, 38):
        command = [system.NINEFOLD, "generate", f"--count={count}", f"--clues={clues}", f"--seed={2000 + clues}"]
        easy += subprocess.check_output(command, text=True).split()
    return sample(easy, count - count // 4) + sample(puzzle_list(data, "17-clue"), count // 4)


def networks(data: Path, files: list[Path]) -> None:
    names = ["17-clue", "top1465", "hardest-375"]
    row("Network", "Use", "Three easy to one hard", *names)
    for name, options in {"relational": [], **{file.stem: [f"--network={file}"] for file in files}}.items():
        for use, count in SAMPLES.items():
            sets = [easy_and_hard(data, count), *(sample(puzzle_list(data, name), count) for name in names)]
            row(name, f"`{use}`", *(summary(solved(some, f"--method={use}", *options), solved(some)) for some in sets))


def cells(data: Path, most: int) -> None:
    """The relational network in one pass over 17-clue puzzles, by the rounds that it may take."""
    puzzles = sample(puzzle_list(data, "17-clue"), most)
    truths = solved(puzzles)
    empty = np.array([list(truth["puzzle"]) for truth in truths]) == "0"
    for rounds in (1, 2, 16, 4):
        reports = solved(puzzles, "--method=one-pass", f"--rounds={rounds}")
        answers = np.array([list(report["solution"] or report["attempt"]) for report in reports])
        wrong = answers != np.array([list(truth["solution"]) for truth in truths])
        row(str(16 * rounds), summary(reports, truths), f"{1 - wrong.sum() / empty.sum():.2%} of empty cells")
    print("Wrong in each position, for a thousand times that it is empty:")
    print((1000 * wrong.sum(0) / empty.sum(0)).round().astype(int).reshape(9, 9))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the public data, with the lists in puzzles/")
    parser.add_argument("parts", nargs="*", choices=["searches", "networks", "cells"], metavar="PART")
    parser.add_argument("--network", type=Path, action="append", default=[], help="one more, beside the built-in one")
    parser.add_argument("--most", type=int, default=1000, help="puzzles of a list, for `searches` and `cells`")
    args = parser.parse_args()
    for part in args.parts or ["searches", "networks", "cells"]:
        print(f"== {part}", flush=True)
        if part == "networks":
            networks(args.data, args.network)
        else:
            {"searches": searches, "cells": cells}[part](args.data, args.most)


if __name__ == "__main__":
    main()
