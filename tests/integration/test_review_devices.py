"""The review page by mouse, by touch and by keyboard alone, on screens of several sizes."""

import io
import re

import pytest
from PIL import Image, ImageStat
from playwright.sync_api import Browser, Page, expect

from product import Ninefold
from reviewer import LABELS, decided, look, mirrored_run, press, reviewing, serving, visiting

PRINTED = LABELS["printed.jpg"]
SCREENS = {"laptop": (1280, 800, False), "tablet": (768, 1024, True), "phone": (390, 844, True)}


def contrast(page: Page, selector: str) -> float:
    """Against white, as WCAG defines it."""
    colour = page.locator(selector).first.evaluate("cell => getComputedStyle(cell).color")
    tones = [((int(tone) / 255 + 0.055) / 1.055) ** 2.4 for tone in re.findall(r"\d+", colour)]
    return 1.05 / (0.2126 * tones[0] + 0.7152 * tones[1] + 0.0722 * tones[2] + 0.05)


@pytest.mark.parametrize("screen", SCREENS)
def test_a_digit_is_changed_and_accepted_without_a_keyboard(browser: Browser, ninefold: Ninefold, screen: str) -> None:
    mirrored_run(ninefold, "a photo with a name that is as long as those which some cameras give.jpg")
    width, height, is_touched = SCREENS[screen]
    cell = PRINTED["digits"].index("0")
    device = {"viewport": {"width": width, "height": height}, "has_touch": is_touched}
    with serving(ninefold) as address, visiting(browser, address, **device) as page:
        look(page)
        for part in ("#detail", "#board", "#keypad", ".accept", ".reject"):
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") == width
        accept, reject = (page.locator(button).bounding_box() for button in (".accept", ".reject"))
        assert accept["y"] == reject["y"] or accept["x"] == reject["x"]
        assert contrast(page, "#board .solved") >= 4.5

        digit = page.get_by_role("button", name=PRINTED["solution"][cell], exact=True)
        for target in (
            page.locator("#board div").nth(cell),
            digit,
            page.get_by_text("clue / entry"),
            page.locator(".accept"),
        ):
            target.tap() if is_touched else target.click()
        expect(page.locator("#done")).to_be_visible()
    [row] = decided(ninefold)
    assert (row["digits"][cell], row["givens"]) == (PRINTED["solution"][cell], PRINTED["givens"])


def test_the_keyboard_leaves_the_board_and_zooms_and_brightens_the_photo(browser: Browser, ninefold: Ninefold) -> None:
    mirrored_run(ninefold, "a.jpg")
    with reviewing(browser, ninefold) as page:

        def brightness() -> float:
            return ImageStat.Stat(Image.open(io.BytesIO(page.locator("#straight").screenshot())).convert("L")).mean[0]

        look(page)
        width, dim = page.locator("#photo").bounding_box()["width"], brightness()
        press(page, "+", "l")
        assert page.locator("#photo").bounding_box()["width"] > 1.8 * width
        assert brightness() > dim + 5
        press(page, "Shift+Tab")
        expect(page.locator("[data-action=brighten]")).to_be_focused()
        press(page, "Tab", "Tab")
        expect(page.locator(".accept")).to_be_focused()
