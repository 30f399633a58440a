"""The page network: from what the cell networks say of 81 cells (crates/vision/src/page.rs) to the logits of each
cell's class, and of its being handwritten and hidden. It is not told where the cells lie."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from constants import constant
from layout import PAGE_PARTS

SUMMARY, DIGITS, COLOURS = PAGE_PARTS
FEATURES = 128
WIDTH = 48
HEADS = 3
CONTEXT = 4
LOOKS = SUMMARY + 2 * 14 + 3
MEASURES = 3

# Bounds on each number of the summary, which also scale it. Past them, more says nothing more.
LOW = (-14, -14, -14, 0, -10, -10, 0, 0, -2, -0.3, -0.3, -1.9, -5, -5, -5.5, 2)
HIGH = (0, 0, 0, 14, 10, 10, 1, 1, 4, 0.3, 0.3, -0.2, 1, 2, 1, 6)
HIDDEN, SEEN_CAREFULLY = 5, 6
# The least logit of being a digit that is left to handwriting which the cell networks take for one. Generated pages
# have more stray marks than lone entries, so the network would learn to dismiss a player's first digit.
BENEFIT_OF_DOUBT = -2.5


def looks(summary: Tensor, colours: Tensor, has_digit: Tensor) -> Tensor:
    """What sets groups of digits apart: each cell's own figures, and how they differ from the mean of the digits'.
    Its ground is also compared with that of the empty cells."""
    low, high = constant(*LOW), constant(*HIGH)
    scaled = ((summary - (low + high) / 2) * (4 / (high - low))).clamp(-2, 2)
    ground, ink, strokes = colours.split(3, dim=-1)  # type: ignore[no-untyped-call]
    apart, strokes = (ink - ground) * constant(1, 2, 2), (strokes + 1).log()
    contrast = apart.square().sum(-1, keepdim=True).add(25).sqrt()
    own = [
        (ground - 128) * constant(1 / 64, 1 / 24, 1 / 24),
        (ink - 128) * constant(1 / 64, 1 / 16, 1 / 16),
        2 * apart / contrast,
        2 * (contrast / (ground[..., :1] + 40)).log() + 2,
        4 * (strokes[..., :2] - strokes[..., 2:]),
        strokes[..., 1:2] - 3,
        4 * summary[..., 11:12] + 3,
    ]
    figures = torch.cat(own, dim=-1)
    usual = has_digit.transpose(1, 2) @ figures / (has_digit.sum(1, keepdim=True) + 0.1)
    empty = (1 - has_digit).transpose(1, 2) @ ground / ((1 - has_digit).sum(1, keepdim=True) + 0.01)
    shading = (ground - empty) * (1 - has_digit).sum(1, keepdim=True).clamp(max=1) / 10
    apart_from_the_rest = torch.cat([3 * (figures - usual), shading], dim=-1)
    return torch.cat([scaled, figures, apart_from_the_rest / (1 + apart_from_the_rest.abs() / 4)], dim=-1)


class Kin(nn.Module):
    """Counts the digits and the empty cells that look like each cell, by a few measures of its own."""

    def __init__(self) -> None:
        super().__init__()
        self.head = nn.Linear(LOOKS - SUMMARY, MEASURES * 4, bias=False)

    def forward(self, figures: Tensor, has_digit: Tensor) -> Tensor:
        places = self.head(figures).reshape(-1, 81, MEASURES, 4).transpose(1, 2)
        squares, ones = places.square().sum(-1, keepdim=True), torch.ones_like(places[..., :1])
        nearness = torch.cat([2 * places, -squares, -ones], -1) @ torch.cat([places, ones, squares], -1).transpose(2, 3)
        counts = nearness.clamp(min=-20).exp() @ torch.cat([has_digit, 1 - has_digit], dim=-1)[:, None]
        return ((counts + 0.5).log() - 2).transpose(1, 2).flatten(2)


class Comparison(nn.Module):
    """Each cell attends to the others."""

    def __init__(self) -> None:
        super().__init__()
        self.asks = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH))
        self.hears = nn.Linear(WIDTH, WIDTH)
        self.thinks = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 2 * WIDTH), nn.ReLU(), nn.Linear(2 * WIDTH, WIDTH)
        )

    def forward(self, cells: Tensor) -> Tensor:
        query, key, value = self.asks(cells).reshape(-1, 81, 3, HEADS, WIDTH // HEADS).permute(2, 0, 3, 1, 4).unbind(0)
        heard = functional.scaled_dot_product_attention(query, key, value, scale=0.25)
        cells = cells + self.hears(heard.transpose(1, 2).reshape(-1, 81, WIDTH))
        thought: Tensor = cells + self.thinks(cells)
        return thought


class Likeness(nn.Module):
    """Weighs each digit by how like the cell is to the page's other handwriting that shows that digit. All nine
    digits share its weights."""

    def __init__(self) -> None:
        super().__init__()
        self.shape = nn.Linear(FEATURES, 40)
        self.head = nn.Sequential(nn.Linear(6 + CONTEXT, 24), nn.ReLU(), nn.Linear(24, 1))
        self.register_buffer("others", 1 - torch.eye(81), persistent=False)

    def forward(self, digits: Tensor, features: Tensor, written: Tensor, context: Tensor) -> Tensor:
        shapes, shown = functional.normalize(self.shape(features), dim=-1), digits.exp() * written
        near = (6 * (shapes @ shapes.transpose(1, 2) - 1)).exp() * self.get_buffer("others")
        count = shown.sum(1, keepdim=True) - shown
        known = count / (count + 0.5)
        likeness = ((near @ shown + 1e-4) / (count + 0.05)).log() / 3 + 1
        best = likeness.amax(-1, keepdim=True)
        own = digits.clamp(min=-20) / 5
        evidence = [own, own.clamp(min=-0.6) * 3, known, likeness * known, (likeness - best) * known, count / 5]
        stacked = torch.cat([torch.stack(evidence, dim=-1), context[:, :, None].expand(-1, -1, DIGITS, -1)], dim=-1)
        weighed: Tensor = (digits + 2 * written * self.head(stacked)[..., 0]).log_softmax(-1)
        return weighed


class Page(nn.Module):
    INPUTS = SUMMARY + DIGITS + COLOURS + FEATURES

    def __init__(self) -> None:
        super().__init__()
        self.kin = Kin()
        self.style = nn.Linear(FEATURES, 8)
        self.cells = nn.Sequential(nn.Linear(LOOKS + 2 * MEASURES + DIGITS + 8, 96), nn.ReLU(), nn.Linear(96, WIDTH))
        self.comparisons = nn.Sequential(Comparison(), Comparison(), Comparison(), nn.LayerNorm(WIDTH))
        self.head = nn.Linear(WIDTH, 4 + CONTEXT)
        self.likeness = Likeness()

    def forward(self, cells: Tensor) -> Tensor:
        summary, digits, colours, features = cells.split([SUMMARY, DIGITS, COLOURS, FEATURES], dim=-1)  # type: ignore[no-untyped-call]
        blank, printed, written = summary[..., :1], summary[..., 1:2], summary[..., 2:3]
        presence, by_hand = summary[..., 1:3].logsumexp(-1, keepdim=True) - blank, (written - printed).clamp(-10, 10)
        has_digit, seen = presence.sigmoid(), summary[..., SEEN_CAREFULLY : SEEN_CAREFULLY + 1]

        figures = looks(summary, colours, has_digit)
        told = [
            figures,
            self.kin(figures[..., SUMMARY:], has_digit),
            digits.exp() * has_digit,
            self.style(features) / 4,
        ]
        said = self.head(self.comparisons(self.cells(torch.cat(told, dim=-1))))
        least = torch.where(by_hand > 0, BENEFIT_OF_DOUBT + 2 * presence.clamp(max=0), presence - 100)
        presence, entry, by_hand = presence + 3 * said[..., :1], 4 * said[..., 1:2], by_hand + 3 * said[..., 2:3]
        if not self.training:
            presence = presence.maximum(least)
        digits = presence + self.likeness(digits, features, has_digit * by_hand.sigmoid() * seen, said[..., 4:])
        roles = [digits - functional.softplus(entry), digits - functional.softplus(-entry)]
        hidden = summary[..., HIDDEN : HIDDEN + 1].clamp(-12, 12) + 3 * said[..., 3:4]
        return torch.cat([torch.zeros_like(presence), *roles, by_hand, hidden], dim=-1)
