"""Calibrates the trained networks with `ninefold calibrate`, on photos that none of them was trained on: the held-out
real puzzles, and generated photos in held-out fonts and hands."""

import json
import shutil
from pathlib import Path

import labels
from product import ninefold

REAL_SETS = ["newspaper", "newspaper-filled", "calendar", "rule-breaking"]
WIDE = ["--size=800", "--wide", "--perspective=0.8", "--blur=0.8"]
# A page with a mistake is the likeliest to be solved wrongly, so the margin is set on many of those.
GENERATED_SETS = {
    "plain": ["--count=1000"],
    "one-mistake": ["--count=2000", "--mistakes=1"],
    "mistakes": ["--count=1000", "--mistakes=3"],
    "wide": ["--count=1500", *WIDE],
    "wide-mistake": ["--count=500", "--mistakes=1", *WIDE],
    "improper": ["--count=400", "--improper", *WIDE],
}
# Vector scaling leaves fewer of these photos wrong than a temperature alone, or none.
OPTIONS = ["--scaling=vector"]
# What `calibrate` leaves as it is; models/README.md gives the reasons.
JUDGED = {
    "wildcard": 0.793,
    "careless": 0.75,
    "repair_limit": 8.0,
    "role": 4.0,
    "sight": {"location": 26.0, "orientation": 0.6, "hidden": 2.0},
}
NEUTRAL = {"temperature": 1.0, "margin": 5.0, "confidence_slope": 1.0, "confidence_intercept": 0.0}


def gather(data: Path, work: Path, photos: Path) -> list[labels.Row]:
    """Fills `photos`, and returns their labels."""
    atlases = [f"--fonts={work / 'print-held-out.png'}", f"--hands={work / 'hand-held-out.png'}"]
    for seed, (name, options) in enumerate(GENERATED_SETS.items(), start=1000):
        if not (photos / name).exists():
            ninefold("generate", f"--seed={seed}", "--out", photos / name, *atlases, *options)
    sets = {name: labels.read(photos / name / "labels.csv") for name in GENERATED_SETS}
    for name in REAL_SETS:
        sets[name] = list(filter(labels.is_held_out, labels.read(data / name / "labels.csv")))
        (photos / name).mkdir(exist_ok=True)
        for row in sets[name]:
            shutil.copyfile(data / name / row["file"], photos / name / row["file"])
    return [row | {"file": f"{name}/{row['file']}", "set": name} for name, rows in sets.items() for row in rows]


def calibrate(data: Path, work: Path) -> None:
    photos, run, out = work / "calibration/photos", work / "calibration/run", work / "default"
    truth = labels.write(gather(data, work, photos), work / "calibration/labels.csv")
    (work / "bundle/calibration.json").write_text(json.dumps(JUDGED | NEUTRAL))
    for folder in (run, out):
        shutil.rmtree(folder, ignore_errors=True)
    ninefold("run", photos, "--model", work / "bundle", "--out", run)
    trained_on = [f"--trained-on={work / name}.csv" for name in REAL_SETS]
    ninefold("calibrate", run, "--labels", truth, "--out", out, *OPTIONS, *trained_on)
