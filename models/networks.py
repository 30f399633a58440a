"""The networks that look at pictures. Each normalises its own input: planes with values from 0 to 255."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from layout import CLASSES, LOCATOR_SIDE, POSES
from page_network import FEATURES, Page


def conv(before: int, after: int, stride: int = 1, size: int = 3, padded: bool = True) -> nn.Sequential:
    padding = (size - 1) // 2 if padded else 0
    return nn.Sequential(
        nn.Conv2d(before, after, size, stride, padding, bias=False), nn.BatchNorm2d(after), nn.ReLU(True)
    )


class Surroundings(nn.Module):
    """The means of squares of `reach` pixels, interpolated back to every pixel. ONNX Runtime does that far sooner as
    products of matrices than by pooling and resizing."""

    def __init__(self, reach: int) -> None:
        super().__init__()
        squares = torch.eye(LOCATOR_SIDE // reach)
        spread = functional.interpolate(squares[None], scale_factor=reach, mode="linear")[0]
        self.register_buffer("spread", spread, persistent=False)
        self.register_buffer("pool", squares.repeat_interleave(reach, dim=1) / reach, persistent=False)

    def forward(self, values: Tensor) -> Tensor:
        pool, spread = self.get_buffer("pool"), self.get_buffer("spread")
        with torch.autocast(values.device.type, enabled=False):
            return spread.T @ (pool @ values @ pool.T) @ spread


class Hourglass(nn.Module):
    """From a 128-pixel view to `channels` numbers for each of 16 by 16 places, each of which sees the whole view.

    Widths are multiples of 8, which is what ONNX Runtime's blocked convolutions work in.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.fine = nn.Sequential(conv(1, 8, 2, size=4), conv(8, 24, 2), conv(24, 32, 2), conv(32, 32))
        self.middle = nn.Sequential(conv(32, 48, 2), conv(48, 48))
        self.coarse = nn.Sequential(conv(48, 64, 2), conv(64, 64), conv(64, 48))
        self.middle_again = conv(48, 32)
        self.fine_again = conv(32, 32)
        self.head = nn.Conv2d(32, channels, 1)
        self.close, self.wide = Surroundings(8), Surroundings(16)

    def forward(self, pixels: Tensor) -> Tensor:
        # Contrast is judged locally, so that faint lines count as much in a shadow as in the sun.
        detail = pixels.float() - self.close(pixels.float())
        fine = self.fine(detail / (self.wide(detail.abs()) + 2))
        middle = self.middle(fine)
        middle = self.middle_again(middle + functional.interpolate(self.coarse(middle), scale_factor=2))
        fine = self.fine_again(fine + functional.interpolate(middle, scale_factor=2))
        places: Tensor = self.head(fine).permute(0, 2, 3, 1)
        return places


def normalised(pixels: Tensor) -> Tensor:
    centred = pixels.float() - pixels.float().mean((2, 3), keepdim=True)
    # The constant keeps the noise of an empty cell from being blown up into strokes.
    return (centred / (centred.abs().mean((2, 3), keepdim=True) + 2)).contiguous(memory_format=torch.channels_last)


def head(hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.BatchNorm1d(hidden), nn.ReLU(), nn.Linear(hidden, outputs))


class Quick(nn.Module):
    """From a cell to the logits of its class, of candidates, of being hidden and of its pose; and its digit's spot."""

    def __init__(self) -> None:
        super().__init__()
        layers = conv(2, 16, 2, size=4), conv(16, 32, 2), conv(32, 48, padded=False)
        self.layers = nn.Sequential(*layers, nn.Flatten(), nn.Linear(48 * 16, 96, bias=False))
        self.head = head(96, CLASSES + 2 + POSES + 3)

    def forward(self, pixels: Tensor) -> Tensor:
        scores: Tensor = self.head(self.layers(normalised(pixels)))
        return scores


class Careful(nn.Module):
    """From a cell and a close-up of its digit to the logits of its class, of candidates and of being hidden; and the
    features that they follow from, by which the page network compares a writer's digits."""

    def __init__(self) -> None:
        super().__init__()
        self.whole = nn.Sequential(conv(2, 16, 2, size=4), conv(16, 32, 2), conv(32, 32), conv(32, 48, 2), nn.Flatten())
        self.strokes = nn.Sequential(conv(2, 32, 2, size=4), conv(32, 48, 2))
        self.parts = nn.Sequential(conv(48, 48), conv(48, 48))
        self.shapes = nn.Sequential(conv(48, 80, 2), conv(80, 80), nn.Flatten())
        self.both = nn.Sequential(nn.Linear((48 + 80) * 16, FEATURES, bias=False), nn.BatchNorm1d(FEATURES), nn.ReLU())
        self.head = nn.Linear(FEATURES, CLASSES + 2)

    def forward(self, pixels: Tensor) -> Tensor:
        strokes = self.strokes(normalised(pixels[:, 2:]))
        seen = self.whole(normalised(pixels[:, :2])), self.shapes(strokes + self.parts(strokes))
        features = self.both(torch.cat(seen, dim=1))
        return torch.cat([self.head(features), features], dim=1)


# What the bundle's manifest says of each network.
CELL = ["grey", "ink"]
SPECS: dict[str, dict[str, Any]] = {
    "finder": {"side": LOCATOR_SIDE},
    "tracer": {"side": LOCATOR_SIDE},
    "quick": {"side": 24, "planes": CELL},
    "careful": {"side": 32, "planes": CELL, "features": FEATURES},
    "page": {
        "takes": ["summary", "digits", "colours", "solution", "features"],
        "gives": ["classes", "handwritten", "hidden"],
    },
}


def build(name: str) -> nn.Module:
    match name:
        case "finder":
            return Hourglass(9)
        case "tracer":
            return Hourglass(7)
        case "quick":
            return Quick()
        case "careful":
            return Careful()
        case _:
            return Page()


def input_shape(name: str) -> tuple[int, ...]:
    """Of one item."""
    if name == "page":
        return 81, sum(Page.PARTS)
    spec, views = SPECS[name], 2 if name == "careful" else 1
    return views * len(spec.get("planes", ["grey"])), spec["side"], spec["side"]


def example_input(name: str) -> Tensor:
    items, element = (1, torch.float32) if name == "page" else (2, torch.uint8)
    return torch.zeros(items, *input_shape(name), dtype=element)
