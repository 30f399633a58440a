"""Trains a cell reader with any mix of the paper's training options, and measures it on the Assistant photos."""

import argparse
from pathlib import Path

from experiments import variants
from experiments.variants import Variant
from product import ROOT


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the public data: eval/assistant and train/")
    parser.add_argument("--network", choices=["cell", "grid", "resnet18"], default=Variant.network)
    parser.add_argument(
        "--heads", type=int, choices=[1, 2], default=Variant.heads, help="19 classes, or digit and style"
    )
    parser.add_argument("--overlap", type=int, choices=range(11), default=Variant.overlap, help="pixels, around 24")
    parser.add_argument("--balance", choices=["none", "weight", "up", "down"], default=Variant.balance)
    parser.add_argument("--steps", type=int, default=Variant.steps)
    parser.add_argument("--work", type=Path, default=ROOT / "models/work/experiments", help="for the crops")
    args = parser.parse_args()
    if args.network == "grid" and args.balance in ("up", "down"):
        parser.error("a whole grid's cells cannot be sampled one by one; use --balance weight")
    args.work.mkdir(parents=True, exist_ok=True)
    variant = Variant(args.network, args.heads, args.overlap, args.balance, args.steps)
    variants.compare({str(variant): variant}, args.data.resolve(), args.work.resolve())


if __name__ == "__main__":
    main()
