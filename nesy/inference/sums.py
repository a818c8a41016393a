"""Comparing a sum of variables with zero, by the partial sums that leave its sign undecided."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from nesy.inference.circuits import Circuit
from nesy.inference.formula import Formula, Guard

_ZERO = 0b010  # the mask of a sign

Terms = dict[int, dict[int, int]]
"""For each variable, what each of its cases adds."""
Span = tuple[int, int, int]
"""A partial sum, and the slice of the next addends that leave the sign undecided."""


class Addends(NamedTuple):
    """What one variable may add."""

    variable: int
    amounts: list[int]  # ascending
    cases: list[list[int]]  # for each amount


class Sum:
    """`terms` are added up in the `order` of their variables. Each must have a case."""

    def __init__(self, terms: Terms, order: Iterable[int]) -> None:
        self.levels = []
        for variable in order:
            cases = defaultdict(list)
            for case, amount in terms[variable].items():
                cases[amount].append(case)
            amounts = sorted(cases)
            self.levels.append(Addends(variable, amounts, [cases[each] for each in amounts]))
        self.least = sum(level.amounts[0] for level in self.levels)
        self.most = sum(level.amounts[-1] for level in self.levels)

    def spans(self, constant: int) -> Iterator[list[Span]]:
        """For each level, the partial sums that come to it from `constant`."""
        sums, low, high = {constant}, -self.most, -self.least
        for _, amounts, _ in self.levels:
            # From here on, a partial sum under `low` ends below zero, and one over `high` above.
            low, high = low + amounts[-1], high + amounts[0]
            spans = [
                (s, bisect_left(amounts, low - s), bisect_right(amounts, high - s)) for s in sums
            ]
            yield spans
            sums = {s + amount for s, first, last in spans for amount in amounts[first:last]}


class _OverSlots(NamedTuple):
    """What the equations share that differ only in their own constant."""

    constant: int  # of the sums within
    total: Sum
    places: list[int]  # of each level among the slots
    slots: list[Any]


class Equations:
    """Circuits for the guards of one formula that say only that a sum of slots has some value.

    The partial sums are the nodes, so no decision diagram is needed. That makes a sum of long
    numbers, where each example is a goal of its own, three times as quick to compile.
    """

    def __init__(self, formula: Formula) -> None:
        self._formula = formula
        self._known: dict[str, _OverSlots | None] = {}

    def circuit(self, guard: Guard, values: list[Any], most_edges: int) -> Circuit | None:
        """The circuit of one answer, if `guard` is such an equation, can hold and is small."""
        formula = self._formula
        if len(guard) != 2 or guard[1] != _ZERO or formula[guard[0]].kind != "sign":
            return None
        [number] = formula[guard[0]].parts
        constant, terms = formula[number].parts
        if (key := repr(terms)) not in self._known:
            self._known[key] = self._prepared(number)
        if (known := self._known[key]) is None:
            return None
        inner, total, places, slots = known
        reached = []
        for level, spans in zip(total.levels, total.spans(constant + inner), strict=True):
            reached.append(spans)
            most_edges -= len(spans) * sum(map(len, level.cases))
            if most_edges < 0:
                return None
        below, node, rows = {0: 0}, 1, list[int]()
        upwards = zip(total.levels[::-1], places[::-1], reached[::-1], strict=True)
        for height, ((_, amounts, cases), slot, spans) in enumerate(upwards, 1):
            here = {}
            for partial, first, last in spans:
                before = len(rows)
                for at in range(first, last):
                    if (child := below.get(partial + amounts[at])) is not None:
                        for label in cases[at]:
                            rows += node, slot, label, child, height
                if len(rows) > before:
                    here[partial], node = node, node + 1
            below = here
        if not below:
            return None
        return Circuit.rooted(
            slots, np.array(rows, np.int32).reshape(-1, 5).T, [node - 1], [values]
        )

    def _prepared(self, number: int) -> _OverSlots | None:
        formula = self._formula
        constant, terms = formula.linear(number)
        spread = {v: max(own.values()) - min(own.values()) for v, own in terms.items() if own}
        if not terms or not all(formula[v].kind == "slot" and spread.get(v) for v in terms):
            return None
        used = sorted(terms)
        order = sorted(used, key=lambda variable: -spread[variable])
        places, slots = [used.index(v) for v in order], [formula[v].parts[0] for v in used]
        return _OverSlots(constant - formula[number].parts[0], Sum(terms, order), places, slots)
