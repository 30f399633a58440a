"""One step of teaching a solver: the loss on a batch, and which of the puzzles that it finished were right."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from neural.curriculum import Curriculum
from neural.networks import Relational

MOST_CALLS = 4


def empty_cell_loss(logits: Tensor, puzzles: Tensor, solutions: Tensor) -> Tensor:
    return (
        functional.cross_entropy(logits[puzzles == 0], solutions[puzzles == 0] - 1, reduction="sum") / puzzles.numel()
    )


def right(logits: Tensor, puzzles: Tensor, solutions: Tensor) -> Tensor:
    return ((logits.argmax(-1) + 1 == solutions) | (puzzles != 0)).all(1)


class OnePass:
    """Half of the puzzles stay well filled, since the iterative use asks about those too."""

    final_rigour = 4

    def __init__(self, network: nn.Module, curriculum: Curriculum) -> None:
        self.network, self.curriculum = network, curriculum

    def step(self, rigour: float) -> tuple[Tensor, Tensor]:
        puzzles, solutions = self.curriculum.draw(64, rigour)
        logits = self.network(puzzles)
        return empty_cell_loss(logits, puzzles, solutions), right(logits, puzzles, solutions)


class Recurrent:
    """A puzzle keeps its place in the batch, and its state, until it is right or has had MOST_CALLS calls.

    So the network learns to go on for more steps than a gradient spans, and spends its time on the hard puzzles.
    """

    final_rigour = 30
    batch = 8

    def __init__(self, network: Relational, curriculum: Curriculum) -> None:
        self.network, self.curriculum = network, curriculum
        self.puzzles, self.solutions = curriculum.draw(self.batch, 1)
        self.state, self.calls = network.blank_state(self.batch), torch.zeros(self.batch)

    def step(self, rigour: float) -> tuple[Tensor, Tensor]:
        states = self.network.states(self.puzzles, self.state)
        logits = [self.network.logits(state) for state in states[1::2]]
        loss = torch.stack([empty_cell_loss(each, self.puzzles, self.solutions) for each in logits]).mean()
        solved = right(logits[-1], self.puzzles, self.solutions)
        done = solved | (self.calls + 1 == MOST_CALLS)
        puzzles, solutions = self.curriculum.draw(self.batch, rigour)
        self.puzzles = torch.where(done[:, None], puzzles, self.puzzles)
        self.solutions = torch.where(done[:, None], solutions, self.solutions)
        self.state, self.calls = states[-1].detach() * ~done[:, None, None, None], (self.calls + 1) * ~done
        return loss, solved[done]
