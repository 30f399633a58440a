"""The page network: from what the cell networks say of 81 cells (crates/vision/src/page.rs) to the logits of each
cell's class, and of its being handwritten and hidden. It is not told where the cells lie."""

import copy

import torch
from torch import Tensor, nn
from torch.nn import functional

from constants import constant
from layout import PAGE_PARTS

SUMMARY, DIGITS = PAGE_PARTS[:2]
FEATURES = 128
WIDTH = 48
HEADS = 3
CONTEXT = 4
LOOKS = SUMMARY + 2 * 14 + 3
MEASURES = 3
FAITH = 4.0  # in nats: how much likelier a neighbour is taken to show its digit of the solution

# Bounds on each number of the summary, which also scale it. Past them, more says nothing more.
LOW = (-14, -14, -14, 0, -10, -10, 0, 0, -2, -0.3, -0.3, -1.9, -5, -5, -5.5, 2)
HIGH = (0, 0, 0, 14, 10, 10, 1, 1, 4, 0.3, 0.3, -0.2, 1, 2, 1, 6)
HIDDEN, SEEN_CAREFULLY = 5, 6
# The least logit of being a digit that is left to handwriting which the cell networks take for one. Generated pages
# have more stray marks than lone entries, so the network would learn to dismiss a player's first digit.
BENEFIT_OF_DOUBT = -2.5


def transposed(matrices: Tensor) -> Tensor:
    """The exporter does not know `mT`."""
    return matrices.transpose(-2, -1)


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
    is_empty = 1 - has_digit
    empties = is_empty.sum(-2, keepdim=True)
    usual = transposed(has_digit) @ figures / (81.1 - empties)
    shading = (ground - transposed(is_empty) @ ground / (empties + 0.01)) * (empties.clamp(max=1) / 10)
    apart_from_the_rest = torch.cat([(figures - usual) * (3 / 4), shading / 4], dim=-1)
    return torch.cat([scaled, figures, 4 * functional.softsign(apart_from_the_rest)], dim=-1)


class Kin(nn.Module):
    """Counts the digits and the empty cells that look like each cell, by a few measures of its own."""

    def __init__(self) -> None:
        super().__init__()
        self.head = nn.Linear(LOOKS - SUMMARY, MEASURES * 4, bias=False)

    def forward(self, figures: Tensor, has_digit: Tensor) -> Tensor:
        places = self.head(figures).reshape(*figures.shape[:-1], MEASURES, 4).transpose(-3, -2)
        squares, ones = places.square().sum(-1, keepdim=True), torch.ones_like(places[..., :1])
        nearness = torch.cat([2 * places, -squares, -ones], -1) @ transposed(torch.cat([places, ones, squares], -1))
        counts = nearness.clamp(min=-20).exp() @ torch.cat([has_digit, 1 - has_digit], dim=-1).unsqueeze(-3)
        return ((counts + 0.5).log() - 2).transpose(-3, -2).flatten(-2)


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
        query, key, value = self.asks(cells).reshape(*cells.shape[:-1], 3 * HEADS, -1).transpose(-3, -2).chunk(3, -3)
        heard = (0.25 * query @ transposed(key)).softmax(-1) @ value
        cells = cells + self.hears(heard.transpose(-3, -2).reshape(cells.shape))
        thought: Tensor = cells + self.thinks(cells)
        return thought


def handwriting(written: Tensor) -> Tensor:
    """From 0 for a page with at most one handwritten digit, to 1 for a page that has two to compare."""
    return (written.sum(-2, keepdim=True) - 1).clamp(0, 1)


class Likeness(nn.Module):
    """Weighs each digit by how like the cell is to the page's other handwriting: to what seems to show that digit, and
    to what should show it by the solution. A cell is never told its own digit of the solution, or a mistake would be
    read as that. All nine digits share the weights."""

    EVIDENCE = 9

    def __init__(self) -> None:
        super().__init__()
        self.shape = nn.Linear(FEATURES, 40)
        self.head = nn.Sequential(nn.Linear(self.EVIDENCE + CONTEXT, 32), nn.ReLU(True), nn.Linear(32, 2))
        self.register_buffer("itself", -40 * torch.eye(81), persistent=False)

    def forward(self, digits: Tensor, solution: Tensor, features: Tensor, written: Tensor, context: Tensor) -> Tensor:
        """The log-probability of each digit, plus a shift to the logit of there being one."""
        shapes = functional.normalize(self.shape(features), dim=-1)
        near = (6 * shapes @ transposed(shapes) + (self.get_buffer("itself") - 6)).exp()

        def kinship(near: Tensor, shown: Tensor) -> list[Tensor]:
            count = shown.sum(-2, keepdim=True) - shown
            known, likeness = count / (count + 0.5), ((near @ shown + 1e-4) / (count + 0.05)).log() / 3 + 1
            return [known, likeness * known, (likeness - likeness.amax(-1, keepdim=True)) * known, count / 5]

        own, seeming = digits.clamp(min=-20) / 5, (digits + FAITH * solution).softmax(-1)
        evidence = [own, own.clamp(min=-0.6) * 3, *kinship(near, seeming * written)]
        evidence += kinship(near * near, solution * written)[:3]
        rows = [torch.stack(evidence, dim=-1), context.unsqueeze(-2).expand(*digits.shape, -1)]
        said = self.head(torch.cat(rows, dim=-1).reshape(-1, self.EVIDENCE + CONTEXT)).T.reshape(2, *digits.shape)
        said = said * handwriting(written)
        weighed = (digits + 2 * written * said[0]).log_softmax(-1)
        shifted: Tensor = weighed + (weighed.exp() * said[1]).sum(-1, keepdim=True)
        return shifted


class Skippable(nn.Module):
    """The likeness as a branch that a page of print does not take, since it would change nothing there."""

    def __init__(self, likeness: nn.Module) -> None:
        super().__init__()
        example = tuple(torch.zeros(81, width) for width in (DIGITS, DIGITS, FEATURES, 1, CONTEXT))
        self.likeness = torch.jit.trace(likeness, example)  # type: ignore[no-untyped-call]

    def forward(self, digits: Tensor, solution: Tensor, features: Tensor, written: Tensor, context: Tensor) -> Tensor:
        if bool(handwriting(written).sum() > 0):
            digits = self.likeness(digits, solution, features, written, context)
        return digits


class Page(nn.Module):
    PARTS = (*PAGE_PARTS, FEATURES)

    def __init__(self) -> None:
        super().__init__()
        self.kin = Kin()
        self.style = nn.Linear(FEATURES, 8)
        self.cells = nn.Sequential(nn.Linear(LOOKS + 2 * MEASURES + DIGITS + 8, 96), nn.ReLU(), nn.Linear(96, WIDTH))
        self.comparisons = nn.Sequential(Comparison(), Comparison(), Comparison(), nn.LayerNorm(WIDTH))
        self.head = nn.Linear(WIDTH, 4 + CONTEXT)
        self.likeness: nn.Module = Likeness()

    def for_one_page(self) -> nn.Module:
        """A copy to export. ONNX Runtime can fuse the layers on one page's matrices, and skip what it does not need."""
        single = copy.deepcopy(self)
        single.likeness = torch.jit.script(Skippable(single.likeness))
        page = torch.zeros(1, 81, sum(self.PARTS))
        traced: nn.Module = torch.jit.trace(single, page, check_trace=False)  # type: ignore[no-untyped-call]
        return traced

    def forward(self, pages: Tensor) -> Tensor:
        return self.weigh(pages[0])[None] if pages.shape[0] == 1 else self.weigh(pages)

    def weigh(self, cells: Tensor) -> Tensor:
        summary, digits, colours, solution, features = cells.split(self.PARTS, dim=-1)  # type: ignore[no-untyped-call]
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
        written = has_digit * by_hand.sigmoid() * seen
        digits = presence + self.likeness(digits, solution, features, written, said[..., 4:])
        as_clue = digits - functional.softplus(entry)
        hidden = summary[..., HIDDEN : HIDDEN + 1].clamp(-12, 12) + 3 * said[..., 3:4]
        return torch.cat([torch.zeros_like(presence), as_clue, as_clue + entry, by_hand, hidden], dim=-1)
