"""Trains one network, with checkpoints, and exports it to ONNX."""

import time
import warnings
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

import networks
from crops import Mixture
from lessons import LESSONS
from muon import Muon

REPORT_EVERY = 500
WARM_UP = 100


@dataclass(frozen=True)
class Course:
    """How one network is trained. `shares` gives files of crops their shares of a batch; the rest is generated."""

    steps: int
    batch: int
    shares: dict[str, float]
    rate: float = 4e-3


def fit(name: str, course: Course, work: Path, start: Path | None = None) -> nn.Module:
    """Starts from the weights in `start`, if any. The result does not depend on where training was interrupted."""
    # Layers this small gain little from more threads, and a busy machine makes those wait for each other.
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    shares = {"generated": 1 - sum(course.shares.values()), **course.shares}
    files = [(work / f"{stem}.{name}", share) for stem, share in shares.items()]
    checkpoint = work / f"{name}.pt"
    with device():
        network = networks.build(name).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        optimiser = Muon(network)
        if start:
            network.load_state_dict(torch.load(start))
        done = int(restore(checkpoint, network, optimiser))
        for first in range(done, course.steps, REPORT_EVERY):
            steps = range(first, min(first + REPORT_EVERY, course.steps))
            torch.manual_seed(first)
            stretch(name, network, optimiser, Mixture(files, np.random.default_rng(first)), course, steps)
            save(checkpoint, steps.stop, network, optimiser)
    trained: nn.Module = network.cpu().eval()
    return trained


def stretch(
    name: str, network: nn.Module, optimiser: torch.optim.Optimizer, mixture: Mixture, course: Course, steps: range
) -> None:
    started = time.time()
    totals: Counter[str] = Counter()
    for step in steps:
        rate = course.rate * min((step + 1) / WARM_UP, 1, (course.steps - step) / (0.7 * course.steps))
        losses = LESSONS[name](network, mixture.draw(course.batch))
        descend(network, optimiser, torch.stack(list(losses.values())).sum(), rate, clip=3.0)
        totals.update({part: loss.item() / len(steps) for part, loss in losses.items()})
    figures = "  ".join(f"{part} {loss:.4f}" for part, loss in totals.items())
    print(f"{name} {steps.stop}/{course.steps}  {figures}  {time.time() - started:.0f} s", flush=True)


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def descend(network: nn.Module, optimiser: torch.optim.Optimizer, loss: Tensor, rate: float, clip: float) -> None:
    for group in optimiser.param_groups:
        group["lr"] = rate
    optimiser.zero_grad()
    loss.backward()  # type: ignore[no-untyped-call]
    nn.utils.clip_grad_norm_(network.parameters(), clip)
    optimiser.step()


def save(checkpoint: Path, progress: float, network: nn.Module, optimiser: torch.optim.Optimizer) -> None:
    torch.save((progress, network.state_dict(), optimiser.state_dict()), checkpoint.with_suffix(".part"))
    checkpoint.with_suffix(".part").replace(checkpoint)


def restore(checkpoint: Path, network: nn.Module, optimiser: torch.optim.Optimizer) -> float:
    """The progress that was saved, or 0 where there is no checkpoint."""
    if not checkpoint.exists():
        return 0
    progress, weights, moments = torch.load(checkpoint, map_location="cpu")
    network.load_state_dict(weights)
    optimiser.load_state_dict(moments)
    return float(progress)


def export(name: str, network: nn.Module, bundle: Path) -> None:
    write_onnx(network, {"input": networks.example_input(name)}, ["scores"], bundle / f"{name}.onnx")


def write_onnx(network: nn.Module, examples: dict[str, Tensor], outputs: list[str], path: Path) -> None:
    with warnings.catch_warnings(action="ignore"):  # the newer exporter writes this machine's paths into the file
        torch.onnx.export(
            network,
            tuple(examples.values()),
            path,
            input_names=list(examples),
            output_names=outputs,
            dynamic_axes={name: {0: "batch"} for name in [*examples, *outputs]},
            opset_version=17,
            dynamo=False,
        )
