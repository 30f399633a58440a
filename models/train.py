"""Trains and calibrates a bundle from nothing. Run it again after an interruption, and it goes on from there."""

import argparse
import json
import os
import subprocess
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch

import calibrate
import crops
import fit
import glyphs
import labels
import networks

ROOT = Path(__file__).resolve().parent.parent
GENERATED_PHOTOS = 50_000
HARD_SHARE = 0.2


@dataclass(frozen=True)
class Course:
    """How one network is trained. `shares` gives files of crops their shares of a batch; the rest is generated."""

    crops: str
    steps: int
    batch: int
    shares: dict[str, float]


REAL_PAGES = {"newspaper": 0.06, "newspaper-filled": 0.04, "calendar": 0.05}
REAL_CELLS = {"newspaper": 0.03, "newspaper-filled": 0.09, "calendar": 0.03, "rule-breaking": 0.05}
COURSES = {
    "finder": Course("finder", 15_000, 32, REAL_PAGES),
    "tracer": Course("tracer", 15_000, 32, REAL_PAGES),
    "quick": Course("cells", 40_000, 256, REAL_CELLS | {"hard": 0.25}),
    "careful": Course("cells", 20_000, 128, REAL_CELLS | {"hard": 0.5}),
}


def cut(out: Path, kinds: list[str], count: int, *origin: str | Path) -> None:
    """Has the product's own code cut the crops, unless they are there already."""
    kinds = [kind for kind in kinds if not out.with_suffix(f".{kind}").exists()]
    if not kinds:
        return
    part = out.with_name(f"{out.name}-part")
    cutter = ["cargo", "run", "--quiet", "--release", "--example", "cut", "--"]
    subprocess.run(
        [*cutter, "--out", part, "--kinds", ",".join(kinds), "--count", str(count), *origin], cwd=ROOT, check=True
    )
    for kind in kinds:
        part.with_suffix(f".{kind}").replace(out.with_suffix(f".{kind}"))


def train(name: str, work: Path, threads: int) -> None:
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    course = COURSES[name]
    shares = {"generated": 1 - sum(course.shares.values()), **course.shares}
    files = [(work / f"{stem}.{course.crops}", share) for stem, share in shares.items()]
    fit.export(name, fit.fit(name, files, course.steps, course.batch, work / f"{name}.pt"), work / "bundle")


def train_pair(names: list[str], work: Path) -> None:
    """Networks this small use the cores better side by side than in turn."""
    with ProcessPoolExecutor(len(names), get_context("spawn")) as pool:
        for job in [pool.submit(train, name, work, max(1, (os.cpu_count() or 1) // len(names))) for name in names]:
            job.result()


def pick_hard_cells(work: Path) -> None:
    """Most cells teach nothing after the first minute. A briefly trained scout picks those that it is least sure of.

    It never looks at their labels, so training on more of them leaves the probabilities of a given crop as they are.
    """
    if (work / "hard.cells").exists():
        return
    scout = fit.fit("quick", [(work / "generated.cells", 1)], 2500, 256, work / "scout.pt")
    with torch.no_grad(), (work / "hard.part").open("wb") as out:
        cells = crops.read(work / "generated.cells")
        for rows in np.array_split(cells, len(cells) // 2000):
            sureness = scout(crops.field(rows, "quick")[:, None])[:, : networks.CLASSES].softmax(1).amax(1)
            out.write(rows[(sureness < sureness.quantile(HARD_SHARE)).numpy()].tobytes())
    (work / "hard.part").replace(work / "hard.cells")


def start_bundle(bundle: Path) -> None:
    """The cutter needs a whole bundle to locate grids with, so untrained networks hold the places at first."""
    bundle.mkdir(parents=True, exist_ok=True)
    specs = {name: {"file": f"{name}.onnx", "side": side} for name, side in networks.SIDES.items()}
    (bundle / "manifest.json").write_text(json.dumps({"format": 1, "name": "default", **specs}, indent=2) + "\n")
    for name in COURSES:
        if not (bundle / f"{name}.onnx").exists():
            fit.export(name, networks.build(name).eval(), bundle)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of training data that models/README.md describes")
    parser.add_argument("--work", type=Path, default=ROOT / "models/work", help="for crops, checkpoints and the bundle")
    args = parser.parse_args()
    data, work = args.data.resolve(), args.work.resolve()
    bundle = work / "bundle"

    start_bundle(bundle)
    if not (work / "print-built-in.png").exists():
        glyphs.build(data, work)
    atlases = work / "print-train.png", work / "hand-train.png"
    cut(work / "generated", ["finder", "tracer", "cells"], GENERATED_PHOTOS, "generated", *atlases)
    real = {name: labels.write_part(data / name, False, work / f"{name}.csv") for name in REAL_CELLS}

    for name in REAL_PAGES:
        cut(work / name, ["finder", "tracer"], 15, "labelled", real[name])
    train_pair(["finder", "tracer"], work)
    for name in REAL_CELLS:
        cut(work / name, ["cells"], 16, "labelled", real[name], "--model", bundle)
    pick_hard_cells(work)
    train_pair(["quick", "careful"], work)
    calibrate.calibrate(data, work)
    print(f"The bundle is in {bundle}")


if __name__ == "__main__":
    main()
