"""Muon, by Keller Jordan and others: an optimiser that takes small networks as far as Adam does in fewer steps.
PyTorch's own takes no convolutions."""

import torch
from torch import Tensor, nn

MOMENTUM = 0.92
DECAY = 0.05
SMALLEST = 32  # a layer with fewer inputs than this is a network's first


def orthogonalised(matrix: Tensor) -> Tensor:
    """Roughly the nearest matrix whose singular values are all 1, by a Newton-Schulz iteration."""
    if len(matrix) > len(matrix.T):
        return orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-9)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix


class Muon(torch.optim.AdamW):
    """Orthogonal steps for the hidden layers' weights, scaled to be as long as Adam's. All else is left to Adam."""

    def __init__(self, network: nn.Module) -> None:
        hidden: list[Tensor] = []
        others: list[Tensor] = []
        for name, weights in network.named_parameters():
            is_hidden = weights.ndim > 1 and weights[0].numel() > SMALLEST and "head" not in name
            (hidden if is_hidden else others).append(weights)
        groups = [{"params": others}, {"params": hidden}]
        super().__init__(groups, betas=(0.9, 0.99), weight_decay=0, fused=True, capturable=hidden[0].is_cuda)

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        hidden = self.param_groups.pop()
        super().step()
        self.param_groups.append(hidden)
        for weights in hidden["params"]:
            state = self.state[weights]
            if not state:
                state.update(step=torch.zeros(()), velocity=torch.zeros_like(weights))
            state["velocity"].lerp_(weights.grad, 1 - MOMENTUM)
            direction = orthogonalised(weights.grad.lerp(state["velocity"], MOMENTUM).flatten(1))
            weights.mul_(1 - hidden["lr"] * DECAY)
            weights.addcmul_(direction.reshape(weights.shape), hidden["lr"], value=-0.2 * max(direction.shape) ** 0.5)
