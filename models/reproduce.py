"""Prints the tables of docs/experiments.md. Photos, runs and crops are kept for the next time."""

import argparse
from pathlib import Path

from experiments import variants
from experiments.comparisons import Comparisons
from product import ROOT

PARTS = ["modes", "pruning", "mistakes", "calibration", "training"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the public data: eval/assistant and train/")
    parser.add_argument(
        "parts", nargs="*", choices=PARTS, metavar="PART", help=f"of {', '.join(PARTS)}; by default all"
    )
    parser.add_argument(
        "--work", type=Path, default=ROOT / "models/work/experiments", help="for photos, runs and crops"
    )
    parser.add_argument("--mnist-grids", type=int, default=1000)
    args = parser.parse_args()
    data, work = args.data.resolve(), args.work.resolve()
    work.mkdir(parents=True, exist_ok=True)

    comparisons = Comparisons(data, work, args.mnist_grids)
    for part in args.parts or PARTS:
        if part == "training":
            variants.compare(variants.COMPARED, data, work)
        else:
            getattr(comparisons, part)()


if __name__ == "__main__":
    main()
