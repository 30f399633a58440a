"""The commands that make or use a run folder, on a small and on a large run of generated photos."""

import os
from pathlib import Path

import system

COUNTS = 40, 2000
FORMATS = "jsonl", "csv", "parquet", "imagefolder", "webdataset", "label-studio", "crops", "grids", "overlay"


def commands(folder: Path, count: int) -> dict[str, list[str | Path]]:
    """In an order in which each finds what it needs."""
    photos, run, labels = folder / "photos", folder / "run", f"--labels={folder / 'photos/labels.csv'}"
    return {
        "generate": ["generate", f"--count={count}", "--seed=5", "--mistakes=1", "--out", photos],
        "run": ["run", photos, "--out", run],
        "run, with nothing new": ["run", photos, "--out", run],
        "status": ["status", run],
        "redo": ["redo", run, "--mode=unique", "--out", folder / "redone"],
        "eval": ["eval", run, labels],
        "audit": ["audit", run, labels],
        "compare": ["compare", run, run, labels],
        "calibrate": ["calibrate", run, labels, "--out", folder / "bundle"],
        "model add": ["model", "add", "calibrated", folder / "bundle"],
        "nightly": ["nightly", photos, labels, "--out", folder / "nightly"],
        **{f"export {form}": ["export", run, "--format", form, "--out", folder / form] for form in FORMATS},
        "review --import": ["review", run, "--import", photos / "labels.csv"],
        "relocate": ["relocate", run, photos],
        "doctor": ["doctor"],
    }


def measure(folder: Path, count: int) -> dict[str, float]:
    os.environ["NINEFOLD_REGISTRY"] = str(folder / "registry")
    return {name: system.ninefold(*words).cpu_seconds for name, words in commands(folder, count).items()}


def each(_: Path, scratch: Path) -> None:
    spent = [measure(scratch / str(count), count) for count in COUNTS]
    print(f"CPU for {COUNTS[0]} and for {COUNTS[1]} photos, and as a share of reading them:")
    for name in spent[0]:
        print(f"{name:24}", *(f"{seconds[name]:8.2f} s {seconds[name] / seconds['run']:6.2f}" for seconds in spent))
