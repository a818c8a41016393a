"""The explanations of one goal as arrays: a table or a graph. No Prolog is needed from here on.

Both number a slot's label as the *cell* `slot * width + label + 1`; cell 0 is padding.
"""

import heapq
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(eq=False, slots=True)
class Table:
    """Every explanation, one a row."""

    cells: np.ndarray  # [explanations, longest]
    slots: int


@dataclass(eq=False, slots=True)
class Graph:
    """Explanations that share their parts. The last node is the goal; its edges are the answers."""

    children: np.ndarray  # [edges, most children]: a cell, or minus the number of a node from 1
    degrees: np.ndarray  # [nodes]: the edges are listed node by node
    heights: np.ndarray  # [nodes]: above those of a node's children
    slots: int
    penalties: np.ndarray | None = None  # [answers]: a log weight for each

    @property
    def empty(self) -> bool:
        return not self.degrees[-1]

    def best_first(self, scores: np.ndarray) -> Iterator[tuple[float, int, list[int]]]:
        """Explanations as (log probability, answer, cells), lazily, the likeliest first.

        `scores` is the log probability of the best explanation through each edge. An entry of the
        heap is a partial explanation that is to take the edge of some rank at its next node; as
        its score is that of its best completion, completing it greedily gives the next best.
        """
        owners = np.repeat(np.arange(len(self.degrees)), self.degrees)
        order = np.lexsort((-scores, owners))
        ends = np.cumsum(self.degrees).tolist()
        starts = [0, *ends]
        ranked, children = scores[order].tolist(), self.children[order]
        goal, arrival = len(ends) - 1, itertools.count()
        heap: list[Any] = [] if self.empty else [(-ranked[starts[goal]], 0, 0, (goal, ()), (), 0)]
        while heap:
            cost, _, rank, pending, cells, answer = heapq.heappop(heap)
            while pending:
                node, rest = pending
                edge = starts[node] + rank
                if edge + 1 < ends[node]:
                    worse = cost + ranked[edge] - ranked[edge + 1]
                    heapq.heappush(heap, (worse, next(arrival), rank + 1, pending, cells, answer))
                if node == goal:
                    answer = int(order[edge]) - starts[goal]
                pending, rank = rest, 0
                for child in children[edge].tolist():
                    if child < 0:
                        pending = (~child, pending)
                    elif child:
                        cells = (child, cells)
            yield -cost, answer, sorted(_unlinked(cells))


Form = Table | Graph


def _unlinked(chain: Any) -> Iterator[int]:
    while chain:
        item, chain = chain
        yield item
