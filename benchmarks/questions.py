"""How many questions the review page asks of a reviewer who knows the truth, and how right the labels then are.

python3 benchmarks/questions.py PHOTOS, where PHOTOS has a labels.csv with `digits` and `givens`.
"""

import csv
import json
import math
import statistics
import subprocess
import sys
import tempfile
import urllib.request
from collections import Counter
from pathlib import Path
from typing import Any

import system

Json = dict[str, Any]


class Server:
    def __init__(self, address: str) -> None:
        self.open = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
        self.api = f"{address}api/{json.load(self.open(f'{address}api/run'))}"

    def ask(self, path: str, body: Json | None = None) -> Any:  # noqa: ANN401
        data = None if body is None else json.dumps(body).encode()
        return json.load(
            self.open(urllib.request.Request(f"{self.api}/{path}", data, {"Content-Type": "application/json"}))
        )


def review(server: Server, item: Json, truth: Json) -> float:
    """Returns the number of questions; or infinity for a grid that is shown whole, and is then corrected."""
    path, answers = f"items/{item['id']}", []
    while (question := item["next"])["step"].startswith("ask"):
        cell = 9 * question["row"] + question["col"] - 10
        # Only what is asked is answered.
        digit = int(truth["digits"][cell])
        is_role = question["step"] == "ask_role" and digit == question["digit"]
        is_clue = truth["givens"][cell] != "0" if is_role else None
        answers.append({"row": question["row"], "col": question["col"], "digit": digit, "is_clue": is_clue})
        item = server.ask(f"{path}/answers", {"answers": answers})
    label, checked = (item, "cells") if item["next"]["step"] == "accept" else (truth, "whole")
    verdict = {"verdict": "accepted", "digits": label["digits"], "givens": label["givens"], "checked": checked}
    server.ask(f"{path}/decision", verdict | {"revision": item["revision"]})
    return len(answers) if checked == "cells" else math.inf


def measure(photos: Path, run: Path) -> None:
    truths = {row["file"]: row for row in csv.DictReader((photos / "labels.csv").read_text().splitlines())}
    system.ninefold("run", photos, "--out", run)
    questions = []
    command = [system.NINEFOLD, "review", str(run), "--listen=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        assert process.stdout
        try:
            server = Server(process.stdout.readline().strip())
            while items := server.ask("items?status=review&count=50"):
                questions += [review(server, item, truths[item["file"]]) for item in items]
        finally:
            process.kill()
    rows = [json.loads(line) for line in subprocess.check_output([system.NINEFOLD, "export", run]).splitlines()]
    print(f"{len(questions)} doubtful grids: {statistics.median(questions):g} questions at the median")
    counts = Counter(row["checked"] or row["status"] for row in rows)
    wrong = Counter(
        row["checked"] or row["status"]
        for row in rows
        if any(row[field] != truths[row["file"]][field] for field in ("digits", "givens"))
    )
    for kind, count in counts.most_common():
        print(f"{kind:8}{count:6} labels, {wrong[kind]} wrong")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(sys.argv[1]), Path(scratch) / "run")
