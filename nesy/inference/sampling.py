"""Drawing many worlds at once."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from nesy.deadline import Deadline
from nesy.inference.algebra import Algebra, Steps
from nesy.inference.circuits import Circuit, Layers
from nesy.inference.formula import HOLDS, Answer, Formula, cases_of
from nesy.inference.goals import slot_key
from nesy.inference.ordering import Group, Order
from nesy.perception.sources import IMPOSSIBLE

Weigh = Callable[[Sequence[list[Any]]], np.ndarray]
"""From slots to their log weights, [slots, width]."""
_BITS = 2**32  # held at once for a formula's sets of worlds: 512 MB
_GUIDED = 8, 2_000  # the fewest and the most guided worlds


class Samples(Algebra):
    """A formula in `count` drawn worlds. A set of them is the bits of an integer."""

    def __init__(
        self,
        formula: Formula,
        answers: Sequence[Answer],
        weigh: Weigh,
        count: int,
        seed: int,
        deadline: Deadline,
    ) -> None:
        order = Order(formula)
        order.extend(guard for guard, _ in answers)
        super().__init__(order, -1, 0, min(_BITS // count, 2**19))
        self.begin(deadline.left)
        self._answers, self._count = answers, count
        self._columns = {number: at for at, number in enumerate(sorted(order.slots))}
        self.slots = [formula[number].parts[0] for number in self._columns]
        self._labels = drawn(weigh(self.slots), count, np.random.default_rng(seed))

    def fix(self, slots: Sequence[list[Any]], labels: np.ndarray) -> None:
        """Let the worlds have these `labels`, [count, slots], except where one is -1."""
        columns = {slot_key(slot): at for at, slot in enumerate(self.slots)}
        for slot, known in zip(slots, labels.T, strict=True):
            if (at := columns.get(slot_key(slot))) is not None:
                self._labels[known >= 0, at] = known[known >= 0]

    def holds(self) -> Iterator[np.ndarray]:
        """For each answer, whether each world gives it, [count]."""
        everywhere = (1 << self._count) - 1
        for guard, _ in self._answers:
            packed = (self.evaluate(guard) & everywhere).to_bytes(self._count // 8 + 1, "little")
            yield np.unpackbits(np.frombuffer(packed, np.uint8), None, self._count, "little")

    def satisfying(self) -> tuple[list[int], np.ndarray]:
        """For each answer in each world, its place among the answers and the world's labels."""
        sets = [np.flatnonzero(each) for each in self.holds()]
        places = [at for at, worlds in enumerate(sets) for _ in worlds]
        return places, self._labels[np.concatenate(sets)]

    def _slot(self, number: int, mask: int) -> int:
        within = np.isin(self._labels[:, self._columns[number]], [*cases_of(mask)])
        return int.from_bytes(np.packbits(within, bitorder="little").tobytes(), "little")

    def _in_cycle(self, number: int, cycle: Group) -> Steps:
        self._known |= {(each, HOLDS): self.false for each in cycle}
        growing = True
        while growing:
            growing, steps, cycle = False, self._steps, cycle[::-1]
            for each in cycle:
                value = yield from self._any(self.formula[each].parts)
                growing |= value != self._known[each, HOLDS]
                self._known[each, HOLDS] = value
            self._steps = steps  # a pass holds no more sets than the last
        return self._known[number, HOLDS]


def drawn(weights: np.ndarray, count: int, generator: "np.random.Generator") -> np.ndarray:
    """The labels of `count` worlds, [count, slots]."""
    labels = np.empty((len(weights), count), np.min_scalar_type(-weights.shape[1]))
    for row, bounds in zip(labels, np.exp(weights).cumsum(1), strict=True):
        row[:] = bounds.searchsorted(generator.random(count) * bounds[-1], side="right")
    return labels.T


def guided(
    relaxed: Circuit,
    weigh: Weigh,
    budget: int,
    generator: "np.random.Generator",
    deadline: Deadline,
) -> tuple[list[Any], np.ndarray, np.ndarray]:
    """Sequential importance sampling: slots, the labels of some worlds, and their log masses.

    Each slot with several copies is drawn in turn, by what all its copies make of its labels, and
    is then fixed. The rest are drawn from the circuit, which by then is exact. The masses add up to
    the goal's probability on average. `budget` is in edges evaluated.
    """
    copies = defaultdict(list)
    for at, slot in enumerate(relaxed.slots):
        copies[slot_key(slot)].append(at)
    firsts = [places[0] for places in copies.values()]
    shared = [places for places in copies.values() if len(places) > 1]
    count = int(np.clip(budget // (relaxed.edges.shape[1] * (len(shared) + 2)), *_GUIDED))
    priors = weigh(relaxed.slots)
    width, worlds = priors.shape[1], np.arange(count)
    layers, weights = Layers([relaxed] * count, width), np.tile(priors, (count, 1, 1))
    labels = drawn(priors, count, generator).astype(int)  # for slots that end up not mattering
    masses = np.full(count, -math.log(count))
    for places in shared:
        deadline.left()
        prior = np.exp(priors[places[0]])
        asked = layers.expect(weights.reshape(-1, width))[1].reshape(weights.shape)[:, places]
        unasked = (1 - asked.sum(2, keepdims=True)).clip(0)
        chances = asked + unasked * prior  # [worlds, copies, width]
        with np.errstate(divide="ignore"):
            scores = np.log(chances).sum(1) - (len(places) - 1) * np.log(prior + 1e-300)
        scores = np.maximum(scores, IMPOSSIBLE)
        chosen = (scores + generator.gumbel(size=scores.shape)).argmax(1)
        proposal = scores[worlds, chosen] - np.logaddexp.reduce(scores, 1)
        masses += priors[places[0], chosen] - proposal
        labels[:, places[0]] = chosen
        weights[:, places] = np.where(np.arange(width) == chosen[:, None], 0, IMPOSSIBLE)[:, None]
    masses += layers.totals(weights.reshape(-1, width))
    for row, paths in zip(labels, layers.draw(weights.reshape(-1, width), generator), strict=True):
        for path in paths.labels:
            row[path >= 0] = path[path >= 0]
    possible = masses > IMPOSSIBLE / 2
    return [relaxed.slots[at] for at in firsts], labels[possible][:, firsts], masses[possible]
