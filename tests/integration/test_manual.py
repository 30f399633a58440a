"""The manual's commands work as it shows them, and its links lead somewhere. `manual.py` has the conventions."""

import re

import pytest

from manual import FENCE, PAGES, Command, Terminal, blocks, commands, fits, unrun_arguments
from product import ROOT

PLACEHOLDERS = {"FORMAT": "csv"}


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return FENCE.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each([page for page in PAGES if blocks(page, "console")])
def test_commands_print_what_the_page_shows(page, tmp_path):
    terminal = Terminal(tmp_path)
    for body in blocks(page, "console"):
        for command, printed in terminal.enter(commands(body)):
            assert fits(command.shown, printed), "\n".join([f"`{command.line}` now prints:", *printed])


@each([page for page in PAGES if any(unrun_arguments(page))])
def test_commands_that_cannot_be_run_here_have_valid_options(page, ninefold):
    for arguments in unrun_arguments(page):
        # The parser refuses an unknown option or a bad value before it comes to `--help`.
        ran = ninefold.attempt(*(PLACEHOLDERS.get(word, word) for word in arguments), "--help")
        assert ran.returncode == 0, f"{arguments}: {ran.stderr}"


@pytest.mark.parametrize("stale", ["submit photos --wiat", "export run --format xml", "summit photos"])
def test_asking_for_help_does_not_hide_a_stale_command(stale, ninefold):
    assert ninefold.attempt(*stale.split(), "--help").returncode == 2


def test_a_command_that_fails_is_noticed(tmp_path):
    with pytest.raises(AssertionError, match="exits 2"):
        list(Terminal(tmp_path).enter([Command("ninefold run absent.jpg")]))


@pytest.mark.parametrize(
    ("shown", "printed", "expected"),
    [
        (["solved  12"], ["solved 3,000"], True),
        (["solved  12"], ["read  12"], False),
        (["solved  12"], ["solved  12", "wrong  1"], False),
        (["solved  12", "..."], ["solved  12", "wrong  1"], True),
        (["...", "solved  12"], ["wrong  1"], False),
        (["{", '"status": "solved"', "}"], ['{"status":"review"}'], True),
        (["{", '"status": "solved"', "}"], ['{"state":"solved"}'], False),
    ],
)
def test_figures_may_change_but_words_may_not(shown, printed, expected):
    assert fits(shown, printed) == expected


@each([*PAGES, ROOT / "CHANGELOG.md"])
def test_links_lead_to_files_and_headings(page):
    broken = []
    for link in re.findall(r'(?:\]\(|src=")(?!\w+:)([^)"\s]+)', prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []
