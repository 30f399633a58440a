"""Trains one network, with checkpoints, and exports it to ONNX."""

import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

import networks
from crops import Mixture
from lessons import LESSONS, Losses
from muon import Muon

REPORT_EVERY = 500
WARM_UP = 100
REHEARSALS = 3  # steps at a rate of 0, in which PyTorch sets up what it cannot while it records


@dataclass(frozen=True)
class Course:
    """How one network is trained. `shares` gives files of crops their shares of a batch; the rest is generated."""

    steps: int
    batch: int
    shares: dict[str, float]
    rate: float = 4e-3


def load(name: str, weights: Path | None) -> nn.Module:
    torch.manual_seed(0)
    network = networks.build(name)
    if weights:
        network.load_state_dict(torch.load(weights))
    return network


def fit(name: str, course: Course, work: Path, start: Path | None = None) -> nn.Module:
    """Starts from the weights in `start`, if any, or goes on from its checkpoint."""
    # Layers this small gain little from more threads, and a busy machine makes those wait for each other.
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    shares = {"generated": 1 - sum(course.shares.values()), **course.shares}
    files = [(work / f"{stem}.{name}", share) for stem, share in shares.items()]
    checkpoint = work / f"{name}.pt"
    with device():
        network = load(name, start).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        optimiser = Muon(network)
        if (done := int(restore(checkpoint, network, optimiser))) < course.steps:
            mixture, rate = Mixture(files), torch.zeros(())

            def step() -> Losses:
                losses = LESSONS[name](network, mixture.draw(course.batch))
                descend(network, optimiser, torch.stack(list(losses.values())).sum(), rate, clip=3.0)
                return {part: loss.detach() for part, loss in losses.items()}

            take_step = recorded(step) if rate.is_cuda else step
            for first in range(done, course.steps, REPORT_EVERY):
                steps = range(first, min(first + REPORT_EVERY, course.steps))
                stretch(name, take_step, rate, course, steps)
                save(checkpoint, steps.stop, network, optimiser)
    trained: nn.Module = network.cpu().eval()
    return trained


def recorded(step: Callable[[], Losses]) -> Callable[[], Losses]:
    """As a CUDA graph. Python takes longer to launch a step's hundreds of small kernels than a GPU to run them."""
    graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()  # type: ignore[no-untyped-call]
    torch.cuda.synchronize()
    with torch.cuda.stream(stream), torch.backends.cudnn.flags(enabled=True, benchmark=True):
        for _ in range(REHEARSALS):
            step()
        with torch.cuda.graph(graph, stream=stream):
            losses = step()

    def replay() -> Losses:
        graph.replay()
        return losses

    return replay


def stretch(name: str, step: Callable[[], Losses], rate: Tensor, course: Course, steps: range) -> None:
    torch.manual_seed(steps.start)
    started = time.time()
    totals: Losses = defaultdict(lambda: torch.zeros(()))
    for done in steps:
        rate.fill_(course.rate * min((done + 1) / WARM_UP, 1, (course.steps - done) / (0.7 * course.steps)))
        for part, loss in step().items():
            totals[part] += loss
    figures = "  ".join(f"{part} {total.item() / len(steps):.4f}" for part, total in totals.items())
    print(f"{name} {steps.stop}/{course.steps}  {figures}  {time.time() - started:.0f} s", flush=True)


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def descend(
    network: nn.Module, optimiser: torch.optim.Optimizer, loss: Tensor, rate: float | Tensor, clip: float
) -> None:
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
