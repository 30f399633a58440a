"""Finding one's way on the review page, alone and in a team."""

from playwright.sync_api import Browser, expect

from product import Ninefold
from reviewer import decided, look, mirrored_run, press, serving, visiting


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
