"""Trains and calibrates a bundle from nothing. Run it again after an interruption, and it goes on from there."""

import argparse
import json
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import torch

import calibrate
import exporting
import fit
import glyphs
import labels
import networks
from fit import Course
from product import ROOT, cut


@dataclass(frozen=True)
class Stage:
    """Networks that learn from the same photos: generated ones by their seeds, and passes over the real ones."""

    name: str
    courses: dict[str, Course]
    seeds: range
    passes: int
    hands: str = "train"


REAL_PAGES = {"newspaper": 0.05, "newspaper-filled": 0.03, "calendar": 0.04}
REAL_DOUBTS = {"newspaper": 0.015, "newspaper-filled": 0.05, "calendar": 0.02, "rule-breaking": 0.05}
REAL_CELLS = {"newspaper": 0.06, "newspaper-filled": 0.03, "calendar": 0.04, "rule-breaking": 0.01}
REAL_GRIDS = {"newspaper": 0.03, "newspaper-filled": 0.02, "calendar": 0.03, "rule-breaking": 0.02}
# Each stage's crops are cut with the networks of the stages before, and each network goes on from where those left it.
STAGES = [
    Stage(
        "scenes",
        {
            "quick": Course(16_000, 256, REAL_PAGES),
            "finder": Course(15_000, 32, REAL_PAGES),
            "tracer": Course(9_000, 32, REAL_PAGES),
        },
        range(20_000),
        7,
    ),
    Stage(
        "cells",
        {"careful": Course(26_000, 128, REAL_DOUBTS), "quick": Course(20_000, 256, REAL_CELLS, 3e-3)},
        range(600_000, 638_000),
        14,
    ),
    Stage("pages", {"page": Course(28_000, 24, REAL_GRIDS)}, range(700_000, 800_000), 3, hands="page"),
]
# The page network compares all of a page's handwriting, so the careful network has to look at all of it.
SECOND_LOOK = {
    "class": 3.0,
    "digit": 6.5,
    "print": 4.0,
    "handwriting": 1000.0,
    "against_the_rules": 8.0,
    "weight": 0.85,
}


def start_bundle(work: Path, start: Path | None) -> None:
    """The cutter needs a whole bundle, so without a `start`, untrained networks hold the places at first."""
    for folder in ("bundle", "weights"):
        (work / folder).mkdir(parents=True, exist_ok=True)
    specs = {name: {"file": f"{name}.onnx", **spec} for name, spec in networks.SPECS.items()}
    manifest = {"format": 2, "name": "default", **specs, "second_look": SECOND_LOOK}
    (work / "bundle/manifest.json").write_text(json.dumps(manifest, indent=2) + "\n")
    for name in networks.SPECS:
        if not (work / f"weights/{name}.pt").exists():
            keep(name, fit.load(name, start and start / f"{name}.pt").eval(), work)


def train(stage: Stage, data: Path, work: Path) -> None:
    bundle, crops, names = work / "bundle", work / stage.name, list(stage.courses)
    crops.mkdir(exist_ok=True)
    atlases = work / "print-train.png", work / f"hand-{stage.hands}.png"
    cut(crops / "generated", names, stage.seeds, bundle, "generated", *atlases)
    for photos in stage.courses[names[0]].shares:
        labelled = labels.write_training_part(data / photos, work / f"{photos}.csv")
        cut(crops / photos, names, range(stage.passes), bundle, "labelled", labelled)
    with ProcessPoolExecutor(len(names), get_context("spawn")) as pool:
        list(pool.map(partial(teach, crops=crops, work=work), names, stage.courses.values()))


def teach(name: str, course: Course, crops: Path, work: Path) -> None:
    keep(name, fit.fit(name, course, crops, work / f"weights/{name}.pt"), work)
    if name in exporting.IN_INTEGERS:
        exporting.round_to_integers(name, work / "bundle", crops / f"generated.{name}")


def keep(name: str, network: torch.nn.Module, work: Path) -> None:
    exporting.export(name, network, work / "bundle")
    torch.save(network.half().state_dict(), work / f"weights/{name}.pt")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of training data that models/README.md describes")
    parser.add_argument("--work", type=Path, default=ROOT / "models/work", help="for crops, checkpoints and the bundle")
    parser.add_argument("--start", type=Path, help="weights that stand in for the first stage, such as models/weights")
    args = parser.parse_args()
    data, work = args.data.resolve(), args.work.resolve()

    start_bundle(work, args.start)
    if not (work / "print-built-in.png").exists():
        glyphs.build(data, work)
    for stage in STAGES[1:] if args.start else STAGES:
        train(stage, data, work)
    calibrate.calibrate(data, work)


if __name__ == "__main__":
    main()
