"""Makes the pictures of one-photo.md and the README again. `NINEFOLD` names the binary, if it is not the tests'."""

import os
import subprocess
import tempfile
from pathlib import Path

from PIL import Image

DOCS = Path(__file__).resolve().parent
BINARY = Path(os.environ.get("NINEFOLD", DOCS.parent / "target/debug/ninefold")).resolve()
PHOTO = DOCS.parent / "examples/mistakes.jpg"
HEIGHT = 340
GAP = 8


def ninefold(*arguments: str | Path) -> None:
    subprocess.run([BINARY, *arguments], check=True)


def export(run: Path, form: str) -> Path:
    out = run.with_name(form)
    ninefold("export", run, "--format", form, "--status", "solved,review", "--out", out)
    return out


def first_picture(folder: Path) -> Path:
    return min(path for path in folder.rglob("*") if path.suffix in {".jpg", ".png"})


def save_side_by_side(name: str, paths: list[Path], height: int) -> None:
    pictures = [Image.open(path).convert("RGB") for path in paths]
    pictures = [picture.resize((picture.width * height // picture.height, height)) for picture in pictures]
    sheet = Image.new("RGB", (sum(picture.width + GAP for picture in pictures) - GAP, height), "white")
    left = 0
    for picture in pictures:
        sheet.paste(picture, (left, 0))
        left += picture.width + GAP
    sheet.save(DOCS / name, quality=85)


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        run = Path(temporary, "run")
        ninefold("run", PHOTO, "--model", "built-in", "--out", run)
        grids, crops, overlay = (export(run, form) for form in ("grids", "crops", "overlay"))
        classes = ["blank", "printed_1", "printed_4", "printed_7", "handwritten_1", "handwritten_4", "handwritten_6"]
        save_side_by_side("grid.jpg", [PHOTO, first_picture(grids)], HEIGHT)
        save_side_by_side("cells.jpg", [first_picture(crops / "train" / name) for name in classes], 72)
        save_side_by_side("result.jpg", [PHOTO, first_picture(overlay)], HEIGHT)


if __name__ == "__main__":
    main()
