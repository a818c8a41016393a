"""The AND/OR graph of a goal's derivations, and the explanations that it holds.

A *slot* is one call of a neural or choice predicate. A *leaf* gives a slot a label: it is the
negative integer `~(slot * width + label)`. A *node*, from 0 up, is an answer to a subgoal. An
*edge* is one way to derive a node: a tuple of leaves and other nodes, its *children*.
"""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nesy.inference.forms import Form, Graph, Table

Edge = tuple[int, ...]


@dataclass(eq=False)
class Derivations:
    """Nodes whose edges exclude one another, over children that share no slot."""

    slots: list[list[Any]]
    """Each slot as `[predicate, *arguments]`."""
    width: int
    edges: dict[int, list[Edge]]
    """The edges of each node. A node comes after its children."""
    answers: dict[int, list[Any]]
    """The nodes of the goal itself, with the values of its variables."""
    approximate: bool = False
    _measures: dict[int, tuple[int, int, int]] = field(default_factory=dict, init=False)
    _rows: dict[int, list[Edge]] = field(default_factory=dict, init=False)

    def form(self, answers: Sequence[int]) -> Form:
        """The explanations of `answers`, as a table unless a graph is much smaller."""
        nodes = self._below(answers)
        rows = sum(self._measures[node][1] for node in answers)
        length = max((self._measures[node][2] for node in answers), default=0)
        cells = sum(len(edge) + 1 for node in nodes for edge in self.edges[node])
        if rows * length <= max(512, 4 * cells):
            return self._table(nodes, answers)
        return self._graph(nodes, answers)

    def count(self) -> int:
        """The number of explanations."""
        self._below(())
        return sum(self._measures[node][1] for node in self.answers)

    def graph(self, answers: Sequence[int]) -> Graph:
        """The explanations of `answers` as a graph, which keeps the answers apart."""
        return self._graph(self._below(answers), answers)

    def _below(self, answers: Iterable[int]) -> list[int]:
        """The nodes that `answers` use, themselves included, children first."""
        if not self._measures:
            self._measure()
        found, pending = set(answers), list(answers)
        while pending:
            children = set(itertools.chain.from_iterable(self.edges[pending.pop()])) - found
            found |= children
            pending += [child for child in children if child >= 0]
        return sorted((node for node in found if node >= 0), key=self._measures.__getitem__)

    def _measure(self) -> None:
        """Find each node's height, its number of explanations and the length of the longest."""
        for node, edges in self.edges.items():
            height = count = longest = 0
            for edge in edges:
                ways, length = 1, len(edge)
                for child in edge:
                    if child >= 0:
                        below, rows, cells = self._measures[child]
                        ways, length = ways * rows, length + cells - 1
                        height = below if below > height else height
                count += ways
                longest = length if length > longest else longest
            self._measures[node] = height + 1, count, longest

    def _table(self, nodes: list[int], answers: Sequence[int]) -> Table:
        rows = self._rows
        for node in nodes:
            if node not in rows:
                rows[node] = [row for edge in self.edges[node] for row in self._expand(edge)]
        return Table(-_padded([row for node in answers for row in rows[node]]), len(self.slots))

    def _expand(self, edge: Edge) -> list[Edge]:
        rows = [tuple(child for child in edge if child < 0)]
        for child in edge:
            if child >= 0:
                rows = [row + more for row in rows for more in self._rows[child]]
        return rows

    def _graph(self, nodes: list[int], answers: Sequence[int]) -> Graph:
        number = {node: at for at, node in enumerate(nodes, start=1)}
        edges = [edge for node in nodes for edge in self.edges[node]] + [(a,) for a in answers]
        children = _padded([[-c if c < 0 else -number[c] for c in edge] for edge in edges])
        heights = [self._measures[node][0] for node in nodes]
        degrees = [len(self.edges[node]) for node in nodes]
        return Graph(
            children=children,
            degrees=np.array([*degrees, len(answers)]),
            heights=np.array([*heights, max(heights, default=0) + 1]),
            slots=len(self.slots),
        )


def _padded(rows: Sequence[Sequence[int]]) -> np.ndarray:
    """`rows` as a matrix, filled up with zeros."""
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    matrix = np.zeros((len(rows), lengths.max(initial=1)), np.int32)
    filled = np.arange(matrix.shape[1]) < lengths[:, None]
    matrix[filled] = np.fromiter(itertools.chain.from_iterable(rows), np.int32)
    return matrix
