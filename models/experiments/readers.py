"""The paper's kinds of network, each from grey views to 19 logits for each cell."""

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from layout import CLASSES
from networks import conv, normalised

PRETRAINED = "timm/resnet18.a1_in1k"


class Heads(nn.Module):
    """One head over the 19 classes; or one for the digit and one for its style, which are taken as independent."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.linear = nn.Linear(width, CLASSES if heads == 1 else 10 + 2)

    def forward(self, features: Tensor) -> Tensor:
        scores: Tensor = self.linear(features)
        if scores.shape[-1] == CLASSES:
            return scores
        digit, style = scores[..., :10], scores[..., 10:].log_softmax(-1)
        return torch.cat([digit[..., :1], digit[..., 1:] + style[..., :1], digit[..., 1:] + style[..., 1:]], dim=-1)


def at_side(pixels: Tensor, side: int) -> Tensor:
    return functional.interpolate(normalised(pixels), size=side, mode="bilinear")


class CellCnn(nn.Module):
    """Sees one cell at a time. More overlap shows it more of the page, at the same scale."""

    def __init__(self, side: int, heads: int) -> None:
        super().__init__()
        layers = conv(1, 16, 2, size=4), conv(16, 32, 2), conv(32, 48, 2), nn.Flatten()
        self.layers = nn.Sequential(*layers, nn.Linear(48 * ((side + 6) // 8) ** 2, 96), nn.ReLU(), Heads(96, heads))

    def forward(self, pixels: Tensor) -> Tensor:
        logits: Tensor = self.layers(normalised(pixels))
        return logits


class GridCnn(nn.Module):
    """Sees the whole grid, and has an output of its own for each cell."""

    def __init__(self, heads: int) -> None:
        super().__init__()
        layers = conv(1, 16, 2, size=4), conv(16, 32, 2), conv(32, 48, 2), conv(48, 96, 3, padded=False), conv(96, 96)
        self.layers = nn.Sequential(*layers)
        self.heads = nn.ModuleList(Heads(96, heads) for _ in range(81))

    def forward(self, pixels: Tensor) -> Tensor:
        cells = self.layers(normalised(pixels)).flatten(2).unbind(2)
        return torch.stack([head(cell) for head, cell in zip(self.heads, cells, strict=True)], dim=1).flatten(0, 1)


class ResidualBlock(nn.Module):
    def __init__(self, before: int, after: int) -> None:
        super().__init__()
        stride = after // before
        self.conv1, self.bn1 = nn.Conv2d(before, after, 3, stride, 1, bias=False), nn.BatchNorm2d(after)
        self.conv2, self.bn2 = nn.Conv2d(after, after, 3, 1, 1, bias=False), nn.BatchNorm2d(after)
        self.downsample = nn.Identity() if stride == 1 else conv(before, after, stride, size=1)[:2]

    def forward(self, values: Tensor) -> Tensor:
        changes = self.bn2(self.conv2(self.bn1(self.conv1(values)).relu()))
        return functional.relu(self.downsample(values) + changes)


class ResNet18(nn.Module):
    """Sees one cell at a time, and starts from ImageNet's weights, whose names its parts have."""

    def __init__(self, heads: int) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64)
        self.layer1, self.layer2, self.layer3, self.layer4 = (
            nn.Sequential(ResidualBlock(before, after), ResidualBlock(after, after))
            for before, after in ((64, 64), (64, 128), (128, 256), (256, 512))
        )
        weights = load_file(hf_hub_download(PRETRAINED, "model.safetensors"))
        self.load_state_dict({name: values for name, values in weights.items() if not name.startswith("fc.")})
        self.heads = Heads(512, heads)

    def forward(self, pixels: Tensor) -> Tensor:
        values = functional.max_pool2d(self.bn1(self.conv1(at_side(pixels, 32).expand(-1, 3, -1, -1))).relu(), 3, 2, 1)
        logits: Tensor = self.heads(self.layer4(self.layer3(self.layer2(self.layer1(values)))).mean((2, 3)))
        return logits
