"""The paper's training options: a short course for each, on straightened grids that the Rust cutter cuts."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

import crops
import fit
import labels
from experiments import sets
from experiments.readers import CellCnn, GridCnn, ResNet18
from experiments.scores import cell_accuracy, reasoned, style_accuracy, table
from layout import CLASSES, GRID_TILE, UNKNOWN
from product import DEFAULT_BUNDLE, cut

CELL, MARGIN = GRID_TILE, GRID_TILE // 2
JITTER = 2  # pixels, for the errors of tracing
GENERATED = range(400_000, 402_000)
REAL_SETS = ["newspaper", "newspaper-filled"]


@dataclass(frozen=True)
class Variant:
    network: str = "cell"
    heads: int = 1
    overlap: int = 3
    """Pixels of the neighbours that a cell's crop has on each side."""
    balance: str = "none"
    steps: int = 1000

    def build(self) -> nn.Module:
        match self.network:
            case "cell":
                return CellCnn(CELL + 2 * self.overlap, self.heads)
            case "grid":
                return GridCnn(self.heads)
            case _:
                return ResNet18(self.heads)

    def views(self, pages: Tensor, units: Tensor, jitter: int = 0) -> Tensor:
        """A unit is what the network sees at once: a page, or the cell of that number among the pages' cells."""
        if self.network == "grid":
            chosen, side, corner = units, 9 * CELL, torch.full((2, len(units)), MARGIN)
        else:
            chosen, side = units // 81, CELL + 2 * self.overlap
            corner = torch.stack([units % 81 // 9, units % 9]) * CELL + MARGIN - self.overlap
        top, left = corner + torch.randint(-jitter, jitter + 1, corner.shape)
        return pages.unfold(1, side, 1).unfold(2, side, 1)[chosen, top, left][:, None]


COMPARED = {
    "Cell CNN, 19 classes, 3 pixels of overlap": Variant(),
    "Two heads": Variant(heads=2),
    "No overlap": Variant(overlap=0),
    "8 pixels of overlap": Variant(overlap=8),
    "Classes weighted": Variant(balance="weight"),
    "Classes upsampled": Variant(balance="up"),
    "Classes downsampled": Variant(balance="down"),
    "Whole-grid CNN": Variant(network="grid"),
    "Pretrained ResNet-18": Variant(network="resnet18", steps=300),
}


def load(*files: Path) -> tuple[Tensor, Tensor]:
    """The pages, and their cells' classes. A digit whose style is not labelled counts as unknown."""
    rows = np.concatenate([crops.read(file) for file in files])
    pages = crops.field(rows, "tiles").swapaxes(2, 3).reshape(len(rows), 10 * CELL, -1)
    classes = crops.field(rows, "classes").long()
    return pages, torch.where(classes < CLASSES, classes, UNKNOWN)


def units_to_draw(variant: Variant, classes: Tensor) -> Tensor:
    if variant.network == "grid":
        return torch.arange(len(classes))
    by_class = [(classes.flatten() == wanted).nonzero()[:, 0] for wanted in range(CLASSES)]
    sizes = [len(cells) for cells in by_class]
    match variant.balance:
        case "up":
            return torch.cat([cells[torch.arange(max(sizes)) % len(cells)] for cells in by_class])
        case "down":
            return torch.cat([cells[torch.randperm(len(cells))[: min(sizes)]] for cells in by_class])
        case _:
            return torch.cat(by_class)


def train(variant: Variant, pages: Tensor, classes: Tensor) -> nn.Module:
    torch.manual_seed(0)
    network, units = variant.build(), units_to_draw(variant, classes)
    batch, rate = {"cell": (243, 4e-3), "grid": (3, 4e-3), "resnet18": (81, 1e-3)}[variant.network]
    wanted = classes if variant.network == "grid" else classes.reshape(-1, 1)
    weights = 1 / classes[classes != UNKNOWN].bincount() if variant.balance == "weight" else None
    optimiser = torch.optim.AdamW(network.parameters(), fused=True)
    for step in range(variant.steps):
        drawn = units[torch.randint(len(units), (batch,))]
        logits = network(crops.relit(variant.views(pages, drawn, JITTER), inverted=0))
        loss = functional.cross_entropy(logits, wanted[drawn].flatten(), weights, ignore_index=UNKNOWN)
        share = step / variant.steps
        fit.descend(network, optimiser, loss, rate * min(20 * share + 0.1, 1, (1 - share) / 0.7), clip=3.0)
    return network.eval()


def compare(variants: dict[str, Variant], data: Path, work: Path) -> None:
    """Trains each, and measures it on the Assistant photos."""
    bundle, assistant = DEFAULT_BUNDLE, data / "eval/assistant"
    cut(work / "generated", ["grid"], GENERATED, bundle, "generated")
    for name in REAL_SETS:
        labelled = labels.write_training_part(data / "train" / name, work / f"{name}.csv")
        cut(work / name, ["grid"], range(1), bundle, "labelled", labelled)
    cut(work / "assistant", ["grid"], range(1), bundle, "labelled", assistant / "labels.csv")
    training = load(*(work / f"{name}.grid" for name in ["generated", *REAL_SETS]))
    (pages, _), unread, rows = load(work / "assistant.grid"), sets.unread(assistant), {}
    if len(pages) != len(unread.digits):
        raise SystemExit(f"only {len(pages)} of the {len(unread.digits)} grids in {assistant} were located")

    for name, variant in variants.items():
        network, units = train(variant, *training), torch.arange(len(pages) * (1 if variant.network == "grid" else 81))
        with torch.no_grad():
            logits = torch.cat([network(variant.views(pages, some)) for some in torch.split(units, 81)])
        grids = replace(unread, probs=logits.softmax(-1).reshape(-1, 81, CLASSES).double().numpy())
        modes = [str(reasoned(grids, mode)) for mode in ("baseline", "joint", "unique")]
        rows[name] = [cell_accuracy(grids), style_accuracy(grids), *modes]
    table(["Assistant", "Cells", "Style", "`baseline`", "`joint`", "`unique`"], rows)
