"""Compiling goals that differ only in what they observe, with one formula and one set of diagrams.

What Prolog derives before it looks at the observed value is remembered in the formula, so each
further goal costs little more than its last comparison.
"""

import itertools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from oxidd.bdd import BDDFunction

from nesy import limits
from nesy.deadline import Deadline
from nesy.inference.circuits import Circuit
from nesy.inference.diagrams import Diagrams
from nesy.inference.formula import Answer, Formula, Guard, TooLarge
from nesy.inference.goals import Pattern
from nesy.inference.ordering import Order
from nesy.inference.requests import Requests

T = TypeVar("T")
_numbers = itertools.count()


class Family:
    """After an exception it is of no further use, and should be closed."""

    def __init__(self, requests: Requests) -> None:
        self.formula, self.lasting = Formula(), True
        """`lasting` is false once a goal has read something that may change, such as a file."""
        self._requests, self._number = requests, next(_numbers)
        self._slot_lists: dict[bytes, list[list[Any]]] = {}
        self._diagrams: Diagrams | None = None
        self._inherited = False  # whether the diagrams were made for an earlier goal
        self._stage, self._most_nodes, self._deadline = 0, 0, Deadline()

    def ground(self, pattern: Pattern, wanted: str, nodes: int, deadline: Deadline) -> list[Answer]:
        """Begin a goal, whose diagrams may have so many `nodes`, and return its answers."""

        def canonical(_: Any, news: list[Any], guards: list[Any]) -> list[Any]:
            self._add(news)
            return self._attempt(lambda diagrams: diagrams.canonical(guards))

        self._inherited, self._most_nodes, self._deadline = True, nodes, deadline
        news, answers, lasting = self._requests.ground(
            pattern, wanted, self._number, deadline, canonical=canonical
        )
        self.lasting &= lasting == "true"
        self._add(news)
        return list(map(tuple, answers))

    def circuit(self, answers: Sequence[Answer], most_edges: int) -> Circuit:
        """The circuit of the present goal."""

        def build(diagrams: Diagrams) -> Circuit:
            roots = diagrams.of([guard for guard, _ in answers])
            kept = [at for at, root in enumerate(roots) if root != diagrams.false]
            values = [answers[at][1] for at in kept]
            return self._read(diagrams, [roots[at] for at in kept], values, most_edges)

        return self._attempt(build)

    def factors(self, guard: Guard, most_edges: int) -> Circuit:
        """The conjuncts of `guard` in series, each with its own copy of the slots."""

        def build(diagrams: Diagrams) -> Circuit:
            factors = diagrams.factors(guard)
            if diagrams.false in factors:
                return self._read(diagrams, [], [], 0)
            parts = [self._read(diagrams, [factor], [[]], most_edges) for factor in factors]
            return Circuit.in_series(parts)

        self._diagrams, self._stage = None, 0
        return self._attempt(build)

    def close(self) -> None:
        self._diagrams = None
        self._requests.drop(self._number)

    def _add(self, news: list[Any]) -> None:
        self.formula.add(news)
        if self._inherited and any(kind == "slot" for _, _, _, kind, *_ in news):
            self._diagrams = None  # its order knew nothing of these

    def _attempt(self, work: Callable[[Diagrams], T]) -> T:
        """Small diagrams are quick to set up and to give up on, so the room grows in stages."""
        most = self._most_nodes
        stages = [(2**15, False), (2**19, False), (2**19, True), (2**21, False), (most, False)]
        stages = [*dict.fromkeys((min(nodes, most), turned) for nodes, turned in stages)]
        if self._diagrams is None:
            self._stage = 0
        order = None
        while True:
            if self._diagrams is None:
                nodes, turned = stages[min(self._stage, len(stages) - 1)]
                own = Order(self.formula, upside_down=True) if turned else order
                self._diagrams, self._inherited = Diagrams(own or Order(self.formula), nodes), False
            try:
                self._diagrams.begin(self._deadline)
                return work(self._diagrams)
            except (TooLarge, MemoryError) as error:
                if self._inherited:  # earlier goals have filled it, so there are many
                    self._stage = 1
                else:
                    order = order or self._diagrams.order
                    self._stage += 1
                self._diagrams = None
                if self._stage >= len(stages):
                    raise TooLarge(getattr(error, "blamed", "goal")) from None

    def _read(
        self, diagrams: Diagrams, roots: list[BDDFunction], answers: list[Any], most_edges: int
    ) -> Circuit:
        tops, rows = diagrams.edges(roots, most_edges)
        nodes, variables, labels, children = rows.T
        numbers, slots = np.unique(variables, return_inverse=True)  # in the order of first use
        positions = [-diagrams.order.position[number] for number in numbers.tolist()]
        heights = np.argsort(np.argsort(positions))[slots] + 1
        listed = self._slot_lists.get(numbers.tobytes())
        if listed is None:
            listed = [self.formula[number].parts[0] for number in numbers.tolist()]
            self._slot_lists[numbers.tobytes()] = listed
        edges = np.array([nodes, slots, labels, children, heights], np.int32)
        return Circuit.rooted(listed, edges, tops, answers)


def most_nodes(*, thorough: bool) -> int:
    """The room for one goal's diagrams; each of many goals gets a sixteenth."""
    return limits.DIAGRAM_NODES // (1 if thorough else 16)
