"""Prints what each feature costs, beside a yardstick from the same run. docs/performance.md has the method."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import commands
import living
import million
import package
import pages
import photos
import services
import solvers

# Each takes the folder of public data, and a scratch folder.
PARTS: dict[str, Callable[[Path, Path], None]] = {
    "photos": photos.kinds,
    "sources": photos.sources,
    "exports": photos.exports,
    "commands": commands.each,
    "pdf": pages.book,
    "pages": pages.long_tiffs,
    "feeding": photos.feeding,
    "python": package.cost,
    "reason": solvers.reason,
    "solve": solvers.solve,
    "services": services.cost,
    "coordination": services.coordination,
    "small-archives": living.small_archives,
    "listing": living.listing,
    "urgency": living.urgency,
    "takeover": living.takeover,
    "million": million.million,
    "review": million.next_grid,
    "memory": photos.memory,
    "worker-memory": services.memory,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the public data: eval/, timing/, solver-cases/ and puzzles/")
    parser.add_argument(
        "parts", nargs="*", choices=PARTS, metavar="PART", help=f"of {', '.join(PARTS)}; by default all"
    )
    args = parser.parse_args()
    for name in args.parts or PARTS:
        print(f"== {name}", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[name](args.data.resolve(), Path(scratch))


if __name__ == "__main__":
    main()
