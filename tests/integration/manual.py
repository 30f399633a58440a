"""Finds the commands in the manual's pages, and runs them.

A `console` block is run: a line that starts with `$ ` is a command, the lines below it are its output, and a line of
`...` stands for output that is left out. A command must exit 0, unless the next one is `echo $?`. The commands of a
page share a folder, which starts with copies of `examples` and `docs`. Any other block is not run, so `sh` is for
commands that need servers, a GPU, the network, a build or a person.

As a script, it writes today's output into the pages that are named, or else into all.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from product import BINARY, ROOT, Ninefold

PAGES = [ROOT / "README.md", ROOT / "models/README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(?P<language>\w*)\n(?P<body>.*?)^```$", re.MULTILINE | re.DOTALL)
GAP = "..."
EXIT_CODE = "echo $?"
# What may change with the model or the machine, and what stands for it when two outputs are compared.
VARYING = {
    r"^[A-Za-z].* \([a-z_]+\)$": "",  # The sentence that says why a grid is in review.
    r"  \([a-z_]+ \d.*\)$": "",  # The reasons behind a count.
    r"^(Broke|Mended) \d.*": "CHANGED",
    r": [a-z ]+, now [a-z ]+$": ": CHANGE",
    r"; on \w+, \d+": "",  # Other devices' speeds.
    r": (solved|review),": ": STATUS,",
    r"\b(pass|inconclusive|regression)\b.*": "VERDICT",
    r"\b(cpu|cuda)\b": "DEVICE",
    r"\S*\d\S*|(?<= )-(?= |$)": "N",  # A dash is a share of nothing.
}


@dataclass
class Command:
    line: str
    shown: list[str] = field(default_factory=list)


def commands(body: str) -> list[Command]:
    found: list[Command] = []
    for line in body.splitlines():
        if line.startswith("$ "):
            found.append(Command(line.removeprefix("$ ")))
        else:
            found[-1].shown.append(line)
    return found


def blocks(page: Path, *languages: str) -> list[str]:
    return [block["body"] for block in FENCE.finditer(page.read_text()) if block["language"] in languages]


def unrun_arguments(page: Path) -> Iterator[list[str]]:
    """The arguments of each call of `ninefold` in the blocks that are not run."""
    call = r"(?:^|docker compose run .* )ninefold (.*)|^cargo run .*?-- (.*)"
    for body in blocks(page, "sh", ""):
        for part in re.split(r"\n| && | \| ", body.replace("\\\n", " ")):
            if found := re.search(call, part):
                yield shlex.split(re.split(r" [<>]", found[1] or found[2])[0], comments=True)


class Terminal:
    """Where a reader of one page types its commands."""

    def __init__(self, folder: Path) -> None:
        self.folder, tools = folder / "work", folder / "bin"
        for name in ("examples", "docs"):
            shutil.copytree(ROOT / name, self.folder / name)
        tools.mkdir()
        (tools / "ninefold").symlink_to(Path(BINARY).resolve())
        self.env = Ninefold(folder, PATH=f"{tools}{os.pathsep}{os.environ['PATH']}").env

    def enter(self, block: list[Command]) -> Iterator[tuple[Command, list[str]]]:
        """Each command, with the lines that it prints."""
        code = 0
        for command, following in zip(block, [*block[1:], Command("")], strict=True):
            ran = subprocess.run(
                ["bash", "-o", "pipefail", "-c", f"(exit {code}); {command.line}"],
                cwd=self.folder,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            code, expected = ran.returncode, int(following.shown[0]) if following.line == EXIT_CODE else 0
            assert code == expected, f"`{command.line}` exits {code}:\n{ran.stdout}"
            yield command, [line.rstrip() for line in ran.stdout.rstrip().splitlines()]


def shape(line: str) -> str:
    for varying, mark in VARYING.items():
        line = re.sub(varying, mark, line)
    return " ".join(line.split())


def as_object(lines: list[str]) -> dict[str, object] | None:
    try:
        value = json.loads("\n".join(lines))
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def counterparts(shown: list[str], printed: list[str]) -> list[str] | None:
    """`shown`, with each line replaced by the printed one of the same shape. None if they do not fit."""
    wanted, lines = [line for line in shown if shape(line)], [line for line in printed if shape(line)]
    pattern = "".join(r"(?:.*\n)*?" if line == GAP else f"({re.escape(shape(line))})\n" for line in wanted)
    shapes = "".join(f"{shape(line)}\n" for line in lines)
    if not (found := re.fullmatch(pattern, shapes)):
        return None
    fitting = (lines[shapes.count("\n", 0, start)] for start, _ in found.regs[1:])
    return [next(fitting) if shape(line) and line != GAP else line for line in shown]


def fits(shown: list[str], printed: list[str]) -> bool:
    if (record := as_object(shown)) is not None:
        return list(record) == list(as_object(printed) or {})
    return counterparts(shown, printed) is not None


def laid_out(record: dict[str, object]) -> list[str]:
    """A field to a line, and so is each object in a list."""

    def value(of: object) -> str:
        if isinstance(of, list) and of and isinstance(of[0], dict):
            return "[\n" + ",\n".join(f"    {json.dumps(item)}" for item in of) + "\n  ]"
        return json.dumps(of)

    return ["{", ",\n".join(f'  "{name}": {value(of)}' for name, of in record.items()), "}"]


def refresh(page: Path, terminal: Terminal) -> None:
    def rewritten(block: re.Match[str]) -> str:
        if block["language"] != "console":
            return block[0]
        lines = []
        for command, printed in terminal.enter(commands(block["body"])):
            if GAP in command.shown:
                # If nothing fits any more, the page gets all of it, to be cut down again.
                printed = counterparts(command.shown, printed) or printed
            elif record := as_object(printed):
                printed = laid_out(record)
            lines += [f"$ {command.line}", *printed]
        return "\n".join(["```console", *lines, "```"])

    page.write_text(FENCE.sub(rewritten, page.read_text()))


if __name__ == "__main__":
    for named in [Path(name) for name in sys.argv[1:]] or PAGES:
        with tempfile.TemporaryDirectory() as temporary:
            refresh(named, Terminal(Path(temporary)))
