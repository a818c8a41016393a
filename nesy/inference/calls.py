"""The calls of networks that goals make, so that each is run once and in a batch."""

import itertools
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from nesy.errors import NesyError
from nesy.inference.goals import HOLE, Goal
from nesy.perception.models import Model
from nesy.perception.sources import IMPOSSIBLE, Source, Sources
from nesy.percepts import Percept
from nesy.terms import Term

_BATCH_VALUES = 2**18  # the numbers in one batch at inference: about 300 MNIST images

Plan = list[tuple[Model | Source, Any, int]]
"""For each slot: what weighs it, its inputs (an int for a lone hole), and its index."""


class Call(NamedTuple):
    """What weighs one slot: output `output` of a network for some inputs, or a choice."""

    weigher: Model | Source
    inputs: Sequence[Any]
    key: tuple[Model | Source, Hashable]
    """Shared by the slots that one run weighs. For a choice, those are all."""
    output: int


class Weighed(NamedTuple):
    """The log weights of some slots, and where they came from."""

    weights: Tensor  # [slots, width]
    features: Tensor | None  # [slots, features]; zeros for a choice
    calls: dict[Model | Source, list[Call]]
    places: Tensor  # [slots]: where each lies in the outputs of `calls`, one after another


def plan_for(sources: Sources, slots: Iterable[list[Any]]) -> Plan:
    """What `calls_of` needs to know of a pattern's slots."""
    plan: Plan = []
    for name, *arguments in slots:
        source = sources[name]
        if source.weights is not None:
            plan.append((source, [], 0))
            continue
        inputs, index = source.split(arguments)
        lone = len(inputs) == 1 and isinstance(inputs[0], Term) and inputs[0].name == HOLE
        plan.append((source.bound_model(), inputs[0].args[0] if lone else inputs, index))
    return plan


def calls_of(goal: Goal, plan: Plan) -> list[Call]:
    """The call for each slot of `goal`."""
    percepts, keys = goal.percepts, goal.keys
    return [
        Call(weigher, (percepts[inputs],), (weigher, keys[inputs]), index)
        if type(inputs) is int
        else Call(weigher, goal.fill(inputs), (weigher, _inputs_key(inputs, goal)), index)
        for weigher, inputs, index in plan
    ]


def weigh(calls: Sequence[Call], width: int, *, features: bool = False) -> Weighed:
    """Run `calls` afresh, one batch a network, in whatever mode it is in."""
    distinct = {call.key: call for call in calls}
    grouped = _grouped(distinct.values())
    readings = [_read(weigher, each, features) for weigher, each in grouped.items()]
    weights = _joined([weights for weights, _ in readings], width, IMPOSSIBLE)
    if len(grouped) == 1 and len(weights) == len(distinct) == len(calls):  # each is in its place
        places = torch.arange(len(calls), device=weights.device)
    else:
        runs = [call for each in grouped.values() for call in each]
        starts = itertools.accumulate((_outputs(call.weigher) for call in runs), initial=0)
        first = {call.key: start for call, start in zip(runs, starts, strict=False)}
        rows = np.array([first[call.key] + call.output for call in calls], int)
        places = torch.as_tensor(rows, device=weights.device)
        weights = weights.index_select(0, places)
    found = None
    if features:
        parts = [w.new_zeros(len(w), 1) if f is None else f for w, f in readings]
        found = _joined(parts, max(part.shape[1] for part in parts), 0.0)[places]
    return Weighed(weights, found, grouped, places)


class Calls:
    """Runs calls in evaluation mode, and remembers them. Each slot that they weigh has a *row*."""

    def __init__(self, sources: Sources) -> None:
        self.sources, self.width = sources, sources.width
        self._first_rows: dict[Hashable, int] = {}
        self._owners: list[Call] = []
        self._unread: list[Call] = []
        self._known = np.zeros((0, self.width))

    def plan(self, slots: Iterable[list[Any]]) -> Plan:
        """What `rows` needs to know of a pattern's slots."""
        return plan_for(self.sources, slots)

    def rows(self, goal: Goal, plan: Plan) -> list[int]:
        """The row of each slot of `goal`."""
        rows, owners = [], self._owners
        for call in calls_of(goal, plan):
            first = self._first_rows.setdefault(call.key, len(owners))
            if first == len(owners):
                owners += [call] * _outputs(call.weigher)
                self._unread.append(call)
            rows.append(first + call.output)
        return rows

    def call(self, row: int) -> Call:
        """The call that weighs `row`."""
        return self._owners[row]

    def infer(self, rows: Any) -> np.ndarray:
        """The log weights of `rows`, [..., width]. All calls numbered since last time are run."""
        if len(self._known) < len(self._owners):
            self._known = np.vstack(
                [self._known, np.full((len(self._owners), self.width), IMPOSSIBLE)]
            )
        for weigher, calls in _grouped(self._unread).items():
            weights = _infer(weigher, calls)
            firsts = [self._first_rows[call.key] for call in calls]
            places = np.add.outer(firsts, np.arange(_outputs(weigher))).ravel()
            self._known[places, : weights.shape[1]] = weights
        self._unread = []
        return self._known[np.asarray(rows, int)]


def _infer(weigher: Model | Source, calls: list[Call]) -> np.ndarray:
    values = sum(math.prod(getattr(each, "shape", [2**10])) for each in calls[0].inputs)
    size = max(16, _BATCH_VALUES // max(values, 1))
    with ExitStack() as stack, torch.no_grad():
        if isinstance(weigher, Model):
            stack.enter_context(weigher.mode(training=False))
        parts = [
            _read(weigher, calls[at : at + size], False)[0] for at in range(0, len(calls), size)
        ]
    weights = torch.cat(parts).cpu().double()
    if weights.isnan().any():
        raise NesyError(f"The network of {weigher.name} gave NaN. Check it and its percepts.")
    return weights.log_softmax(1).numpy()  # in double precision, the weights sum to 1 again


def _grouped(calls: Iterable[Call]) -> dict[Model | Source, list[Call]]:
    grouped = defaultdict(list)
    for call in calls:
        grouped[call.weigher].append(call)
    return grouped


def _read(
    weigher: Model | Source, calls: list[Call], features: bool
) -> tuple[Tensor, Tensor | None]:
    if isinstance(weigher, Source):
        return torch.tensor([weigher.log_weights()], dtype=torch.float64), None
    return weigher.read([call.inputs for call in calls], features=features)


def _outputs(weigher: Model | Source) -> int:
    return 1 if type(weigher) is Source else weigher.outputs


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
    return term.key if isinstance(term, Percept) else (type(term).__name__, term)


def _inputs_key(inputs: Any, goal: Goal) -> Hashable:
    return _key(inputs[0] if len(inputs) == 1 else inputs, goal)
