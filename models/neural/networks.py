"""Four networks from a puzzle (81 integers, 0 for empty) to nine logits a cell."""

import torch
from torch import Tensor, nn
from torch.nn import functional

STEPS = 16  # of the relational network, in one call


def one_hot(givens: Tensor) -> Tensor:
    return (givens[..., None] == torch.arange(10)).float()


def planes(givens: Tensor) -> Tensor:
    return one_hot(givens).reshape(-1, 9, 9, 10).permute(0, 3, 1, 2)


def by_cell(logits: Tensor) -> Tensor:
    return logits.permute(0, 2, 3, 1).reshape(-1, 81, 9)


class Mlp(nn.Module):
    def __init__(self, width: int = 512) -> None:
        super().__init__()
        hidden = [nn.Linear(810, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()]
        self.layers = nn.Sequential(*hidden, nn.Linear(width, 729))

    def forward(self, givens: Tensor) -> Tensor:
        logits: Tensor = self.layers(one_hot(givens).flatten(1)).reshape(-1, 81, 9)
        return logits


def conv(before: int, after: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(before, after, 3, padding=1, bias=False), nn.BatchNorm2d(after))


class Cnn(nn.Module):
    """Eight layers of 3 x 3 are the fewest with which a corner sees its whole row."""

    def __init__(self, width: int = 48, depth: int = 8) -> None:
        super().__init__()
        layers = (nn.Sequential(conv(width if layer else 10, width), nn.ReLU()) for layer in range(depth))
        self.layers = nn.Sequential(*layers, nn.Conv2d(width, 9, 1))

    def forward(self, givens: Tensor) -> Tensor:
        return by_cell(self.layers(planes(givens)))


class GatedBlock(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.near = conv(width, 2 * width)
        self.row = nn.Conv2d(width, 2 * width, 1)
        self.column = nn.Conv2d(width, 2 * width, 1)
        self.box = nn.Conv2d(width, 2 * width, 1)

    def forward(self, cells: Tensor) -> Tensor:
        lines = self.row(cells.mean(3, keepdim=True)) + self.column(cells.mean(2, keepdim=True))
        box = functional.interpolate(self.box(functional.avg_pool2d(cells, 3)), scale_factor=3)
        return cells + functional.glu(self.near(cells) + lines + box, dim=1)


class GatedCnn(nn.Module):
    """Residual blocks with gated linear units, each of which also sees the mean of the cell's row, column and box."""

    def __init__(self, width: int = 32, depth: int = 6) -> None:
        super().__init__()
        blocks = (GatedBlock(width) for _ in range(depth))
        self.layers = nn.Sequential(nn.Conv2d(10, width, 1), *blocks, nn.Conv2d(width, 9, 1))

    def forward(self, givens: Tensor) -> Tensor:
        return by_cell(self.layers(planes(givens)))


class Gru(nn.Module):
    """nn.GRUCell, with a matrix for each gate: splitting one product in three takes a fifth of the training time."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.heard = nn.ModuleList(nn.Linear(width, width) for _ in range(3))
        self.kept = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in range(3))

    def forward(self, heard: Tensor, state: Tensor) -> Tensor:
        reset = (self.heard[0](heard) + self.kept[0](state)).sigmoid()
        update = (self.heard[1](heard) + self.kept[1](state)).sigmoid()
        fresh = (self.heard[2](heard) + reset * self.kept[2](state)).tanh()
        updated: Tensor = state + update * (fresh - state)
        return updated


class Exchange(nn.Module):
    """One round of messages between peers. Axes: puzzle, band, row in it, stack, column in it, digit, channel."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.say, self.own = nn.Linear(width, width), nn.Linear(width, width, bias=False)
        # A triad is the three cells that a line shares with a box.
        self.triad, self.line, self.box = (nn.Linear(width, 2 * width) for _ in range(3))
        self.from_peers = nn.Linear(2 * width, width, bias=False)
        self.from_cell = nn.Sequential(nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width, bias=False))
        self.gru = Gru(width)

    def forward(self, state: Tensor, clues: Tensor) -> Tensor:
        said = self.say(state).relu()
        across, down = said.sum(4, keepdim=True), said.sum(2, keepdim=True)
        box = self.box(across.sum(2, keepdim=True) / 3)
        row = self.from_peers((self.triad(across) + self.line(across.sum(3, keepdim=True) / 3) + box).relu())
        column = self.from_peers((self.triad(down) + self.line(down.sum(1, keepdim=True) / 3) + box).relu())
        cell = self.from_cell(said.sum(5, keepdim=True) / 3)
        heard = (self.own(said) + clues + row + column + cell).relu()
        updated: Tensor = self.gru(heard, state)
        return updated


class Relational(nn.Module):
    """Each cell holds a state for each digit, and tells it to its 20 peers; a GRU takes in what it hears.

    All digits, cells and steps share their weights, so whatever is learnt holds for every symmetry of a puzzle.
    """

    def __init__(self, width: int = 24) -> None:
        super().__init__()
        self.width = width
        self.clues = nn.Linear(2, width)
        self.exchange = Exchange(width)
        self.logit = nn.Linear(width, 1, bias=False)

    def blank_state(self, puzzles: int) -> Tensor:
        return torch.zeros(puzzles, 81, 9, self.width)

    def states(self, givens: Tensor, state: Tensor) -> list[Tensor]:
        known = one_hot(givens)
        facts = torch.stack([known[..., 1:], known[..., :1].expand(-1, -1, 9)], dim=-1)
        clues, state = (part.reshape(-1, 3, 3, 3, 3, 9, self.width) for part in (self.clues(facts), state))
        states = []
        for _ in range(STEPS):
            state = self.exchange(state, clues)
            states.append(state.reshape(-1, 81, 9, self.width))
        return states

    def logits(self, state: Tensor) -> Tensor:
        # A GRU's state lies within 1 of zero, which is too little for sure answers.
        logits: Tensor = 4 * self.logit(state)[..., 0]
        return logits

    def forward(self, givens: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """The state that comes out may be put in again, for more steps."""
        state = self.states(givens, state)[-1]
        return self.logits(state), state


NETWORKS: dict[str, type[nn.Module]] = {"mlp": Mlp, "cnn": Cnn, "gated": GatedCnn, "relational": Relational}
