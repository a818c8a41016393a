"""The calls of networks that goals make, so that each is run once and in a batch."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from nesy.errors import NesyError
from nesy.inference.goals import HOLE, Goal
from nesy.perception.sources import IMPOSSIBLE, Source, Sources
from nesy.percepts import Percept
from nesy.terms import Term

if TYPE_CHECKING:
    from nesy.perception.models import Model

_BATCH_VALUES = 2**18  # the numbers in one batch at inference: about 300 MNIST images

Weigher: TypeAlias = "Model | Source"
Plan = list[tuple[Weigher, Any, int]]
"""For each slot: what weighs it, its inputs (an int for a lone hole), and its index."""


class Call(NamedTuple):
    """What weighs one slot: output `output` of a network for some inputs, or a choice."""

    weigher: Weigher
    inputs: Sequence[Any]
    key: tuple[Weigher, Hashable]
    """Shared by the slots that one run weighs. For a choice, those with the same weights."""
    output: int


def plan_for(sources: Sources, slots: Iterable[list[Any]]) -> Plan:
    """What `calls_of` needs to know of a pattern's slots."""
    plan: Plan = []
    for name, *arguments in slots:
        source = sources[name]
        if source.weights is not None:
            plan.append((source, arguments[:1] if source.kind == "weighted" else [], 0))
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
        return self.number(calls_of(goal, plan))

    def number(self, calls: Iterable[Call]) -> list[int]:
        """The row of each of `calls`."""
        rows, owners = [], self._owners
        for call in calls:
            first = self._first_rows.setdefault(call.key, len(owners))
            if first == len(owners):
                owners += [call] * outputs(call.weigher)
                self._unread.append(call)
            rows.append(first + call.output)
        return rows

    def weights(self, goal: Goal, slots: Iterable[list[Any]]) -> np.ndarray:
        """The log weights of some slots of `goal`, [slots, width]."""
        return self.infer(self.rows(goal, self.plan(slots)))

    def call(self, row: int) -> Call:
        """The call that weighs `row`."""
        return self._owners[row]

    def infer(self, rows: Any) -> np.ndarray:
        """The log weights of `rows`, [..., width]. All calls numbered since last time are run."""
        if len(self._known) < len(self._owners):
            self._known = np.vstack(
                [self._known, np.full((len(self._owners), self.width), IMPOSSIBLE)]
            )
        for weigher, calls in grouped(self._unread).items():
            weights = _infer(weigher, calls)
            firsts = [self._first_rows[call.key] for call in calls]
            places = np.add.outer(firsts, np.arange(outputs(weigher))).ravel()
            self._known[places, : weights.shape[1]] = weights
        self._unread = []
        return self._known[np.asarray(rows, int)]


def _infer(weigher: Weigher, calls: list[Call]) -> np.ndarray:
    if isinstance(weigher, Source):
        return np.array([weigher.log_weights(call.inputs) for call in calls])
    import torch

    values = sum(math.prod(getattr(each, "shape", [2**10])) for each in calls[0].inputs)
    size, inputs = max(16, _BATCH_VALUES // max(values, 1)), [call.inputs for call in calls]
    with torch.no_grad(), weigher.mode(training=False):
        parts = [weigher.read(inputs[at : at + size])[0] for at in range(0, len(calls), size)]
    weights = torch.cat(parts).cpu().double()
    if weights.isnan().any():
        raise NesyError(f"The network of {weigher.name} gave NaN. Check it and its percepts.")
    # In double precision, the weights sum to 1 again.
    return weights.log_softmax(1).clamp_min(IMPOSSIBLE).numpy()


def grouped(calls: Iterable[Call]) -> dict[Weigher, list[Call]]:
    """The calls of each network or choice."""
    found = defaultdict(list)
    for call in calls:
        found[call.weigher].append(call)
    return found


def outputs(weigher: Weigher) -> int:
    """How many slots one run weighs."""
    return 1 if type(weigher) is Source else weigher.outputs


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
