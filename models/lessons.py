"""What each network is taught: how a batch of crops is varied, and the loss on it."""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from constants import constant
from crops import Batch, relit, relit_cells
from layout import CLASSES, PLACES, POSES, SPOT_SCALE, TRACER_MARGIN, UNKNOWN
from page_network import Page

Losses = dict[str, Tensor]
Lesson = Callable[[nn.Module, Batch], Losses]

POSED_SHARE = 0.125  # of each batch of cells, which is shown turned or mirrored


def run(network: nn.Module, pixels: Tensor) -> Tensor:
    """In half precision, where the hardware makes that faster."""
    is_faster = pixels.is_cuda or torch.cpu._is_avx512_bf16_supported()
    with torch.autocast(pixels.device.type, torch.bfloat16, enabled=is_faster):
        said: Tensor = network(pixels)
    return said.float()


def place_centres() -> Tensor:
    centres = (torch.arange(PLACES) + 0.5) / PLACES
    return torch.stack(torch.meshgrid(centres, centres, indexing="xy"), dim=-1)


def by_coin(heads: tuple[Tensor, Tensor], tails: tuple[Tensor, Tensor]) -> list[Tensor]:
    """Each row's picture and answer, from one pair or from the other."""
    coins = torch.rand(len(heads[0])) < 0.5
    return [one.where(coins.view(-1, *[1] * (one.ndim - 1)), other) for one, other in zip(heads, tails, strict=True)]


def mirrored(points: Tensor, axis: int, side: float) -> Tensor:
    return torch.where(torch.arange(2) == axis, side - points, points)


def weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / (weights.sum() + 1e-6)


def finder(network: nn.Module, rows: Batch) -> Losses:
    pixels, corners = rows["pixels"], rows["corners"]
    pixels, corners = by_coin((pixels.transpose(1, 2), corners.flip(-1, -2)), (pixels, corners))
    for axis in (0, 1):
        pixels, corners = by_coin((pixels.flip(2 - axis), mirrored(corners, axis, 1).flip(-2)), (pixels, corners))

    # Each grid starts at the corner that leaves it closest to upright; absent grids move far out of view.
    corners = torch.where(corners.isnan(), constant(9, 9, 10, 9, 10, 10, 9, 10).view(4, 2), corners)
    edges = corners.roll(-1, -2) - corners
    first = functional.normalize(edges - edges.roll(-2, -2), dim=-1)[..., 0].argmax(-1, keepdim=True)
    order = ((first + torch.arange(4)) % 4)[..., None].expand(-1, -1, -1, 2)
    corners, edges = corners.gather(2, order), edges.gather(2, order)

    offsets = corners[:, None, None] - place_centres()[:, :, None, None]
    along = functional.normalize(edges, dim=-1)[:, None, None]
    depth, grid = (offsets[..., 0] * along[..., 1] - offsets[..., 1] * along[..., 0]).amin(-1).max(-1)
    wanted = offsets.gather(3, grid[..., None, None, None].expand(-1, -1, -1, 1, 4, 2))[:, :, :, 0]
    size = edges.norm(dim=-1).mean(-1).gather(1, grid.flatten(1)).view_as(grid)

    said = run(network, relit(pixels, inverted=0.05))
    inside = (depth > 0).float()
    error = (said[..., 1:].reshape(wanted.shape) - wanted).abs().sum(-1) / size[..., None]
    nearness = 1 / (wanted.norm(dim=-1) / size[..., None] + 0.3)
    belief = functional.binary_cross_entropy_with_logits(said[..., 0], inside, reduction="none")
    return {
        "belief": weighted_mean(belief, (depth.abs() > 0.012) * (1 + inside * (1 / size - 1).clamp(0, 4))),
        "corners": 4 * weighted_mean(error, nearness * (inside / size)[..., None]),
    }


def tracer(network: nn.Module, rows: Batch) -> Losses:
    pixels, wanted = rows["pixels"], rows["coordinates"]
    pixels, wanted = by_coin((pixels.transpose(1, 2), wanted.transpose(1, 2).flip(-1)), (pixels, wanted))
    for axis in (0, 1):
        pixels, wanted = by_coin((pixels.flip(2 - axis), mirrored(wanted, axis, 9).flip(2 - axis)), (pixels, wanted))
    wanted = wanted.nan_to_num(-9).clamp(-9, 18)
    depth = (4.5 - (wanted - 4.5).abs()).amin(-1)
    near = (depth > -0.25).float()
    nominal = place_centres() * (9 + 2 * TRACER_MARGIN) - TRACER_MARGIN
    phases = torch.stack([(math.tau * wanted).cos(), (math.tau * wanted).sin()], dim=-1).flatten(-2)

    said = run(network, relit(pixels, inverted=0.05))
    belief = functional.binary_cross_entropy_with_logits(said[..., 0], (depth > 0).float(), reduction="none")
    rough = functional.smooth_l1_loss(said[..., 1:3], wanted - nominal, reduction="none", beta=0.2)
    return {
        "belief": 2 * weighted_mean(belief, (depth.abs() > 0.15).float()),
        "rough": weighted_mean(rough.sum(-1), near),
        "phase": weighted_mean((said[..., 3:] - phases).square().sum(-1), near),
    }


def class_losses(logits: Tensor, classes: Tensor) -> Tensor:
    """Classes from 19 on are digits of unknown style or role, for which either counts."""
    logs = logits.log_softmax(-1)
    either = torch.logaddexp(logs[:, 1:10], logs[:, 10:])
    return -torch.cat([logs, either], dim=1).gather(1, classes.clamp(max=CLASSES + 8)[:, None])[:, 0]


def flag_loss(logits: Tensor, flags: Tensor) -> Tensor:
    losses = functional.binary_cross_entropy_with_logits(logits, (flags == 1).float(), reduction="none")
    return weighted_mean(losses, (flags != UNKNOWN).float())


def cell_losses(said: Tensor, labels: Tensor, upright: Tensor) -> Losses:
    classes, pencilled, hidden = labels.unbind(1)
    return {
        "class": weighted_mean(class_losses(said[:, :CLASSES], classes), (upright & (classes != UNKNOWN)).float()),
        "pencil": 0.1 * flag_loss(said[:, CLASSES], pencilled),
        "hidden": flag_loss(said[:, CLASSES + 1], hidden),
    }


def quick(network: nn.Module, rows: Batch) -> Losses:
    pixels, spot = rows["pixels"], rows["spot"]
    # The first rows are shown in each pose in turn, and teach the poses; no other row does, so that poses have
    # equal priors. Mirroring comes before turning clockwise, as in crates/vision/src/cells.rs.
    each = int(len(pixels) * POSED_SHARE) // POSES
    for pose in range(1, POSES):
        part = pixels[pose * each : (pose + 1) * each]
        part.copy_((part.flip(3) if pose >= 4 else part).rot90(-pose % 4, (2, 3)).clone())
    posed = each * POSES
    poses = torch.arange(posed) // each
    upright = torch.cat([poses == 0, torch.ones(len(pixels) - posed, dtype=torch.bool)])
    wanted = torch.cat([spot[:, :2] / SPOT_SCALE - 0.5, (spot[:, 2:].clamp(min=1) / SPOT_SCALE).log()], dim=1)

    said = run(network, relit_cells(pixels))
    misplaced = functional.smooth_l1_loss(said[:, -3:], wanted, reduction="none", beta=0.03) @ constant(1, 1, 0.5)
    return cell_losses(said, rows["labels"].long(), upright) | {
        "pose": 0.15 * functional.cross_entropy(said[:posed, CLASSES + 2 : -3], poses),
        "spot": weighted_mean(misplaced, (upright & (spot[:, 0] != UNKNOWN)).float()),
    }


def careful(network: nn.Module, rows: Batch) -> Losses:
    pixels, labels = rows["pixels"].float(), rows["labels"].long()
    # There are few real hands, so each close-up is warped anew; more so where it may be handwriting.
    reach = torch.where(labels[:, 0] >= 10, 0.055, 0.03)[:, None, None, None]
    warp = functional.interpolate(
        torch.randn(len(pixels), 2, 3, 3) * reach, size=32, mode="bilinear", align_corners=True
    )
    still = functional.affine_grid(torch.eye(2, 3)[None], [1, 1, 32, 32], align_corners=False)
    places = still + warp.permute(0, 2, 3, 1)
    pixels[:, 2:] = functional.grid_sample(pixels[:, 2:], places, padding_mode="border", align_corners=False)
    return cell_losses(run(network, relit_cells(pixels)), labels, torch.ones((), dtype=torch.bool))


def for_each(pages: Tensor) -> Tensor:
    """A random number from 0 to 1."""
    return torch.rand(len(pages), 1)


def solutions(classes: Tensor, handwritten: Tensor) -> Tensor:
    """Pages of random digits have no solution, so one is made up: it agrees with the entries, but for some mistakes."""
    is_entry, digits = (classes >= 10) & (classes < CLASSES), (classes - 1) % 9
    mistakes = torch.where(for_each(classes) < 0.4, 0, 1 + 6 * for_each(classes) ** 3)
    is_wrong = (torch.rand(classes.shape) * (is_entry.sum(1, keepdim=True) + 1) < mistakes) | (for_each(classes) < 0.02)
    shifts = torch.randint(1, 9, classes.shape) * (is_wrong | (classes == 0) | (classes >= CLASSES))
    # A player who has one digit wrong often has it wrong in the same way elsewhere.
    is_repeated = (digits == (45 * for_each(classes)).long()) & (torch.rand(classes.shape) < 0.4)
    shifts = torch.where(is_repeated, 1 + (8 * for_each(classes)).long(), shifts)
    has_no_print = ((classes < 10) & (handwritten == 1)).any(1, keepdim=True) | (for_each(classes) < 0.12)
    return (((digits + shifts) % 9)[..., None] == torch.arange(9)) & ~has_no_print[..., None]


def with_a_quirk(digits: Tensor, classes: Tensor, handwritten: Tensor) -> Tensor:
    """Many people write one digit much as others write another, but the data has few writers. So on some pages, each
    cell with one digit is made to look more like whatever those cells look like next."""
    odd = (30 * for_each(classes)).long()
    is_odd = (((classes - 1) % 9 == odd) & (handwritten == 1))[..., None]
    next_best = ((digits * is_odd).sum(1) - 1e6 * (torch.arange(9) == odd)).argmax(-1, keepdim=True)
    return (digits + is_odd * (10 * for_each(classes) * (torch.arange(9) == next_best))[:, None]).log_softmax(-1)


def page(network: nn.Module, rows: Batch) -> Losses:
    summary, digits, colours, _, features = rows["cells"].float().split(Page.PARTS, dim=-1)  # type: ignore[no-untyped-call]
    classes, handwritten, hidden = rows["labels"].long().unbind(-1)
    told = [summary, with_a_quirk(digits, classes, handwritten), colours, solutions(classes, handwritten), features]
    said, classes = network(torch.cat(told, dim=-1)).flatten(0, 1), classes.flatten()
    logits, is_known, has_digit = said[:, :CLASSES], (classes != UNKNOWN).float(), classes > 0
    in_either_role = torch.where(has_digit, CLASSES + (classes - 1) % 9, 0)
    presences = torch.where(classes == UNKNOWN, UNKNOWN, has_digit.long())
    # Roles are often unclear, and would drown out the rarer doubts about digits, which matter more.
    return {
        "class": 81 * weighted_mean(class_losses(logits, classes), is_known),
        "digit": 160 * weighted_mean(class_losses(logits, in_either_role), is_known),
        "presence": 160 * flag_loss(logits[:, 1:].logsumexp(-1) - logits[:, 0], presences),
        "handwritten": 8 * flag_loss(said[:, CLASSES], handwritten.flatten()),
        "hidden": 60 * flag_loss(said[:, CLASSES + 1], hidden.flatten()),
    }


LESSONS: dict[str, Lesson] = {lesson.__name__: lesson for lesson in (finder, tracer, quick, careful, page)}
