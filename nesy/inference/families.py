"""Compiling goals that differ only in what they observe, with one formula and one set of diagrams.

What Prolog derives before it looks at the observed value is remembered in the formula, so each
further goal costs little more than its last comparison.
"""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
from oxidd.bdd import BDDFunction

from nesy import limits
from nesy.inference.budget import Budget
from nesy.inference.circuits import Circuit
from nesy.inference.diagrams import SMALL, Diagrams
from nesy.inference.formula import Answer, Formula, Guard, TooLarge
from nesy.inference.goals import Pattern
from nesy.inference.ordering import STYLES, Order
from nesy.inference.requests import Requests
from nesy.inference.sums import Equations

T = TypeVar("T")
_MEDIUM = 2**19  # nodes; about half a second's work
_numbers = itertools.count()


class Family:
    """After an exception it is of no further use, and should be closed."""

    def __init__(self, requests: Requests) -> None:
        self.formula, self.lasting = Formula(), True
        """`lasting` is false once a goal has read something that may change, such as a file."""
        self._requests, self._number = requests, next(_numbers)
        self._equations = Equations(self.formula)
        self._slot_lists: dict[bytes, list[list[Any]]] = {}
        self._diagrams: Diagrams | None = None
        self._inherited = False  # whether the diagrams were made for an earlier goal
        self._goal: tuple[Pattern, str] | None = None
        self._widened = 0  # as for `Requests.ground`
        self._styles, self._budget = [*STYLES], Budget.of(None, thorough=False)

    def ground(self, pattern: Pattern, wanted: str, budget: Budget) -> list[Answer]:
        """Begin a goal, and return its answers."""

        def canonical(_: Any, news: list[Any], guards: list[Any]) -> list[Any]:
            self._add(news)
            return self._attempt(lambda diagrams: diagrams.canonical(guards))

        self._inherited, self._budget, self._goal = True, budget, (pattern, wanted)
        news, answers, lasting = self._requests.ground(
            pattern, wanted, self._number, budget.deadline, self._widened, canonical=canonical
        )
        self.lasting &= lasting == "true"
        self._add(news)
        return list(map(tuple, answers))

    def circuit(self, answers: Sequence[Answer]) -> Circuit:
        """The circuit of the present goal."""

        def build(diagrams: Diagrams) -> Circuit:
            roots = diagrams.of([guard for guard, _ in answers])
            kept = [at for at, root in enumerate(roots) if root != diagrams.false]
            values = [answers[at][1] for at in kept]
            return self._read(diagrams, [roots[at] for at in kept], values)

        direct = len(answers) == 1 and self._equations.circuit(*answers[0], self._budget.edges)
        return direct or self._attempt(build, self._circuit_widened)

    def factors(self, guard: Guard) -> Circuit:
        """The conjuncts of `guard` in series, each with its own copy of the slots."""

        def build(diagrams: Diagrams) -> Circuit:
            factors = diagrams.factors(guard)
            if diagrams.false in factors:
                return self._read(diagrams, [], [])
            parts = [self._read(diagrams, [factor], [[]]) for factor in factors]
            return Circuit.in_series(parts)

        self._diagrams = None
        return self._attempt(build)

    def set_aside(self) -> None:
        """Free large diagrams while other goals are compiled."""
        if self._diagrams is not None and self._diagrams.nodes > _MEDIUM:
            self._diagrams = None

    def close(self) -> None:
        self._diagrams = None
        self._requests.drop(self._number)

    def _circuit_widened(self, nodes: int) -> Circuit | None:
        """Ground again with a call for each state, as an automaton may be small only read forwards.

        It may take about as long as one attempt with diagrams of so many `nodes`.
        """
        stateful = any(each.kind in ("function", "cases") for each in self.formula.values())
        if self._widened or not stateful or self._goal is None:
            return None
        budget, self._diagrams = self._budget, None
        self._widened = min(2 * nodes, limits.COMPILE_INFERENCES // 5)
        try:
            circuit = self.circuit(self.ground(*self._goal, replace(budget, nodes=_MEDIUM)))
        except TooLarge:
            self._widened = 0
            return None
        finally:
            self._budget, self._inherited = budget, False
        self._widened = limits.COMPILE_INFERENCES
        return circuit

    def _add(self, news: list[Any]) -> None:
        self.formula.add(news)
        if self._inherited and any(kind == "slot" for _, _, _, kind, *_ in news):
            self._diagrams = None  # its order knew nothing of these

    def _attempt(
        self, work: Callable[[Diagrams], T], otherwise: Callable[[int], T | None] = lambda _: None
    ) -> T:
        """Small diagrams are quick to give up on, so each order is tried in those first.

        In between, a result is sought `otherwise`. Only the best order gets the largest diagrams.
        """
        failures, most = _Failures(), self._budget.nodes
        sizes = sorted({min(nodes, most) for nodes in (SMALL, _MEDIUM, most)})
        if self._diagrams is not None:
            if (found := self._try(work, failures)) is not None:
                return found
            # If earlier goals have filled them, there are many, so the smallest will not do.
            failed = sizes[0] if self._inherited else self._diagrams.nodes
            sizes = [nodes for nodes in sizes if nodes > failed] or sizes
        self._inherited = False
        orders = [*failures.progress] or [Order(self.formula, style) for style in self._styles]
        for nodes in sizes:
            if nodes > _MEDIUM and failures.progress:
                if (found := otherwise(nodes)) is not None:
                    return found
                orders = [max(failures.progress, key=failures.progress.__getitem__)]
            for order in orders:
                self._diagrams = None  # they are freed before the next are made
                self._diagrams = Diagrams(order, nodes)
                found = self._try(work, failures)
                if found is None and nodes == _MEDIUM and order is orders[0]:
                    found = otherwise(nodes)
                if found is not None:
                    return found
                if order.cycles:  # which decide the order
                    orders = [order]
                    break
        self._diagrams = None
        raise TooLarge(failures.blamed)

    def _try(self, work: Callable[[Diagrams], T], failures: "_Failures") -> T | None:
        """`work` in the present diagrams. None if it does not fit, while there is time for more."""
        diagrams = self._diagrams
        assert diagrams is not None
        try:
            apart = diagrams.nodes > (_MEDIUM if self._inherited else SMALL)
            found = self._budget.run(work, diagrams, apart=apart)
        except (TooLarge, MemoryError) as error:
            if failures.blamed == "goal":
                failures.blamed = getattr(error, "blamed", "goal")
            if not self._inherited:
                failures.progress[diagrams.order] = diagrams.progress
            if self._budget.exhausted:
                self._diagrams = None
                raise TooLarge(failures.blamed) from None
            return None
        self._styles.sort(key=lambda style: style != diagrams.order.style)
        return found

    def _read(self, diagrams: Diagrams, roots: list[BDDFunction], answers: list[Any]) -> Circuit:
        tops, rows = diagrams.edges(roots, self._budget.edges)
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


@dataclass
class _Failures:
    """What the diagrams that were too small have shown."""

    blamed: Any = "goal"
    progress: dict[Order, int] = field(default_factory=dict)
    """How far each order got."""
