"""Trains and calibrates a bundle from nothing. Run it again after an interruption, and it goes on from there."""

import argparse
import json
from dataclasses import dataclass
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


REAL_PAGES = {"newspaper": 0.06, "newspaper-filled": 0.04, "calendar": 0.05}
REAL_CELLS = {"newspaper": 0.03, "newspaper-filled": 0.09, "calendar": 0.03, "rule-breaking": 0.05}
REAL_DOUBTS = {"newspaper": 0.015, "newspaper-filled": 0.09, "calendar": 0.02, "rule-breaking": 0.06}
# Each stage's crops are cut with the networks of the stages before.
STAGES = [
    Stage({name: Course(15_000, 32, REAL_PAGES) for name in ("finder", "tracer")}, range(50_000), 15),
    Stage({"quick": Course(40_000, 256, REAL_CELLS)}, range(100_000, 125_000), 12),
    Stage({"careful": Course(30_000, 128, REAL_DOUBTS)}, range(200_000, 260_000), 40),
    Stage({"page": Course(12_000, 32, REAL_PAGES)}, range(300_000, 320_000), 4),
]


def start_bundle(bundle: Path) -> None:
    """The cutter needs a whole bundle, so untrained networks hold the places at first."""
    bundle.mkdir(parents=True, exist_ok=True)
    specs = {name: {"file": f"{name}.onnx", "side": side} for name, side in networks.SIDES.items()}
    manifest = {"format": 1, "name": "default", **specs, "page": "page.onnx"}
    (bundle / "manifest.json").write_text(json.dumps(manifest, indent=2) + "\n")
    for name in (name for stage in STAGES for name in stage.courses):
        if not (bundle / f"{name}.onnx").exists():
            fit.export(name, networks.build(name).eval(), bundle)


def train(stage: Stage, data: Path, work: Path) -> None:
    bundle, names = work / "bundle", list(stage.courses)
    cut(work / "generated", names, stage.seeds, bundle, "generated", work / "print-train.png", work / "hand-train.png")
    for photos in stage.courses[names[0]].shares:
        labelled = labels.write_training_part(data / photos, work / f"{photos}.csv")
        cut(work / photos, names, range(stage.passes), bundle, "labelled", labelled)
    for name, course in stage.courses.items():
        network = fit.fit(name, course, work)
        fit.export(name, network, bundle)
        torch.save(network.half().state_dict(), work / "weights" / f"{name}.pt")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of training data that models/README.md describes")
    parser.add_argument("--work", type=Path, default=ROOT / "models/work", help="for crops, checkpoints and the bundle")
    args = parser.parse_args()
    data, work = args.data.resolve(), args.work.resolve()

    start_bundle(work / "bundle")
    (work / "weights").mkdir(exist_ok=True)
    if not (work / "print-built-in.png").exists():
        glyphs.build(data, work)
    for stage in STAGES:
        train(stage, data, work)
    calibrate.calibrate(data, work)


if __name__ == "__main__":
    main()
