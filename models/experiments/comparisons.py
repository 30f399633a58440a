"""The comparisons that need no training: the default model reads each set once, and the rest is reasoning."""

import json
import shutil
from functools import cached_property
from pathlib import Path

from experiments import sets
from experiments.scores import cell_accuracy, log_loss, reasoned, table
from product import DEFAULT_BUNDLE, printed

MODES = ["baseline", "joint", "unique", "wildcard"]
MISTAKE_GRIDS = 200  # `unique` is slow on grids that it cannot mend
CALIBRATION_PHOTOS = ["--count=1500", "--seed=2024", "--size=600", "--wide", "--perspective=0.8", "--blur=0.8"]


class Comparisons:
    def __init__(self, data: Path, work: Path, mnist_grids: int) -> None:
        self.work, self.assistant, self.mnist = work, data / "eval/assistant", work / f"mnist-{mnist_grids}"
        if not (self.mnist / "labels.csv").exists():
            sets.draw_mnist_grids(data / "train/digits", mnist_grids, self.mnist)

    def read(self, model: Path) -> dict[str, sets.Grids]:
        return {
            "MNIST": sets.read(self.mnist, self.work / f"{self.mnist.name}-run", model).with_styles_told(),
            "Assistant": sets.read(self.assistant, self.work / "assistant-run", model),
        }

    @cached_property
    def grids(self) -> dict[str, sets.Grids]:
        return self.read(DEFAULT_BUNDLE)

    def options(self, title: str, choices: dict[str, list[str]]) -> None:
        rows = {name: [reasoned(grids, *how).timed() for grids in self.grids.values()] for name, how in choices.items()}
        table([title, *self.grids], rows)

    def modes(self) -> None:
        self.options("Mode", {mode: [mode] for mode in MODES})

    def pruning(self) -> None:
        limits = [*(f"--top-k={k}" for k in (1, 2, 3, 5, 10)), *(f"--threshold={p}" for p in (0.1, 0.01, 0.0001))]
        self.options("`unique` with", {f"`{limit}`": ["unique", limit] for limit in limits})

    def mistakes(self) -> None:
        ways = {mode: [mode] for mode in MODES} | {"unique, α 0.614": ["unique", "--alpha=0.614"]}
        ways |= {f"wildcard, γ {gamma}": ["wildcard", f"--gamma={gamma}"] for gamma in (0.01, 1)}
        for name, grids in self.grids.items():
            spoilt = {str(count): grids.first(MISTAKE_GRIDS).with_mistakes(count) for count in (0, 1, 2, 5)}
            rows = {way: [reasoned(each, *how).timed() for each in spoilt.values()] for way, how in ways.items()}
            table([f"{name}, by mistakes", *spoilt], rows)

    def calibration(self) -> None:
        raw, photos, run = self.work / "none", self.work / "calibration", self.work / "calibration-run"
        shutil.copytree(DEFAULT_BUNDLE, raw, dirs_exist_ok=True)
        neutral = json.loads((DEFAULT_BUNDLE / "calibration.json").read_text()) | {"temperature": 1, "scaling": None}
        (raw / "calibration.json").write_text(json.dumps(neutral))
        if not photos.exists():
            printed("generate", *CALIBRATION_PHOTOS, "--out", photos)
        printed("run", photos, "--model", raw, "--out", run)
        rows = {}
        for method in ("none", "temperature", "vector", "matrix"):
            if not (self.work / method).exists():
                printed("calibrate", run, "--labels", photos, "--scaling", method, "--out", self.work / method)
            read = self.read(self.work / method).values()
            rows[method] = [f"{log_loss(grids)}; {cell_accuracy(grids)}; {reasoned(grids, 'unique')}" for grids in read]
        table(["Scaling", *(f"{name}: log loss; cells; `unique`" for name in self.grids)], rows)
