"""Builds the glyph atlases that the photo generator draws digits from.

An atlas is a PNG of light ink on black, one row of nine tiles (1 to 9) for each font or hand. Whole font
packages and whole writers go to the held-out atlases, which no network is trained on.
"""

import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

import mnist

Pixels = NDArray[np.uint8]

TILE = 48
INK_HEIGHT = 36  # the generator's `glyphs.rs` assumes both sizes
DIGITS = range(1, 10)
HELD_OUT_EVERY = 7
FACES_A_PACKAGE = 24
# European scans that plainly show another digit than their label: a 6 filed under 8, and an 8 under 9.
MISLABELLED = [2067, 2122]
# Faces that hold symbols, or digits that no puzzle is set in.
UNSUITABLE = ("math", "symbol", "d050000l", "initial", "keyboard", "_k", "_i.", "hairline", "z003", "chorus", "dunh")
SLANTED = ("italic", "oblique", "slant")
BUILT_IN_FACES = ("LiberationSans-Regular", "LiberationSans-Bold", "LiberationSerif-Bold", "Lato-Medium", "Cabin-Bold")


def tile(ink: Pixels, height: int | None = None) -> Pixels:
    """Centres the ink, scaled so that `height` (by default its own longer side) becomes `INK_HEIGHT`."""
    rows, columns = np.nonzero(ink > 48)
    out = Image.new("L", (TILE, TILE))
    if len(rows):
        cut = Image.fromarray(
            ink[max(rows.min() - 1, 0) : rows.max() + 2, max(columns.min() - 1, 0) : columns.max() + 2]
        )
        scale = min(INK_HEIGHT / (height or max(np.ptp(rows), np.ptp(columns)) + 1), TILE / max(cut.size))
        width, tall = (max(1, round(side * scale)) for side in cut.size)
        out.paste(cut.resize((width, tall), Image.Resampling.BICUBIC), ((TILE - width) // 2, (TILE - tall) // 2))
    return np.asarray(out)


def font_row(path: Path) -> Pixels | None:
    """The face's nine digits, or None if it lacks some."""
    font = ImageFont.truetype(path, 96)
    inks = []
    for digit in DIGITS:
        image = Image.new("L", (192, 192))
        ImageDraw.Draw(image).text((96, 96), str(digit), fill=255, font=font, anchor="mm")
        inks.append(np.asarray(image))
    if len({ink.tobytes() for ink in inks}) < len(inks):
        return None
    height = int(np.ptp(np.nonzero(inks[7])[0])) + 1
    return np.hstack([tile(ink, height) for ink in inks])


def faces(package: str, folder: Path) -> list[Path]:
    """Unpacks a Debian font package under `folder`, which needs no root, and lists its faces."""
    root = folder / package
    if not root.exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "-qq", "download", package], cwd=folder, check=True)
        subprocess.run(["dpkg-deb", "-x", next(folder.glob(f"{package}_*.deb")), root], check=True)
    found = sorted(path for path in root.rglob("*.[ot]tf") if not path.is_symlink())
    return [path for path in found if not any(word in path.name.lower() for word in UNSUITABLE)]


def package_rows(paths: list[Path], rng: np.random.Generator) -> list[Pixels]:
    """Upright faces, and now and then a slanted one, as puzzles are set."""
    paths = [p for p in paths if not any(word in p.name.lower() for word in SLANTED) or rng.random() < 0.1]
    rows = (font_row(paths[index]) for index in rng.permutation(len(paths))[:FACES_A_PACKAGE])
    return [row for row in rows if row is not None]


def scanned_rows(inks: Pixels, digits: NDArray[np.integer]) -> Iterator[Pixels]:
    for row in zip(*(inks[digits == digit] for digit in DIGITS), strict=False):
        yield np.hstack([tile(ink) for ink in row])


def european_rows(folder: Path) -> list[list[Pixels]]:
    """The rows of each writer."""
    scans = np.load(folder / "european-handwriting.npz")
    inks = scans["images"].astype(np.float32)
    inks = np.abs(inks - np.median(inks, axis=(1, 2), keepdims=True))
    inks = (np.clip(inks / (inks.max(axis=(1, 2), keepdims=True) + 1) * 1.35 - 0.1, 0, 1) * 255).astype(np.uint8)
    digits, writers = scans["digits"], scans["writers"]
    digits[MISLABELLED] = 0
    return [list(scanned_rows(inks[writers == writer], digits[writers == writer])) for writer in np.unique(writers)]


def split(groups: list[list[Pixels]]) -> dict[str, list[Pixels]]:
    parts: dict[str, list[Pixels]] = {"train": [], "held-out": []}
    for index, rows in enumerate(groups):
        parts["held-out" if index % HELD_OUT_EVERY == 3 else "train"] += rows
    return parts


def save(rows: list[Pixels], path: Path) -> None:
    Image.fromarray(np.vstack(rows)).save(path)


def build(data: Path, work: Path) -> None:
    """Writes `print-PART.png` and `hand-PART.png` for both parts, and the atlas that the binary carries."""
    rng = np.random.default_rng(0)
    lines = Path(__file__).with_name("fonts.txt").read_text().splitlines()
    packages = [(kind, faces(name, work / "fonts")) for kind, name in (line.split() for line in lines[1:])]
    printed, scripts = (
        split([package_rows(paths, rng) for kind, paths in packages if kind == wanted]) for wanted in ("print", "hand")
    )
    european = split(european_rows(data / "digits"))
    # MNIST names no writers, so all of it is training data. Repeats even out the sizes of the three sets.
    hands = {
        "train": list(scanned_rows(*mnist.read(data / "digits", "train")))
        + 4 * european["train"]
        + 30 * scripts["train"],
        "held-out": european["held-out"] + 4 * scripts["held-out"],
    }
    for part, rows in hands.items():
        save(printed[part], work / f"print-{part}.png")
        save(rows, work / f"hand-{part}.png")
    built_in = [font_row(path) for _, paths in packages for path in paths if path.stem in BUILT_IN_FACES]
    save([row for row in built_in if row is not None], work / "print-built-in.png")
