"""Builds the glyph atlases that the photo generator draws digits from.

An atlas is a PNG of light ink on black, in rows of nine tiles (1 to 9): one row for each font, and eight for each
hand. Whole font packages and whole writers go to the held-out atlases, which no network is trained on. Other writers
are kept for the page network, which has to learn how the cell networks fare with a hand that they have never seen.
"""

import subprocess
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import hands
from hands import DIGITS, Hand, Pixels
from layout import INK_HEIGHT, ROWS_A_HAND, TILE

# The part that each font package or writer goes to, in turn.
FONT_PARTS = ["train"] * 3 + ["held-out"] + ["train"] * 3
HAND_PARTS = ["train"] * 3 + ["held-out"] + ["train"] * 4 + ["page"]
FACES_A_PACKAGE = 24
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


def hand_rows(hand: Hand) -> list[Pixels]:
    """In whole runs of `ROWS_A_HAND`. A digit with fewer samples than the others has some of them twice."""
    count = max(1, round(np.median([len(inks) for inks in hand]) / ROWS_A_HAND)) * ROWS_A_HAND
    return [np.hstack([tile(inks[row % len(inks)]) for inks in hand]) for row in range(count)]


def split(groups: list[list[Pixels]], turns: list[str]) -> dict[str, list[Pixels]]:
    parts: dict[str, list[Pixels]] = {part: [] for part in turns}
    for index, rows in enumerate(groups):
        parts[turns[index % len(turns)]] += rows
    return parts


def save(rows: list[Pixels], path: Path) -> None:
    Image.fromarray(np.vstack(rows)).save(path, compress_level=1)


def build(data: Path, work: Path) -> None:
    """Writes `print-PART.png` and `hand-PART.png` for each part, and the atlas that the binary carries."""
    rng, digits = np.random.default_rng(0), data / "digits"
    lines = Path(__file__).with_name("fonts.txt").read_text().splitlines()
    packages = [(kind, faces(name, work / "fonts")) for kind, name in (line.split() for line in lines[1:])]
    printed, scripts = (
        [package_rows(paths, rng) for kind, paths in packages if kind == wanted] for wanted in ("print", "hand")
    )
    for part, rows in split(printed, FONT_PARTS).items():
        save(rows, work / f"print-{part}.png")

    def parts_of(writers: list[Hand]) -> dict[str, list[Pixels]]:
        return split([hand_rows(hand) for hand in writers], HAND_PARTS)

    # Repeats even out the sizes of the sets.
    sets = [
        (1, parts_of(hands.mnist_hands(digits, rng))),
        (1, parts_of(hands.optdigits(digits, rng))),
        (3, parts_of(hands.european(digits))),
        *((1, parts_of(hands.pendigits(digits, nib))) for nib in hands.NIBS),
        (2, split([[row for row in rows for _ in range(ROWS_A_HAND)] for rows in scripts], HAND_PARTS)),
    ]
    for part in set(HAND_PARTS):
        save([row for repeats, parts in sets for row in repeats * parts[part]], work / f"hand-{part}.png")
    built_in = [font_row(path) for _, paths in packages for path in paths if path.stem in BUILT_IN_FACES]
    save([row for row in built_in if row is not None], work / "print-built-in.png")
