"""Labels a Hugging Face data set of photos in two processes: `python map_dataset.py FOLDER`."""

import sys
from pathlib import Path
from typing import Any

import datasets  # type: ignore[import-untyped]

import ninefold

reader = ninefold.Reader()


def label(row: dict[str, Any]) -> dict[str, str]:
    largest = reader.read(row["image"])[0]
    return {"status": largest.status, "digits": largest.digits or ""}


if __name__ == "__main__":
    files = sorted(map(str, Path(sys.argv[1]).glob("*.jpg")))
    photos = datasets.Dataset.from_dict({"image": files}).cast_column("image", datasets.Image())
    for row in photos.map(label, num_proc=2).remove_columns("image"):
        print(row["status"], row["digits"])
