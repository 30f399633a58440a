"""The review page, in headless Chromium: what is saved is what the reviewer saw and meant."""

import csv
import json
import re

from PIL import Image
from playwright.sync_api import Browser, expect

from product import Ninefold, free_ports, lines
from reviewer import (
    LABELS,
    click_photo,
    corners_of,
    decided,
    example,
    look,
    mirrored_run,
    move_to,
    press,
    reviewing,
    serving,
    visiting,
)

PRINTED = LABELS["printed.jpg"]
EMPTY_CELL = PRINTED["digits"].index("0")
RIGHT = PRINTED["solution"][EMPTY_CELL]


def test_a_correction_by_keyboard_survives_a_restart_and_is_exported(browser: Browser, ninefold: Ninefold) -> None:
    name, cell = "<img src=x onerror=alert(1)>.jpg", EMPTY_CELL
    mirrored_run(ninefold, name)
    clashing = next(digit for digit in PRINTED["digits"][cell // 9 * 9 :] if digit != "0")

    with reviewing(browser, ninefold, "--token=0123456789abcdef") as page:
        expect(page.locator("#file")).to_have_text(name)
        move_to(page, cell)
        press(page, clashing)
        expect(page.locator("#rules")).to_contain_text("no solution")
        expect(page.locator("#board .cursor.conflict")).to_have_count(1)
        press(page, "Space")
        expect(page.locator("#rules")).to_contain_text("1 mistake")
        press(page, RIGHT, "ArrowDown", "5", "u", "x")
        expect(page.locator("#count")).to_have_text("1 of 1 decided")
        press(page, "u")
        expect(page.locator("#count")).to_have_text("0 of 1 decided")
        press(page, "ArrowDown", "9", "u", "Enter")
        expect(page.locator("#done")).to_contain_text("Nothing is left")

    with reviewing(browser, ninefold) as page:
        page.check("#decided")
        expect(page.locator("#badge")).to_have_text("accepted")
        expect(page.locator("#board .written")).to_have_text(RIGHT)
    [row] = decided(ninefold)
    assert (row["status"], row["labelled_by"], row["givens"]) == ("accepted", "person", PRINTED["givens"])
    assert row["digits"] == PRINTED["digits"][:cell] + RIGHT + PRINTED["digits"][cell + 1 :]


def test_where_no_grid_was_found_it_takes_corners_in_the_photo_and_a_digit(
    browser: Browser, ninefold: Ninefold
) -> None:
    photo = Image.new("RGB", (400, 800), "white")
    photo.save(ninefold.folder / "blank.png")
    ninefold("run", "blank.png", "--out", "run")

    with reviewing(browser, ninefold) as page:
        expect(page.locator("#photo-caption")).to_contain_text("4 to go")
        click_photo(page, photo.size, [(x, y) for x in (-200, 600) for y in (100, 700)])
        expect(page.locator("#notice")).to_contain_text("outside the photo")
        click_photo(page, photo.size, [(x, y) for x in (50, 350) for y in (100, 400)])
        press(page, "Enter")
        expect(page.locator("#notice")).to_contain_text("without digits")
        press(page, "5", "Enter")
    [row] = decided(ninefold)
    assert (row["status"], row["digits"].strip("0")) == ("accepted", "5")


def test_four_clicks_in_any_order_have_a_grid_read(browser: Browser, ninefold: Ninefold) -> None:
    photo, corners = example("printed.jpg"), corners_of("printed.jpg")
    ninefold("run", photo.filename, "--out", "run")

    with reviewing(browser, ninefold) as page:
        page.select_option("#status", "solved")
        press(page, "c")
        click_photo(page, photo.size, [corners[index] for index in (2, 0, 1, 3)])
        expect(page.locator("#rules")).to_contain_text("one solution")
        upright = page.locator("#board").text_content()
        press(page, "r")
        expect(page.locator("#board")).not_to_have_text(upright)
        press(page, "u", "Enter")
        expect(page.locator("#done")).to_contain_text("Nothing is left")

    [row] = decided(ninefold)
    assert (row["digits"], row["solution"]) == (PRINTED["digits"], PRINTED["solution"])
    assert json.loads((ninefold.folder / "run/decisions.jsonl").read_text())["corners"]
    ninefold("export", "run", "--format=crops", "--out=crops")
    assert len(list(ninefold.folder.glob("crops/train/*/*.png"))) == 81


def test_corners_on_a_pages_second_puzzle_add_a_grid(browser: Browser, ninefold: Ninefold) -> None:
    # Its right half stands for a puzzle that no model finds.
    first = example("handwritten.jpg")
    photo = Image.new("RGB", (2 * first.width, first.height), "white")
    photo.paste(first)
    photo.save(ninefold.folder / "two.jpg", quality=95)
    ninefold("run", "two.jpg", "--out", "run")
    [found] = lines(ninefold("export", "run"))

    with reviewing(browser, ninefold) as page:
        page.evaluate("ask.checked = false")
        page.select_option("#status", found["status"])
        press(page, "Enter", "b", "c")
        click_photo(page, photo.size, [(first.width + x, y) for x, y in corners_of("handwritten.jpg")])
        expect(page.locator("#file")).to_have_text("two.jpg, grid 2")
        move_to(page, 0)
        press(page, "5", "Enter")
        expect(page.locator("#file")).to_have_text("two.jpg, grid 1")

    kept, added = decided(ninefold)
    assert (kept["digits"], kept["corners"]) == (found["digits"], found["corners"])
    assert (added["grid"], added["digits"][0]) == (1, "5")
    ninefold("export", "run", "--format=crops", "--out=crops")
    assert len(list(ninefold.folder.glob("crops/train/*/*.png"))) == 2 * 81


def test_a_tab_that_outlives_its_server_decides_about_what_it_shows(browser: Browser, ninefold: Ninefold) -> None:
    port = free_ports(1)
    mirrored_run(ninefold, "first.jpg")
    with visiting(browser, "about:blank") as page:
        with serving(ninefold, port=port) as address:
            page.goto(address)
            look(page)
        mirrored_run(ninefold, *(f"{number}.jpg" for number in range(5)))
        ninefold("run", "photos", "--out", "other")
        with serving(ninefold, run="other", port=port):
            press(page, "Enter")
            expect(page.locator("#notice")).to_contain_text("another run")
        with serving(ninefold, port=port):
            press(page, "Enter")
    assert [row["file"] for row in decided(ninefold)] == ["first.jpg"]
    assert decided(ninefold, "other") == []


def test_no_grid_is_decided_before_it_has_been_on_screen(browser: Browser, ninefold: Ninefold) -> None:
    mirrored_run(ninefold, *(f"{number}.jpg" for number in range(7)))
    twice = """() => ["Enter", "5", "Enter"].forEach((key) =>
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true })))"""

    def slow_double_click() -> None:
        page.click(".accept")
        look(page)
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)

    with reviewing(browser, ninefold) as page:
        for count, act in enumerate(
            [
                lambda: page.dblclick(".accept"),
                lambda: page.dblclick(".reject"),
                slow_double_click,
                lambda: page.evaluate(twice),
                lambda: page.press(".reject", "Enter"),
            ],
            start=1,
        ):
            look(page)
            act()
            look(page)
            assert len(decided(ninefold)) == count
            expect(page.locator("#board .edited, #board .conflict")).to_have_count(0)
    assert sorted(row["status"] for row in decided(ninefold)) == ["accepted"] * 3 + ["rejected"] * 2


def test_the_cell_that_the_reason_names_is_marked_beside_any_other_mark(browser: Browser, ninefold: Ninefold) -> None:
    ninefold("generate", "-n", "40", "--size=360", "--handwriting=1", "--mistakes=1", "--out=photos")
    ninefold("run", "photos", "--out", "run")
    with reviewing(browser, ninefold) as page:
        look(page)
        page.uncheck("#ask")
        while " at row " not in (detail := page.locator("#detail").text_content()):
            press(page, "n")
            expect(page.locator("#work")).to_be_visible()
        row, col = (int(detail.split(word)[1][0]) - 1 for word in ("row ", "column "))
        move_to(page, 9 * row + col)
        cell = page.locator("#board .cursor")
        for digit in "12":
            press(page, digit)
            expect(cell).to_contain_class("doubtful")
            expect(page.locator("#cell-caption")).to_contain_text("it could be")


def test_typing_and_pencil_marks_outlast_turning_and_passing_on(browser: Browser, ninefold: Ninefold) -> None:
    ninefold("generate", "-n", "30", "--wide", "--handwriting=0", "--out=all")
    ninefold("run", "all", "--out", "all-run")
    solved = lines(ninefold("export", "all-run", "--status=solved"))
    record = max(solved, key=lambda record: record["pencil"].count("1"))
    ninefold("run", f"all/{record['file']}", "--out", "run")
    cell = record["digits"].index("0")

    with reviewing(browser, ninefold) as page:
        page.select_option("#status", "solved")
        move_to(page, cell)
        press(page, record["solution"][cell], "n", "b", "r", "r", "n", "b", "r", "r", "Enter")

    [row] = decided(ninefold)
    assert row["digits"] == record["digits"][:cell] + record["solution"][cell] + record["digits"][cell + 1 :]
    assert row["pencil"].count("1") >= record["pencil"].count("1") // 2 > 0
    assert row["handwritten"] == record["handwritten"]


def test_a_second_reviewer_keeps_their_typing_and_can_restore_the_firsts_decision(
    browser: Browser, ninefold: Ninefold
) -> None:
    mirrored_run(ninefold, "a.jpg")
    with reviewing(browser, ninefold, "--reviewer=Ada") as first, reviewing(browser, ninefold) as second:
        for page in (first, second):
            page.check("#decided")
        move_to(second, EMPTY_CELL)
        press(second, RIGHT)
        press(first, "Enter")
        press(second, "Enter")
        expect(second.locator("#notice")).to_contain_text("Ada has decided")
        expect(second.locator("#board .edited")).to_have_text(RIGHT)
        press(second, "Enter")
        assert decided(ninefold)[0]["digits"][EMPTY_CELL] == RIGHT
        press(second, "u")
    assert [(row["reviewer"], row["digits"]) for row in decided(ninefold)] == [("Ada", PRINTED["digits"])]
    assert json.loads((ninefold.folder / "run/decisions.jsonl").read_text().splitlines()[-1])["restored_by"] != "Ada"


def test_answers_about_single_cells_settle_a_grid(browser: Browser, ninefold: Ninefold) -> None:
    ninefold("generate", "-n", "40", "--size=360", "--handwriting=1", "--mistakes=1", "--out=photos")
    ninefold("run", "photos", "--out", "run")
    truths = {
        row["file"]: row for row in csv.DictReader((ninefold.folder / "photos/labels.csv").read_text().splitlines())
    }
    with reviewing(browser, ninefold) as page:
        question = page.locator("#asked-caption")

        def answer() -> None:
            row, col = map(int, re.findall(r"\d", question.text_content()))
            truth, cell = truths[page.locator("#file").text_content()], 9 * row + col - 10
            role = "entry" if truth["givens"][cell] == "0" else "clue"
            answer = role if "a clue" in question.text_content() else truth["digits"][cell]
            offered = page.get_by_role("button", name=f"It is {answer}")
            offered.click() if offered.count() else page.keyboard.press(answer)
            look(page)

        look(page)
        while not decided(ninefold):
            expect(page.locator("#work")).to_be_visible()
            last_question = question.text_content()
            answer() if question.is_visible() else press(page, "n")
        [row] = decided(ninefold)
        assert (row["checked"], row["digits"]) == ("cells", truths[row["file"]]["digits"])

        press(page, "u")
        expect(question).to_have_text(last_question)
        expect(page.locator("#candidates canvas").first).to_be_visible()
        press(page, "w")
        expect(page.locator("#board")).to_be_visible()
        press(page, "Enter")
    assert [(again["file"], again["checked"]) for again in decided(ninefold)] == [(row["file"], "whole")]
