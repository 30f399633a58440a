"""Finding one's way on the review page, alone and in a team."""

import json

import pytest
from playwright.sync_api import Browser, expect

from product import Ninefold, wait_until
from reviewer import decided, example, look, mirrored_photos, mirrored_run, press, reviewing, serving, visiting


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


@pytest.fixture(params=["folder", "services"])
def run(ninefold: Ninefold, request: pytest.FixtureRequest) -> str:
    """The name of a run of six doubtful photos and a solved one."""
    name = ninefold.folder.name
    mirrored_photos(ninefold, *(f"{number}.jpg" for number in range(6)))
    example("handwritten.jpg").save(ninefold.folder / "photos/Solved 100%.jpg", quality=95)
    if request.param == "services":
        ninefold.env = request.getfixturevalue("system").client.env
        ninefold("submit", "photos", "--name", name, "--wait")
    else:
        ninefold("run", "photos", "--out", name)
    return name


def test_two_reviewers_each_get_their_own_grids(browser: Browser, ninefold: Ninefold, run: str) -> None:
    with (
        reviewing(browser, ninefold, "--reviewer=Ada", run=run) as first,
        reviewing(browser, ninefold, "--reviewer=Bob", run=run) as second,
    ):
        look(first)
        look(second)
        second_own = second.url
        second.goto(second.url.split("#")[0] + "#" + first.url.split("#")[1])
        expect(second.locator("#company")).to_contain_text("Ada")
        second.goto(second_own)
        while len(decided(ninefold, run)) < 6:
            for page in (first, second):
                press(page, "Enter" if page.locator("#work").is_visible() else "n")
                expect(page.locator("#notice")).to_be_hidden()
    assert {row["reviewer"] for row in decided(ninefold, run)} == {"Ada", "Bob"}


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


def test_the_gallery_finds_a_file_and_decides_about_many(browser: Browser, ninefold: Ninefold, run: str) -> None:
    with reviewing(browser, ninefold, run=run) as page:
        tiles = page.locator("#tiles li")
        press(page, "g")
        expect(tiles).to_have_count(6)
        page.wait_for_function("() => [...document.images].every(image => image.naturalWidth > 0)")
        tiles.filter(has_text="2.jpg").get_by_role("checkbox").check()
        press(page, "x")
        expect(tiles).to_have_count(5)
        page.check("#all")
        page.once("dialog", lambda question: question.accept())
        press(page, "Enter")
        expect(page.locator("#notice")).to_contain_text("5 accepted")
        assert [(row["status"], row["checked"]) for row in decided(ninefold, run)].count(("accepted", "batch")) == 5
        page.reload()
        press(page, "u")
        assert [(row["file"], row["status"]) for row in decided(ninefold, run)] == [("2.jpg", "rejected")]

        page.fill("#name", "solved 100%")
        press(page, "Enter")
        expect(tiles).to_have_count(1)
        tiles.get_by_role("link").click()
        expect(page.locator("#file")).to_have_text("Solved 100%.jpg")
        press(page, "Enter")
    assert [row["checked"] for row in decided(ninefold, run) if row["status"] == "accepted"] == ["whole"]
    with serving(ninefold, "--sample=1", run=run):
        review = ninefold.json("status", run)["review"]
    assert (review["accepted"], review["rejected"], review["sample"]["checked"]) == (1, 1, 1)
