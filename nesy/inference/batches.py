"""The explanations of many goals, evaluated together on any torch device.

`weights` is always [slots, width]: the log probability of each label of each slot, with the goals'
slots one after another. A label that cannot be has `IMPOSSIBLE`, which keeps sums free of NaN.
"""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from nesy.inference.forms import Form, Graph, Table
from nesy.perception.sources import IMPOSSIBLE

_PADDING = IMPOSSIBLE * 1e6  # below any explanation, even an impossible one


class Expectation(NamedTuple):
    log_probability: Tensor  # [goals]
    marginals: Tensor  # [slots, width]: the chance, given its goal, that a slot is given a label


class Batch:
    """The forms of some goals."""

    def __init__(self, forms: Sequence[Form], width: int, device: Any = "cpu") -> None:
        self.forms, self.width, self.device = forms, width, device
        self.sizes = np.array([form.slots for form in forms], int)
        self.starts = self.sizes.cumsum() - self.sizes
        """Where each goal's slots begin."""
        self._parts: list[tuple[Sequence[int], _Tables | _Graphs]] = []
        kinds, shifts = list(map(type, forms)), self.starts * width
        for kind, merged in ((Table, _Tables), (Graph, _Graphs)):
            if kinds.count(kind) == len(forms):
                self._parts.append((range(len(forms)), merged(forms, shifts, self)))
            elif goals := [at for at, each in enumerate(kinds) if each is kind]:
                self._parts.append(
                    (goals, merged([forms[at] for at in goals], shifts[goals], self))
                )

    def per_slot(self, values: Tensor) -> Tensor:
        """`values` of the goals, [goals], repeated for their slots as a column [slots, 1]."""
        return values.repeat_interleave(torch.as_tensor(self.sizes, device=values.device))[:, None]

    def expect(self, weights: Tensor) -> Expectation:
        """The probability of each goal, and of each label given the goal: sum-product."""
        cells = _cells(weights)
        flow = torch.zeros_like(cells)
        totals = [part.expect(cells, flow) for _, part in self._parts]
        total = totals[0]
        if len(totals) > 1:
            total = cells.new_empty(len(self.forms))
            total[[goal for goals, _ in self._parts for goal in goals]] = torch.cat(totals)
        total = F.threshold(total, IMPOSSIBLE / 2, -torch.inf)
        return Expectation(total, flow[1:].view_as(weights))

    def log_probability(self, weights: Tensor) -> Tensor:
        """The log probability of each goal, [goals], differentiable in `weights`."""
        return _LogProbability.apply(weights, self)

    def best(self, weights: Tensor, count: int) -> list[np.ndarray]:
        """Up to `count` explanations of each goal, best first, as labels [explanations, slots].

        A slot that an explanation does not consult has the label -1.
        """
        found: list[Any] = [None] * len(self.forms)
        cells = _cells(weights)
        for goals, part in self._parts:
            for goal, rows in zip(goals, part.best(cells, count), strict=True):
                labels = np.full((len(rows), self.forms[goal].slots + 1), -1)
                slots, values = np.divmod(rows - 1, self.width)  # padding lands in the last column
                np.put_along_axis(labels, slots, values, axis=1)
                found[goal] = labels[:, :-1]
        return found


def edge_scores(graph: Graph, weights: Tensor, *, best: bool) -> np.ndarray:
    """The log probability of the `best` explanation, or of all, through each edge of `graph`."""
    [(_, merged)] = Batch([graph], weights.shape[1], weights.device)._parts
    assert isinstance(merged, _Graphs)
    return merged.edge_scores(_cells(weights), best=best)[0]


class _LogProbability(torch.autograd.Function):
    """The derivative of a log probability by a log weight is that label's marginal."""

    @staticmethod
    def forward(ctx: Any, weights: Tensor, batch: Batch) -> Tensor:
        total, marginals = batch.expect(weights)
        ctx.batch, ctx.marginals = batch, marginals
        return total

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return ctx.batch.per_slot(gradient) * ctx.marginals, None


class _Tables:
    def __init__(self, tables: Sequence[Any], shifts: np.ndarray, batch: Batch) -> None:
        self.tables: Sequence[Table] = tables
        matrices = [table.cells for table in tables]
        counts = list(map(len, matrices))
        cells = _stacked(matrices)
        np.add(cells, shifts.repeat(counts)[:, None], out=cells, where=cells > 0)
        self.cells = torch.as_tensor(cells, device=batch.device)  # [rows, longest]
        self.shape = len(counts), max(*counts, 1)
        filled = np.greater.outer(counts, np.arange(self.shape[1]))
        self.places = torch.as_tensor(filled.ravel().nonzero()[0], device=batch.device)

    def _scores(self, cells: Tensor) -> Tensor:
        """[goals, most rows]."""
        scores = cells.new_full(self.shape, _PADDING)
        return scores.put_(self.places, cells.take(self.cells).sum(1))

    def expect(self, cells: Tensor, flow: Tensor) -> Tensor:
        scores = self._scores(cells)
        shares = scores.softmax(1)
        flow.put_(self.cells, shares.take(self.places)[:, None].expand_as(self.cells), True)
        return scores.amax(1).sub_(shares.amax(1).log_())

    def best(self, cells: Tensor, count: int) -> list[np.ndarray]:
        order = self._scores(cells).topk(min(count, self.shape[1])).indices.cpu().numpy()
        return [
            t.cells[rows[rows < len(t.cells)]] for t, rows in zip(self.tables, order, strict=True)
        ]


class _Graphs:
    """Graphs side by side, with their edges sorted into levels by the height of their node."""

    def __init__(self, graphs: Sequence[Any], shifts: np.ndarray, batch: Batch) -> None:
        self.graphs: Sequence[Graph] = graphs
        cells, device = int(batch.sizes.sum()) * batch.width, batch.device
        nodes = np.array([len(graph.degrees) for graph in graphs])
        self.counts = np.array([len(graph.children) for graph in graphs])
        degrees = np.concatenate([graph.degrees for graph in graphs])
        heights = np.repeat(np.concatenate([graph.heights for graph in graphs]), degrees)
        children = _stacked([graph.children for graph in graphs])
        ends = cells + np.cumsum(nodes)  # nodes are numbered after the cells
        leaves = children + np.repeat(shifts, self.counts)[:, None] * (children > 0)
        inner = np.repeat(ends - nodes, self.counts)[:, None] - children
        self.order = np.argsort(heights, kind="stable")
        children = np.where(children < 0, inner, leaves)[self.order]
        heads = np.repeat(np.arange(cells + 1, ends[-1] + 1), degrees)[self.order]
        sizes = [size for size in np.bincount(heights).tolist() if size]
        self.nodes = len(degrees)
        self.goals = torch.as_tensor(ends, device=device)
        self.children = torch.as_tensor(children, device=device)
        self.heads = torch.as_tensor(heads, device=device)
        self.levels = list(zip(self.children.split(sizes), self.heads.split(sizes), strict=False))
        self.sizes = sizes
        self.penalties = None  # [edges]
        if any(graph.penalties is not None for graph in graphs):
            penalties = np.zeros(len(heads))
            for graph, end in zip(graphs, self.counts.cumsum(), strict=True):
                if graph.penalties is not None:
                    penalties[end - len(graph.penalties) : end] = graph.penalties
            self.penalties = torch.as_tensor(penalties[self.order])

    def _inside(self, cells: Tensor, *, best: bool) -> tuple[Tensor, Tensor]:
        """The log value of each cell and node, and of each edge."""
        values = F.pad(cells, (0, self.nodes), value=-torch.inf)
        sums = torch.zeros_like(values)
        extra = None if self.penalties is None else self.penalties.to(values)
        extras = itertools.repeat(None) if extra is None else extra.split(self.sizes)
        for (children, heads), penalties in zip(self.levels, extras, strict=False):
            scores = values.take(children).sum(1)
            if penalties is not None:
                scores += penalties
            values.scatter_reduce_(0, heads, scores, "amax")
            if not best:
                peaks = values.take(heads)
                sums.index_add_(0, heads, scores.sub_(peaks).exp_())
                values.put_(heads, sums.take(heads).log_().add_(peaks))
        scores = values.take(self.children).sum(1)
        return values, scores if extra is None else scores + extra

    def expect(self, cells: Tensor, flow: Tensor) -> Tensor:
        values, scores = self._inside(cells, best=False)
        shares = (scores - values.take(self.heads).clamp_min(IMPOSSIBLE / 2)).exp_()
        shares = shares[:, None].expand_as(self.children).split(self.sizes)
        through = torch.zeros_like(values).index_fill_(0, self.goals, 1)
        for (children, heads), share in zip(self.levels[::-1], shares[::-1], strict=False):
            through.put_(children, through.take(heads)[:, None] * share, accumulate=True)
        flow += through[: len(flow)]
        return values.take(self.goals)

    def edge_scores(self, cells: Tensor, *, best: bool) -> list[np.ndarray]:
        scores = np.empty(len(self.order))
        scores[self.order] = self._inside(cells, best=best)[1].cpu().numpy()
        return np.split(scores, np.cumsum(self.counts)[:-1])

    def best(self, cells: Tensor, count: int) -> list[np.ndarray]:
        found = []
        for graph, scores in zip(self.graphs, self.edge_scores(cells, best=True), strict=True):
            rows = [row for _, _, row in itertools.islice(graph.best_first(scores), count)]
            found.append(
                _stacked([np.array([row], int) for row in rows] or [np.zeros((0, 1), int)])
            )
        return found


def _cells(weights: Tensor) -> Tensor:
    """`weights` as a vector indexed by cell."""
    return torch.cat([weights.new_zeros(1), weights.detach().reshape(-1)])


def _stacked(matrices: list[np.ndarray]) -> np.ndarray:
    """The rows of all `matrices`, filled up with zeros."""
    widths = {matrix.shape[1] for matrix in matrices}
    if len(widths) == 1:
        return np.concatenate(matrices, dtype=np.int64)
    stacked, start = np.zeros((sum(map(len, matrices)), max(widths)), np.int64), 0
    for matrix in matrices:
        stacked[start : start + len(matrix), : matrix.shape[1]] = matrix
        start += len(matrix)
    return stacked
