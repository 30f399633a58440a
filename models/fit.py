"""Trains one network, with checkpoints, and exports it to ONNX."""

import time
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn

import networks
from crops import Mixture
from lessons import LESSONS

REPORT_EVERY = 500
WARM_UP = 200


def fit(name: str, shares: Sequence[tuple[Path, float]], steps: int, batch: int, checkpoint: Path) -> nn.Module:
    """Goes on from `checkpoint` if it exists. The result does not depend on where training was interrupted."""
    torch.manual_seed(0)
    network = networks.build(name).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    decayed, others = ([p for p in network.parameters() if (p.ndim > 1) == wanted] for wanted in (True, False))
    groups = [{"params": decayed, "weight_decay": 0.03}, {"params": others, "weight_decay": 0.0}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
    done = 0
    if checkpoint.exists():
        done, weights, moments = torch.load(checkpoint)
        network.load_state_dict(weights)
        optimiser.load_state_dict(moments)

    for first in range(done, steps, REPORT_EVERY):
        torch.manual_seed(first)
        mixture, started, last = (
            Mixture(shares, np.random.default_rng(first)),
            time.time(),
            min(first + REPORT_EVERY, steps),
        )
        totals: Counter[str] = Counter()
        for step in range(first, last):
            for group in optimiser.param_groups:
                group["lr"] = 4e-3 * min((step + 1) / WARM_UP, 1, (steps - step) / (0.7 * steps))
            losses = LESSONS[name](network, mixture.draw(batch))
            optimiser.zero_grad()
            torch.stack(list(losses.values())).sum().backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(network.parameters(), 3.0)
            optimiser.step()
            totals.update({part: loss.item() / (last - first) for part, loss in losses.items()})
        figures = "  ".join(f"{part} {loss:.4f}" for part, loss in totals.items())
        print(f"{name} {last}/{steps}  {figures}  {time.time() - started:.0f} s", flush=True)
        torch.save((last, network.state_dict(), optimiser.state_dict()), checkpoint.with_suffix(".part"))
        checkpoint.with_suffix(".part").replace(checkpoint)
    trained: nn.Module = network.eval()
    return trained


def export(name: str, network: nn.Module, bundle: Path) -> None:
    side = networks.SIDES[name]
    with warnings.catch_warnings(action="ignore"):  # the newer exporter writes this machine's paths into the file
        torch.onnx.export(
            network,
            (torch.zeros(2, 1, side, side, dtype=torch.uint8),),
            bundle / f"{name}.onnx",
            input_names=["pixels"],
            output_names=["scores"],
            dynamic_axes={"pixels": {0: "batch"}, "scores": {0: "batch"}},
            opset_version=17,
            dynamo=False,
        )
