"""The five networks. Each normalises its own input: grey squares with values from 0 to 255, or clues."""

import torch
from torch import Tensor, nn
from torch.nn import functional

CLASSES = 19
POSES = 8
KINDS = 3  # blank, printed, handwritten
CLUES = 16


def conv(before: int, after: int, stride: int = 1, size: int = 3, padded: bool = True) -> nn.Sequential:
    padding = (size - 1) // 2 if padded else 0
    return nn.Sequential(nn.Conv2d(before, after, size, stride, padding, bias=False), nn.BatchNorm2d(after), nn.ReLU())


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

    def forward(self, pixels: Tensor) -> Tensor:
        def nearby(values: Tensor, reach: int) -> Tensor:
            return functional.interpolate(functional.avg_pool2d(values, reach), scale_factor=reach, mode="bilinear")

        # Contrast is judged locally, so that faint lines count as much in a shadow as in the sun.
        detail = pixels.float() - nearby(pixels.float(), 8)
        fine = self.fine(detail / (nearby(detail.abs(), 16) + 2))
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
        layers = conv(1, 16, 2, size=4), conv(16, 32, 2), conv(32, 48, padded=False)
        self.layers = nn.Sequential(*layers, nn.Flatten(), nn.Linear(48 * 16, 96, bias=False))
        self.head = head(96, CLASSES + 2 + POSES + 3)

    def forward(self, pixels: Tensor) -> Tensor:
        scores: Tensor = self.head(self.layers(normalised(pixels)))
        return scores


class Careful(nn.Module):
    """From a cell and a close-up of its digit to the logits of its class, of candidates and of being hidden."""

    def __init__(self) -> None:
        super().__init__()
        self.whole = nn.Sequential(conv(1, 16, 2, size=4), conv(16, 32, 2), conv(32, 40), conv(40, 48, 2), nn.Flatten())
        close = conv(1, 32, 2, size=4), conv(32, 56, 2), conv(56, 64), conv(64, 64), conv(64, 96, 2)
        self.close = nn.Sequential(*close, nn.Flatten())
        self.both = nn.Linear((48 + 96) * 16, 160, bias=False)
        self.head = head(160, CLASSES + 2)

    def forward(self, pixels: Tensor) -> Tensor:
        features = self.whole(normalised(pixels[:, :1])), self.close(normalised(pixels[:, 1:]))
        scores: Tensor = self.head(self.both(torch.cat(features, dim=1)))
        return scores


class Comparison(nn.Module):
    """Shifts each cell's log-probabilities of the three kinds, by comparing it with the other cells of each kind."""

    TRAITS = 12

    def __init__(self, width: int) -> None:
        super().__init__()
        self.traits = nn.Linear(width, self.TRAITS)
        compared = width + KINDS * (self.TRAITS + 2)
        self.judge = nn.Sequential(
            nn.Linear(compared, 56), nn.ReLU(), nn.Linear(56, 24), nn.ReLU(), nn.Linear(24, KINDS)
        )

    def forward(self, cells: Tensor, kinds: Tensor) -> Tensor:
        shares, traits = kinds.softmax(-1), self.traits(cells)
        others = shares.sum(1, keepdim=True) - shares + 0.25
        # For each kind, how far this cell lies from the mean of the other cells of that kind.
        sums = (shares.transpose(1, 2) @ traits)[:, None]
        gaps = (sums - (others + shares - 0.25)[..., None] * traits[:, :, None]) / others[..., None]
        shifts: Tensor = self.judge(torch.cat([cells, gaps.flatten(2), others.log() / 2, shares], dim=-1))
        return shifts


class Page(nn.Module):
    """From the clues of 81 cells (crates/vision/src/page.rs) to a shift of each one's logits for each kind."""

    # Bounds on each clue, which also scale it. Past them, more says nothing more.
    LOW = (-14, -14, -14, 0, -10, -10, 0, 0, -2, -0.3, -0.3, -1.6, -5, -5, -5.5, 2)
    HIGH = (0, 0, 0, 14, 10, 10, 1, 1, 4, 0.3, 0.3, -0.2, 1, 2, 1, 6)

    def __init__(self) -> None:
        super().__init__()
        self.cells = nn.Sequential(nn.Linear(CLUES, 32), nn.ReLU(), nn.Linear(32, 16))
        self.first, self.second = Comparison(32), Comparison(32)

    def forward(self, clues: Tensor) -> Tensor:
        low, high = torch.tensor(self.LOW), torch.tensor(self.HIGH)
        scaled = ((clues - (low + high) / 2) * (6 / (high - low))).clamp(-3, 3)
        cells, kinds = torch.cat([scaled, self.cells(scaled)], dim=-1), clues[..., :KINDS]
        first = self.first(cells, kinds)
        shifts: Tensor = first + self.second(cells, kinds + first)
        return shifts


SIDES = {"finder": 128, "tracer": 128, "quick": 24, "careful": 32}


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


def example_input(name: str) -> Tensor:
    if name == "page":
        return torch.zeros(2, 81, CLUES)
    return torch.zeros(2, 2 if name == "careful" else 1, SIDES[name], SIDES[name], dtype=torch.uint8)
