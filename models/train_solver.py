"""Trains a network that solves text puzzles, and writes WORK/NETWORK.onnx. It goes on after an interruption."""

import argparse
import time
from pathlib import Path

import torch
from torch import nn

import exporting
import fit
from neural.curriculum import Curriculum
from neural.lessons import OnePass, Recurrent
from neural.networks import NETWORKS, Relational
from product import ROOT

RATE = 4e-3
CURRICULUM_SHARE = 0.1  # of the course, over which the extra givens fall away
CHECKPOINT_SECONDS = 60


def train(network: nn.Module, seconds: float, curriculum: Curriculum, checkpoint: Path) -> None:
    """The course is measured in CPU time, so that it fits its budget on any machine."""
    lesson = Recurrent(network, curriculum) if isinstance(network, Relational) else OnePass(network, curriculum)
    optimiser = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.99), weight_decay=0.01, fused=True)
    spent = fit.restore(checkpoint, network, optimiser)
    while spent < seconds:
        torch.manual_seed(round(spent))
        origin, pause = time.process_time() - spent, min(spent + CHECKPOINT_SECONDS, seconds)
        losses, outcomes = [], []
        while (spent := time.process_time() - origin) < pause:
            share = spent / seconds
            loss, right = lesson.step(rigour=lesson.final_rigour ** min(share / CURRICULUM_SHARE, 1))
            fit.descend(network, optimiser, loss, rate=RATE * min(spent / 5, 1, (1 - share) / 0.7), clip=0.3)
            losses.append(loss.item())
            outcomes += right.tolist()
        fit.save(checkpoint, spent, network, optimiser)
        loss_now, right_now = sum(losses) / max(len(losses), 1), sum(outcomes) / max(len(outcomes), 1)
        print(
            f"{spent:.0f}/{seconds:.0f} s  {len(losses)} steps  loss {loss_now:.4f}  right {right_now:.1%}", flush=True
        )


def export(network: nn.Module, path: Path) -> None:
    inputs, outputs = {"givens": torch.zeros(2, 81, dtype=torch.long)}, ["logits"]
    if isinstance(network, Relational):
        inputs, outputs = inputs | {"state": network.blank_state(2)}, [*outputs, "next_state"]
    exporting.write_onnx(network, inputs, outputs, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=NETWORKS)
    parser.add_argument("--minutes", type=float, required=True, help="of CPU time, on one core")
    parser.add_argument("--work", type=Path, default=ROOT / "models/work/solvers", help="for puzzles and checkpoints")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)

    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    with fit.device():
        network = NETWORKS[args.network]()
        print(f"{sum(weights.numel() for weights in network.parameters()):,} parameters")
        train(network, 60 * args.minutes, Curriculum(args.work), args.work / f"{args.network}.pt")
    export(network.cpu().eval(), args.work / f"{args.network}.onnx")


if __name__ == "__main__":
    main()
