"""Calibrates a bundle on photos that no network was trained on, through the product's own commands.

Half of the evidence is real (the held-out puzzles), and half is generated in held-out fonts and hands.
"""

import json
import shutil
import struct
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

import labels
from lessons import class_losses
from networks import CLASSES

Record = dict[str, Any]

ROOT = Path(__file__).resolve().parent.parent
REAL_SETS = ["newspaper", "newspaper-filled", "calendar", "rule-breaking"]
GENERATED_SETS = {
    "plain": ["--count=2000", "--size=800"],
    "wide": ["--count=2500", "--size=800", "--wide", "--perspective=0.8", "--blur=0.8"],
    "mistakes": ["--count=500", "--size=800", "--mistakes=2"],
}
# Set by judgement, since the data has too few such cases to fit them; models/README.md gives the reasons.
FIXED = {"wildcard": 0.793, "mistake_rate": 0.01, "repair_limit": 8.0, "min_location": 0.7, "min_orientation": 8.0}
MIN_CONFIDENCE = 0.5
MARGINS = [3.0, 3.5, 4.0, 4.5, 5.0]
WRONG_AMONG_SOLVED = 0.001


def ninefold(*arguments: str | Path) -> None:
    command = ["cargo", "run", "--quiet", "--release", "--bin", "ninefold", "--", *arguments]
    subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.DEVNULL)


def gather(data: Path, work: Path, photos: Path) -> dict[str, labels.Row]:
    """Fills `photos`, and returns the label of each by its path there."""
    truth = {}
    for name in REAL_SETS:
        (photos / name).mkdir(parents=True)
        for row in filter(labels.is_held_out, labels.read(data / name / "labels.csv")):
            (photos / name / row["file"]).symlink_to(data / name / row["file"])
            truth[f"{name}/{row['file']}"] = row
    atlases = [f"--fonts={work / 'print-held-out.png'}", f"--hands={work / 'hand-held-out.png'}"]
    for seed, (name, options) in enumerate(GENERATED_SETS.items(), start=1000):
        ninefold("generate", f"--seed={seed}", "--out", photos / name, *atlases, *options)
        truth |= {f"{name}/{row['file']}": row for row in labels.read(photos / name / "labels.csv")}
    return truth


def first_grids(run: Path) -> Iterator[tuple[str, Tensor]]:
    """The class logits of each image's largest grid. docs/run-folder.md has the format."""
    with (run / "logits.bin").open("rb") as frames:
        while start := frames.read(12):
            header, numbers = frames.read(struct.unpack("<4sII", start)[1]).split(b"\n", 1)
            if numbers:
                cells = np.frombuffer(numbers, "<f2", count=81 * 21, offset=800).reshape(81, 21)
                yield json.loads(header)["file"], torch.from_numpy(cells[:, :CLASSES].astype(np.float32))


def classes(label: labels.Row) -> Tensor:
    digits = torch.tensor([int(digit) for digit in label["digits"]])
    if "givens" not in label:
        return torch.where(digits > 0, digits + CLASSES - 1, 0)
    return torch.where(torch.tensor([given == "0" for given in label["givens"]]) & (digits > 0), digits + 9, digits)


def fit_temperature(run: Path, truth: dict[str, labels.Row]) -> float:
    """By likelihood, on the grids that were located: a misplaced lattice says nothing about the cell networks."""
    cells: dict[bool, list[tuple[Tensor, Tensor]]] = {True: [], False: []}
    for file, logits in first_grids(run):
        wanted = classes(truth[file])
        if (class_losses(logits, wanted) < 1).sum() >= 60:
            cells[file.split("/")[0] in REAL_SETS].append((logits, wanted))
    halves = [[torch.cat(part) for part in zip(*half, strict=True)] for half in cells.values()]

    def loss(temperature: float) -> float:
        return sum(class_losses(logits / temperature, wanted).mean().item() for logits, wanted in halves)

    return min((round(0.5 + 0.025 * step, 3) for step in range(50)), key=loss)


def is_right(record: Record, label: labels.Row) -> bool:
    """Real labels have no solution, but `solved` with the right digits and givens implies it."""
    return all(record[field] == label[field] for field in ("digits", "solution") if field in label)


def solved_again(run: Path, bundle: Path, calibration: dict[str, float]) -> list[Record]:
    (bundle / "calibration.json").write_text(json.dumps(calibration, indent=2) + "\n")
    again = run.with_name("again")
    shutil.rmtree(again, ignore_errors=True)
    ninefold("redo", run, "--model", bundle, "--out", again)
    records = map(json.loads, (again / "results.jsonl").read_text().splitlines())
    return [record for record in records if record["grid"] == 0 and record["digits"]]


def fit_confidence(records: list[Record], truth: dict[str, labels.Row]) -> tuple[float, float]:
    """Logistic regression of being entirely right on the raw log-odds, by Newton's method."""
    judged = [(record, truth[record["file"]]) for record in records if "givens" in truth[record["file"]]]
    raw = np.clip([record["confidence"] for record, _ in judged], 1e-6, 1 - 1e-6)
    inputs = np.stack([np.log(raw / (1 - raw)), np.ones(len(raw))], axis=1)
    right = np.array([is_right(record, label) and record["givens"] == label["givens"] for record, label in judged])
    weights = np.zeros(2)
    for _ in range(30):
        said = 1 / (1 + np.exp(-inputs @ weights))
        weights += np.linalg.solve(inputs.T * (said * (1 - said)) @ inputs, inputs.T @ (right - said))
    return round(weights[0], 3), round(weights[1], 3)


def calibrate(data: Path, work: Path) -> None:
    bundle, folder = work / "bundle", work / "calibration"
    shutil.rmtree(folder, ignore_errors=True)
    truth = gather(data, work, folder / "photos")
    (bundle / "calibration.json").unlink(missing_ok=True)
    ninefold("run", folder / "photos", "--model", bundle, "--out", folder / "run")

    calibration = {"temperature": fit_temperature(folder / "run", truth), **FIXED}
    calibration |= {"min_confidence": 0.0, "confidence_slope": 1.0, "confidence_intercept": 0.0}
    for margin in MARGINS:
        calibration["margin"] = margin
        records = solved_again(folder / "run", bundle, calibration)
        solved = [record for record in records if record["status"] == "solved"]
        wrong = [record["file"] for record in solved if not is_right(record, truth[record["file"]])]
        print(f"margin {margin}: {len(solved)} of {len(truth)} solved, {len(wrong)} of them wrong")
        if len(wrong) <= WRONG_AMONG_SOLVED * len(solved):
            break
    calibration["confidence_slope"], calibration["confidence_intercept"] = fit_confidence(records, truth)
    calibration["min_confidence"] = MIN_CONFIDENCE
    solved_again(folder / "run", bundle, calibration)
    print(json.dumps(calibration))
