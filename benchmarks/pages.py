"""Files of many pages. A PDF's yardstick is Poppler's `pdftoppm`, which only draws it."""

import shutil
from pathlib import Path

import cv2

import system


def book(data: Path, scratch: Path) -> None:
    if not shutil.which("pdftoppm"):
        raise SystemExit("this part takes pdftoppm, from Poppler")
    pdf = shutil.copyfile(data / "eval/pdf/book.pdf", scratch / "book.pdf")
    read, drawn = system.run(pdf).cpu_seconds, system.watch(["pdftoppm", "-r", "150", "-gray", pdf]).cpu_seconds
    print(f"the book: {read:.1f} s of CPU, {read / drawn:.1f} times the {drawn:.1f} s that pdftoppm takes to draw it")


def long_tiffs(_: Path, scratch: Path) -> None:
    page = cv2.imread(str(system.ROOT / "examples/printed.jpg"), cv2.IMREAD_GRAYSCALE)
    assert page is not None
    for count in (100, 200, 400):
        tiff = scratch / f"{count}.tif"
        cv2.imwritemulti(str(tiff), [page] * count, [cv2.IMWRITE_TIFF_COMPRESSION, cv2.IMWRITE_TIFF_COMPRESSION_NONE])
        read = system.run(tiff)
        exported = system.ninefold("export", f"{tiff}-run", "--format=grids", "--out", f"{tiff}-grids")
        print(
            f"{count} pages: {read.cpu_seconds:.1f} s of CPU on {read.cpu_seconds / read.wall_seconds:.1f} cores, "
            f"{max(read.megabytes):.0f} MB, and {exported.cpu_seconds:.1f} s to export the grids"
        )
