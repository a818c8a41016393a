"""Working out guards in a Boolean algebra: decision diagrams, or sets of sampled worlds.

The methods that yield are run by `Algebra.evaluate`. Each yields a literal and is sent its value,
so a formula of any depth needs no recursion, and only what the goal depends on is worked out.
"""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterable
from itertools import accumulate
from operator import or_
from typing import Any

import numpy as np

from nesy.inference.formula import HOLDS, Guard, TooLarge, cases_of, literals_of
from nesy.inference.ordering import Group, Order
from nesy.inference.sums import Sum

Literal = tuple[int, int]
Steps = Generator[Literal, Any, Any]


class Algebra(ABC):
    """Its values support `&`, `|`, `~` and `==`."""

    def __init__(self, order: Order, true: Any, false: Any, most_steps: int) -> None:
        self.order, self.formula = order, order.formula
        self.true, self.false = true, false
        self._check: Callable[[], Any] = bool
        self._known: dict[Literal, Any] = {}
        self._most_steps, self._steps = most_steps, 0
        self._stack: list[tuple[Literal | None, Steps]] = []
        self._masks_asked: Counter[int] = Counter()
        self._tables: dict[int, tuple[np.ndarray, list[int]]] = {}

    @abstractmethod
    def _slot(self, number: int, mask: int) -> Any:
        """Where a slot has one of the labels of `mask`."""

    @abstractmethod
    def _in_cycle(self, number: int, cycle: Group) -> Steps:
        """The least solution for one variable of a cycle."""

    def begin(self, check: Callable[[], Any]) -> None:
        """Start on another goal, with a fresh budget of steps. `check` may raise between steps."""
        self._check, self._steps = check, 0

    def evaluate(self, guard: Guard) -> Any:
        """The worlds where `guard` holds. Its slots must be in the order."""
        known, value = self._known, None
        stack = self._stack = [(None, self._all(guard))]
        try:
            while stack:
                try:
                    literal = stack[-1][1].send(value)
                except StopIteration as finished:
                    value = finished.value
                    if done := stack.pop()[0]:
                        known[done] = value
                    self._spend(1)
                else:
                    if (value := known.get(literal)) is None:
                        stack.append((literal, self._literal(*literal)))
        except (MemoryError, TooLarge):
            raise TooLarge(self.blamed()) from None
        finally:
            stack.clear()
        return value

    @property
    def progress(self) -> int:
        """How many literals have been worked out."""
        return len(self._known)

    def blamed(self) -> Any:
        """The innermost predicate that is being worked out."""
        names = (self.formula[each[0]].blamed for each, _ in self._stack[::-1] if each)
        return next((name for name in names if name != "goal"), "goal")

    def _spend(self, steps: int) -> None:
        self._steps += steps
        self._check()
        if self._steps > self._most_steps:
            raise TooLarge

    def _all(self, guard: Guard) -> Steps:
        """The lowest literal first: what is above it is then joined on in a few steps."""
        literals = literals_of(guard)
        if len(literals) == 1:
            return (yield literals[0])
        value, position = self.true, self.order.position
        for literal in sorted(literals, key=lambda each: -position[each[0]]):
            value &= yield literal
            if value == self.false:
                break
        return value

    def _any(self, guards: Iterable[Guard]) -> Steps:
        value, position = self.false, self.order.position.__getitem__
        for guard in sorted(guards, key=lambda g: -min(map(position, g[::2]), default=0)):
            value |= yield from self._all(guard)
            self._spend(1)
        return value

    def _literal(self, number: int, mask: int) -> Steps:
        cases, _, kind, parts = self.formula[number]
        if mask == (1 << cases) - 1 or not mask:
            return self.true if mask else self.false
        if kind == "slot":
            return self._slot(number, mask)
        if kind in ("gate", "answer"):
            if mask != HOLDS:
                return ~(yield number, HOLDS)
            cycle = self.order.cycles.get(number)
            return (yield from self._in_cycle(number, cycle) if cycle else self._any(parts))
        if kind == "cases":
            return (yield from self._any(parts[case] for case in cases_of(mask)))
        if kind == "first":
            return (yield from self._first(number, mask))
        if kind == "sign":
            return (yield from self._sign(parts[0], mask))
        self._masks_asked[number] += 1
        if self._masks_asked[number] > 4 * cases + 16 and mask & (mask - 1):
            # An automaton read backwards may be asked for every subset of its states.
            return (yield from self._any((number, 1 << case) for case in cases_of(mask)))
        return (yield from self._any(self._preimage(number, mask)))

    def _first(self, number: int, mask: int) -> Steps:
        """A run of cases is its last guard without the one before its first."""
        guards, value = self.formula[number].parts, self.false
        if not mask & (mask + 1):
            return (yield from self._all(guards[mask.bit_length() - 1]))
        for low, high in zip(
            cases_of(mask & ~(mask << 1)), cases_of(mask & ~(mask >> 1)), strict=True
        ):
            value |= (yield number, (2 << high) - 1) & ~(yield number, (1 << low) - 1)
        return value

    def _preimage(self, number: int, mask: int) -> list[Guard]:
        """Guards on the inputs of a function, for its result to be within `mask`."""
        cases, _, _, (by, rows) = self.formula[number]
        if number not in self._tables:
            self._tables[number] = _table(rows, cases)
        table, ends = self._tables[number]
        wanted = np.frombuffer(mask.to_bytes(cases // 8 + 1, "little"), np.uint8)
        bits = np.packbits(np.unpackbits(wanted, bitorder="little")[table], bitorder="little")
        packed, start = bits.tobytes(), 0
        selectors: dict[tuple[int, ...], int] = defaultdict(int)
        for (selector, other, whole, _), end in zip(rows, ends, strict=True):
            if within := int.from_bytes(packed[start:end], "little"):
                selectors[() if within == whole else (other, within)] |= selector
            start = end
        return [(by, selector, *rest) for rest, selector in selectors.items()]

    def _sign(self, number: int, mask: int) -> Steps:
        """Downwards, list the partial sums that are still undecided; then build upwards."""
        constant, terms = self.formula.linear(number)
        if not all(terms.values()):
            return self.false
        total = Sum(terms, sorted(terms, key=self.order.position.__getitem__))
        under, zero, over = (self.true if mask >> case & 1 else self.false for case in range(3))
        if not -total.most <= constant <= -total.least:
            return under if constant < -total.most else over
        reached = []
        for spans in total.spans(constant):
            reached.append(spans)
            self._spend(len(spans))
        below, false = {0: zero}, self.false
        for (variable, amounts, cases), spans in zip(
            total.levels[::-1], reached[::-1], strict=True
        ):
            tests = []
            for own in cases:
                tests.append((yield variable, sum(1 << case for case in own)))
            lower = [*accumulate((test & under for test in tests), or_, initial=false)]
            higher = [*accumulate((test & over for test in tests[::-1]), or_, initial=false)][::-1]
            here = {}
            for partial, first, last in spans:
                value = lower[first] | higher[last]
                for at in range(first, last):
                    value |= tests[at] & below[partial + amounts[at]]
                here[partial] = value
            below = here
            self._spend(0)
        return below[constant]


def _table(rows: list[list[Any]], outside: int) -> tuple[np.ndarray, list[int]]:
    """The result for each case of each row, with rows padded to bytes, and where each ends."""
    ends = np.cumsum([(cases.bit_length() + 7) // 8 for _, _, cases, _ in rows]).tolist()
    table, start = np.full(8 * ends[-1], outside), 0
    for (_, _, cases, results), end in zip(rows, ends, strict=True):
        present = np.frombuffer(cases.to_bytes(end - start, "little"), np.uint8)
        places = np.unpackbits(present, bitorder="little").nonzero()[0]
        table[8 * start + places] = places + results if isinstance(results, int) else results
        start = end
    return table, ends
