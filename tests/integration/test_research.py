"""Training a neural solver, and the paper's experiments, on the smallest scale that runs all their steps."""

import subprocess
import sys

import pytest

from product import BINARY, ROOT, lines, public_data


def script(ninefold, name, *arguments):
    programs = {"NINEFOLD": BINARY, "NINEFOLD_CUTTER": str(ROOT / "target/debug/examples/cut")}
    command = [sys.executable, ROOT / "models" / name, *arguments, "--work=work"]
    return subprocess.check_output(command, cwd=ninefold.folder, env=ninefold.env | programs, text=True)


@pytest.mark.parametrize("network", ["mlp", "cnn", "gated", "relational"])
def test_guided_search_is_right_with_a_network_that_is_barely_trained(ninefold, network):
    work = ninefold.folder / "work"
    work.mkdir()
    (work / "puzzles.txt").write_text(ninefold("generate", "-n", "20", "--clues=17"))
    (work / "solutions.txt").write_text(ninefold("solve", "work/puzzles.txt"))
    script(ninefold, "train_solver.py", network, "--minutes=0.005")

    use = ["solve", "work/puzzles.txt", f"--network=work/{network}.onnx", "--rounds=1"]
    assert {report["outcome"] for report in lines(ninefold(*use, "--method=one-pass", "--json"))} == {"failed"}
    assert ninefold(*use, "--method=guided") == (work / "solutions.txt").read_text()


def test_the_experiments_print_their_tables(ninefold):
    printed = script(ninefold, "reproduce.py", public_data(""), "modes", "pruning", "--mnist-grids=20")

    rows = {cells[0]: cells[1:] for line in printed.splitlines() if (cells := line.strip("| ").split(" | "))}
    mnist = {name: float(rows[name][0].split("%")[0]) for name in ("baseline", "unique", "`--top-k=1`")}
    assert mnist["`--top-k=1`"] <= mnist["baseline"] < mnist["unique"]
