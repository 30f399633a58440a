"""Finding one's way on the review page, alone and in a team."""

import json

import pytest
from playwright.sync_api import Browser, expect

from product import Ninefold, wait_until
from reviewer import decided, look, mirrored_photos, mirrored_run, press, reviewing, serving, visiting


def test_a_grid_has_an_address_and_back_and_undo_survive_a_reload(browser: Browser, ninefold: Ninefold) -> None:
    mirrored_run(ninefold, "a.jpg", "b.jpg", "c.jpg")
    with serving(ninefold) as address, visiting(browser, address) as page:
        file, names, links = page.locator("#file"), [], []
        for key in ("Enter", "x", "Escape"):
            look(page)
            names.append(file.text_content())
            links.append(page.url)
            press(page, key)
        page.reload()
        expect(file).to_have_text(names[2])
        press(page, "b")
        expect(file).to_have_text(names[1])
        page.go_back()
        expect(file).to_have_text(names[0])
        press(page, "u")
        expect(file).to_have_text(names[1])
        assert [row["file"] for row in decided(ninefold)] == [names[0]]

        with visiting(browser, links[0]) as other:
            expect(other.locator("#badge")).to_have_text("accepted")
            press(other, "t")
            assert decided(ninefold) == []
            other.goto(links[2].replace("run=", "run=0"))
            expect(other.locator("#notice")).to_contain_text("another run")


@pytest.mark.parametrize("kept_in", ["folder", "services"])
def test_two_reviewers_each_get_their_own_grids(
    browser: Browser, ninefold: Ninefold, kept_in: str, request: pytest.FixtureRequest
) -> None:
    if kept_in == "services":
        ninefold.env = request.getfixturevalue("system").client.env
    mirrored_photos(ninefold, *(f"{number}.jpg" for number in range(6)))
    ninefold(
        *(["run", "photos", "--out=team"] if kept_in == "folder" else ["submit", "photos", "--name=team", "--wait"])
    )

    with (
        reviewing(browser, ninefold, "--reviewer=Ada", run="team") as first,
        reviewing(browser, ninefold, "--reviewer=Bob", run="team") as second,
    ):
        look(first)
        look(second)
        second_own = second.url
        second.goto(second.url.split("#")[0] + "#" + first.url.split("#")[1])
        expect(second.locator("#company")).to_contain_text("Ada")
        second.goto(second_own)
        while len(decided(ninefold, "team")) < 6:
            for page in (first, second):
                press(page, "Enter" if page.locator("#work").is_visible() else "n")
                expect(page.locator("#notice")).to_be_hidden()
    assert {row["reviewer"] for row in decided(ninefold, "team")} == {"Ada", "Bob"}


def test_a_grid_that_is_abandoned_goes_to_someone_else(browser: Browser, ninefold: Ninefold) -> None:
    mirrored_run(ninefold, "a.jpg")
    notes = ninefold.folder / "run/review.json"
    with serving(ninefold) as address, visiting(browser, address) as first:
        expect(first.locator("#file")).to_have_text("a.jpg")
        with visiting(browser, address) as second:
            expect(second.locator("#done")).to_contain_text("nobody else has them open")
            # The first is no longer heard from, and its time runs out.
            first.context.set_offline(True)
            [hold] = json.loads(notes.read_text())["holds"]
            notes.write_text(json.dumps({"holds": [hold | {"until": "2000-01-01T00:00:00Z"}]}))
            press(second, "n")
            expect(second.locator("#file")).to_have_text("a.jpg")
            second.goto("about:blank")
            wait_until("the closed page has let go", lambda: json.loads(notes.read_text())["holds"] == [])
