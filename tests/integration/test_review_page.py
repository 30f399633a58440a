"""The review page, in headless Chromium."""

import csv
import shutil
from contextlib import contextmanager

import pytest
from PIL import Image, ImageOps
from playwright.sync_api import expect, sync_playwright

from product import ROOT, lines

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
LABELS = {row["file"]: row for row in csv.DictReader((ROOT / "examples/labels.csv").read_text().splitlines())}
STRETCH = 7
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@contextmanager
def reviewing(browser, ninefold, *options):
    with ninefold.started("review", "run", "--listen=0", *options) as server, browser.new_page() as page:
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(server.stdout.readline().strip())
        yield page
        assert faults == []


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def move_to(page, cell):
    expect(page.locator("#board .cursor")).to_have_count(1)
    start = page.evaluate("[...board.children].findIndex(cell => cell.classList.contains('cursor'))")
    press(page, *["ArrowDown"] * ((cell // 9 - start // 9) % 9), *["ArrowRight"] * ((cell - start) % 9))


def mirrored_run(ninefold, name):
    (ninefold.folder / "photos").mkdir()
    ImageOps.mirror(Image.open(ROOT / "examples/printed.jpg")).save(ninefold.folder / "photos" / name)
    ninefold("run", "photos", "--out", "run")


def test_a_correction_by_keyboard_survives_a_restart_and_is_exported(browser, ninefold):
    name, label = "<img src=x onerror=alert(1)>.png", LABELS["printed.jpg"]
    mirrored_run(ninefold, name)
    cell = label["digits"].index("0")
    right = label["solution"][cell]
    clashing = next(digit for digit in label["digits"][cell // 9 * 9 :] if digit != "0")

    with reviewing(browser, ninefold, "--token=0123456789abcdef") as page:
        expect(page.locator("#file")).to_have_text(name)
        move_to(page, cell)
        press(page, clashing)
        expect(page.locator("#rules")).to_contain_text("no solution")
        expect(page.locator("#board .cursor.conflict")).to_have_count(1)
        press(page, "Space")
        expect(page.locator("#rules")).to_contain_text("1 mistake")
        press(page, right, "ArrowDown", "5", "u", "x")
        expect(page.locator("#count")).to_have_text("1 of 1 decided")
        press(page, "u")
        expect(page.locator("#count")).to_have_text("0 of 1 decided")
        move_to(page, cell)
        press(page, right, "Space", "ArrowDown", "Delete", "9", "u", "u", "Enter")
        expect(page.locator("#done")).to_contain_text("Nothing is left")

    with reviewing(browser, ninefold) as page:
        page.check("#decided")
        expect(page.locator("#badge")).to_have_text("accepted")
        expect(page.locator("#board .written")).to_have_text(right)
    [row] = lines(ninefold("export", "run"))
    assert (row["status"], row["labelled_by"], row["givens"]) == ("accepted", "person", label["givens"])
    assert row["digits"] == label["digits"][:cell] + right + label["digits"][cell + 1 :]


def test_four_clicks_have_a_grid_read_that_was_not_found(browser, ninefold):
    # No page is tilted so far, so the grid is not taken for one.
    photo, label = Image.open(ROOT / "examples/printed.jpg"), LABELS["printed.jpg"]
    photo.resize((STRETCH * photo.width, photo.height)).save(ninefold.folder / "wide.jpg", quality=95)
    ninefold("run", "wide.jpg", "--out", "run")
    numbers = [float(number) for number in label["corners"].split()]

    with reviewing(browser, ninefold) as page:
        expect(page.locator("#photo-caption")).to_contain_text("4 to go")
        box = page.locator("#photo").bounding_box()
        scale = min(box["width"] / (STRETCH * photo.width), box["height"] / photo.height)
        for corner in (2, 0, 1, 3):
            x, y = STRETCH * (numbers[2 * corner] - photo.width / 2), numbers[2 * corner + 1] - photo.height / 2
            page.mouse.click(box["x"] + box["width"] / 2 + x * scale, box["y"] + box["height"] / 2 + y * scale)
        expect(page.locator("#rules")).to_contain_text("one solution")
        upright = page.locator("#board").text_content()
        press(page, "r")
        expect(page.locator("#board")).not_to_have_text(upright)
        press(page, "u", "Enter")
        expect(page.locator("#done")).to_contain_text("Nothing is left")

    [row] = lines(ninefold("export", "run"))
    assert (row["digits"], row["solution"]) == (label["digits"], label["solution"])
    ninefold("export", "run", "--format=crops", "--out=crops")
    assert len(list(ninefold.folder.glob("crops/train/*/*.png"))) == 81


def test_the_second_of_two_reviewers_is_shown_the_firsts_decision(browser, ninefold):
    mirrored_run(ninefold, "a.png")
    with reviewing(browser, ninefold, "--reviewer=Ada") as first, reviewing(browser, ninefold) as second:
        expect(second.locator("#file")).to_have_text("a.png")
        expect(first.locator("#file")).to_have_text("a.png")
        press(first, "x")
        expect(first.locator("#done")).to_be_visible()
        press(second, "Enter")
        expect(second.locator("#notice")).to_contain_text("Ada has decided")
        expect(second.locator("#badge")).to_have_text("rejected")
