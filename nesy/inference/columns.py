"""The answers of one circuit for a whole batch, in torch, so that each has its own gradient."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from nesy.inference.circuits import CHILD, HEIGHT, LABEL, NODE, SLOT, Circuit
from nesy.perception.sources import IMPOSSIBLE


class _Level(NamedTuple):
    """The nodes of one height, with their edges padded to one degree."""

    below: list[int]  # the levels that hold its children
    children: Tensor  # [degree, nodes]: places in those, one after another
    cells: Tensor | None  # [degree, nodes]: places in the flat weights; None for the answers


class Columns:
    """`places` gives the answer of `circuit` for each column, or -1 if it has none."""

    def __init__(self, circuit: Circuit, places: list[int], width: int) -> None:
        self.slots = circuit.slots
        edges = circuit.edges.astype(np.int64)
        inner, tops = edges[:, edges[SLOT] >= 0], edges[CHILD, edges[SLOT] < 0]
        never = circuit.nodes  # the root's number stands for falsehood, in level 0 beside truth
        level, rank = np.zeros((2, never + 1), np.int64)
        rank[never], sizes = 1, [2]

        def placed(children: np.ndarray, cells: np.ndarray | None) -> _Level:
            below = np.unique(level[children])
            starts = np.cumsum([0, *(sizes[each] for each in below)])
            found = starts[below.searchsorted(level[children])] + rank[children]
            own = None if cells is None else torch.from_numpy(cells)
            return _Level(below.tolist(), torch.from_numpy(found), own)

        levels = []
        inner = inner[:, inner[HEIGHT].argsort(kind="stable")]
        for part in np.split(inner, np.unique(inner[HEIGHT], return_index=True)[1], 1)[1:]:
            nodes, firsts, owners = np.unique(part[NODE], return_index=True, return_inverse=True)
            turns = np.arange(len(owners)) - firsts[owners]
            children, cells = np.full((2, turns.max() + 1, len(nodes)), [[[never]], [[0]]])
            children[turns, owners] = part[CHILD]
            cells[turns, owners] = part[SLOT] * width + part[LABEL]
            levels.append(placed(children, cells))
            level[nodes], rank[nodes] = len(sizes), np.arange(len(nodes))
            sizes.append(len(nodes))
        levels.append(placed(np.append(tops, never)[None, places], None))
        self._levels = {torch.device("cpu"): levels}

    def __call__(self, weights: Tensor) -> Tensor:
        """[batch, columns] log probabilities, for the log `weights` [batch, slots, width]."""
        flat = weights.flatten(1).T.clamp_min(IMPOSSIBLE).contiguous()  # [cells, batch]
        values = [flat.new_tensor([[0], [IMPOSSIBLE]]).expand(2, len(weights))]
        for below, children, cells in self._on(flat.device):
            known = values[below[0]] if len(below) == 1 else torch.cat([values[k] for k in below])
            scores = known.index_select(0, children.flatten())
            if cells is not None:
                scores = scores + flat.index_select(0, cells.flatten())
            if len(children) > 1:
                scores = scores.view(*children.shape, len(weights)).logsumexp(0)
            values.append(scores)
        return values[-1].T.masked_fill(values[-1].T < IMPOSSIBLE / 2, -torch.inf)

    def _on(self, device: torch.device) -> list[_Level]:
        if device not in self._levels:
            self._levels[device] = [
                _Level(below, children.to(device), cells if cells is None else cells.to(device))
                for below, children, cells in self._levels[torch.device("cpu")]
            ]
        return self._levels[device]
