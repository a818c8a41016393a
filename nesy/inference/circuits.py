"""The one form of a goal's explanations, and its evaluation. No Prolog is needed from here on.

A circuit is a decision diagram over slots. Each node asks for the label of one slot, and each path
from the root to node 0 is an explanation. The root's edges, which label nothing, are the answers.

`weights` is always [slots, width]: the log probability of each label of each slot, with the goals'
slots one after another. A label that cannot be has `IMPOSSIBLE`, which keeps sums free of NaN.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nesy.perception.sources import IMPOSSIBLE

NODE, SLOT, LABEL, CHILD, HEIGHT = range(5)
_WIDE = 1_000  # edges of a layer


@dataclass(eq=False, slots=True)
class Circuit:
    slots: Sequence[list[Any]]
    """Each as `[predicate, *arguments]`. Circuits over the same slots may share this list."""
    edges: np.ndarray  # [5, edges], node by node with the root last; its edges have slot -1
    nodes: int
    """The number of the root."""
    answers: list[list[Any]]
    """For each edge of the root, the values of the goal's variables."""
    approximate: bool = False
    bonuses: np.ndarray | None = None  # [answers]: a log weight for each
    abreast: np.ndarray | None = None
    """For factors in series, the same as `edges` of a root that multiplies, and so is shallow."""

    def can_explain(self, target: float) -> bool:
        """Whether some labelling lets the goal be observed as true with this probability."""
        always = self.answers and not self.slots
        return not ((target > 0 and not self.answers) or (target < 1 and always))

    @classmethod
    def rooted(
        cls, slots: Sequence[list[Any]], edges: np.ndarray, tops: Sequence[int], answers: list[Any]
    ) -> "Circuit":
        """The circuit whose answers lead to the nodes `tops` among `edges`, [5, edges]."""
        root, height = (int(edges[row].max(initial=0)) + 1 for row in (NODE, HEIGHT))
        last = np.empty((5, len(tops)), np.int32)
        last[:], last[CHILD] = [[root], [-1], [0], [0], [height]], tops
        return cls(slots, np.concatenate([edges, last], 1, dtype=np.int32), root, answers)

    @classmethod
    def of_worlds(
        cls, slots: Sequence[list[Any]], labels: np.ndarray, answers: list[Any]
    ) -> "Circuit":
        """A path for each row of `labels`, [answers, slots], where -1 is no label."""
        rows, columns = np.nonzero(labels >= 0)
        lengths = np.bincount(rows, minlength=len(labels))
        nodes, ends = np.arange(1, len(rows) + 1), lengths.cumsum()
        heights = ends[rows] - nodes + 1
        edges = [nodes, columns, labels[rows, columns], (nodes + 1) * (heights > 1), heights]
        return cls.rooted(slots, np.array(edges), (ends - lengths + 1) * (lengths > 0), answers)

    @classmethod
    def in_series(cls, factors: Sequence["Circuit"]) -> "Circuit":
        """The product of circuits with one answer each, as if they had no slot in common."""
        slots: list[list[Any]] = []
        parts, apart, top, nodes, height = [], [], 0, 0, 0
        for factor in factors:
            edges = factor.edges + np.array([[nodes], [len(slots)], [0], [nodes], [0]])
            edges[CHILD, factor.edges[CHILD] == 0] = 0
            apart.append(edges.copy())
            edges[CHILD, factor.edges[CHILD] == 0] = top
            edges[HEIGHT] += height
            parts.append(edges[:, :-1])
            top, nodes, height = edges[CHILD, -1], edges[NODE, -1] - 1, edges[HEIGHT, -1] - 1
            slots += factor.slots
        circuit = cls.rooted(slots, np.concatenate(parts, 1), [top], [[]])
        below = np.concatenate([edges[:, :-1] for edges in apart], 1)
        circuit.abreast = cls.rooted(slots, below, [e[CHILD, -1] for e in apart], []).edges
        return circuit


class Paths(NamedTuple):
    """Some explanations of one goal."""

    labels: np.ndarray  # [paths, slots]: -1 where the label does not matter
    answers: np.ndarray  # [paths]: places among the circuit's answers


class Layers:
    """Circuits side by side, with their edges sorted by height so that each layer is one step.

    NumPy does this for networks on any device: a layer is far too small to be worth a kernel.
    With factors laid `abreast`, they serve `expect` alone.
    """

    def __init__(self, circuits: Sequence[Circuit], width: int, *, abreast: bool = False) -> None:
        self.circuits, self.width = circuits, width
        parts = [c.abreast if abreast and c.abreast is not None else c.edges for c in circuits]
        self._products = [at for at, c in enumerate(circuits) if parts[at] is not c.edges]
        self.sizes, counts, nodes = np.array(
            [(len(c.slots), own.shape[1], c.nodes) for c, own in zip(circuits, parts, strict=True)]
        ).T
        self.starts = self.sizes.cumsum() - self.sizes
        """Where each goal's slots begin."""
        self._roots, self._ends = nodes.cumsum(), counts.cumsum()
        edges = np.concatenate(parts, 1, dtype=np.int64)
        shifts = (self._roots - nodes).repeat(counts)
        cells = (edges[SLOT] + self.starts.repeat(counts)) * width + edges[LABEL] + 1
        self._order = order = edges[HEIGHT].argsort(kind="stable")
        self._cells = np.where(edges[SLOT] < 0, 0, cells)[order]  # places in the flat weights
        self._children = np.where(edges[CHILD], edges[CHILD] + shifts, 0)[order]
        self._heads = heads = (edges[NODE] + shifts)[order]
        self._firsts = firsts = _changes(heads)
        lows = _changes(edges[HEIGHT, order[firsts]]).tolist()
        bounds = [*firsts[lows].tolist(), len(heads)]
        self._layers = [
            (slice(start, end), firsts[low:high] - start, heads[firsts[low:high]])
            for start, end, low, high in zip(
                bounds, bounds[1:], lows, [*lows[1:], len(firsts)], strict=False
            )
        ]
        self._bonuses = None
        if any(each.bonuses is not None for each in circuits):
            bonuses = np.zeros(len(heads))
            for each, end in zip(circuits, self._ends, strict=True):
                if each.bonuses is not None:
                    bonuses[end - len(each.bonuses) : end] = each.bonuses
            self._bonuses = bonuses[order]

    def totals(self, weights: np.ndarray) -> np.ndarray:
        """The log probability of each goal, [goals]."""
        return _possible(self._upwards(weights, _log_sums)[0][self._roots])

    def answers(self, weights: np.ndarray) -> list[np.ndarray]:
        """The log probability of each answer of each goal."""
        scores = np.empty(len(self._order))
        scores[self._order] = self._upwards(weights, _log_sums)[1]
        pairs = zip(self.circuits, self._ends, strict=True)
        return [_possible(scores[end - len(each.answers) : end]) for each, end in pairs]

    def expect(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`totals`, and given each goal the chance that a slot is asked and has each label."""
        values, scores = self._upwards(weights, _log_sums)
        flows = np.exp(scores - np.maximum(values, IMPOSSIBLE / 2)[self._heads])
        for root in self._roots[self._products]:
            factors = np.flatnonzero(self._heads == root)
            values[root] = scores[factors].sum()
            flows[factors] = values[root] > IMPOSSIBLE / 2
        through = np.zeros(len(values))
        through[self._roots] = 1
        for edges, _, _ in reversed(self._layers):
            flows[edges] *= through[self._heads[edges]]
            np.add.at(through, self._children[edges], flows[edges])
        marginals = np.bincount(self._cells, flows, weights.size + 1)[1:]
        return _possible(values[self._roots]), marginals.reshape(weights.shape)

    def best(self, weights: np.ndarray, count: int) -> list[Paths]:
        """Up to `count` explanations of each goal, the likeliest first."""
        scores = self._upwards(weights, np.maximum.reduceat)[1]
        return self._downwards(self._own(weights), scores, count)

    def draw(
        self, weights: np.ndarray, generator: "np.random.Generator", count: int = 1
    ) -> list[Paths]:
        """`count` explanations of each goal that has any, each drawn by its probability."""
        values, scores = self._upwards(weights, _log_sums)
        chances = np.exp(scores - np.maximum(values, IMPOSSIBLE / 2)[self._heads])
        bounds = np.append(0, chances.cumsum())
        starts, ends = np.zeros((2, len(values)), int)
        starts[self._heads[self._firsts]] = self._firsts
        ends[self._heads[self._firsts]] = np.append(self._firsts[1:], len(scores))
        goals = np.flatnonzero(values[self._roots] > IMPOSSIBLE / 2).repeat(count)
        labels = np.full((len(goals), self.sizes.max() + 1), -1, np.int32)
        paths, nodes, answers = np.arange(len(goals)), self._roots[goals], goals
        while len(paths):
            points = generator.uniform(bounds[starts[nodes]], bounds[ends[nodes]])
            edges = np.minimum(bounds.searchsorted(points, "right"), ends[nodes]) - 1
            if answers is goals:
                answers = self._order[edges] - self._ends[goals]
            self._label(labels, paths, goals[paths], self._cells[edges])
            nodes = self._children[edges]
            paths, nodes = paths[nodes > 0], nodes[nodes > 0]
        return self._paths(goals, labels, answers)

    def _own(self, weights: np.ndarray) -> np.ndarray:
        own = np.append(0.0, weights)[self._cells]
        return own if self._bonuses is None else own + self._bonuses

    def _upwards(
        self, weights: np.ndarray, join: Callable[..., np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The log value of each node, and of each edge."""
        values, scores = np.full(self._roots[-1] + 1, -np.inf), self._own(weights)
        values[0] = 0
        for edges, firsts, nodes in self._layers:
            layer = scores[edges]
            layer += values[self._children[edges]]
            values[nodes] = join(layer, firsts)
        return values, scores

    def _downwards(self, own: np.ndarray, ahead: np.ndarray, count: int) -> list[Paths]:
        """A beam for each goal. It loses nothing, as `ahead` is the best way on from each edge."""
        rest = len(own)  # an edge from node 0 to itself, for the paths that have ended
        own, ahead = np.append(own, 0), np.append(ahead, 0)
        children, cells = np.append(self._children, 0), np.append(self._cells, 0)
        firsts, degrees = np.full((2, self._roots[-1] + 1), [[rest], [0]])
        firsts[self._heads[self._firsts]] = self._firsts
        degrees[self._heads[self._firsts]], degrees[0] = np.diff(self._firsts, append=rest), 1
        goals, nodes, scores = np.arange(len(self._roots)), self._roots, np.zeros(len(self._roots))
        steps = []
        while nodes.any():
            parents = np.arange(len(nodes)).repeat(degrees[nodes])
            edges = firsts[nodes[parents]] + _ranks(parents)
            promises = scores[parents] + ahead[edges]
            order = np.lexsort((-promises, goals[parents]))
            kept = order[(_ranks(goals[parents]) < count) & (promises[order] > IMPOSSIBLE / 2)]
            parents, edges = parents[kept], edges[kept]
            goals, nodes, scores = goals[parents], children[edges], scores[parents] + own[edges]
            steps.append((parents, edges))
        labels = np.full((len(goals), self.sizes.max() + 1), -1)
        paths = entries = np.arange(len(goals))
        for parents, edges in reversed(steps):
            taken, entries = edges[entries], parents[entries]
            self._label(labels, paths, goals, cells[taken])
        return self._paths(goals, labels, self._order[taken] - self._ends[goals])

    def _label(
        self, labels: np.ndarray, paths: np.ndarray, goals: np.ndarray, cells: np.ndarray
    ) -> None:
        """Note an edge of each path. Cell 0 lands in a spare last column."""
        slots, values = np.divmod(cells - 1, self.width)
        labels[paths, np.where(slots < 0, -1, slots - self.starts[goals])] = values

    def _paths(self, goals: np.ndarray, labels: np.ndarray, answers: np.ndarray) -> list[Paths]:
        """Paths by their goals, which ascend. `answers` are counted from the end."""
        bounds = np.searchsorted(goals, np.arange(len(self._roots) + 1)).tolist()
        return [
            Paths(labels[low:high, : len(each.slots)], answers[low:high] + len(each.answers))
            for each, low, high in zip(self.circuits, bounds, bounds[1:], strict=False)
        ]


def best_first(circuit: Circuit, weights: np.ndarray) -> Iterator[tuple[np.ndarray, int]]:
    """The labels and the answer of each explanation, lazily, the likeliest first."""
    layers, count = Layers([circuit], weights.shape[1]), 1
    given: set[tuple[bytes, int]] = set()
    while True:
        [paths] = layers.best(weights, count)
        for labels, answer in zip(paths.labels, paths.answers.tolist(), strict=True):
            if (key := (labels.tobytes(), answer)) not in given:
                given.add(key)
                yield labels, answer
        if len(paths.answers) < count:
            return
        count *= 8


def _log_sums(scores: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    """The log of the sum of each run of `scores`. On many, `logaddexp` is three times slower."""
    if len(scores) < _WIDE:
        return np.logaddexp.reduceat(scores, firsts)
    peaks = np.maximum.reduceat(scores, firsts).clip(min=-1e300)
    shares = np.exp(scores - peaks.repeat(np.diff(firsts, append=len(scores))))
    with np.errstate(divide="ignore"):
        return peaks + np.log(np.add.reduceat(shares, firsts))


def _changes(values: np.ndarray) -> np.ndarray:
    """The places where a run of equal values begins."""
    starts = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts.nonzero()[0]


def _ranks(ascending: np.ndarray) -> np.ndarray:
    """The place of each value within its run."""
    return np.arange(len(ascending)) - np.searchsorted(ascending, ascending)


def _possible(scores: np.ndarray) -> np.ndarray:
    return np.where(scores > IMPOSSIBLE / 2, scores, -np.inf)
