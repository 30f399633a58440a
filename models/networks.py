"""The four networks. Each takes grey squares with values from 0 to 255, and normalises them itself."""

import torch
from torch import Tensor, nn
from torch.nn import functional

CLASSES = 19
POSES = 8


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


class CellReader(nn.Module):
    """From one cell to the logits of its class, of its pose, of holding candidates and of being hidden."""

    def __init__(self, layers: list[nn.Module], features: int, hidden: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(*layers, nn.Flatten(), nn.Linear(features, hidden, bias=False))
        self.head = nn.Sequential(nn.BatchNorm1d(hidden), nn.ReLU(), nn.Linear(hidden, CLASSES + POSES + 2))

    def forward(self, pixels: Tensor) -> Tensor:
        centred = pixels.float() - pixels.float().mean((2, 3), keepdim=True)
        # The constant keeps the noise of an empty cell from being blown up into strokes.
        scaled = centred / (centred.abs().mean((2, 3), keepdim=True) + 2)
        scores: Tensor = self.head(self.layers(scaled.contiguous(memory_format=torch.channels_last)))
        return scores


SIDES = {"finder": 128, "tracer": 128, "quick": 24, "careful": 40}


def build(name: str) -> nn.Module:
    match name:
        case "finder":
            return Hourglass(9)
        case "tracer":
            return Hourglass(7)
        case "quick":
            return CellReader([conv(1, 16, 2, size=4), conv(16, 32, 2), conv(32, 48, padded=False)], 48 * 16, 96)
        case _:
            layers = [conv(1, 24, 2, size=4), conv(24, 32), conv(32, 64, 2), conv(64, 64), conv(64, 96, 2)]
            return CellReader([*layers], 96 * 25, 144)
