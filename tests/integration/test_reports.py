"""The report and the trend, as Chromium lays them out."""

import json
import shutil
from pathlib import Path

from playwright.sync_api import Browser, expect

from product import ROOT, Ninefold

OVERFLOWS = """() => [document.documentElement, ...document.querySelectorAll(".card")]
  .filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.innerText.slice(0, 60))"""
SLICE = "<b>" + "a-very-long-value" * 12


def test_the_trend_leads_to_a_report_and_both_fit_any_screen(
    ninefold: Ninefold, browser: Browser, tmp_path: Path
) -> None:
    ninefold("generate", "-n", "30", "--size", "400", "--handwriting", "0", "--out", "photos")
    header, *rows = (tmp_path / "photos/labels.csv").read_text().splitlines()
    tagged = [f"{row},{SLICE if index else 'short'}" for index, row in enumerate(rows)]
    (tmp_path / "labels.csv").write_text("\n".join([f"{header},camera", *tagged]))
    calibration = shutil.copytree(ROOT / "models/default", tmp_path / "timid") / "calibration.json"
    calibration.write_text(json.dumps(json.loads(calibration.read_text()) | {"temperature": 7, "scaling": None}))
    nights = [ninefold.attempt("nightly", "photos", "--labels=labels.csv", "--candidate", m) for m in ("gone", "timid")]
    assert [night.returncode for night in nights] == [2, 1]

    for width in (1280, 360):
        page = browser.new_page(viewport={"width": width, "height": 800})
        page.goto((tmp_path / "nightly/index.html").as_uri())
        expect(page.locator("td.incomplete, td.regression")).to_have_count(2)
        assert page.evaluate(OVERFLOWS) == []
        page.get_by_role("link").click()
        expect(page.get_by_text(f"solved in camera={SLICE}")).to_be_visible()
        assert page.evaluate(OVERFLOWS) == []

    page.emulate_media(media="print")
    expect(page.locator(".matrix td").first).to_have_css("print-color-adjust", "exact")
    expect(page.locator("figure").first).to_have_css("break-inside", "avoid")
