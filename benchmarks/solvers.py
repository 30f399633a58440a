"""`reason` beside OR-Tools' CP-SAT, and `solve`."""

import itertools
import json
import subprocess
import time
from pathlib import Path

import numpy as np
from ortools.sat.python import cp_model

import system
from methods import puzzle_list

CELLS = np.arange(81).reshape(9, 9)
UNITS = [*CELLS, *CELLS.T, *CELLS.reshape(3, 3, 3, 3).swapaxes(1, 2).reshape(9, 9)]
WILDCARD = 0.793
SCALE = 10_000
# The cases are repeated, so that starting the process counts for as little as it does for CP-SAT.
REPEATS = 10


def sudoku() -> tuple[cp_model.CpModel, list[list[cp_model.IntVar]]]:
    model = cp_model.CpModel()
    grid = [[model.new_bool_var("") for _ in range(9)] for _ in range(81)]
    for group in [*grid, *([grid[cell][digit] for cell in unit] for unit in UNITS for digit in range(9))]:
        model.add_exactly_one(group)
    return model, grid


def optimum(rows: list[list[float]], mode: str) -> float:
    """In nats. A reading that has a second solution is excluded, with all that fit both, until one has none."""
    probs = np.array(rows)
    free = np.maximum(probs[:, 0], WILDCARD * probs[:, 10:].sum(1) * (mode == "wildcard"))
    costs = (
        np.rint(-SCALE * np.log(np.column_stack([probs[:, 1:10] + probs[:, 10:], free]).clip(1e-7, 1)))
        .astype(int)
        .tolist()
    )
    model, grid = sudoku()
    reads = [[model.new_bool_var("") for _ in range(10)] for _ in range(81)]
    for digits, choices in zip(grid, reads, strict=True):
        model.add_exactly_one(choices)
        for holds, read in zip(digits, choices, strict=False):
            model.add_implication(read, holds)
    model.minimize(cp_model.LinearExpr.weighted_sum([*itertools.chain(*reads)], [*itertools.chain(*costs)]))
    solver, checker = cp_model.CpSolver(), cp_model.CpSolver()
    for each in (solver, checker):
        each.parameters.num_workers = 1
        each.parameters.linearization_level = 2
    while solver.solve(model) == cp_model.OPTIMAL and mode != "joint":
        first = [[solver.value(holds) for holds in digits].index(1) for digits in grid]
        other, second = sudoku()
        other.add_bool_and(second[cell][first[cell]] for cell in range(81) if not solver.value(reads[cell][9]))
        other.add_bool_or(~second[cell][first[cell]] for cell in range(81))
        if checker.solve(other) == cp_model.INFEASIBLE:
            break
        shared = [digit if checker.value(second[cell][digit]) else None for cell, digit in enumerate(first)]
        model.add_bool_or(reads[cell][digit] for cell in range(81) for digit in range(9) if digit != shared[cell])
    return solver.objective_value / SCALE


def report(name: str, ours: float, theirs: float) -> None:
    print(f"{name:20}{ours * 1e6:8.1f} µs a grid, {theirs / ours:6.0f} times as fast as CP-SAT's {theirs * 1e3:.0f} ms")


def reason(data: Path, scratch: Path) -> None:
    for path, mode in itertools.product(
        sorted((data / "solver-cases").glob("*.jsonl")), ("joint", "unique", "wildcard")
    ):
        lines, started = path.read_text().splitlines(), time.process_time()
        optima = [optimum(json.loads(line)["probs"], mode) for line in lines]
        theirs = (time.process_time() - started) / len(lines)
        answers = subprocess.check_output([system.NINEFOLD, "reason", path, "--mode", mode]).splitlines()
        if not np.allclose([json.loads(answer)["cost"] for answer in answers], optima, atol=0.01):
            raise SystemExit(f"the optima of {path.name} differ in {mode} mode")
        (scratch / "cases.jsonl").write_text("\n".join(lines * REPEATS))
        ours = system.ninefold("reason", scratch / "cases.jsonl", "--mode", mode).cpu_seconds / len(lines) / REPEATS
        report(f"{path.stem}, {mode}", ours, theirs)


def solve(data: Path, scratch: Path) -> None:
    for name in ("17-clue", "top1465", "hardest-375"):
        puzzles = puzzle_list(data, name)
        rows = [
            [
                [float(digit == max(cell.replace(".", "0"), "0")) for digit in "0123456789"] + [0.0] * 9
                for cell in puzzle
            ]
            for puzzle in puzzles[:10]
        ]
        started = time.process_time()
        for probs in rows:
            optimum(probs, "unique")
        theirs = (time.process_time() - started) / len(rows)
        puzzles *= 30_000 // len(puzzles) + 1
        (scratch / "puzzles.txt").write_text("\n".join(puzzles))
        ours = system.ninefold("solve", scratch / "puzzles.txt").cpu_seconds / len(puzzles)
        report(name, ours, theirs)
