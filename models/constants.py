"""Numbers that a step of training needs as tensors."""

from functools import cache

import torch
from torch import Tensor


def constant(*values: float) -> Tensor:
    """Copied to the device only once, since a step that is recorded for a GPU can copy nothing there."""
    return _on(torch.get_default_device(), values)


@cache
def _on(device: torch.device, values: tuple[float, ...]) -> Tensor:
    return torch.tensor(values, dtype=torch.float32, device=device)
