"""Fine-tunes the default model's cell networks on a labelled run, and writes a calibrated bundle."""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

import exporting
import fit
import labels
from fit import Course
from product import ROOT, cut, ninefold

# A quarter of the puzzles are kept out of training, to calibrate on, and that takes ten.
SPLIT = "train=0.75,validation=0.25"
MIN_CALIBRATION_PUZZLES = 10
# The rest of each batch is generated, so that the networks keep what the run does not show.
OWN_SHARE = 0.5
RATE = 4e-4
# A label that differs from the machine's reading in more cells than this is of a grid that it did not locate.
MAX_DIFFERENCES = 30


def read_lines(path: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def export(run: str, label_file: str | None, work: Path) -> tuple[list[labels.Row], list[labels.Row]]:
    """The labelled photos to train on and to calibrate on."""
    given = ["--labels", label_file] if label_file else []
    ninefold(
        "export", run, "--format=imagefolder", "--status=accepted", f"--split={SPLIT}", "--out", work / "photos", *given
    )
    ninefold("export", run, "--status=solved,review", "--out", work / "machine.jsonl")
    seen = {(row["sha256"], row["page"], row["grid"]): row["digits"] for row in read_lines(work / "machine.jsonl")}

    def is_located(row: dict[str, str]) -> bool:
        read = seen.get((row["sha256"], row["page"], row["grid"]), row["digits"])
        return sum(ours != theirs for ours, theirs in zip(row["digits"], read, strict=True)) <= MAX_DIFFERENCES

    def part(name: str) -> list[labels.Row]:
        rows = read_lines(work / "photos" / name / "metadata.jsonl")
        return [row | {"file": str(work / "photos" / name / row["file_name"])} for row in rows]

    return list(filter(is_located, part("train"))), part("validation")


def finetune(run: str, label_file: str | None, out: Path, steps: int, work: Path) -> None:
    training, held_out = export(run, label_file, work)
    if not training or len({row["puzzle"] for row in held_out}) < MIN_CALIBRATION_PUZZLES:
        raise SystemExit("error: too few labelled puzzles; it takes about 60 different ones")
    own, bundle = labels.write(training, work / "own.csv"), shutil.copytree(ROOT / "models/default", work / "bundle")
    passes = max(1, min(20, 2 * steps // len(training)))
    for name, batch in (("quick", 256), ("careful", 128)):
        cut(work / "own", [name], range(passes), bundle, "labelled", own)
        cut(work / "generated", [name], range(2 * steps), bundle, "generated")
        course = Course(steps, batch, {"own": OWN_SHARE}, RATE)
        exporting.export(name, fit.fit(name, course, work, start=ROOT / f"models/weights/{name}.pt"), bundle)
        exporting.round_to_integers(name, bundle, work / f"generated.{name}")
    ninefold("run", work / "photos/validation", "--model", bundle, "--out", work / "run")
    truth = labels.write(held_out, work / "held-out.csv")
    ninefold("calibrate", work / "run", "--labels", truth, "--trained-on", own, "--out", out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", help="a run folder, or the name of a run on the services")
    parser.add_argument(
        "--labels", help="as `ninefold eval` takes them; the run's accepted decisions are used in any case"
    )
    parser.add_argument("--out", type=Path, required=True, help="the new bundle's folder")
    parser.add_argument("--steps", type=int, default=1000, help="for each of the two networks")
    args = parser.parse_args()
    if args.out.exists():
        parser.error(f"{args.out} exists; a bundle goes into a new folder")
    with tempfile.TemporaryDirectory() as work:
        finetune(args.run, args.labels, args.out, args.steps, Path(work))


if __name__ == "__main__":
    main()
