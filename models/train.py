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
import fit
import glyphs
import labels
import networks
from fit import Course
from product import ROOT, cut


@dataclass(frozen=True)
class Stage:
    """Networks that learn from the same photos: generated ones by their seeds, and passes over the real ones."""

    courses: dict[str, Course]
    seeds: range
    passes: int
    hands: str = "train"


REAL_PAGES = {"newspaper": 0.05, "newspaper-filled": 0.03, "calendar": 0.04}
REAL_DOUBTS = {"newspaper": 0.01, "newspaper-filled": 0.06, "calendar": 0.02, "rule-breaking": 0.06}
REAL_GRIDS = {"newspaper": 0.03, "newspaper-filled": 0.02, "calendar": 0.03, "rule-breaking": 0.02}
# Each stage's crops are cut with the networks of the stages before.
STAGES = [
    Stage(
        {
            "quick": Course(16_000, 256, REAL_PAGES),
            "finder": Course(9_000, 32, REAL_PAGES),
            "tracer": Course(9_000, 32, REAL_PAGES),
        },
        range(28_000),
        10,
    ),
    Stage({"careful": Course(20_000, 128, REAL_DOUBTS)}, range(400_000, 445_000), 20),
    Stage({"page": Course(14_000, 24, REAL_GRIDS)}, range(500_000, 545_000), 3, hands="page"),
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


def start_bundle(bundle: Path) -> None:
    """The cutter needs a whole bundle, so untrained networks hold the places at first."""
    bundle.mkdir(parents=True, exist_ok=True)
    specs = {name: {"file": f"{name}.onnx", **spec} for name, spec in networks.SPECS.items()}
    manifest = {"format": 2, "name": "default", **specs, "second_look": SECOND_LOOK}
    (bundle / "manifest.json").write_text(json.dumps(manifest, indent=2) + "\n")
    for name in (name for stage in STAGES for name in stage.courses):
        if not (bundle / f"{name}.onnx").exists():
            fit.export(name, networks.build(name).eval(), bundle)


def train(stage: Stage, data: Path, work: Path, start: Path | None) -> None:
    bundle, names = work / "bundle", list(stage.courses)
    atlases = work / "print-train.png", work / f"hand-{stage.hands}.png"
    cut(work / "generated", names, stage.seeds, bundle, "generated", *atlases)
    for photos in stage.courses[names[0]].shares:
        labelled = labels.write_training_part(data / photos, work / f"{photos}.csv")
        cut(work / photos, names, range(stage.passes), bundle, "labelled", labelled)
    with ProcessPoolExecutor(len(names), get_context("spawn")) as pool:
        list(pool.map(partial(teach, work=work, start=start), names, stage.courses.values()))


def teach(name: str, course: Course, work: Path, start: Path | None) -> None:
    network = fit.fit(name, course, work, start and start / f"{name}.pt")
    fit.export(name, network, work / "bundle")
    torch.save(network.half().state_dict(), work / "weights" / f"{name}.pt")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of training data that models/README.md describes")
    parser.add_argument("--work", type=Path, default=ROOT / "models/work", help="for crops, checkpoints and the bundle")
    parser.add_argument("--start", type=Path, help="a folder of weights to go on from, such as models/weights")
    args = parser.parse_args()
    data, work = args.data.resolve(), args.work.resolve()

    start_bundle(work / "bundle")
    (work / "weights").mkdir(exist_ok=True)
    if not (work / "print-built-in.png").exists():
        glyphs.build(data, work)
    for stage in STAGES:
        train(stage, data, work, args.start)
    calibrate.calibrate(data, work)


if __name__ == "__main__":
    main()
