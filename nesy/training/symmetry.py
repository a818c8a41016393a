"""Finding the labels that the training examples cannot tell apart.

A permutation of a network's labels is a *symmetry* if it leaves every example's probability as it
was, whatever the weights. It may swap two labels, or move many at once, as reading every digit d
as 9 - d does for |a - b|. The probability is a polynomial in the weights, so a test at one random
point decides it. Candidates come from colour refinement, as in graph isomorphism.
"""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any, NamedTuple

import torch
from torch import Tensor

from nesy.inference.batches import Batch
from nesy.perception.models import Model
from nesy.training.examples import CompiledExample, TrainingSet

_SLOTS_AT_ONCE = 2_000
_MOST_SLOTS = 100_000  # of distinct examples; if these tell no labels apart, the rest are not read


class _Part(NamedTuple):
    """Some examples, as one network meets them."""

    batch: Batch
    own: Tensor  # [slots]: whether the network weighs the slot
    weights: Tensor  # [slots, width]: random, but even in its own slots


def interchangeable(
    data: TrainingSet, used: Iterable[CompiledExample]
) -> dict[str, list[list[Any]]]:
    """For each network's predicate, the sets of labels that symmetries of `used` exchange."""
    searches = {model: _Search(len(model.labels)) for model in data.reasoner.sources.models}
    for some in _distinct(used):
        weights = data.uniform_weights(some)
        batch = Batch([each.circuit for each in some], weights.shape[1])
        for model, search in searches.items():
            own = torch.tensor([weigher is model for each in some for weigher, _, _ in each.plan])
            if own.any() and not search.settled:
                search.add(_Part(batch, own, weights + _noise(*weights.shape) * ~own[:, None]))
        if all(search.settled for search in searches.values()):
            break
    return {
        model.name: _named(model, sets)
        for model, search in searches.items()
        if search.parts and (sets := search.orbits())
    }


class _Search:
    """The symmetries of one network's labels. A *colouring* gives each label a number."""

    def __init__(self, labels: int) -> None:
        self.labels = range(labels)
        self.parts: list[_Part] = []
        self.signature = torch.zeros(labels, dtype=torch.double)
        self.settled = False
        """Whether every label is known to differ from every other."""

    def add(self, part: _Part) -> None:
        self.parts.append(part)
        self.signature += self._signature(len(self.parts) - 1, [0] * len(self.labels))
        self.settled = len(set(_ranked(self.signature))) == len(self.labels)

    def orbits(self) -> list[list[int]]:
        """The sets of two or more labels that symmetries map to one another."""
        if self.settled:
            return []
        from networkx.utils import UnionFind  # most tasks are settled, and need not import it

        colours, orbits = self._refined(_ranked(self.signature)), UnionFind(self.labels)
        for a, b in combinations(self.labels, 2):
            if colours[a] == colours[b] and orbits[a] != orbits[b]:
                swap = [b if x == a else a if x == b else x for x in self.labels]
                if self._is_symmetry(swap) or self._exists(colours, a, colours, b):
                    orbits.union(a, b)
        return sorted(sorted(labels) for labels in orbits.to_sets() if len(labels) > 1)

    def _exists(self, source: list[int], a: int, target: list[int], b: int) -> bool:
        """Whether a symmetry takes `a` to `b`, and the `source` colours to the `target` ones."""
        source = self._refined([*source[:a], len(source), *source[a + 1 :]])
        target = self._refined([*target[:b], len(target), *target[b + 1 :]])
        if sorted(source) != sorted(target):
            return False
        alike = next((x for x in self.labels if source.count(source[x]) > 1), None)
        if alike is None:
            return self._is_symmetry([target.index(colour) for colour in source])
        images = (x for x in self.labels if target[x] == source[alike])
        return any(self._exists(source, alike, target, image) for image in images)

    def _refined(self, colours: list[int]) -> list[int]:
        """Split the colours by the company that each label keeps, until none splits."""
        while True:
            signatures = [self._signature(at, colours) for at in range(len(self.parts))]
            pairs = list(zip(colours, _ranked(torch.stack(signatures).sum(0)), strict=True))
            kinds = sorted(set(pairs))
            stable, colours = len(kinds) == len(set(colours)), [*map(kinds.index, pairs)]
            if stable:
                return colours

    def _signature(self, at: int, colours: list[int]) -> Tensor:
        """A random mix of each label's marginals, when its weight depends on its colour alone."""
        weights = _noise(int(self.parts[at].own.sum()), len(self.labels) + 2, seed=at)
        marginals = self._expect(self.parts[at], weights[:, colours]).marginals
        return weights[:, -1] @ marginals[self.parts[at].own, : len(self.labels)]

    def _is_symmetry(self, permutation: list[int]) -> bool:
        for part in self.parts:
            weights = _noise(int(part.own.sum()), len(self.labels))
            usual, moved = (self._expect(part, w) for w in (weights, weights[:, permutation]))
            if not torch.allclose(usual.log_probability, moved.log_probability, 0, 1e-9):
                return False
        return True

    def _expect(self, part: _Part, own_weights: Tensor) -> Any:
        weights = part.weights.clone()
        weights[part.own, : len(self.labels)] = own_weights
        return part.batch.expect(weights.log_softmax(1))


def _distinct(used: Iterable[CompiledExample]) -> Iterator[list[CompiledExample]]:
    """One example for each distinct circuit, a few at a time."""
    seen, some, slots, given = set(), [], 0, 0
    for example in used:
        if example.plan and example.circuit not in seen:
            seen.add(example.circuit)
            some.append(example)
            slots += len(example.plan)
        # Most tasks are settled by their first few examples.
        if slots - given >= _SLOTS_AT_ONCE or (not given and len(some) >= 8):
            yield some
            some, given = [], slots
        if slots > _MOST_SLOTS:
            break
    if some:
        yield some


def _ranked(values: Tensor) -> list[int]:
    """The rank of each value, where those that differ only by rounding share one."""
    ordered, order = values.sort()
    steps = ordered.diff(prepend=ordered[:1]) > 1e-9 * (1 + ordered.abs())
    return steps.cumsum(0)[order.argsort()].tolist()


def _noise(rows: int, columns: int, seed: int = 0) -> Tensor:
    generator = torch.Generator().manual_seed(seed)
    return torch.rand(rows, columns, generator=generator, dtype=torch.double)


def _named(model: Model, sets: list[list[int]]) -> list[list[Any]]:
    return [[model.labels[label] for label in labels] for labels in sets]
