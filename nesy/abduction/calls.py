"""The calls of networks that goals make, so that each is run once and in a batch.

Every slot that a call weighs has a *row*. Goals that share a percept share its rows.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from nesy.abduction.goals import HOLE, Goal
from nesy.errors import NesyError
from nesy.perception.models import Model
from nesy.perception.sources import IMPOSSIBLE, Source, Sources
from nesy.percepts import Percept
from nesy.terms import Term

_BATCH_VALUES = 2**18  # the numbers in one batch at inference: about 300 MNIST images

Plan = list[tuple[Model | Source, Any, int]]
"""For each slot: what weighs it, its inputs (an int for a lone hole), and its index."""


class Call(NamedTuple):
    weigher: Model | Source
    """A network, or a choice, whose one call serves all its slots."""
    inputs: Sequence[Any]
    key: Hashable


class Weighed(NamedTuple):
    """The log weights of some rows, and where they came from."""

    weights: Tensor  # [rows, width]
    features: Tensor | None  # [rows, features]; zeros for a choice
    calls: dict[Model | Source, list[Call]]
    places: Tensor  # [rows]: where each lies in the outputs of `calls`, one after another


class Calls:
    """Numbers the calls of some goals, and runs them."""

    def __init__(self, sources: Sources) -> None:
        self.sources, self.width = sources, sources.width
        self._first_rows: dict[Hashable, int] = {}
        self._calls: dict[int, Call] = {}
        self._owners: list[int] = []  # for each row, the first row of its call
        self._known = np.zeros((0, self.width))
        self._unread = 0

    def plan(self, slots: Iterable[list[Any]]) -> Plan:
        """What `rows` needs to know of a pattern's slots."""
        plan: Plan = []
        for name, *arguments in slots:
            source = self.sources[name]
            if source.weights is not None:
                plan.append((source, [], 0))
                continue
            inputs, index = source.split(arguments)
            lone = len(inputs) == 1 and isinstance(inputs[0], Term) and inputs[0].name == HOLE
            plan.append((source.bound_model(), inputs[0].args[0] if lone else inputs, index))
        return plan

    def rows(self, goal: Goal, plan: Plan) -> list[int]:
        """The row of each slot of `goal`."""
        rows = []
        for weigher, inputs, index in plan:
            lone = type(inputs) is int
            key = weigher, goal.keys[inputs] if lone else _inputs_key(inputs, goal)
            first = self._first_rows.get(key)
            if first is None:
                first = self._first_rows[key] = len(self._owners)
                values = (goal.percepts[inputs],) if lone else goal.fill(inputs)
                self._calls[first] = Call(weigher, values, key)
                self._owners += [first] * _outputs(weigher)
            rows.append(first + index)
        return rows

    def call(self, row: int) -> Call:
        """The call that weighs `row`."""
        return self._calls[self._owners[row]]

    def weigh(self, rows: Sequence[int], *, features: bool = False) -> Weighed:
        """Run the calls of `rows` afresh, one batch a network, in whatever mode it is in."""
        owners = [self._owners[row] for row in rows]
        grouped = self._grouped(dict.fromkeys(owners))
        calls = {w: [self._calls[first] for first in firsts] for w, firsts in grouped.items()}
        shifts, size = {}, 0
        for weigher, firsts in grouped.items():
            step = _outputs(weigher)
            for first in firsts:
                shifts[first] = size - first
                size += step
        readings = [self._read(weigher, each, features) for weigher, each in calls.items()]
        weights = _joined([weights for weights, _ in readings], self.width, IMPOSSIBLE)
        places = np.array([row + shifts[o] for row, o in zip(rows, owners, strict=True)], int)
        index = torch.as_tensor(places, device=weights.device)
        found = None
        if features:
            parts = [w.new_zeros(len(w), 1) if f is None else f for w, f in readings]
            found = _joined(parts, max(part.shape[1] for part in parts), 0.0)[index]
        return Weighed(weights.index_select(0, index), found, calls, index)

    def infer(self, rows: Any) -> np.ndarray:
        """The log weights of `rows`, [..., width], in evaluation mode. No call is run twice."""
        if self._unread < len(self._owners):
            if len(self._known) < len(self._owners):
                self._known = np.resize(self._known, (2 * len(self._owners), self.width))
            self._known[self._unread : len(self._owners)] = IMPOSSIBLE
            for weigher, firsts in self._grouped(
                dict.fromkeys(self._owners[self._unread :])
            ).items():
                weights = self._infer(weigher, [self._calls[first] for first in firsts])
                places = np.add.outer(firsts, np.arange(_outputs(weigher))).ravel()
                self._known[places, : weights.shape[1]] = weights
            self._unread = len(self._owners)
        return self._known[np.asarray(rows, int)]

    def _infer(self, weigher: Model | Source, calls: list[Call]) -> np.ndarray:
        values = sum(int(np.prod(getattr(each, "shape", 2**10))) for each in calls[0].inputs)
        size = max(16, _BATCH_VALUES // max(values, 1))
        with ExitStack() as stack, torch.no_grad():
            if isinstance(weigher, Model):
                stack.enter_context(weigher.mode(training=False))
            parts = [
                self._read(weigher, calls[at : at + size], False)[0].cpu().double()
                for at in range(0, len(calls), size)
            ]
        weights = torch.cat(parts)
        if weights.isnan().any():
            raise NesyError(f"The network of {weigher.name} gave NaN. Check it and its percepts.")
        return weights.log_softmax(1).numpy()  # in double precision, the weights sum to 1 again

    def _grouped(self, firsts: Iterable[int]) -> dict[Model | Source, list[int]]:
        grouped = defaultdict(list)
        for first in firsts:
            grouped[self._calls[first].weigher].append(first)
        return grouped

    @staticmethod
    def _read(
        weigher: Model | Source, calls: list[Call], features: bool
    ) -> tuple[Tensor, Tensor | None]:
        if isinstance(weigher, Source):
            return torch.tensor([weigher.log_weights()], dtype=torch.float64), None
        return weigher.read([call.inputs for call in calls], features=features)


def _outputs(weigher: Model | Source) -> int:
    return 1 if isinstance(weigher, Source) else weigher.outputs


def _joined(parts: list[Tensor], width: int, filler: float) -> Tensor:
    """`parts` one below another, on the device of a network's part if there is one."""
    if len(parts) == 1 and parts[0].shape[1] == width:
        return parts[0]
    like = min(parts, key=lambda p: (p.is_cpu, p.element_size()), default=torch.zeros(0))
    padded = [F.pad(part.to(like), (0, width - part.shape[1]), value=filler) for part in parts]
    return torch.cat([like.new_zeros(0, width), *padded])


def _key(term: Any, goal: Goal) -> Hashable:
    if isinstance(term, list):
        return ("list", *(_key(item, goal) for item in term))
    if isinstance(term, Term):
        if term.name == HOLE:
            return goal.keys[term.args[0]]
        return ("term", term.name, *(_key(arg, goal) for arg in term.args))
    return term.key if isinstance(term, Percept) else (type(term), term)


def _inputs_key(inputs: list[Any], goal: Goal) -> Hashable:
    return _key(inputs[0] if len(inputs) == 1 else inputs, goal)
