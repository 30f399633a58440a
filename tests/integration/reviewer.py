"""Uses the review page as a person would."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image, ImageOps
from playwright.sync_api import Browser, Page, expect

from product import ROOT, Ninefold, lines

LABELS = {row["file"]: row for row in csv.DictReader((ROOT / "examples/labels.csv").read_text().splitlines())}
expect.set_options(timeout=30_000)


@contextmanager
def serving(ninefold: Ninefold, *options: str, run: str = "run", port: int = 0) -> Iterator[str]:
    with ninefold.started("review", run, f"--listen={port}", *options) as server:
        yield server.stdout.readline().strip()


@contextmanager
def visiting(browser: Browser, address: str, **device: object) -> Iterator[Page]:
    with browser.new_page(**device) as page:
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(address)
        yield page
        assert faults == []


@contextmanager
def reviewing(browser: Browser, ninefold: Ninefold, *options: str, run: str = "run") -> Iterator[Page]:
    with serving(ninefold, *options, run=run) as address, visiting(browser, address) as page:
        look(page)
        yield page


def look(page: Page) -> None:
    """Waits until the page has done what it was asked, and would take a decision."""
    expect(page.locator("body")).not_to_have_attribute("aria-busy", "true")
    expect(page.locator("footer .accept")).to_have_attribute("aria-disabled", "false")


def press(page: Page, *keys: str) -> None:
    for key in keys:
        look(page)
        page.keyboard.press(key)
    look(page)


def move_to(page: Page, cell: int) -> None:
    look(page)
    start = page.evaluate("[...board.children].findIndex(cell => cell.classList.contains('cursor'))")
    press(page, *["ArrowDown"] * ((cell // 9 - start // 9) % 9), *["ArrowRight"] * ((cell - start) % 9))


def corners_of(name: str) -> list[tuple[float, float]]:
    numbers = [float(number) for number in LABELS[name]["corners"].split()]
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def click_photo(page: Page, size: tuple[int, int], points: list[tuple[float, float]]) -> None:
    """The `points` are in the pixels of a photo of this `size`."""
    look(page)
    box = page.locator("#photo").bounding_box()
    scale = min(box["width"] / size[0], box["height"] / size[1])
    for x, y in points:
        middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        page.mouse.click(middle[0] + (x - size[0] / 2) * scale, middle[1] + (y - size[1] / 2) * scale)
    look(page)


def decided(ninefold: Ninefold, run: str = "run") -> list[dict]:
    return lines(ninefold("export", run, "--status=accepted,rejected"))


def example(name: str) -> Image.Image:
    return Image.open(ROOT / "examples" / name)


def mirrored_photos(ninefold: Ninefold, *names: str) -> None:
    """Each is read correctly, and left for review."""
    (ninefold.folder / "photos").mkdir(exist_ok=True)
    for name in names:
        photo = ImageOps.mirror(example("printed.jpg"))
        photo.save(ninefold.folder / "photos" / name, "JPEG", quality=95, comment=name)


def mirrored_run(ninefold: Ninefold, *names: str) -> None:
    mirrored_photos(ninefold, *names)
    ninefold("run", "photos", "--out", "run")
